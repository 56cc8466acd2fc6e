//! What ends a text record.

use howdah_conf::Configuration;
use memchr::memmem::Finder;

use crate::{Error, Result, keys};

#[derive(Clone)]
pub(super) enum Delimiter {
    /// LF, CR or CRLF.
    Newline,
    Custom(Box<Finder<'static>>),
}

/// A record found at the start of some bytes.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// Its length without the delimiter.
    pub(super) text: usize,
    /// Its length with the delimiter.
    pub(super) whole: usize,
}

impl Delimiter {
    pub(super) fn configured(conf: &Configuration) -> Result<Self> {
        match conf.get(keys::RECORD_DELIMITER)? {
            None => Ok(Self::Newline),
            Some(text) if text.is_empty() => Err(Error::setting(
                keys::RECORD_DELIMITER,
                "is empty; unset it to read lines",
            )),
            Some(text) => Ok(Self::Custom(Box::new(
                Finder::new(text.as_bytes()).into_owned(),
            ))),
        }
    }

    /// How far before a record lies the byte that decides which split reads it: the last byte of
    /// a newline, but the first byte of a custom delimiter.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Newline => 1,
            Self::Custom(finder) => finder.needle().len(),
        }
    }

    /// Whether two occurrences can share bytes, as those of `aba` do in `ababa`. Which of them
    /// count then depends on the text before.
    pub(super) fn overlaps_itself(&self) -> bool {
        let Self::Custom(finder) = self else {
            return false;
        };
        let needle = finder.needle();
        (1..needle.len()).any(|shift| needle.starts_with(&needle[shift..]))
    }

    /// The first record in `bytes`. A CR at their very end counts only if nothing can follow.
    #[inline(always)]
    pub(super) fn find(&self, bytes: &[u8], at_end: bool) -> Option<Found> {
        match self {
            Self::Newline => {
                let text = memchr::memchr2(b'\n', b'\r', bytes)?;
                let newline = match bytes[text..] {
                    [b'\r', b'\n', ..] => 2,
                    [b'\r'] if !at_end => return None,
                    _ => 1,
                };
                Some(Found {
                    text,
                    whole: text + newline,
                })
            }
            Self::Custom(finder) => {
                let text = finder.find(bytes)?;
                Some(Found {
                    text,
                    whole: text + finder.needle().len(),
                })
            }
        }
    }
}
