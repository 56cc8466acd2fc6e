//! How records look on a command's stdin and stdout.

mod decode;
mod encode;
mod split;

use howdah_conf::Configuration;

pub(crate) use decode::{Decoder, copy_lines};
pub(crate) use encode::Encoder;
pub(crate) use split::Splitter;

use crate::error::{Error, Result};
use crate::settings;

/// What `-io` chooses.
#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Text,
    KeyOnlyText,
    RawBytes,
    TypedBytes,
}

impl Protocol {
    fn configured(conf: &Configuration, setting: &str) -> Result<Protocol> {
        match settings::text(conf, setting)?
            .map(|name| name.to_ascii_lowercase())
            .as_deref()
        {
            None | Some("text") => Ok(Protocol::Text),
            Some("keyonlytext") => Ok(Protocol::KeyOnlyText),
            Some("rawbytes") => Ok(Protocol::RawBytes),
            Some("typedbytes") => Ok(Protocol::TypedBytes),
            Some(other) => Err(Error::setting(
                setting,
                other,
                "-io takes text, keyonlytext, rawbytes or typedbytes",
            )),
        }
    }
}
