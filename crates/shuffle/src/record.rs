//! IFile's record framing: key length, value length, key, value. Buffers in memory use it too, so
//! that spilling a record is a copy.

use howdah_writable::vint;

use crate::bytes::{append_short, copy_short};

/// A key and its value.
pub type Record<'a> = (&'a [u8], &'a [u8]);

/// What takes records from a table.
pub(crate) trait Sink {
    fn push(&mut self, key: &[u8], value: &[u8]) -> crate::Result<()>;
}

/// The longest two lengths can be.
pub(crate) const MAX_HEADER: usize = 2 * vint::MAX_SIZE;

/// A length under this is a one-byte vint.
const SHORT: usize = 128;

/// Where a framed record's parts lie, from its first byte.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    key_start: usize,
    key_len: usize,
    value_len: usize,
}

impl Header {
    /// Reads the lengths at the start of `bytes`. `None` if they are cut short or negative.
    #[inline(always)]
    pub(crate) fn read(bytes: &[u8]) -> Option<Header> {
        match *bytes {
            [key, value, ..] if usize::from(key | value) < SHORT => Some(Header {
                key_start: 2,
                key_len: key.into(),
                value_len: value.into(),
            }),
            _ => Header::read_long(bytes),
        }
    }

    fn read_long(bytes: &[u8]) -> Option<Header> {
        let mut rest = bytes;
        // Far above any real length, and low enough that sums of lengths cannot overflow.
        let mut length = || {
            usize::try_from(vint::read(&mut rest).ok()?)
                .ok()
                .filter(|&n| n < usize::MAX / 4)
        };
        let (key_len, value_len) = (length()?, length()?);
        Some(Header {
            key_start: bytes.len() - rest.len(),
            key_len,
            value_len,
        })
    }

    /// The length of the whole record, header included.
    #[inline(always)]
    pub(crate) fn record_len(self) -> usize {
        self.key_start + self.key_len + self.value_len
    }
}

/// Splits the record at the start of `bytes`, which this crate framed or has checked, and gives
/// its whole length.
#[inline(always)]
pub(crate) fn split(bytes: &[u8]) -> (Record<'_>, usize) {
    let header = Header::read(bytes).expect("a buffer holds whole records");
    let len = header.record_len();
    (bytes[header.key_start..len].split_at(header.key_len), len)
}

/// Frames a record at the start of `out`, which has room for it and [`MAX_HEADER`], and gives its
/// whole length.
#[inline(always)]
pub(crate) fn write(key: &[u8], value: &[u8], out: &mut [u8]) -> usize {
    let key_start = if key.len() | value.len() < SHORT {
        out[..2].copy_from_slice(&[key.len() as u8, value.len() as u8]);
        2
    } else {
        write_long_header(key.len(), value.len(), out)
    };
    let len = key_start + key.len() + value.len();
    let (key_out, value_out) = out[key_start..len].split_at_mut(key.len());
    copy_short(key, key_out);
    copy_short(value, value_out);
    len
}

fn write_long_header(key_len: usize, value_len: usize, out: &mut [u8]) -> usize {
    let mut rest = &mut out[..MAX_HEADER];
    for len in [key_len, value_len] {
        vint::write_to(&mut rest, len as i64).expect("the caller left room for the header");
    }
    MAX_HEADER - rest.len()
}

/// Frames a record at the end of `out`.
#[inline(always)]
pub(crate) fn append(key: &[u8], value: &[u8], out: &mut Vec<u8>) {
    if key.len() | value.len() < SHORT {
        out.extend_from_slice(&[key.len() as u8, value.len() as u8]);
    } else {
        vint::write(out, key.len() as i64);
        vint::write(out, value.len() as i64);
    }
    out.extend_from_slice(key);
    append_short(value, out);
}
