//! Streaming's typed bytes: values that start with a type code, held by `TypedBytesWritable`.

use crate::data_type::Repr;
use crate::field::{take, take_array};
use crate::float_text::write_float;
use crate::text::{hex, write_bool, write_integer};
use crate::{DataType, Error, ErrorKind, Result};

pub(crate) const CLASS: &str = "org.apache.hadoop.typedbytes.TypedBytesWritable";

const BYTES: u8 = 0;
const BYTE: u8 = 1;
const BOOLEAN: u8 = 2;
const INT: u8 = 3;
const LONG: u8 = 4;
const FLOAT: u8 = 5;
const DOUBLE: u8 = 6;
const STRING: u8 = 7;
const VECTOR: u8 = 8;
const LIST: u8 = 9;
const MAP: u8 = 10;
/// The first of the codes left to applications. Hadoop uses it for a Writable with no code.
const WRITABLE: u8 = 50;
const LAST_APPLICATION_CODE: u8 = 200;
const END_OF_LIST: u8 = 255;

/// How deep containers may nest.
const MAX_DEPTH: usize = 256;

/// A scalar, or the start of a container.
#[derive(PartialEq, PartialOrd)]
enum Token<'a> {
    Bytes(&'a [u8]),
    Boolean(bool),
    Integer(i64),
    Float(f32),
    Double(f64),
    String(&'a [u8]),
    /// A vector has a length; a list has an end marker.
    Sequence(Option<usize>),
    Map(usize),
}

fn read_token<'a>(input: &mut &'a [u8], depth: usize) -> Result<Token<'a>> {
    if depth > MAX_DEPTH {
        return Err(ErrorKind::Malformed("typed bytes: nested more than 256 deep").into());
    }
    let length = |input: &mut &[u8]| {
        let length = i32::from_be_bytes(take_array(input)?);
        usize::try_from(length).map_err(|_| Error::out_of_range(length, "a length"))
    };
    let [code] = take_array(input)?;
    Ok(match code {
        BYTES | WRITABLE..=LAST_APPLICATION_CODE => {
            Token::Bytes(length(input).and_then(|n| take(input, n))?)
        }
        BYTE => Token::Integer(i8::from_be_bytes(take_array(input)?).into()),
        BOOLEAN => Token::Boolean(take_array(input)? != [0]),
        INT => Token::Integer(i32::from_be_bytes(take_array(input)?).into()),
        LONG => Token::Integer(i64::from_be_bytes(take_array(input)?)),
        FLOAT => Token::Float(f32::from_be_bytes(take_array(input)?)),
        DOUBLE => Token::Double(f64::from_be_bytes(take_array(input)?)),
        STRING => Token::String(length(input).and_then(|n| take(input, n))?),
        VECTOR => Token::Sequence(Some(length(input)?)),
        LIST => Token::Sequence(None),
        MAP => Token::Map(length(input)?),
        _ => return Err(Error::out_of_range(code, "a type code of typed bytes")),
    })
}

/// Calls `each` to read every item of a vector or list.
fn read_items<'a>(
    input: &mut &'a [u8],
    length: Option<usize>,
    mut each: impl FnMut(&mut &'a [u8]) -> Result<()>,
) -> Result<()> {
    if let Some(length) = length {
        return (0..length).try_for_each(|_| each(input));
    }
    while input.first() != Some(&END_OF_LIST) {
        each(input)?;
    }
    take(input, 1).map(drop)
}

fn skip(input: &mut &[u8], depth: usize) -> Result<()> {
    let items = match read_token(input, depth)? {
        Token::Sequence(length) => length,
        Token::Map(entries) => Some(entries * 2),
        _ => return Ok(()),
    };
    read_items(input, items, |input| skip(input, depth + 1))
}

