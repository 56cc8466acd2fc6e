//! Reading bzip2 a block at a time.
//!
//! A stream is `BZh` and a digit; blocks, each opened by a marker and its checksum; and an end marker
//! with the checksum of them all. The library has no access to blocks, so each one is shifted to a
//! byte boundary and given to it as the start of a new stream. Either marker can also occur inside a
//! block, so a marker only says where to ask the library whether the block is over.

mod window;

use std::io::{self, Read};

use crate::decompress::check_memory;
use crate::{Codec, Error};
use window::{BLOCK_MARKER, MAX_BLOCK_BYTES, Window};
pub(crate) use window::{END_MARKER, MARKER_BITS};

pub(crate) const HEADER_BITS: u64 = 32;
pub(crate) const CHECKSUM_BITS: u64 = 32;

/// How many markers may turn out not to start a block before the file is called corrupt.
const MAX_FALSE_STARTS: usize = 256;

/// Reads the blocks of a bzip2 file from any offset, saying where each one began.
///
/// A split owns the blocks whose offsets lie in its range. Damage is reported by the reader that
/// comes to it from the block before, since one that starts just there cannot tell a damaged block
/// from a marker that occurs by chance. So read until a block beyond the range, or the end of the
/// file, has been returned, as finishing the last line does anyway.
///
/// ```
/// use howdah_codec::{Bzip2Blocks, Codec};
///
/// let mut file = Vec::new();
/// Codec::Bzip2.compress(b"one\n", &mut file)?;
/// let second_stream = file.len() as u64;
/// Codec::Bzip2.compress(b"two\n", &mut file)?;
///
/// let mut blocks = Bzip2Blocks::new(&file[10..], 10);
/// let mut text = Vec::new();
/// assert_eq!(blocks.next_block(&mut text)?, Some(second_stream + 4));
/// assert_eq!(blocks.next_block(&mut text)?, None);
/// assert_eq!(text, b"two\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Bzip2Blocks<R> {
    window: Window<R>,
    /// In bits from the start of the file.
    position: u64,
    next: Expect,
    /// The checksum of the current stream so far; unknown if reading began inside it.
    checksum: Option<u32>,
    shifted: Vec<u8>,
}

enum Expect {
    Anything,
    Header,
    Marker,
    Nothing,
}

impl<R: Read> Bzip2Blocks<R> {
    /// Reads the blocks that begin at or after byte `offset` of a file. `input` is already at that
    /// offset, and goes on to the end of the file.
    pub fn new(input: R, offset: u64) -> Self {
        Self {
            window: Window::new(input, offset),
            position: offset * 8,
            next: if offset == 0 {
                Expect::Header
            } else {
                Expect::Anything
            },
            checksum: None,
            shifted: Vec::new(),
        }
    }

    /// Appends the next block to `output` and returns the offset of the byte in which its marker
    /// starts (4 for a file's first block), or `None` at the end of the file.
    ///
    /// A block has passed its checksum and is never empty. It usually holds up to 900 kB, and up to
    /// 46 MB if it is all long runs of one byte. On an error `output` is left as it was.
    pub fn next_block(&mut self, output: &mut Vec<u8>) -> io::Result<Option<u64>> {
        loop {
            self.window.release(self.position);
            match self.next {
                Expect::Anything => return self.first_block(output),
                Expect::Header => self.header()?,
                Expect::Marker => match self.window.read(self.position, MARKER_BITS)? {
                    BLOCK_MARKER => return self.block(output).map(Some),
                    END_MARKER => self.trailer()?,
                    _ => return Err(self.corrupt("no block starts")),
                },
                Expect::Nothing => return Ok(None),
            }
        }
    }

    fn first_block(&mut self, output: &mut Vec<u8>) -> io::Result<Option<u64>> {
        let mut false_starts = 0;
        while let Some(marker) = self.window.find_marker(self.position)? {
            self.position = marker;
            self.window.release(marker);
            if self.window.read(marker, MARKER_BITS)? == BLOCK_MARKER {
                match self.block(output) {
                    Err(error) if is_damage(&error) && false_starts < MAX_FALSE_STARTS => {
                        false_starts += 1
                    }
                    result => return result.map(Some),
                }
            }
            self.position += 1;
        }
        self.next = Expect::Nothing;
        Ok(None)
    }

    fn header(&mut self) -> io::Result<()> {
        let header = self.window.read(self.position, HEADER_BITS)? as u32;
        if !is_header(&header.to_be_bytes()) {
            return Err(self.corrupt("there is no bzip2 header"));
        }
        self.position += HEADER_BITS;
        self.checksum = Some(0);
        self.next = Expect::Marker;
        Ok(())
    }

