//! Records on their way to a command.

use howdah_conf::Configuration;
use howdah_task::Types;
use howdah_writable::{DataType, typed_bytes};

use super::Protocol;
use crate::error::{Error, Result};
use crate::separator::Separator;
use crate::settings::{self, Side};

pub(crate) struct Encoder {
    protocol: Protocol,
    separator: Separator,
    /// Text leaves out a key that is only the offset of a line.
    omit_key: bool,
}

impl Encoder {
    pub(crate) fn new(conf: &Configuration, side: &Side, omit_key: bool) -> Result<Encoder> {
        Ok(Encoder {
            protocol: Protocol::configured(conf, side.input_protocol)?,
            separator: settings::separator(conf, side.input_separator)?,
            omit_key,
        })
    }

    /// Prepares for records of these types.
    pub(crate) fn of(&self, types: Types) -> RecordEncoder<'_> {
        let as_text = |data_type| match is_binary(&data_type) {
            true => DataType::TEXT,
            false => data_type,
        };
        RecordEncoder {
            encoder: self,
            types,
            text_types: (as_text(types.0), as_text(types.1)),
        }
    }

    /// Whether a line of text input is passed on as it is.
    pub(crate) fn passes_lines(&self) -> bool {
        self.protocol == Protocol::Text && self.omit_key
    }
}

pub(crate) struct RecordEncoder<'a> {
    encoder: &'a Encoder,
    types: Types,
    /// Unlike text output, which shows binary values in hex, a command gets them as they are.
    text_types: Types,
}

impl RecordEncoder<'_> {
    #[inline(always)]
    pub(crate) fn write(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let RecordEncoder {
            encoder,
            types,
            text_types,
        } = self;
        match encoder.protocol {
            Protocol::Text => {
                if !encoder.omit_key {
                    text_types.0.write_text(key, out)?;
                    match encoder.separator.bytes() {
                        &[byte] => out.push(byte),
                        bytes => out.extend_from_slice(bytes),
                    }
                }
                text_types.1.write_text(value, out)?;
                out.push(b'\n');
            }
            Protocol::KeyOnlyText => {
                text_types.0.write_text(key, out)?;
                out.push(b'\n');
            }
            Protocol::RawBytes => {
                write_raw(&types.0, key, out)?;
                write_raw(&types.1, value, out)?;
            }
            Protocol::TypedBytes => {
                typed_bytes::write(types.0, key, out)?;
                typed_bytes::write(types.1, value, out)?;
            }
        }
        Ok(())
    }
}

#[inline]
fn is_binary(data_type: &DataType) -> bool {
    *data_type == DataType::BYTES || *data_type == DataType::TYPED_BYTES
}

/// A length, then a binary value's bytes or any other value's Writable form.
fn write_raw(data_type: &DataType, stored: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let start = out.len() + 4;
    out.resize(start, 0);
    if is_binary(data_type) {
        out.extend_from_slice(stored);
    } else {
        data_type.write_writable(stored, out)?;
    }
    let length = i32::try_from(out.len() - start)
        .map_err(|_| Error::Record("rawbytes cannot carry a value of 2 GiB or more".to_owned()))?;
    out[start - 4..start].copy_from_slice(&length.to_be_bytes());
    Ok(())
}
