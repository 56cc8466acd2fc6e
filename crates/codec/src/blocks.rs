//! Hadoop's framing of Snappy and LZ4.
//!
//! A block is its plain length, then chunks until that length is made up. A chunk is its compressed
//! length and one raw Snappy or LZ4 buffer. Lengths are big-endian and 32 bits wide.

use lz4_flex::block::DecompressError;

use crate::compress::{Compress, LibraryError};
use crate::decompress::{Decompress, Step};

/// The plain bytes in a block that we write. Hadoop's reader needs each chunk to fit its buffer
/// (256 KiB by default) both before and after compression.
pub(crate) const BLOCK_SIZE: usize = 128 << 10;

/// The most that a chunk may hold, compressed or plain: 256 times Hadoop's default buffer.
const MAX_CHUNK: usize = 64 << 20;

/// Snappy's densest element turns 3 bytes into 64.
const MAX_SNAPPY_RATIO: usize = 22;

const SNAPPY_FRAME_SIGNATURE: usize = 0xff06_0000;
const LZ4_FRAME_SIGNATURE: usize = 0x0422_4d18;

pub(crate) struct Writer {
    /// Absent for LZ4, which keeps no state.
    snappy: Option<snap::raw::Encoder>,
    chunk: Vec<u8>,
}

impl Writer {
    pub(crate) fn snappy() -> Self {
        Self {
            snappy: Some(snap::raw::Encoder::new()),
            ..Self::lz4()
        }
    }

    pub(crate) fn lz4() -> Self {
        Self {
            snappy: None,
            chunk: Vec::new(),
        }
    }
}

impl Compress for Writer {
    fn take(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<usize, LibraryError> {
        let block = &input[..input.len().min(BLOCK_SIZE)];
        let length = match &mut self.snappy {
            Some(encoder) => {
                let room = snap::raw::max_compress_len(block.len());
                encoder.compress(block, at_least(&mut self.chunk, room))?
            }
            None => {
                let room = lz4_flex::block::get_maximum_output_size(block.len());
                lz4_flex::block::compress_into(block, at_least(&mut self.chunk, room))
                    .map_err(|error| error.to_string())?
            }
        };
        output.extend_from_slice(&(block.len() as u32).to_be_bytes());
        output.extend_from_slice(&(length as u32).to_be_bytes());
        output.extend_from_slice(&self.chunk[..length]);
        Ok(block.len())
    }

    // An empty stream gets no block at all. Hadoop writes an empty block, but also stops reading at
    // one, so it would lose whatever was appended later.
    fn end(&mut self, _output: &mut Vec<u8>) -> Result<bool, LibraryError> {
        Ok(true)
    }

    fn reset(&mut self) -> bool {
        true
    }
}

/// The first `length` bytes of a scratch buffer, which only ever grows so that it is zeroed once.
fn at_least(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
    &mut buffer[..length]
}

#[derive(Clone, Copy)]
enum Field {
    BlockLength,
    ChunkLength,
    Chunk(usize),
}

/// Decodes the chunk into the scratch buffer, given what its block still lacks; returns its length.
type Expand = fn(&[u8], usize, &mut Vec<u8>) -> Result<usize, LibraryError>;

pub(crate) struct Reader {
    expand: Expand,
    next: Field,
    /// The plain bytes that the current block still lacks.
    missing: usize,
    /// The start of a field that did not arrive in one piece.
    partial: Vec<u8>,
    plain: Vec<u8>,
    /// The part of `plain` that has not been delivered.
    unread: std::ops::Range<usize>,
}

impl Reader {
    pub(crate) fn snappy() -> Self {
        Self::new(expand_snappy)
    }

    pub(crate) fn lz4() -> Self {
        Self::new(expand_lz4)
    }

    fn new(expand: Expand) -> Self {
        Self {
            expand,
            next: Field::BlockLength,
            missing: 0,
            partial: Vec::new(),
            plain: Vec::new(),
            unread: 0..0,
        }
    }