    fn trailer(&mut self) -> io::Result<()> {
        let stored = self.stored_checksum()?;
        if self.checksum.is_some_and(|computed| computed != stored) {
            return Err(self.corrupt("the stream's checksum is wrong"));
        }
        let end = (self.position + MARKER_BITS + CHECKSUM_BITS).next_multiple_of(8);
        self.next = if self.window.load(end + 8)? {
            Expect::Header
        } else {
            Expect::Nothing
        };
        self.position = end;
        Ok(())
    }

    fn block(&mut self, output: &mut Vec<u8>) -> io::Result<u64> {
        let (offset, length) = (self.position / 8, output.len());
        let stored = self.stored_checksum()?;
        self.position = self
            .decode(output)
            .inspect_err(|_| output.truncate(length))?;
        self.checksum = self.checksum.map(|sum| sum.rotate_left(1) ^ stored);
        self.next = Expect::Marker;
        Ok(offset)
    }

    /// Decodes the block at `position`, and returns the position of the marker after it.
    fn decode(&mut self, output: &mut Vec<u8>) -> io::Result<u64> {
        let (start, length) = (self.position, output.len());
        let mut decoder = bzip2::Decompress::new(false);
        self.shifted.clear();
        self.shifted.extend_from_slice(b"BZh9");
        let (mut end, mut fed) = (start, start);
        // The library gives no output until it has the whole block.
        while output.len() == length {
            if end - start > MAX_BLOCK_BYTES * 8 {
                return Err(self.corrupt("an endless block starts"));
            }
            end = self
                .window
                .find_marker(end + 1)?
                .ok_or(Error::Truncated(Codec::Bzip2))?;
            let count = end.saturating_sub(fed).div_ceil(8);
            self.feed(&mut decoder, fed, count, output)?;
            fed += count * 8;
        }
        // The library now checks that a marker follows at once, so that the block did not end sooner.
        self.feed(&mut decoder, fed, MARKER_BITS / 8, output)?;
        Ok(end)
    }

    fn feed(
        &mut self,
        decoder: &mut bzip2::Decompress,
        from: u64,
        count: u64,
        output: &mut Vec<u8>,
    ) -> io::Result<()> {
        self.window.load(from + count * 8)?;
        self.window.copy(from, count as usize, &mut self.shifted);
        let mut input = &self.shifted[..];
        loop {
            output.reserve(64 << 10);
            let (read, written) = (decoder.total_in(), output.len());
            let status = decoder.decompress_vec(input, output);
            check_memory(status.map_err(|_| self.corrupt("a damaged block starts"))?)?;
            input = &input[(decoder.total_in() - read) as usize..];
            if decoder.total_in() == read && output.len() == written {
                self.shifted.clear();
                return Ok(());
            }
        }
    }

    /// The checksum that follows the marker at `position`.
    fn stored_checksum(&mut self) -> io::Result<u32> {
        Ok(self
            .window
            .read(self.position + MARKER_BITS, CHECKSUM_BITS)? as u32)
    }

    fn corrupt(&self, what: &str) -> io::Error {
        Error::corrupt(
            Codec::Bzip2,
            format!("{what} at byte {}", self.position / 8),
        )
        .into()
    }
}

/// Whether the text of the bzip2 file `input` may start with `byte`. It does not if the first block's
/// table of the bytes in use lacks it, which is found out without decoding the block.
pub fn bzip2_may_start_with(input: impl Read, byte: u8) -> io::Result<bool> {
    // After a flag and a pointer: a bit for each row of 16 bytes, then 16 bits for each row in use.
    const TABLE: u64 = HEADER_BITS + MARKER_BITS + CHECKSUM_BITS + 1 + 24;
    let mut window = Window::new(input, 0);
    if window.read(HEADER_BITS, MARKER_BITS)? != BLOCK_MARKER {
        return Ok(true);
    }
    let (row, column) = (u64::from(byte / 16), u64::from(byte % 16));
    let rows_so_far = window.read(TABLE, row + 1)?;
    let place = TABLE + 16 * u64::from(rows_so_far.count_ones()) + column;
    Ok(rows_so_far % 2 == 1 && window.read(place, 1)? == 1)
}

/// Whether `error` is about the data, rather than a failure to read it.
fn is_damage(error: &io::Error) -> bool {
    let ours = error.get_ref().and_then(|inner| inner.downcast_ref());
    matches!(ours, Some(Error::Corrupt { .. } | Error::Truncated(_)))
}

fn is_header(bytes: &[u8]) -> bool {
    matches!(bytes, [b'B', b'Z', b'h', b'1'..=b'9', ..])
}

/// Whether `head` is a stream's header and its first marker.
pub(crate) fn opens_stream(head: &[u8]) -> bool {
    let follows = |marker: &u64| head[4..].starts_with(&marker.to_be_bytes()[2..]);
    is_header(head) && [BLOCK_MARKER, END_MARKER].iter().any(follows)
}
