//! Values as text.

use crate::data_type::Repr;
use crate::float_text::write_float;
use crate::{DataType, Datum, Result, field, typed_bytes};

impl DataType {
    /// Appends the value as `TextOutputFormat` prints it: the bytes of a `Text`, otherwise Java's
    /// `toString`. Tuples and records give their fields, separated by tabs.
    ///
    /// `NullWritable` gives `(null)`; text output checks [`is_null`](Self::is_null) first.
    #[inline(always)]
    pub fn write_text(&self, stored: &[u8], out: &mut Vec<u8>) -> Result<()> {
        match self.0 {
            Repr::Text => out.extend_from_slice(stored),
            _ => self.format(stored, out)?,
        }
        Ok(())
    }

    fn format(&self, stored: &[u8], out: &mut Vec<u8>) -> Result<()> {
        match self.0 {
            Repr::Long => write_integer(i64::decode(stored)?, out),
            Repr::Int => write_integer(i32::decode(stored)?, out),
            Repr::U64 => write_integer(u64::decode(stored)?, out),
            Repr::Bytes => write_hex(stored, out.len(), out),
            Repr::Null => out.extend_from_slice(b"(null)"),
            _ => field::read_all(stored, |input| self.write_field_text(input, out))?,
        }
        Ok(())
    }

    fn write_field_text(&self, input: &mut &[u8], out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        match self.0 {
            Repr::Text => field::read_pieces(input, |piece| out.extend_from_slice(piece))?,
            Repr::Bytes => field::read_pieces(input, |piece| write_hex(piece, start, out))?,
            Repr::TypedBytes => typed_bytes::write_text(input, 0, out)?,
            Repr::Null => {}
            Repr::Boolean => write_bool(bool::decode_field(input)?, out),
            Repr::Byte => write_integer(i8::decode_field(input)?, out),
            Repr::Short => write_integer(i16::decode_field(input)?, out),
            Repr::Int | Repr::VInt => write_integer(i32::decode_field(input)?, out),
            Repr::Long | Repr::VLong => write_integer(i64::decode_field(input)?, out),
            Repr::U8 => write_integer(u8::decode_field(input)?, out),
            Repr::U16 => write_integer(u16::decode_field(input)?, out),
            Repr::U32 => write_integer(u32::decode_field(input)?, out),
            Repr::U64 => write_integer(u64::decode_field(input)?, out),
            Repr::Float => write_float(f32::decode_field(input)?, out),
            Repr::Double => write_float(f64::decode_field(input)?, out),
            Repr::Reverse(inner) => {
                field::read_inverted(input, |input| inner.write_field_text(input, out))?;
            }
            Repr::Tuple(fields) => {
                for (index, field) in fields.iter().enumerate() {
                    if index > 0 {
                        out.push(b'\t');
                    }
                    field.write_field_text(input, out)?;
                }
            }
            #[cfg(feature = "serde")]
            Repr::Record(record) => (record.write_text)(input, out)?,
        }
        Ok(())
    }
}

#[inline]
pub(crate) fn write_integer(value: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

pub(crate) fn write_bool(value: bool, out: &mut Vec<u8>) {
    out.extend_from_slice(if value { b"true" } else { b"false" });
}

/// Continues `BytesWritable`'s spaced hex, which began at `out[start]`.
pub(crate) fn write_hex(bytes: &[u8], start: usize, out: &mut Vec<u8>) {
    for &byte in bytes {
        if out.len() > start {
            out.push(b' ');
        }
        out.extend_from_slice(&hex(byte));
    }
}

pub(crate) fn hex(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|nibble| b"0123456789abcdef"[usize::from(nibble)])
}
