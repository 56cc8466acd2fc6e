//! Writing a SequenceFile.

use std::io::{self, Write};

use howdah_codec::Compressor;
use howdah_writable::DataType;

use super::{DEFAULT_BLOCK_SIZE, Encoder, Header};
use crate::output::{WRITE_SIZE, reset};

/// A writer of SequenceFiles. Its output needs no buffering.
///
/// The file is whole only after [`finish`](Self::finish), and cannot be continued after an error.
#[must_use = "the file is whole only after `finish`"]
pub struct Writer<W> {
    output: W,
    encoder: Encoder,
    pending: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Starts a file with Hadoop's default block size and compression level.
    pub fn new(output: W, header: &Header) -> Self {
        Self::tuned(
            output,
            header,
            header.compression.codec().map(Compressor::new),
            DEFAULT_BLOCK_SIZE,
        )
    }

    /// `compressor` is of the header's codec.
    pub(crate) fn tuned(
        output: W,
        header: &Header,
        compressor: Option<Compressor>,
        block_size: usize,
    ) -> Self {
        let mut pending = Vec::new();
        let encoder = Encoder::start(header, compressor, block_size, &mut pending);
        Self {
            output,
            encoder,
            pending,
        }
    }

    /// Takes the stored forms of these types, which the header's classes hold. A `u32` is written
    /// as a `LongWritable`, say, but is stored in fewer bytes than one.
    pub fn with_types(mut self, key: DataType, value: DataType) -> Self {
        self.encoder.types = [Some(key), Some(value)];
        self
    }

    /// Adds a key and value given in their stored forms. For a class that howdah does not know,
    /// give the bytes that its `write` method would write.
    #[inline]
    pub fn append(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        self.encoder.record(key, value, &mut self.pending)?;
        self.write_if_full()
    }

    /// Adds a key and value given as their Writables write them.
    pub fn append_raw(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        self.encoder.raw_record(key, value, &mut self.pending)?;
        self.write_if_full()
    }

    /// Ends the file and gives back the output, without flushing it.
    pub fn finish(mut self) -> io::Result<W> {
        self.append_encoded(&[])?;
        Ok(self.output)
    }

    /// An encoder whose flushed output [`append_encoded`](Self::append_encoded) takes.
    pub(crate) fn fork(&self, compressor: Option<Compressor>) -> Encoder {
        self.encoder.fork(compressor)
    }

    pub(crate) fn append_encoded(&mut self, records: &[u8]) -> io::Result<()> {
        self.encoder.flush(&mut self.pending)?;
        self.write_pending()?;
        self.output.write_all(records)
    }

    #[inline]
    fn write_if_full(&mut self) -> io::Result<()> {
        if self.pending.len() >= WRITE_SIZE {
            self.write_pending()
        } else {
            Ok(())
        }
    }

    fn write_pending(&mut self) -> io::Result<()> {
        self.output.write_all(&self.pending)?;
        reset(&mut self.pending);
        Ok(())
    }
}
