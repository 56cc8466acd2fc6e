//! Byte strings that end themselves and keep their order, for the fields of a composite key.
//!
//! A field ends with a zero byte. Inside it, 0 is written as `01 01` and 1 as `01 02`. No field is
//! a prefix of another, so a row of fields compares field by field, and inverting a field's bits
//! reverses its order.

use memchr::memchr2;

use crate::{ErrorKind, Result};

const END: u8 = 0;
const ESCAPE: u8 = 1;

/// Appends `bytes` as a field.
#[inline]
pub fn write_bytes(mut bytes: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = find_special(bytes) {
        out.extend_from_slice(&bytes[..at]);
        out.extend_from_slice(&[ESCAPE, bytes[at] + 1]);
        bytes = &bytes[at + 1..];
    }
    out.extend_from_slice(bytes);
    out.push(END);
}

/// Reads the field at the start of `input`, giving its bytes and how much of `input` it took.
/// `scratch` is used only if the field holds escapes.
#[inline]
pub fn read_bytes<'a>(input: &'a [u8], scratch: &'a mut Vec<u8>) -> Result<(&'a [u8], usize)> {
    if let Some(at) = find_special(input).filter(|&at| input[at] == END) {
        return Ok((&input[..at], at + 1));
    }
    scratch.clear();
    let mut rest = input;
    read_pieces(&mut rest, |piece| scratch.extend_from_slice(piece))?;
    Ok((scratch, input.len() - rest.len()))
}

/// Inverts every bit, which reverses the order of fields.
#[inline]
pub fn invert(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = !*byte;
    }
}

/// Hands a field's bytes to `sink` in pieces, and advances `input` past it.
#[inline]
pub(crate) fn read_pieces(input: &mut &[u8], mut sink: impl FnMut(&[u8])) -> Result<()> {
    loop {
        let at = find_special(input).ok_or(ErrorKind::Truncated)?;
        sink(take(input, at)?);
        if take_array(input)? == [END] {
            return Ok(());
        }
        match take_array(input)? {
            [escaped @ (1 | 2)] => sink(&[escaped - 1]),
            _ => return Err(ErrorKind::Malformed("escape in a string field").into()),
        }
    }
}

#[inline]
fn find_special(bytes: &[u8]) -> Option<usize> {
    // Most fields are short, and done before a vector search has been dispatched.
    if bytes.len() < 16 {
        bytes.iter().position(|&byte| byte <= ESCAPE)
    } else {
        memchr2(END, ESCAPE, bytes)
    }
}

#[inline]
pub(crate) fn take<'a>(input: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    input
        .split_off(..length)
        .ok_or_else(|| ErrorKind::Truncated.into())
}

#[inline]
pub(crate) fn take_array<const N: usize>(input: &mut &[u8]) -> Result<[u8; N]> {
    let Some((head, rest)) = input.split_first_chunk() else {
        return Err(ErrorKind::Truncated.into());
    };
    *input = rest;
    Ok(*head)
}

/// Runs `read`, which must use all of `input`.
#[inline]
pub(crate) fn read_all<'a, T>(
    mut input: &'a [u8],
    read: impl FnOnce(&mut &'a [u8]) -> Result<T>,
) -> Result<T> {
    let value = read(&mut input)?;
    match input.len() {
        0 => Ok(value),
        left => Err(ErrorKind::TrailingBytes(left).into()),
    }
}

/// Runs `read` on an inverted copy of `input`, and advances `input` as far as it read.
pub(crate) fn read_inverted<T>(
    input: &mut &[u8],
    read: impl FnOnce(&mut &[u8]) -> Result<T>,
) -> Result<T> {
    let (mut on_stack, mut on_heap) = ([0; 128], Vec::new());
    let copy = on_stack.get_mut(..input.len()).unwrap_or_else(|| {
        on_heap.resize(input.len(), 0);
        &mut on_heap
    });
    read_inverted_in(input, copy, read)
}

/// [`read_inverted`] with the copy in `buffer`, which is as long as `input`.
#[inline]
pub(crate) fn read_inverted_in<'a, T>(
    input: &mut &[u8],
    buffer: &'a mut [u8],
    read: impl FnOnce(&mut &'a [u8]) -> Result<T>,
) -> Result<T> {
    buffer.copy_from_slice(input);
    invert(buffer);
    let mut rest = &*buffer;
    let value = read(&mut rest)?;
    *input = &input[input.len() - rest.len()..];
    Ok(value)
}
