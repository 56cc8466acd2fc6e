//! A bzip2 file as bits, and the search for its markers, which are not aligned to bytes.

use std::io::{self, Read};

use crate::{Codec, Error};

pub(crate) const MARKER_BITS: u64 = 48;
pub(super) const BLOCK_MARKER: u64 = 0x3141_5926_5359;
pub(crate) const END_MARKER: u64 = 0x1772_4538_5090;

/// No block is longer: 900,000 symbols of up to 20 bits, and its tables.
pub(super) const MAX_BLOCK_BYTES: u64 = 2_400_000;

const READ_SIZE: usize = 64 << 10;

/// For each value of the byte after the one that a marker starts in, the bits it could start at.
const STARTS_BY_SECOND_BYTE: [u8; 256] = {
    let mut table = [0; 256];
    let mut bit = 0;
    while bit < 8 {
        table[(BLOCK_MARKER >> (32 + bit)) as u8 as usize] |= 1 << bit;
        table[(END_MARKER >> (32 + bit)) as u8 as usize] |= 1 << bit;
        bit += 1;
    }
    table
};

/// The part of a file that is in memory. Positions count bits from the start of the file.
pub(super) struct Window<R> {
    input: R,
    bytes: Vec<u8>,
    /// The byte offset of `bytes[0]` in the file.
    base: u64,
}

impl<R: Read> Window<R> {
    pub(super) fn new(input: R, base: u64) -> Self {
        Self {
            input,
            bytes: Vec::new(),
            base,
        }
    }

    /// The offset of the first byte that has not been read from the input.
    pub(super) fn loaded(&self) -> u64 {
        self.base + self.bytes.len() as u64
    }

    /// Loads every bit before `end`, or returns false if the file is shorter.
    pub(super) fn load(&mut self, end: u64) -> io::Result<bool> {
        while self.loaded() * 8 < end {
            self.bytes.reserve(READ_SIZE);
            let mut piece = self.input.by_ref().take(READ_SIZE as u64);
            if piece.read_to_end(&mut self.bytes)? == 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Lets go of the bytes before `position`, once there are enough to be worth moving the rest.
    pub(super) fn release(&mut self, position: u64) {
        let unused = self.index(position);
        if unused >= self.bytes.len() / 2 {
            self.bytes.drain(..unused);
            self.base = position / 8;
        }
    }

    /// The `width` bits (at most 56) at `position`.
    pub(super) fn read(&mut self, position: u64, width: u64) -> io::Result<u64> {
        if !self.load(position + width)? {
            return Err(Error::Truncated(Codec::Bzip2).into());
        }
        Ok(self.peek(position, width))
    }

    /// Appends `count` bytes made of the loaded bits from `position` on, and of zeros after them.
    pub(super) fn copy(&self, position: u64, count: usize, output: &mut Vec<u8>) {
        let end = output.len() + count;
        for offset in (0..count as u64).step_by(7) {
            output.extend_from_slice(&self.peek(position + offset * 8, 56).to_be_bytes()[1..]);
        }
        output.truncate(end);
    }

    /// Where either marker next starts, from `position` on, unless the file ends first.
    pub(super) fn find_marker(&mut self, position: u64) -> io::Result<Option<u64>> {
        for byte in position / 8..position / 8 + MAX_BLOCK_BYTES {
            if !self.load(byte * 8 + MARKER_BITS)? {
                return Ok(None);
            }
            let second = self.bytes[self.index(byte * 8) + 1];
            let mut starts = STARTS_BY_SECOND_BYTE[usize::from(second)];
            while starts != 0 {
                let start = byte * 8 + u64::from(starts.trailing_zeros());
                starts &= starts - 1;
                if start >= position
                    && self.load(start + MARKER_BITS)?
                    && matches!(self.peek(start, MARKER_BITS), BLOCK_MARKER | END_MARKER)
                {
                    return Ok(Some(start));
                }
            }
        }
        let reason = format!("no block starts after byte {}", position / 8);
        Err(Error::corrupt(Codec::Bzip2, reason).into())
    }

    fn peek(&self, position: u64, width: u64) -> u64 {
        let rest = self.bytes.get(self.index(position)..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_be_bytes(word) << (position % 8) >> (64 - width)
    }

    fn index(&self, position: u64) -> usize {
        (position / 8 - self.base) as usize
    }
}
