//! A piece of bzip2 is streams of one block each, with a length before each stream.
//!
//! Blocks do not end on a byte, so each is shifted to where the one before it ended.

use super::Joint;
use crate::bzip2_blocks::{CHECKSUM_BITS, END_MARKER, HEADER_BITS, MARKER_BITS};
use crate::{Compressor, Error};

/// The most text that is sure to fit in one block, whose first step can make five bytes of four.
pub(super) fn block_len(level: i32) -> usize {
    (level as usize * 100_000 - 32) / 5 * 4
}

pub(super) fn compress(
    streams: &mut Compressor,
    input: &[u8],
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    let blocks = input.len().div_ceil(block_len(streams.level)).max(1);
    let mut stream = Vec::new();
    for text in input.chunks(input.len().div_ceil(blocks).max(1)) {
        stream.clear();
        streams.compress(text, &mut stream)?;
        output.extend((stream.len() as u32).to_le_bytes());
        output.extend_from_slice(&stream);
    }
    Ok(())
}

pub(super) struct Stream {
    checksum: u32,
    /// The low `spare_bits` of this do not fill a byte yet.
    spare: u64,
    spare_bits: u64,
}

impl Stream {
    pub(super) fn start(level: i32, output: &mut Vec<u8>) -> Stream {
        output.extend(format!("BZh{level}").bytes());
        Stream {
            checksum: 0,
            spare: 0,
            spare_bits: 0,
        }
    }

    /// Appends `value`, which is `width` bits wide, at most 56.
    fn put(&mut self, value: u64, width: u64, output: &mut Vec<u8>) {
        self.spare = self.spare << width | value;
        self.spare_bits += width;
        while self.spare_bits >= 8 {
            self.spare_bits -= 8;
            output.push((self.spare >> self.spare_bits) as u8);
        }
    }

    fn join_block(&mut self, stream: &[u8], output: &mut Vec<u8>) -> Option<()> {
        let tail = u128::from_be_bytes(*stream.last_chunk()?);
        let marker_at = |padding| (tail >> (padding + CHECKSUM_BITS)) as u64 % (1 << MARKER_BITS);
        let padding = (0..8).find(|&padding| marker_at(padding) == END_MARKER)?;
        self.checksum = self.checksum.rotate_left(1) ^ (tail >> padding) as u32;

        let end_len = ((MARKER_BITS + CHECKSUM_BITS) / 8) as usize;
        let block = &stream[HEADER_BITS as usize / 8..stream.len() - end_len];
        let (&last, whole) = block.split_last()?;
        for &byte in whole {
            self.put(byte.into(), 8, output);
        }
        self.put((last >> padding).into(), 8 - padding, output);
        Some(())
    }
}

impl Joint for Stream {
    fn join(&mut self, mut piece: &[u8], output: &mut Vec<u8>) -> Option<()> {
        while !piece.is_empty() {
            let (len, rest) = piece.split_first_chunk()?;
            let stream;
            (stream, piece) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
            self.join_block(stream, output)?;
        }
        Some(())
    }

    fn end(&mut self, output: &mut Vec<u8>) {
        self.put(END_MARKER, MARKER_BITS, output);
        self.put(self.checksum.into(), CHECKSUM_BITS, output);
        self.put(0, (8 - self.spare_bits) % 8, output);
    }
}
