//! Mappers that hand their input to a parser of `io::Read`.

use std::io::{self, BufRead, Read};
use std::marker::PhantomData;

use howdah_formats::{Position, VerbatimTextInputFormat};
use howdah_fs::Path;
use howdah_writable::Datum;

use super::{Mapped, Output};
use crate::{Emitter, MapInput, RawMapper, Result, TaskContext};

/// Starts a job that calls `map` once for each input file, with all of its text. This is for
/// formats that cannot be entered in the middle, such as CSV with a header or with quoted newlines.
///
/// Files are mapped side by side, but one file has one core.
pub fn map_files<K: Datum, V: Datum>(
    map: impl Fn(&mut TextReader, &mut Output<K, V>) -> Result + Send + Sync + 'static,
) -> Mapped<K, V> {
    map_splits(map).whole_files()
}

/// Starts a job that calls `map` once for each split, with its text: whole lines of one file.
/// A large file is cut at any line's end, so no record may span lines.
pub fn map_splits<K: Datum, V: Datum>(
    map: impl Fn(&mut TextReader, &mut Output<K, V>) -> Result + Send + Sync + 'static,
) -> Mapped<K, V> {
    Mapped::new(Parser(map, PhantomData)).read_as(VerbatimTextInputFormat)
}

/// The text of a file or a split: decompressed, without a byte-order mark, and in UTF-8 if it was
/// UTF-16. Every other byte is as in the file.
///
/// Each read gives at most one line, so that a mapper's error can name the line that caused it.
pub struct TextReader<'a> {
    input: &'a mut MapInput,
    /// The file, and the start of `line`.
    position: Position,
    line: Vec<u8>,
    consumed: usize,
    is_at_end: bool,
}

impl TextReader<'_> {
    /// The file that the text is from.
    pub fn path(&self) -> &Path {
        &self.position.path
    }

    fn next_line(&mut self) -> Result {
        match self.input.next()? {
            Some((offset, line)) => {
                self.position.offset = i64::decode(offset)?.unsigned_abs();
                line.clone_into(&mut self.line);
                self.consumed = 0;
            }
            None => self.is_at_end = true,
        }
        Ok(())
    }
}

impl BufRead for TextReader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.line.len() && !self.is_at_end {
            self.next_line().map_err(io::Error::other)?;
        }
        Ok(&self.line[self.consumed..])
    }

    fn consume(&mut self, amount: usize) {
        self.consumed = self.line.len().min(self.consumed + amount);
    }
}

impl Read for TextReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

struct Parser<F, K, V>(F, PhantomData<fn(K, V)>);

impl<F, K: Datum, V: Datum> RawMapper for Parser<F, K, V>
where
    F: Fn(&mut TextReader, &mut Output<K, V>) -> Result + Send + Sync,
{
    fn run(&self, _: &TaskContext, input: &mut MapInput, emitter: &mut Emitter) -> Result {
        let mut text = TextReader {
            position: input.position(),
            input,
            line: Vec::new(),
            consumed: 0,
            is_at_end: false,
        };
        match crate::catch_panic(|| (self.0)(&mut text, &mut Output::new(emitter))) {
            // A sample of keys stops at any line, which a parser may take for a broken file.
            Err(_) if text.input.is_cut_short() => Ok(()),
            // The engine names the place only while a line is being read.
            Err(error) if text.is_at_end || text.line.is_empty() => {
                Err(format!("{}: {error}", text.position).into())
            }
            outcome => outcome,
        }
    }
}
