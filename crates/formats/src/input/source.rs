//! The text behind a split: decompressed, in UTF-8 if it was UTF-16, and with the split's edges marked.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use encoding_rs_io::DecodeReaderBytes;
use howdah_codec::{Bzip2Blocks, Codec, bzip2_may_start_with};

use super::file::{MeteredFile, SplitSource};

/// Enough of a file's start to know a byte-order mark or a codec's signature.
const HEAD_SIZE: usize = 10;

/// A stream of text that begins at or before a split and runs to the end of the file.
pub(super) enum Source {
    /// Stream offsets are file offsets.
    Plain {
        file: MeteredFile,
        origin: u64,
        split: Range<u64>,
    },
    Bzip2(Box<BlockRange>),
    /// Text that cannot be split: all of it for the file's first split, and none for any other.
    Whole(Box<dyn Read + Send>),
}

impl Source {
    /// The text from `look_back` bytes of the file before `split`.
    pub(super) fn text(split: &SplitSource, look_back: u64) -> io::Result<Self> {
        let origin = split.start().saturating_sub(look_back);
        match split.codec() {
            None => {
                let head = read_head(&mut split.unmetered())?;
                refuse_compressed(&head)?;
                let file = split.reader_at(origin);
                Ok(if is_utf16(&head) {
                    Self::utf16(split, file)
                } else {
                    Self::Plain {
                        file,
                        origin,
                        split: split.range(),
                    }
                })
            }
            Some(Codec::Bzip2) => {
                let mut blocks = BlockRange::new(split, origin);
                let utf16 = if origin == 0 {
                    is_utf16(blocks.unread()?)
                } else {
                    let may_start_with = |byte| bzip2_may_start_with(split.unmetered(), byte);
                    (may_start_with(0xff)? || may_start_with(0xfe)?)
                        && is_utf16(&read_head(&mut Codec::Bzip2.reader(split.unmetered()))?)
                };
                Ok(if utf16 {
                    Self::utf16(split, blocks)
                } else {
                    Self::Bzip2(Box::new(blocks))
                })
            }
            Some(codec) => {
                let mut text = split.decompressed(codec)?;
                let head = read_head(&mut text)?;
                let utf16 = is_utf16(&head);
                let text = Cursor::new(head).chain(text);
                Ok(if utf16 {
                    Self::utf16(split, text)
                } else {
                    Self::Whole(Box::new(text))
                })
            }
        }
    }

    fn utf16(split: &SplitSource, text: impl Read + Send + 'static) -> Self {
        Self::Whole(if split.start() == 0 {
            Box::new(DecodeReaderBytes::new(text))
        } else {
            Box::new(io::empty())
        })
    }

    /// The stream offset of the first byte.
    pub(super) fn origin(&self) -> u64 {
        match self {
            Self::Plain { origin, .. } => *origin,
            Self::Bzip2(_) | Self::Whole(_) => 0,
        }
    }

    /// Whether the stream begins where the file does.
    pub(super) fn opens_file(&self) -> bool {
        match self {
            Self::Plain { origin, .. } => *origin == 0,
            Self::Bzip2(blocks) => blocks.opens_file,
            Self::Whole(_) => true,
        }
    }

    /// The stream offset at which the split starts; `None` while all that was read lies before it.
    pub(super) fn start(&self) -> Option<u64> {
        match self {
            Self::Plain { split, .. } => Some(split.start),
            Self::Bzip2(blocks) => blocks.start,
            Self::Whole(_) => Some(0),
        }
    }

    /// The stream offset at which the split ends; `None` while all that was read lies before it.
    pub(super) fn end(&self) -> Option<u64> {
        match self {
            Self::Plain { split, .. } => Some(split.end),
            Self::Bzip2(blocks) => blocks.end,
            Self::Whole(_) => None,
        }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain { file, .. } => file.read(buffer),
            Self::Bzip2(blocks) => blocks.read(buffer),
            Self::Whole(text) => text.read(buffer),
        }
    }
}

/// The text of a bzip2 file from some block on. A split holds the blocks that begin inside it.
pub(super) struct BlockRange {
    blocks: Bzip2Blocks<MeteredFile>,
    opens_file: bool,
    split: Range<u64>,
    block: Vec<u8>,
    used: usize,
    /// The stream offset of `block`.
    offset: u64,
    start: Option<u64>,
    end: Option<u64>,
}

impl BlockRange {
    /// The stream header before a file's first block, which Hadoop counts as part of that block.
    const HEADER_SIZE: u64 = 4;

    fn new(split: &SplitSource, origin: u64) -> Self {
        Self {
            blocks: Bzip2Blocks::new(split.reader_at(origin), origin),
            opens_file: origin == 0,
            split: split.range(),
            block: Vec::new(),
            used: 0,
            offset: 0,
            start: None,
            end: None,
        }
    }

    fn unread(&mut self) -> io::Result<&[u8]> {
        if self.used == self.block.len() {
            self.offset += std::mem::take(&mut self.used) as u64;
            self.block.clear();
            let file_offset = match self.blocks.next_block(&mut self.block)? {
                Some(Self::HEADER_SIZE) => 0,
                found => found.unwrap_or(u64::MAX),
            };
            self.start = self
                .start
                .or((file_offset >= self.split.start).then_some(self.offset));
            self.end = self
                .end
                .or((file_offset >= self.split.end).then_some(self.offset));
        }
        Ok(&self.block[self.used..])
    }
}

impl Read for BlockRange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.unread()?.read(buffer)?;
        self.used += count;
        Ok(count)
    }
}

/// Such a file would be read as lines of noise. A cluster may have a Java codec for LZO or xz.
fn refuse_compressed(head: &[u8]) -> io::Result<()> {
    let foreign = |name| format!("{name}, which howdah cannot read; decompress it first");
    let format = match Codec::for_signature(head) {
        Some(codec) => format!("{codec}; rename it to end in {}", codec.extension()),
        None if head.starts_with(b"\x89LZO\0\r\n\x1a\n") => foreign("lzop"),
        None if head.starts_with(b"\xfd7zXZ\0") => foreign("xz"),
        None => return Ok(()),
    };
    let message = format!("it is compressed with {format}");
    Err(io::Error::new(io::ErrorKind::InvalidData, message))
}

fn read_head(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_SIZE);
    input.take(HEAD_SIZE as u64).read_to_end(&mut head)?;
    Ok(head)
}

fn is_utf16(head: &[u8]) -> bool {
    matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}
