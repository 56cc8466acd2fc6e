//! Records on their way from a command.

use howdah_conf::Configuration;
use howdah_task::{Emitter, Types};
use howdah_writable::{DataType, typed_bytes};

use super::{Protocol, Splitter};
use crate::error::{Error, Result, excerpt};
use crate::separator::{Separator, find_byte};
use crate::settings::{self, Side};

pub(crate) struct Decoder {
    protocol: Protocol,
    splitter: Splitter,
    /// For a combiner, the separator of the reducer's output.
    combiner_separator: Option<Separator>,
}

impl Decoder {
    pub(crate) fn new(conf: &Configuration, side: &Side) -> Result<Decoder> {
        Ok(Decoder {
            protocol: Protocol::configured(conf, side.output_protocol)?,
            splitter: Splitter {
                separator: settings::separator(conf, side.output_separator)?,
                key_fields: conf.get_i32(side.key_fields, 1)?.max(1) as usize,
            },
            combiner_separator: None,
        })
    }

    pub(crate) fn for_combiner(conf: &Configuration) -> Result<Decoder> {
        Ok(Decoder {
            combiner_separator: Some(settings::separator(
                conf,
                settings::REDUCE.output_separator,
            )?),
            ..Decoder::new(conf, &settings::MAP)?
        })
    }

    pub(crate) fn types(&self) -> Types {
        match self.protocol {
            Protocol::Text => (DataType::TEXT, DataType::TEXT),
            Protocol::KeyOnlyText => (DataType::TEXT, DataType::NULL),
            Protocol::RawBytes => (DataType::BYTES, DataType::BYTES),
            Protocol::TypedBytes => (DataType::TYPED_BYTES, DataType::TYPED_BYTES),
        }
    }

    /// How lines are cut, if they are.
    pub(crate) fn splitter(&self) -> Option<&Splitter> {
        (self.protocol == Protocol::Text).then_some(&self.splitter)
    }

    /// Emits the whole records at the front of `bytes` and returns their length.
    /// `last` says that no more bytes will follow.
    #[inline]
    pub(crate) fn decode(
        &self,
        bytes: &[u8],
        last: bool,
        mut emit: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<usize> {
        match (self.protocol, &self.combiner_separator) {
            (Protocol::Text, None) => lines(bytes, last, |text, len| {
                let (key, value) = self.splitter.split_front(text, len);
                emit(key, value)
            }),
            (Protocol::Text, Some(separator)) => lines(bytes, last, |text, len| {
                let (key, value) = self.splitter.split_combined(&text[..len], separator);
                emit(key, value)
            }),
            (Protocol::KeyOnlyText, _) => lines(bytes, last, |text, len| emit(&text[..len], &[])),
            (Protocol::RawBytes, _) => pairs(bytes, last, take_raw, emit),
            (Protocol::TypedBytes, _) => pairs(bytes, last, take_typed, emit),
        }
    }
}

/// Like [`Decoder::decode`], for a `file` that would join keys and values with the separator that
/// they are cut at. Lines that would come out as they went in are passed on many at a time.
pub(crate) fn copy_lines(
    splitter: &Splitter,
    bytes: &[u8],
    last: bool,
    file: &mut Emitter,
) -> Result<usize> {
    // The lines just before the current one that have not been passed on.
    let (mut held, mut count) = (0, 0);
    let end = lines(bytes, last, |text, len| {
        let (key, value) = splitter.split_front(text, len);
        if key.len() < len && text.get(len) == Some(&b'\n') {
            (held, count) = (held + len + 1, count + 1);
            return Ok(());
        }
        if count > 0 {
            let start = bytes.len() - text.len();
            file.emit_lines(&bytes[start - held..start], count)?;
            (held, count) = (0, 0);
        }
        Ok(file.emit(key, value)?)
    })?;
    file.emit_lines(&bytes[end - held..end], count)?;
    Ok(end)
}

/// Gives `each` the text from the start of every line on, and the line's length.
/// A line ends at LF or CRLF. A lone CR is data.
#[inline]
fn lines(
    bytes: &[u8],
    last: bool,
    mut each: impl FnMut(&[u8], usize) -> Result<()>,
) -> Result<usize> {
    let mut rest = bytes;
    while !rest.is_empty() {
        let (len, next) = match find_byte(b'\n', rest, rest.len()) {
            Some(end) => (end - usize::from(rest[..end].ends_with(b"\r")), end + 1),
            None if last => (rest.len(), rest.len()),
            None => break,
        };
        each(rest, len)?;
        rest = &rest[next..];
    }
    Ok(bytes.len() - rest.len())
}

/// A value and what follows it, or `None` if it is not all there.
type Taken<'a> = Result<Option<(&'a [u8], &'a [u8])>>;

fn pairs(
    bytes: &[u8],
    last: bool,
    take: impl Fn(&[u8]) -> Taken<'_>,
    mut emit: impl FnMut(&[u8], &[u8]) -> Result<()>,
) -> Result<usize> {
    let mut rest = bytes;
    while let Some((key, after_key)) = take(rest)?
        && let Some((value, after_value)) = take(after_key)?
    {
        emit(key, value)?;
        rest = after_value;
    }
    if last && !rest.is_empty() {
        return Err(malformed("ends in the middle of a record", rest));
    }
    Ok(bytes.len() - rest.len())
}

fn take_raw(bytes: &[u8]) -> Taken<'_> {
    let Some((length, rest)) = bytes.split_first_chunk() else {
        return Ok(None);
    };
    let length = usize::try_from(i32::from_be_bytes(*length))
        .map_err(|_| malformed("has a negative length", bytes))?;
    Ok(rest.split_at_checked(length))
}

