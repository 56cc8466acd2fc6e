//! An encrypted segment: a salt, then sealed chunks, all but the last of one size.

use std::io::{self, Read, Write};

use howdah_security::{Opener, Sealer, SpillKey};

use super::layer::Finish;
use crate::error::corrupt;

/// The plain bytes in a full chunk. Few, so that most of a read is whole chunks.
pub(super) const CHUNK: usize = 8 << 10;
const SEALED_CHUNK: usize = CHUNK + SpillKey::TAG_LEN;

/// Sealed chunks are gathered to this size, since each write to a file has its price.
const WRITE_SIZE: usize = 192 << 10;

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

    /// Reads the chunks that fill `buffer`, opens them there, and returns the length of their contents.
    fn open_into(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read_exact(buffer)?;
        let (mut plain, mut start) = (0, 0);
        // Even an empty segment has a chunk.
        loop {
            let end = buffer.len().min(start + SEALED_CHUNK);
            let is_last = end == buffer.len() && self.input.limit() == 0;
            let opened = (self.opener)
                .open_within(self.opened, &mut buffer[plain..end], start - plain, is_last)
                .map_err(|_| corrupt("an encrypted segment has changed, or has another key"))?;
            (plain, start) = (plain + opened.len(), end);
            self.opened += 1;
            if end == buffer.len() {
                return Ok(plain);
            }
        }
    }

    /// The stored length of the next `count` chunks.
    fn stored_len(&self, count: usize) -> usize {
        self.input.limit().min((count * SEALED_CHUNK) as u64) as usize
    }
}

impl<R: Read> Read for SealedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_spent = self.chunk.position() == self.chunk.get_ref().len() as u64;
        if is_spent && (self.input.limit() > 0 || self.opened == 0) {
            if buffer.len() >= SEALED_CHUNK {
                let len = self.stored_len(buffer.len() / SEALED_CHUNK);
                return self.open_into(&mut buffer[..len]);
            }
            let mut chunk = std::mem::take(&mut self.chunk).into_inner();
            chunk.resize(self.stored_len(1), 0);
            let len = self.open_into(&mut chunk)?;
            chunk.truncate(len);
            self.chunk = io::Cursor::new(chunk);
        }
        self.chunk.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(key: &SpillKey, stored: &[u8], read_size: usize) -> io::Result<Vec<u8>> {
        let mut reader = SealedReader::new(key, stored, stored.len() as u64)?;
        let (mut plain, mut buffer) = (Vec::new(), vec![0; read_size]);
        loop {
            match reader.read(&mut buffer)? {
                0 => return Ok(plain),
                len => plain.extend(&buffer[..len]),
            }
        }
    }

    #[test]
    fn reads_of_any_size_give_the_bytes_or_find_the_damage() {
        let key = SpillKey::generate().unwrap();
        for len in [0, 1, CHUNK, CHUNK + 1, 3 * CHUNK, WRITE_SIZE + CHUNK + 5] {
            let plain = Vec::from_iter((0..len).map(|at| (at % 251) as u8));
            let mut stored = Vec::new();
            let mut writer = Box::new(SealedWriter::new(&key, &mut stored).unwrap());
            writer.write_all(&plain).unwrap();
            assert_eq!(writer.finish().unwrap(), stored.len() as u64);

            for read_size in [1000, SEALED_CHUNK, 3 * SEALED_CHUNK - 1, 1 << 20] {
                assert!(open(&key, &stored, read_size).unwrap() == plain);
                for at in (SpillKey::SALT_LEN..stored.len()).step_by(SEALED_CHUNK) {
                    let mut changed = stored.clone();
                    changed[at] ^= 1;
                    assert!(open(&key, &changed, read_size).is_err());
                    assert!(open(&key, &stored[..at], read_size).is_err());
                }
            }
        }
    }
}
