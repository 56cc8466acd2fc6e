//! IFile's trailer: a CRC-32 of a segment's bytes as they are stored.

use std::io::{self, Read, Write};

use crc32fast::Hasher;

use super::layer::Finish;
use crate::error::corrupt;

const TRAILER: u64 = 4;

pub(super) struct ChecksumWriter<W> {
    output: W,
    hasher: Hasher,
    written: u64,
}

impl<W: Write> ChecksumWriter<W> {
    pub(super) fn new(output: W) -> Self {
        ChecksumWriter {
            output,
            hasher: Hasher::new(),
            written: 0,
        }
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write_all(bytes)?;
        self.hasher.update(bytes);
        self.written += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

impl<W: Write> Finish for ChecksumWriter<W> {
    fn finish(mut self: Box<Self>) -> io::Result<u64> {
        self.output
            .write_all(&self.hasher.finalize().to_be_bytes())?;
        Ok(self.written + TRAILER)
    }
}

/// Fails the read that reaches the end of a segment, if the segment has changed.
pub(super) struct ChecksumReader<R> {
    input: io::Take<R>,
    hasher: Hasher,
}

impl<R: Read> ChecksumReader<R> {
    pub(super) fn new(input: R, stored_len: u64) -> Self {
        ChecksumReader {
            input: input.take(stored_len.saturating_sub(TRAILER)),
            hasher: Hasher::new(),
        }
    }
}

impl<R: Read> Read for ChecksumReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.hasher.update(&buffer[..len]);
        if len > 0 && self.input.limit() == 0 {
            let mut trailer = [0; TRAILER as usize];
            self.input.get_mut().read_exact(&mut trailer)?;
            if u32::from_be_bytes(trailer) != self.hasher.clone().finalize() {
                return Err(corrupt("a segment does not match its checksum"));
            }
        }
        Ok(len)
    }
}
