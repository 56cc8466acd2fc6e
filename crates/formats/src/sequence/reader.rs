//! Reading a SequenceFile, whole or by split.

use std::io::{self, Read, Seek};
use std::ops::Range;

use howdah_codec::Decompressor;
use howdah_writable::DataType;
use memchr::memmem::Finder;

use super::{Compression, Header, SYNC_ESCAPE, SyncMarker, wire};
use crate::RawRecord;
use crate::input::{DEFAULT_RECORD_LIMIT, too_long};
use crate::window::Window;

/// A reader of SequenceFiles, however they are compressed. Its input needs no buffering.
pub struct Reader<R> {
    header: Header,
    types: [Option<DataType>; 2],
    scratch: [Vec<u8>; 2],
    frames: Frames<R>,
    body: Body,
}

/// The file as a row of records or blocks, with sync marks between some of them.
struct Frames<R> {
    window: Window<R>,
    sync: SyncMarker,
    /// A sync mark at or after this offset ends the reading.
    end: u64,
    ended: bool,
    /// Where the last record or block began.
    offset: u64,
    limit: usize,
}

enum Body {
    Plain,
    Record {
        decompressor: Decompressor,
        value: Vec<u8>,
    },
    Block {
        decompressor: Decompressor,
        remaining: usize,
        keys: Column,
        values: Column,
    },
}

/// The keys or the values of a block.
#[derive(Default)]
struct Column {
    lengths: Vec<u8>,
    data: Vec<u8>,
    lengths_used: usize,
    data_used: usize,
}

impl<R: Read> Reader<R> {
    /// Reads the header from `input`, which is at the start of the file.
    pub fn new(input: R) -> io::Result<Self> {
        let mut window = Window::new(input, 0);
        let (header, sync) = Header::read(&mut window)?;
        let body = match header.compression {
            Compression::None => Body::Plain,
            Compression::Record(codec) => Body::Record {
                decompressor: Decompressor::new(codec),
                value: Vec::new(),
            },
            Compression::Block(codec) => Body::Block {
                decompressor: Decompressor::new(codec),
                remaining: 0,
                keys: Column::default(),
                values: Column::default(),
            },
        };
        let offset = window.position();
        let frames = Frames {
            window,
            sync,
            end: u64::MAX,
            ended: false,
            offset,
            limit: DEFAULT_RECORD_LIMIT,
        };
        Ok(Self {
            types: header.known_types(),
            header,
            scratch: Default::default(),
            frames,
            body,
        })
    }

    /// Refuses a record, or the keys or values of a block, of more than `bytes`. The default is 512 MiB.
    pub fn with_limit(mut self, bytes: usize) -> Self {
        self.frames.limit = bytes;
        self
    }

    /// The file's header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The types that [`next_record`](Self::next_record) gives. A class that howdah does not know is
    /// [`DataType::BYTES`], holding the bytes that its `write` method wrote.
    pub fn types(&self) -> (DataType, DataType) {
        self.types
            .map(|known| known.unwrap_or(DataType::BYTES))
            .into()
    }

    /// Where in the file the last record, or its block, began.
    pub fn offset(&self) -> u64 {
        self.frames.offset
    }

    /// Where the next record, or its block, begins.
    pub(crate) fn next_offset(&self) -> u64 {
        match self.body {
            Body::Block { remaining: 1.., .. } => self.frames.offset,
            _ => self.frames.window.position(),
        }
    }

    /// The next key and value, in their stored forms.
    #[inline]
    pub fn next_record(&mut self) -> io::Result<Option<RawRecord<'_>>> {
        let Some((key, value)) = self.body.next(&mut self.frames)? else {
            return Ok(None);
        };
        let [key_scratch, value_scratch] = &mut self.scratch;
        Ok(Some((
            stored(self.types[0], key, key_scratch)?,
            stored(self.types[1], value, value_scratch)?,
        )))
    }

    /// The next key and value as their Writables wrote them.
    #[inline]
    pub fn next_raw(&mut self) -> io::Result<Option<RawRecord<'_>>> {
        self.body.next(&mut self.frames)
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Like [`new`](Self::new), but reads only the records that follow the sync marks in `split`.
    /// The end of the header counts as a mark, so splits that cover a file read each record once.
    pub fn for_split(input: R, split: Range<u64>) -> io::Result<Self> {
        let mut reader = Self::new(input)?;
        let frames = &mut reader.frames;
        frames.end = split.end;
        frames.ended = if split.start > frames.offset {
            !frames.find_sync(split.start)?
        } else {
            split.end <= frames.offset
        };
        Ok(reader)
    }
}

#[inline]
fn stored<'a>(
    known: Option<DataType>,
    writable: &'a [u8],
    scratch: &'a mut Vec<u8>,
) -> io::Result<&'a [u8]> {
    known.map_or(Ok(writable), |known| {
        known
            .read_writable(writable, scratch)
            .map_err(wire::corrupt)
    })
}

