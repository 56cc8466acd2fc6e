//! A pack: several values of one key in one record, so that they are sorted and merged as one.
//!
//! The first byte counts the values, and each value follows a byte that gives its length. A count of
//! zero means instead that all the rest is one value, of any length.

use crate::error::corrupt;
use crate::{Error, Result};

/// Longer values travel alone: gathering them would cost more copying than it saves sorting.
pub(crate) const MAX_VALUE_LEN: usize = 48;

/// Makes `pack` hold `value` alone.
#[inline(always)]
pub(crate) fn of_one<'a>(value: &[u8], pack: &'a mut Vec<u8>) -> &'a [u8] {
    pack.clear();
    pack.push(0);
    pack.extend_from_slice(value);
    pack
}

/// The number of values in `pack`.
#[inline(always)]
pub(crate) fn len(pack: &[u8]) -> u64 {
    pack.first().map_or(1, |&count| count.max(1).into())
}

/// Splits a pack's first value from the others.
#[inline(always)]
pub(crate) fn first(pack: &[u8]) -> Result<(&[u8], &[u8])> {
    match pack {
        [0, value @ ..] => Ok((value, &[])),
        [_, values @ ..] => next(values),
        [] => Err(damaged()),
    }
}

/// Splits the next value from `values`, which are the others that [`first`] or this gave.
#[inline(always)]
pub(crate) fn next(values: &[u8]) -> Result<(&[u8], &[u8])> {
    let split = values.split_first();
    split
        .and_then(|(&len, rest)| rest.split_at_checked(len.into()))
        .ok_or_else(damaged)
}

/// A spill's checksum is at its end, so damage may show here first.
#[cold]
fn damaged() -> Error {
    Error::reading("a spill")(corrupt("a value runs past the end of its record"))
}