    /// Takes bytes up to the end of the next field, and says how many.
    fn take(&mut self, input: &[u8]) -> Result<usize, LibraryError> {
        let width = match self.next {
            Field::BlockLength | Field::ChunkLength => 4,
            Field::Chunk(length) => length,
        };
        if self.partial.is_empty() && input.len() >= width {
            self.accept(&input[..width])?;
            return Ok(width);
        }
        let taken = input.len().min(width - self.partial.len());
        self.partial.extend_from_slice(&input[..taken]);
        if self.partial.len() == width {
            let field = std::mem::take(&mut self.partial);
            self.accept(&field)?;
            self.partial = field;
            self.partial.clear();
        }
        Ok(taken)
    }

    fn accept(&mut self, field: &[u8]) -> Result<(), LibraryError> {
        let number = || {
            field
                .iter()
                .fold(0, |number, &byte| number << 8 | usize::from(byte))
        };
        match self.next {
            Field::BlockLength => self.missing = number(),
            Field::ChunkLength => {
                self.next = Field::Chunk(self.check_chunk_length(number())?);
                return Ok(());
            }
            Field::Chunk(_) => {
                let length = (self.expand)(field, self.missing, &mut self.plain)?;
                self.missing -= length;
                self.unread = 0..length;
            }
        }
        self.next = if self.missing == 0 {
            Field::BlockLength
        } else {
            Field::ChunkLength
        };
        Ok(())
    }

    fn check_chunk_length(&self, length: usize) -> Result<usize, LibraryError> {
        if (1..=MAX_CHUNK).contains(&length) && self.missing <= i32::MAX as usize {
            Ok(length)
        } else if matches!(self.missing, SNAPPY_FRAME_SIGNATURE | LZ4_FRAME_SIGNATURE) {
            Err(
                "it is in the frame format of the lz4 and snzip commands, not in Hadoop's blocks; \
                 decompress it with that command first"
                    .into(),
            )
        } else {
            let block = self.missing;
            Err(format!(
                "a block of {block} bytes declares a chunk of {length} (the limit is {MAX_CHUNK})"
            )
            .into())
        }
    }
}

impl Decompress for Reader {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Result<Step, LibraryError> {
        let mut read = 0;
        while self.unread.is_empty() && read < input.len() {
            read += self.take(&input[read..])?;
        }
        let written = self.unread.len().min(output.len());
        output[..written].copy_from_slice(&self.plain[self.unread.start..][..written]);
        self.unread.start += written;
        let between_blocks = matches!(self.next, Field::BlockLength) && self.partial.is_empty();
        Ok(Step {
            read,
            written,
            ended: between_blocks && self.unread.is_empty(),
        })
    }

    fn reset(&mut self) -> bool {
        true
    }
}

const OVERFULL: &str = "a chunk declares more bytes than it or its block can hold";

fn expand_snappy(chunk: &[u8], missing: usize, plain: &mut Vec<u8>) -> Result<usize, LibraryError> {
    let length = snap::raw::decompress_len(chunk)?;
    if length > missing.min(MAX_CHUNK).min(chunk.len() * MAX_SNAPPY_RATIO) {
        return Err(OVERFULL.into());
    }
    Ok(snap::raw::Decoder::new().decompress(chunk, at_least(plain, length))?)
}

fn expand_lz4(chunk: &[u8], missing: usize, plain: &mut Vec<u8>) -> Result<usize, LibraryError> {
    // An LZ4 chunk does not record its plain length, so room grows until it is enough.
    let most = missing.min(MAX_CHUNK);
    let mut room = plain.len().max(2 * BLOCK_SIZE).min(most);
    loop {
        match lz4_flex::block::decompress_into(chunk, at_least(plain, room)) {
            Err(DecompressError::OutputTooSmall { .. }) if room < most => room = most.min(2 * room),
            Err(DecompressError::OutputTooSmall { .. }) => return Err(OVERFULL.into()),
            result => return result.map_err(|error| error.to_string().into()),
        }
    }
}