impl<R: Read + Seek> Frames<R> {
    /// Moves to the first sync mark at or after `start`. False if there is none before `self.end`.
    fn find_sync(&mut self, start: u64) -> io::Result<bool> {
        let mark = [&SYNC_ESCAPE[..], &self.sync].concat();
        let finder = Finder::new(&mark);
        self.window.seek(start)?;
        while self.window.position() < self.end && self.window.fill()? {
            if let Some(distance) = finder.find(self.window.unread()) {
                self.window.take(distance);
                return Ok(true);
            }
            self.window
                .take(self.window.unread().len().saturating_sub(mark.len()));
        }
        Ok(false)
    }
}

impl<R: Read> Frames<R> {
    /// Whether anything follows that is this reader's to read.
    #[inline]
    fn has_more(&mut self) -> io::Result<bool> {
        self.offset = self.window.position();
        Ok(!self.ended && self.window.fill_to(1)?)
    }

    /// Checks the marker after an escape, and ends the reading if a later split owns it.
    fn pass_marker(&mut self) -> io::Result<()> {
        if wire::array(&mut self.window)? != self.sync {
            return Err(wire::corrupt("a sync mark differs from the header's"));
        }
        self.ended = self.offset >= self.end;
        Ok(())
    }

    #[inline]
    fn next_record(&mut self) -> io::Result<Option<RawRecord<'_>>> {
        let length = loop {
            if !self.has_more()? {
                return Ok(None);
            }
            match wire::array(&mut self.window)? {
                SYNC_ESCAPE => self.pass_marker()?,
                length => break i32::from_be_bytes(length),
            }
        };
        let key_length = i32::from_be_bytes(wire::array(&mut self.window)?);
        if !(0..=length).contains(&key_length) {
            return Err(wire::corrupt(format_args!(
                "a record of {length} bytes has a key of {key_length}"
            )));
        }
        Ok(Some(
            self.bytes(length as usize)?.split_at(key_length as usize),
        ))
    }

    /// Starts the next block and returns its number of records.
    fn next_block(&mut self) -> io::Result<Option<usize>> {
        if !self.has_more()? {
            return Ok(None);
        }
        if wire::array(&mut self.window)? != SYNC_ESCAPE {
            return Err(wire::corrupt("a block has no sync mark"));
        }
        self.pass_marker()?;
        if self.ended {
            Ok(None)
        } else {
            wire::length(&mut self.window).map(Some)
        }
    }

    #[inline]
    fn bytes(&mut self, count: usize) -> io::Result<&[u8]> {
        if count > self.limit {
            return Err(too_long(self.limit));
        }
        wire::bytes(&mut self.window, count)
    }
}

impl Body {
    #[inline]
    fn next<'a>(
        &'a mut self,
        frames: &'a mut Frames<impl Read>,
    ) -> io::Result<Option<RawRecord<'a>>> {
        match self {
            Self::Plain => frames.next_record(),
            Self::Record {
                decompressor,
                value,
            } => {
                let limit = frames.limit;
                let Some((key, compressed)) = frames.next_record()? else {
                    return Ok(None);
                };
                expand(decompressor, compressed, value, limit)?;
                Ok(Some((key, value)))
            }
            Self::Block {
                decompressor,
                remaining,
                keys,
                values,
            } => {
                while *remaining == 0 {
                    if !keys.is_used_up() || !values.is_used_up() {
                        return Err(wire::corrupt("a block holds more records than it says"));
                    }
                    let Some(records) = frames.next_block()? else {
                        return Ok(None);
                    };
                    keys.load(frames, decompressor)?;
                    values.load(frames, decompressor)?;
                    *remaining = records;
                }
                *remaining -= 1;
                Ok(Some((keys.next()?, values.next()?)))
            }
        }
    }
}

impl Column {
    fn load(
        &mut self,
        frames: &mut Frames<impl Read>,
        decompressor: &mut Decompressor,
    ) -> io::Result<()> {
        (self.lengths_used, self.data_used) = (0, 0);
        let limit = frames.limit;
        for part in [&mut self.lengths, &mut self.data] {
            let length = wire::length(&mut frames.window)?;
            expand(decompressor, frames.bytes(length)?, part, limit)?;
        }
        Ok(())
    }

    #[inline]
    fn next(&mut self) -> io::Result<&[u8]> {
        let mut rest = &self.lengths[self.lengths_used..];
        let length = wire::length_in(&mut rest)?;
        let field = self.data[self.data_used..].get(..length);
        let field =
            field.ok_or_else(|| wire::corrupt("a record runs past the end of its block"))?;
        self.lengths_used = self.lengths.len() - rest.len();
        self.data_used += length;
        Ok(field)
    }

    fn is_used_up(&self) -> bool {
        self.lengths_used == self.lengths.len() && self.data_used == self.data.len()
    }
}

fn expand(
    decompressor: &mut Decompressor,
    compressed: &[u8],
    plain: &mut Vec<u8>,
    limit: usize,
) -> io::Result<()> {
    plain.clear();
    decompressor
        .decompress(compressed, plain, limit)
        .map_err(|error| match error {
            howdah_codec::Error::TooLarge { .. } => too_long(limit),
            error => error.into(),
        })
}
