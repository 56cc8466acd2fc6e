//! The primitive values in a SequenceFile, read without trusting them.

use std::fmt::Display;
use std::io::{self, Read};

use howdah_writable::vint;

use crate::window::Window;

const MAX_VINT_SIZE: usize = 9;

pub(super) fn corrupt(what: impl Display) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("the SequenceFile is corrupt: {what}"),
    )
}

fn truncated() -> io::Error {
    let message = "the SequenceFile ends early: it is truncated, corrupt or still being written";
    io::Error::new(io::ErrorKind::InvalidData, message)
}

#[inline]
pub(super) fn bytes(window: &mut Window<impl Read>, count: usize) -> io::Result<&[u8]> {
    if window.fill_to(count)? {
        Ok(window.take(count))
    } else {
        Err(truncated())
    }
}

#[inline]
pub(super) fn array<const N: usize>(window: &mut Window<impl Read>) -> io::Result<[u8; N]> {
    let mut array = [0; N];
    array.copy_from_slice(bytes(window, N)?);
    Ok(array)
}

/// A count or length in Hadoop's variable-length encoding.
pub(super) fn length(window: &mut Window<impl Read>) -> io::Result<usize> {
    let whole = window.fill_to(MAX_VINT_SIZE)?;
    let mut rest = window.unread();
    let length = length_in(&mut rest).map_err(|error| if whole { error } else { truncated() })?;
    window.take(window.unread().len() - rest.len());
    Ok(length)
}

#[inline]
pub(super) fn length_in(bytes: &mut &[u8]) -> io::Result<usize> {
    vint::read_len(bytes).map_err(corrupt)
}
