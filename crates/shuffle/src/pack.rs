//! A pack: several values of one key in one record, so that they are sorted and merged as one.
//!
//! The first byte counts the values, and each value follows a byte that gives its length. A first byte
//! of zero marks a *streak* instead: the count comes next, and all the rest is one value, of any
//! length, that occurs so many times.

use crate::bytes::append_short;
use crate::error::corrupt;
use crate::{Error, Result};

/// Longer values travel alone: gathering them would cost more copying than it saves sorting.
pub(crate) const MAX_VALUE_LEN: usize = 48;

/// Makes `pack` hold `value`, `count` times.
#[inline(always)]
pub(crate) fn streak<'a>(value: &[u8], count: u8, pack: &'a mut Vec<u8>) -> &'a [u8] {
    pack.clear();
    pack.extend([0, count]);
    append_short(value, pack);
    pack
}

/// The number of values in `pack`.
#[inline(always)]
pub(crate) fn len(pack: &[u8]) -> u64 {
    Unread::of(pack).map_or(1, |unread| unread.count.into())
}

/// The values of a pack that are still to be read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unread {
    count: u8,
    /// How many bytes at the end of the pack hold them.
    bytes: usize,
    is_streak: bool,
}

impl Unread {
    /// All of `pack`, which is at least one value.
    #[inline(always)]
    pub(crate) fn of(pack: &[u8]) -> Result<Unread> {
        match *pack {
            [0, count @ 1..=u8::MAX, ref rest @ ..] | [count @ 1..=u8::MAX, ref rest @ ..] => {
                Ok(Unread {
                    count,
                    bytes: rest.len(),
                    is_streak: pack[0] == 0,
                })
            }
            _ => Err(damaged()),
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Passes over what is left of a streak, and says how many values that was.
    #[inline(always)]
    pub(crate) fn skip_streak(&mut self) -> usize {
        match self.is_streak {
            true => std::mem::take(&mut self.count).into(),
            false => 0,
        }
    }

    /// The next value, of which there must be one. `bytes` end where the pack does.
    #[inline(always)]
    pub(crate) fn next<'a>(&mut self, bytes: &'a [u8]) -> Result<&'a [u8]> {
        self.count -= 1;
        let rest = &bytes[bytes.len() - self.bytes..];
        if self.is_streak {
            return Ok(rest);
        }
        let (value, others) = (rest.split_first())
            .and_then(|(&len, rest)| rest.split_at_checked(len.into()))
            .ok_or_else(damaged)?;
        self.bytes = others.len();
        Ok(value)
    }
}

/// A spill's checksum is at its end, so damage may show here first.
#[cold]
fn damaged() -> Error {
    Error::reading("a spill")(corrupt("a value runs past the end of its record"))
}
