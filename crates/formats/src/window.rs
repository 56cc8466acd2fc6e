//! The read buffer that every reader borrows its records from.

use std::io::{self, Read, Seek, SeekFrom};

/// Reads start small, so that a small file or split costs little.
const FIRST_READ: usize = 16 << 10;
/// Large enough to make system calls rare, small enough to stay in the L2 cache.
const FULL_READ: usize = 256 << 10;

/// The part of a stream that has been read but not yet consumed.
///
/// The buffer passes [`FULL_READ`] only to hold one long record, and only as fast as that record's
/// bytes arrive, so a corrupt length cannot make it large.
pub(crate) struct Window<R> {
    input: R,
    buffer: Vec<u8>,
    head: usize,
    tail: usize,
    /// The stream offset of `buffer[0]`.
    base: u64,
}

impl<R: Read> Window<R> {
    /// A window on `input`, whose next byte is at stream offset `position`.
    pub(crate) fn new(input: R, position: u64) -> Self {
        Self {
            input,
            buffer: Vec::new(),
            head: 0,
            tail: 0,
            base: position,
        }
    }

    pub(crate) fn input(&self) -> &R {
        &self.input
    }

    /// The stream offset of the first unread byte.
    #[inline]
    pub(crate) fn position(&self) -> u64 {
        self.base + self.head as u64
    }

    #[inline]
    pub(crate) fn unread(&self) -> &[u8] {
        &self.buffer[self.head..self.tail]
    }

    /// Consumes `count` bytes that are in the window, and lends them.
    #[inline]
    pub(crate) fn take(&mut self, count: usize) -> &[u8] {
        self.head += count;
        debug_assert!(self.head <= self.tail);
        self.taken(count)
    }

    /// The last `count` bytes consumed, which stay until the next fill.
    #[inline]
    pub(crate) fn taken(&self, count: usize) -> &[u8] {
        &self.buffer[self.head - count..self.head]
    }

    /// Reads more, keeping what is unread. Returns false at the end of the stream.
    pub(crate) fn fill(&mut self) -> io::Result<bool> {
        self.make_room();
        let end = self.buffer.len().min(self.tail + FULL_READ);
        loop {
            match self.input.read(&mut self.buffer[self.tail..end]) {
                Ok(count) => {
                    self.tail += count;
                    return Ok(count > 0);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Reads until `count` bytes are unread. Returns false if the stream ends first.
    #[inline]
    pub(crate) fn fill_to(&mut self, count: usize) -> io::Result<bool> {
        while self.tail - self.head < count {
            if !self.fill()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn make_room(&mut self) {
        let was_full = self.tail == self.buffer.len();
        if self.head > 0 {
            self.buffer.copy_within(self.head..self.tail, 0);
            self.base += self.head as u64;
            self.tail -= self.head;
            self.head = 0;
        }
        let size = self.buffer.len();
        if was_full && size < FULL_READ {
            self.buffer
                .resize((size * 4).clamp(FIRST_READ, FULL_READ), 0);
        } else if self.tail == size {
            self.buffer.resize(size + FULL_READ, 0);
        }
    }
}

impl<R: Read + Seek> Window<R> {
    pub(crate) fn seek(&mut self, position: u64) -> io::Result<()> {
        self.base = self.input.seek(SeekFrom::Start(position))?;
        (self.head, self.tail) = (0, 0);
        Ok(())
    }
}
