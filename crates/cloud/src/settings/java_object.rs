//! As much of Java's serialization as a key store uses: one object of strings and byte arrays.

use bytes::Buf;

const STREAM_HEADER: &[u8] = b"\xac\xed\0\x05";
const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const ARRAY: u8 = 0x75;
const END_OF_BLOCK: u8 = 0x78;

/// Reads one object, and gives its byte arrays in the order of their fields' names.
pub(super) fn byte_arrays<'a>(input: &mut &'a [u8]) -> Option<Vec<&'a [u8]>> {
    *input = input.strip_prefix(STREAM_HEADER)?.strip_prefix(&[OBJECT])?;
    let mut arrays = Vec::new();
    for _ in 0..class_fields(input)? {
        if let Some(rest) = input.strip_prefix(&[ARRAY]) {
            *input = rest;
            class_fields(input)?;
            arrays.push(long_bytes(input)?);
        } else {
            skip_string(input)?;
        }
    }
    Some(arrays)
}

/// Reads a class and those it extends, and counts their fields.
fn class_fields(input: &mut &[u8]) -> Option<usize> {
    let mut fields = 0;
    loop {
        match input.try_get_u8().ok()? {
            NULL => return Some(fields),
            // Only the class of byte arrays, which has no fields, comes twice.
            REFERENCE => return take(input, 4).map(|_| fields),
            CLASS => {}
            _ => return None,
        }
        let _name = short_bytes(input)?;
        let _version_and_flags = take(input, 9)?;
        for _ in 0..input.try_get_u16().ok()? {
            input
                .try_get_u8()
                .ok()
                .filter(|kind| b"L[".contains(kind))?;
            let _name = short_bytes(input)?;
            skip_string(input)?;
            fields += 1;
        }
        *input = input.strip_prefix(&[END_OF_BLOCK])?;
    }
}

fn skip_string(input: &mut &[u8]) -> Option<()> {
    match input.try_get_u8().ok()? {
        NULL => Some(()),
        REFERENCE => take(input, 4).map(drop),
        STRING => short_bytes(input).map(drop),
        _ => None,
    }
}

pub(super) fn take<'a>(input: &mut &'a [u8], len: usize) -> Option<&'a [u8]> {
    input.split_off(..len)
}

/// Bytes that follow a 16-bit length.
pub(super) fn short_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = input.try_get_u16().ok()?;
    take(input, len.into())
}

/// Bytes that follow a 32-bit length.
pub(super) fn long_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = input.try_get_u32().ok()?;
    take(input, len as usize)
}
