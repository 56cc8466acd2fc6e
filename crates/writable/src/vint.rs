//! Hadoop's variable-length integers (`WritableUtils.writeVLong`), and strings prefixed by one.
//!
//! Readers take a slice and advance it past what they read.
//!
//! ```
//! use howdah_writable::vint;
//!
//! let mut wire = Vec::new();
//! vint::write(&mut wire, 256);
//! vint::write_text(&mut wire, "ab");
//! assert_eq!(wire, b"\x8e\x01\x00\x02ab");
//!
//! let mut input = &wire[..];
//! assert_eq!(vint::read(&mut input)?, 256);
//! assert_eq!(vint::read_str(&mut input)?, "ab");
//! # Ok::<(), howdah_writable::Error>(())
//! ```

use std::io::{self, Read, Write};

use crate::field::{take, take_array};
use crate::{Error, Result};

/// The most bytes that one integer takes.
pub const MAX_SIZE: usize = 9;

/// The lowest value held in the first byte. Lower first bytes give a sign and a length.
const LOWEST_INLINE: i8 = -112;
/// First bytes below this one announce a negative number.
const NEGATIVE_BASE: i8 = -120;

/// The number of bytes that [`write()`] appends for `value`.
#[inline]
pub fn size(value: i64) -> usize {
    if is_inline(value) {
        return 1;
    }
    MAX_SIZE - magnitude(value).leading_zeros() as usize / 8
}

/// The size of the whole integer that starts with the byte `first`.
#[inline]
pub fn size_from_first(first: u8) -> usize {
    match first as i8 {
        LOWEST_INLINE.. => 1,
        first @ NEGATIVE_BASE.. => 1 + (LOWEST_INLINE - first) as usize,
        first => 1 + (NEGATIVE_BASE - first) as usize,
    }
}

/// Appends `value`.
#[inline]
pub fn write(out: &mut Vec<u8>, value: i64) {
    with_encoded(value, |bytes| out.extend_from_slice(bytes));
}

/// Writes `value` to a stream.
#[inline]
pub fn write_to(mut out: impl Write, value: i64) -> io::Result<()> {
    with_encoded(value, |bytes| out.write_all(bytes))
}

#[inline(always)]
fn with_encoded<R>(value: i64, f: impl FnOnce(&[u8]) -> R) -> R {
    if is_inline(value) {
        return f(&[value as u8]);
    }
    let length = size(value) - 1;
    let base = if value < 0 {
        NEGATIVE_BASE
    } else {
        LOWEST_INLINE
    };
    let mut bytes = [0; MAX_SIZE];
    bytes[1..].copy_from_slice(&magnitude(value).to_be_bytes());
    bytes[8 - length] = (base - length as i8) as u8;
    f(&bytes[8 - length..])
}

/// Reads an integer.
#[inline]
pub fn read(input: &mut &[u8]) -> Result<i64> {
    let [first] = take_array(input)?;
    if first as i8 >= LOWEST_INLINE {
        return Ok(i64::from(first as i8));
    }
    let rest = take(input, size_from_first(first) - 1)?;
    let magnitude = rest.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte));
    Ok(if (first as i8) < NEGATIVE_BASE {
        !magnitude
    } else {
        magnitude
    })
}

/// Reads an integer that must fit Java's `int`.
#[inline]
pub fn read_i32(input: &mut &[u8]) -> Result<i32> {
    let value = read(input)?;
    i32::try_from(value).map_err(|_| Error::out_of_range(value, "a 32-bit integer"))
}

/// Reads a length or a count: an `int` that is not negative.
#[inline]
pub fn read_len(input: &mut &[u8]) -> Result<usize> {
    let value = read_i32(input)?;
    usize::try_from(value).map_err(|_| Error::out_of_range(value, "a length"))
}

/// Reads an integer from a stream, taking no byte beyond it.
pub fn read_from(input: &mut (impl Read + ?Sized)) -> io::Result<i64> {
    let mut bytes = [0; MAX_SIZE];
    input.read_exact(&mut bytes[..1])?;
    let size = size_from_first(bytes[0]);
    input.read_exact(&mut bytes[1..size])?;
    Ok(read(&mut &bytes[..])?)
}

/// Appends a length and the bytes, as `Text.write` does.
#[inline]
pub fn write_text(out: &mut Vec<u8>, text: impl AsRef<[u8]>) {
    let text = text.as_ref();
    write(out, text.len() as i64);
    out.extend_from_slice(text);
}

/// Reads what [`write_text`] wrote, whatever its encoding.
#[inline]
pub fn read_text<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = read_len(input)?;
    take(input, length)
}

/// Reads what [`write_text`] wrote, which must be UTF-8.
#[inline]
pub fn read_str<'a>(input: &mut &'a [u8]) -> Result<&'a str> {
    Ok(str::from_utf8(read_text(input)?)?)
}

#[inline]
fn is_inline(value: i64) -> bool {
    (i64::from(LOWEST_INLINE)..=127).contains(&value)
}

/// Negative numbers are written as their one's complement.
#[inline]
fn magnitude(value: i64) -> u64 {
    (value ^ (value >> 63)) as u64
}
