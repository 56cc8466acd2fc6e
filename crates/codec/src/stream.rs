//! The codecs as readers and writers.

use std::io::{self, BufRead, BufReader, Read, Write};

use crate::blocks::BLOCK_SIZE;
use crate::{Codec, Compressor, Decompressor, Error};

const INPUT_BUFFER: usize = 64 << 10;

/// A reader of the plain bytes in a compressed stream, from [`Codec::reader`].
pub struct Decoder<R> {
    input: BufReader<R>,
    decompressor: Decompressor,
    /// Kept so that reading on after an error cannot look like a clean end.
    failure: Option<Error>,
}

impl<R: Read> Decoder<R> {
    pub(crate) fn new(codec: Codec, input: R) -> Self {
        Self {
            input: BufReader::with_capacity(INPUT_BUFFER, input),
            decompressor: Decompressor::new(codec),
            failure: None,
        }
    }

    /// The compressed input, which has been read up to 64 KiB ahead.
    pub fn get_ref(&self) -> &R {
        self.input.get_ref()
    }

    /// Gives back the compressed input. What was read ahead is lost.
    pub fn into_inner(self) -> R {
        self.input.into_inner()
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if output.is_empty() {
            return Ok(0);
        }
        loop {
            if let Some(error) = &self.failure {
                return Err(error.clone().into());
            }
            match self.decompressor.step(self.input.fill_buf()?, output) {
                Ok(step) => {
                    self.input.consume(step.read);
                    if step.written > 0 || step.ended {
                        return Ok(step.written);
                    }
                }
                Err(error) => self.failure = Some(error),
            }
        }
    }
}

/// A writer that compresses, from [`Codec::writer`].
///
/// The stream is whole only after [`finish`](Self::finish); `flush` does not force out what the
/// codec is still working on. After an error the stream cannot be continued.
#[must_use = "the stream is whole only after `finish`"]
pub struct Encoder<W> {
    output: W,
    compressor: Compressor,
    /// Gathers small writes, so that the codec sees whole blocks.
    plain: Vec<u8>,
    compressed: Vec<u8>,
}

impl<W: Write> Encoder<W> {
    /// Writes to `output` through `compressor`, which sets the codec and level.
    pub fn new(compressor: Compressor, output: W) -> Self {
        Self {
            output,
            compressor,
            plain: Vec::new(),
            compressed: Vec::new(),
        }
    }

    /// The compressed output.
    pub fn get_ref(&self) -> &W {
        &self.output
    }

    /// Ends the stream and gives back the output, without flushing it.
    pub fn finish(mut self) -> io::Result<W> {
        self.drain(true)?;
        Ok(self.output)
    }

    fn drain(&mut self, last: bool) -> io::Result<()> {
        self.compressed.clear();
        self.compressor
            .feed(&self.plain, last, &mut self.compressed)?;
        self.plain.clear();
        self.output.write_all(&self.compressed)
    }
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        if self.plain.len() == BLOCK_SIZE {
            self.drain(false)?;
        }
        let taken = input.len().min(BLOCK_SIZE - self.plain.len());
        self.plain.extend_from_slice(&input[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.drain(false)?;
        self.output.flush()
    }
}
