//! Records as lines of text.

use std::io::Write;

use howdah_codec::{Codec, PieceCompressor, PieceWriter};
use howdah_fs::Path;
use howdah_writable::DataType;

use super::compression::OutputCodec;
use super::file::{CountedFile, check_output_is_absent};
use super::{ChunkEncoder, OutputFormat, RecordWriter, WRITE_SIZE, reset};
use crate::{Error, FormatContext, Result, keys, separator};

/// Writes each record as `key<TAB>value` and a newline, compressed if the job asks.
///
/// A null key or value is left out, with the separator; a record of two nulls writes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextOutputFormat;

impl OutputFormat for TextOutputFormat {
    fn check(&self, context: &FormatContext) -> Result<()> {
        OutputCodec::configured(&context.conf, Codec::Gzip)?;
        check_output_is_absent(context)
    }

    fn create(
        &self,
        context: &FormatContext,
        path: &Path,
        key: DataType,
        value: DataType,
    ) -> Result<Box<dyn RecordWriter>> {
        let codec = OutputCodec::configured(&context.conf, Codec::Gzip)?;
        let separator = separator::configured(&context.conf, keys::OUTPUT_SEPARATOR)?;
        let separator = if key.is_null() || value.is_null() {
            ""
        } else {
            &separator
        };
        let layout = Layout {
            key,
            value,
            separator: separator.as_bytes().into(),
            silent: key.is_null() && value.is_null(),
        };
        let path = codec.map_or_else(
            || path.clone(),
            |chosen| path.with_suffix(chosen.codec.extension()),
        );
        let file = CountedFile::create(context, &path)?;
        Ok(Box::new(TextWriter {
            layout,
            pending: Vec::new(),
            sink: match codec {
                Some(codec) => {
                    Sink::Compressed(Box::new(PieceWriter::new(codec.compressor(), file)))
                }
                None => Sink::Plain(file),
            },
            path,
        }))
    }
}

#[derive(Clone)]
struct Layout {
    key: DataType,
    value: DataType,
    separator: Box<[u8]>,
    silent: bool,
}

impl Layout {
    #[inline(always)]
    fn write(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> Result<()> {
        if !self.key.is_null() {
            self.key.write_text(key, out)?;
        }
        match *self.separator {
            [] => {}
            [byte] => out.push(byte),
            _ => out.extend_from_slice(&self.separator),
        }
        if !self.value.is_null() {
            self.value.write_text(value, out)?;
        }
        if !self.silent {
            out.push(b'\n');
        }
        Ok(())
    }
}

struct TextWriter {
    layout: Layout,
    pending: Vec<u8>,
    sink: Sink,
    path: Path,
}

enum Sink {
    Plain(CountedFile),
    Compressed(Box<PieceWriter<CountedFile>>),
}

impl Sink {
    fn write(&mut self, text: &[u8], path: &Path) -> Result<()> {
        match self {
            Sink::Plain(file) => file.write_all(text),
            Sink::Compressed(writer) => writer.write_all(text),
        }
        .map_err(|error| Error::write(path, error))
    }
}

impl TextWriter {
    fn write_pending(&mut self) -> Result<()> {
        self.sink.write(&self.pending, &self.path)?;
        reset(&mut self.pending);
        Ok(())
    }
}

impl RecordWriter for TextWriter {
    fn write(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.layout.write(key, value, &mut self.pending)?;
        if self.pending.len() >= WRITE_SIZE {
            self.write_pending()
        } else {
            Ok(())
        }
    }

    fn line_separator(&self) -> Option<&[u8]> {
        let Layout { key, value, .. } = self.layout;
        (key == DataType::TEXT && value == DataType::TEXT).then_some(&self.layout.separator)
    }

    fn write_lines(&mut self, lines: &[u8]) -> Result<()> {
        if self.pending.len() + lines.len() < WRITE_SIZE {
            self.pending.extend_from_slice(lines);
            return Ok(());
        }
        self.write_pending()?;
        self.sink.write(lines, &self.path)
    }

    fn chunk_encoder(&self) -> Option<Box<dyn ChunkEncoder>> {
        let compressor = match &self.sink {
            Sink::Plain(_) => None,
            Sink::Compressed(writer) => Some(writer.compressor()),
        };
        Some(Box::new(TextEncoder {
            layout: self.layout.clone(),
            compressor,
            compressed: Vec::new(),
        }))
    }

    fn write_chunk(&mut self, chunk: &[u8]) -> Result<()> {
        self.write_pending()?;
        match &mut self.sink {
            Sink::Plain(file) => file.write_all(chunk),
            Sink::Compressed(writer) => writer.write_piece(chunk),
        }
        .map_err(|error| Error::write(&self.path, error))
    }

    fn close(mut self: Box<Self>) -> Result<u64> {
        self.write_pending()?;
        match self.sink {
            Sink::Plain(file) => Ok(file),
            Sink::Compressed(writer) => writer.finish(),
        }
        .map_err(|error| Error::write(&self.path, error))?
        .close()
    }
}

struct TextEncoder {
    layout: Layout,
    compressor: Option<PieceCompressor>,
    compressed: Vec<u8>,
}

impl ChunkEncoder for TextEncoder {
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<()> {
        self.layout.write(key, value, chunk)
    }

    fn finish(&mut self, chunk: &mut Vec<u8>) -> Result<()> {
        if let Some(compressor) = &mut self.compressor {
            self.compressed.clear();
            compressor.compress(chunk, &mut self.compressed)?;
            chunk.clone_from(&self.compressed);
        }
        Ok(())
    }
}