fn take_typed(bytes: &[u8]) -> Taken<'_> {
    let length = typed_bytes::value_len(bytes)
        .map_err(|error| malformed(&format!("cannot be read ({error})"), bytes))?;
    Ok(length.map(|length| bytes.split_at(length)))
}

fn malformed(problem: &str, bytes: &[u8]) -> Error {
    Error::Record(format!(
        "the binary stream {problem} at {}; check that it is in the form that -io names",
        excerpt(bytes)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The records of `bytes` when they arrive in two pieces.
    fn decode(protocol: &str, bytes: &[u8], cut: usize) -> Result<Vec<Vec<u8>>> {
        let mut conf = Configuration::new();
        conf.set(settings::MAP.output_protocol, protocol);
        let decoder = Decoder::new(&conf, &settings::MAP)?;
        let mut records = Vec::new();
        let mut emit = |key: &[u8], value: &[u8]| {
            records.push([key, b"|", value].concat());
            Ok(())
        };
        let consumed = decoder.decode(&bytes[..cut], false, &mut emit)?;
        decoder.decode(&bytes[consumed..], true, &mut emit)?;
        Ok(records)
    }

    #[test]
    fn records_do_not_depend_on_how_the_pipe_cuts_them() {
        type Bytes = &'static [u8];
        let cases: [(&str, Bytes, &[Bytes]); 4] = [
            (
                "text",
                b"a\t1\r\n\nb\rc\t2\t3",
                &[b"a|1", b"|", b"b\rc|2\t3"],
            ),
            ("keyonlytext", b"a\t1\nb\n", &[b"a\t1|", b"b|"]),
            ("rawbytes", b"\0\0\0\x02a\n\0\0\0\0", &[b"a\n|"]),
            (
                "typedbytes",
                b"\x09\x01\xff\xff\x07\0\0\0\x01a",
                &[b"\x09\x01\xff\xff|\x07\0\0\0\x01a"],
            ),
        ];
        for (protocol, bytes, records) in cases {
            for cut in 0..=bytes.len() {
                assert_eq!(decode(protocol, bytes, cut).unwrap(), records);
            }
        }
    }

    #[test]
    fn a_broken_binary_record_is_an_error() {
        let cases: [(&str, &[u8]); 4] = [
            ("rawbytes", b"\0\0\0\x01a"),
            ("rawbytes", b"\xff\xff\xff\xff"),
            ("rawbytes", b"plain text\n"),
            ("typedbytes", b"\x20"),
        ];
        for (protocol, bytes) in cases {
            assert!(
                decode(protocol, bytes, 0)
                    .unwrap_err()
                    .to_string()
                    .contains("-io")
            );
        }
    }
}