/// The length of the value that starts `input`, or `None` if it is not all there.
pub fn value_len(input: &[u8]) -> Result<Option<usize>> {
    let mut rest = input;
    match skip(&mut rest, 0) {
        Ok(()) => Ok(Some(input.len() - rest.len())),
        Err(error) if matches!(error.kind(), ErrorKind::Truncated) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Appends a stored value of any type as typed bytes.
pub fn write(data_type: DataType, stored: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let mut coded = |code, as_type: DataType| {
        out.push(code);
        as_type.write_writable(stored, out)
    };
    match data_type.writable().0 {
        Repr::TypedBytes => out.extend_from_slice(stored),
        Repr::Text => coded(STRING, DataType::BYTES)?,
        Repr::Bytes => coded(BYTES, DataType::BYTES)?,
        Repr::Byte => coded(BYTE, data_type)?,
        Repr::Boolean => coded(BOOLEAN, data_type)?,
        Repr::Int => coded(INT, data_type)?,
        Repr::VInt => coded(INT, DataType::INT)?,
        Repr::Long => coded(LONG, data_type)?,
        Repr::VLong => coded(LONG, DataType::LONG)?,
        Repr::Float => coded(FLOAT, data_type)?,
        Repr::Double => coded(DOUBLE, data_type)?,
        _ => {
            let start = out.len();
            out.extend_from_slice(&[WRITABLE, 0, 0, 0, 0]);
            DataType::BYTES.write_writable(data_type.class_name().as_bytes(), out)?;
            data_type.write_writable(stored, out)?;
            // Only NullWritable and ShortWritable come here, so the length fits its last byte.
            out[start + 4] = (out.len() - start - 5) as u8;
        }
    }
    Ok(())
}

/// Appends what Java's `toString` gives for the value.
pub(crate) fn write_text(input: &mut &[u8], depth: usize, out: &mut Vec<u8>) -> Result<()> {
    match read_token(input, depth)? {
        Token::Bytes(bytes) => out.extend(bytes.iter().flat_map(|&byte| hex(byte))),
        Token::Boolean(value) => write_bool(value, out),
        Token::Integer(value) => write_integer(value, out),
        Token::Float(value) => write_float(value, out),
        Token::Double(value) => write_float(value, out),
        Token::String(text) => out.extend_from_slice(text),
        Token::Sequence(length) => {
            out.push(b'[');
            let mut comma: &[u8] = b"";
            read_items(input, length, |input| {
                out.extend_from_slice(std::mem::replace(&mut comma, b", "));
                write_text(input, depth + 1, out)
            })?;
            out.push(b']');
        }
        Token::Map(length) => write_map_text(input, length, depth + 1, out)?,
    }
    Ok(())
}

/// Java reads a map into a `TreeMap`, so it prints in the order of its keys.
fn write_map_text(input: &mut &[u8], length: usize, depth: usize, out: &mut Vec<u8>) -> Result<()> {
    let mut entries = Vec::new();
    for _ in 0..length {
        // NaN is not ordered; `None` gives it a place.
        let key =
            Some(read_token(&mut { *input }, depth)?).filter(|key| key.partial_cmp(key).is_some());
        let mut text = Vec::new();
        write_text(input, depth, &mut text)?;
        text.push(b'=');
        write_text(input, depth, &mut text)?;
        entries.push((key, text));
    }
    entries.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
    let texts: Vec<_> = entries.into_iter().map(|(_, text)| text).collect();
    out.push(b'{');
    out.extend_from_slice(&texts.join(&b", "[..]));
    out.push(b'}');
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A list of: a vector of 1 and true, the bytes `0a ff`, and the map of 10 and 9 to "a" and "b".
    const NESTED: &[u8] = b"\x09\x08\0\0\0\x02\x03\0\0\0\x01\x02\x01\0\0\0\0\x02\x0a\xff\
        \x0a\0\0\0\x02\x01\x0a\x07\0\0\0\x01a\x01\x09\x07\0\0\0\x01b\xff";

    #[test]
    fn prints_as_java_does() {
        let mut text = Vec::new();
        DataType::TYPED_BYTES.write_text(NESTED, &mut text).unwrap();
        assert_eq!(text, b"[[1, true], 0aff, {9=b, 10=a}]");
    }

    #[test]
    fn a_value_is_whole_only_at_its_end() {
        for cut in 0..NESTED.len() {
            assert_eq!(value_len(&NESTED[..cut]).unwrap(), None);
        }
        assert_eq!(value_len(&NESTED.repeat(2)).unwrap(), Some(NESTED.len()));
    }

    #[test]
    fn corrupt_values_are_errors() {
        for corrupt in [&[LIST; 100_000][..], &[11], &[STRING, 255, 0, 0, 0]] {
            assert!(value_len(corrupt).is_err());
        }
    }
}
