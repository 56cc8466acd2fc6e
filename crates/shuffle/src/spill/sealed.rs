//! An encrypted segment: a salt, then sealed chunks, all but the last of one size.

use std::io::{self, Read, Write};

use howdah_security::{Opener, Sealer, SpillKey};

use super::layer::Finish;
use crate::error::corrupt;

/// The plain bytes in a full chunk.
pub(super) const CHUNK: usize = 32 << 10;

/// Sealed chunks are gathered to this size, since each write to a file has its price.
const WRITE_SIZE: usize = 6 * CHUNK;

pub(super) struct SealedWriter<W> {
    output: W,
    sealer: Sealer,
    /// Sealed chunks, and from `open` on, the start of the next.
    buffer: Vec<u8>,
    open: usize,
    written: u64,
}

impl<W: Write> SealedWriter<W> {
    pub(super) fn new(key: &SpillKey, mut output: W) -> io::Result<Self> {
        let sealer = key.sealer().map_err(io::Error::other)?;
        output.write_all(sealer.salt())?;
        Ok(SealedWriter {
            output,
            sealer,
            buffer: Vec::new(),
            open: 0,
            written: SpillKey::SALT_LEN as u64,
        })
    }

    fn seal(&mut self, last: bool) -> io::Result<()> {
        self.sealer.seal_from(&mut self.buffer, self.open, last);
        if last || self.buffer.len() >= WRITE_SIZE {
            self.output.write_all(&self.buffer)?;
            self.written += self.buffer.len() as u64;
            self.buffer.clear();
        }
        self.open = self.buffer.len();
        Ok(())
    }
}

impl<W: Write> Write for SealedWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A full chunk waits for more, since only then is it known not to be the last.
        if self.buffer.len() == self.open + CHUNK && !bytes.is_empty() {
            self.seal(false)?;
        }
        let taken = bytes.len().min(self.open + CHUNK - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

impl<W: Write> Finish for SealedWriter<W> {
    fn finish(mut self: Box<Self>) -> io::Result<u64> {
        self.seal(true).map(|()| self.written)
    }
}

/// Gives out only bytes that have been authenticated.
pub(super) struct SealedReader<R> {
    input: io::Take<R>,
    opener: Opener,
    opened: u64,
    chunk: io::Cursor<Vec<u8>>,
}

impl<R: Read> SealedReader<R> {
    pub(super) fn new(key: &SpillKey, input: R, stored_len: u64) -> io::Result<Self> {
        let mut input = input.take(stored_len);
        let mut salt = [0; SpillKey::SALT_LEN];
        input.read_exact(&mut salt)?;
        Ok(SealedReader {
            input,
            opener: key.opener(&salt),
            opened: 0,
            chunk: io::Cursor::default(),
        })
    }

    fn open_next(&mut self) -> io::Result<()> {
        let mut chunk = std::mem::take(&mut self.chunk).into_inner();
        chunk.resize(
            self.input.limit().min((CHUNK + SpillKey::TAG_LEN) as u64) as usize,
            0,
        );
        self.input.read_exact(&mut chunk)?;
        let opened = self
            .opener
            .open(self.opened, &mut chunk, self.input.limit() == 0);
        let len = opened
            .map_err(|_| corrupt("an encrypted segment has changed, or has another key"))?
            .len();
        chunk.truncate(len);
        self.opened += 1;
        self.chunk = io::Cursor::new(chunk);
        Ok(())
    }
}

impl<R: Read> Read for SealedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_spent = self.chunk.position() == self.chunk.get_ref().len() as u64;
        if is_spent && (self.input.limit() > 0 || self.opened == 0) {
            self.open_next()?;
        }
        self.chunk.read(buffer)
    }
}
