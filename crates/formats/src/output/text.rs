//! Records as lines of text.

use std::io::{self, Write};

use howdah_codec::{Codec, Compressor, Encoder};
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
            sink: Sink {
                codec,
                file: Some(file),
                stream: None,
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

impl TextWriter {
    fn write_pending(&mut self) -> Result<()> {
        self.sink
            .write_text(&self.pending)
            .map_err(|error| Error::write(&self.path, error))?;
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

    fn chunk_encoder(&self) -> Option<Box<dyn ChunkEncoder>> {
        let compressor = self.sink.chunk_codec().map(OutputCodec::compressor);
        Some(Box::new(TextEncoder {
            layout: self.layout.clone(),
            compressor,
            compressed: Vec::new(),
        }))
    }

    fn write_chunk(&mut self, chunk: &[u8]) -> Result<()> {
        self.write_pending()?;
        self.sink
            .write_chunk(chunk)
            .map_err(|error| Error::write(&self.path, error))
    }

    fn close(mut self: Box<Self>) -> Result<u64> {
        self.write_pending()?;
        self.sink
            .finish()
            .map_err(|error| Error::write(&self.path, error))?
            .close()
    }
}

/// The file, which is inside `stream` while a compressed stream is open in it.
struct Sink {
    codec: Option<OutputCodec>,
    file: Option<CountedFile>,
    stream: Option<Encoder<CountedFile>>,
}

impl Sink {
    /// The codec with which chunks are compressed on their own. Common readers of bzip2 and zlib
    /// stop silently after one stream, so a file in those formats must be a single one.
    fn chunk_codec(&self) -> Option<OutputCodec> {
        self.codec
            .filter(|chosen| !matches!(chosen.codec, Codec::Bzip2 | Codec::Deflate))
    }

    fn write_text(&mut self, text: &[u8]) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.start_stream();
        match &mut self.stream {
            Some(stream) => stream.write_all(text),
            None => self.write_finished(text),
        }
    }

    fn write_chunk(&mut self, chunk: &[u8]) -> io::Result<()> {
        if self.chunk_codec().is_some() {
            self.write_finished(chunk)
        } else {
            self.write_text(chunk)
        }
    }

    fn write_finished(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = self.take_file()?;
        self.file.insert(file).write_all(bytes)
    }

    fn start_stream(&mut self) {
        if let Some(codec) = self.codec
            && let Some(file) = self.file.take()
        {
            self.stream = Some(Encoder::new(codec.compressor(), file));
        }
    }

    /// Ends the open stream, if any.
    fn take_file(&mut self) -> io::Result<CountedFile> {
        match self.stream.take() {
            Some(stream) => stream.finish(),
            None => self
                .file
                .take()
                .ok_or_else(|| io::Error::other("an earlier write failed")),
        }
    }

    fn finish(&mut self) -> io::Result<CountedFile> {
        // Even no text is a stream, so that the file is valid in its format.
        if self.file.as_ref().is_some_and(CountedFile::is_empty) {
            self.start_stream();
        }
        self.take_file()
    }
}

struct TextEncoder {
    layout: Layout,
    compressor: Option<Compressor>,
    compressed: Vec<u8>,
}

impl ChunkEncoder for TextEncoder {
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result<()> {
        self.layout.write(key, value, chunk)
    }

    fn finish(&mut self, chunk: &mut Vec<u8>) -> Result<()> {
        if let Some(compressor) = &mut self.compressor
            && !chunk.is_empty()
        {
            self.compressed.clear();
            compressor.compress(chunk, &mut self.compressed)?;
            chunk.clone_from(&self.compressed);
        }
        Ok(())
    }
}
