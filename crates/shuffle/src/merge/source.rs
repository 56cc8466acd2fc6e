//! A window that slides along one partition of one run.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::entry::{self, Entry};
use crate::error::corrupt;
use crate::record::{Header, MAX_HEADER};
use crate::run::{Block, Run};
use crate::spill::SegmentReader;
use crate::{Error, Result, Shuffle};

/// Some consecutive records of a run.
#[derive(Clone)]
pub(super) struct Slice {
    pub(super) block: Arc<dyn Block>,
    pub(super) range: Range<usize>,
}

impl Slice {
    pub(super) fn entries(&self) -> &[Entry] {
        &self.block.entries()[self.range.clone()]
    }

    pub(super) fn first_key(&self) -> &[u8] {
        self.key(self.range.start)
    }

    pub(super) fn last_key(&self) -> &[u8] {
        self.key(self.range.end - 1)
    }

    fn key(&self, at: usize) -> &[u8] {
        entry::key(self.block.entries()[at], self.block.bytes())
    }

    /// How many of the records have keys up to and including `bound`.
    pub(super) fn count_through(&self, bound: &[u8]) -> usize {
        // Checked first so that even a corrupt spill, whose keys are out of order, is read on to
        // the checksum that reports it.
        if self.range.is_empty() || std::ptr::eq(self.last_key(), bound) || self.last_key() <= bound
        {
            return self.range.len();
        }
        let bytes = self.block.bytes();
        self.entries()
            .partition_point(|&entry| entry::key(entry, bytes) <= bound)
    }
}

pub(super) struct Source<'a> {
    pub(super) window: Slice,
    /// The window is filled again when it is down to this many records.
    low_water: usize,
    rest: Rest<'a>,
}

/// What lies beyond the window.
enum Rest<'a> {
    /// The window's own block, up to this entry.
    InBlock(usize),
    InSegment(Box<Pager<'a>>),
}

impl<'a> Source<'a> {
    /// `None` if the run has no records in this partition.
    pub(super) fn open(
        shuffle: &'a Shuffle,
        run: &'a Run,
        partition: usize,
    ) -> Result<Option<Source<'a>>> {
        let (block, start, rest) = match run {
            Run::Sorted { block, partitions } => match &partitions[partition] {
                range if range.is_empty() => return Ok(None),
                range => (block.clone(), range.start, Rest::InBlock(range.end)),
            },
            Run::Stored(stored) => {
                let Some(reader) = stored.open(shuffle, partition)? else {
                    return Ok(None);
                };
                let page = Arc::new(Page::default());
                let pager = Pager {
                    name: stored.name(),
                    reader,
                    page: page.clone(),
                    retired: Vec::new(),
                    density: 0.25,
                };
                (page as Arc<dyn Block>, 0, Rest::InSegment(Box::new(pager)))
            }
        };
        Ok(Some(Source {
            window: Slice {
                block,
                range: start..start,
            },
            low_water: 0,
            rest,
        }))
    }

    pub(super) fn is_stored(&self) -> bool {
        matches!(self.rest, Rest::InSegment(_))
    }

    /// About how much lies beyond the window.
    pub(super) fn unread_bytes(&self) -> u64 {
        let Slice { block, range } = &self.window;
        match &self.rest {
            Rest::InBlock(end) => {
                ((end - range.end) * (block.bytes().len() / block.entries().len())) as u64
            }
            Rest::InSegment(pager) => pager.reader.remaining(),
        }
    }

    pub(super) fn has_more(&self) -> bool {
        match &self.rest {
            Rest::InBlock(end) => self.window.range.end < *end,
            Rest::InSegment(pager) => {
                pager.reader.remaining() > 0 || pager.page.parsed < pager.page.filled
            }
        }
    }

    /// Fills a window that has run low to about `bytes`. With `whole_keys`, it ends where a key does.
    pub(super) fn top_up(&mut self, bytes: usize, whole_keys: bool) -> Result<()> {
        if self.window.range.len() > self.low_water || !self.has_more() {
            return Ok(());
        }
        let start = self.window.range.start;
        match &mut self.rest {
            Rest::InBlock(end) => {
                let mut taken = 0;
                let fits = |&&entry: &&Entry| {
                    taken += entry::size(entry);
                    taken <= bytes
                };
                let count = self.window.block.entries()[start..*end]
                    .iter()
                    .take_while(fits)
                    .count();
                self.window.range.end = start + count.max(1);
                if whole_keys {
                    let beyond = Slice {
                        block: self.window.block.clone(),
                        range: self.window.range.end..*end,
                    };
                    self.window.range.end += beyond.count_through(self.window.last_key());
                }
            }
            Rest::InSegment(pager) => {
                pager
                    .turn(start, bytes)
                    .map_err(Error::reading(pager.name))?;
                self.window = Slice {
                    block: pager.page.clone(),
                    range: 0..pager.page.entries.len(),
                };
            }
        }
        self.low_water = self.window.range.len() / 2;
        Ok(())
    }
}

/// Records read from a segment. The last may be incomplete, and has no entry until it is whole.
#[derive(Default)]
struct Page {
    /// Kept at full length, so that reuse does not zero it again.
    buffer: Vec<u8>,
    filled: usize,
    parsed: usize,
    entries: Vec<Entry>,
}

impl Block for Page {
    fn bytes(&self) -> &[u8] {
        &self.buffer[..self.parsed]
    }

    fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

impl Page {
    fn extend(&mut self, len: usize) -> &mut [u8] {
        let start = self.filled;
        self.filled += len;
        if self.buffer.len() < self.filled {
            self.buffer.reserve_exact(self.filled - self.buffer.len());
            self.buffer.resize(self.filled, 0);
        }
        &mut self.buffer[start..self.filled]
    }

    /// Makes entries for the whole records, and says how many more bytes the next one needs.
    fn parse(&mut self) -> io::Result<usize> {
        loop {
            let rest = &self.buffer[self.parsed..self.filled];
            let len = match Header::read(rest) {
                Some(header) => header.record_len(),
                None if rest.len() < MAX_HEADER => return Ok(1),
                None => return Err(corrupt("a record has a negative length")),
            };
            if len > rest.len() {
                return Ok(len - rest.len());
            }
            self.entries.push(entry::location_of(self.parsed, len));
            self.parsed += len;
        }
    }

    fn footprint(&self) -> usize {
        self.filled + size_of_val(&self.entries[..])
    }
}

struct Pager<'a> {
    name: &'a str,
    reader: SegmentReader<'a>,
    page: Arc<Page>,
    /// Earlier pages, to be used again once no batch is merging them.
    retired: Vec<Arc<Page>>,
    /// The share of the last page's footprint that was records rather than entries.
    density: f64,
}

impl Pager<'_> {
    /// Starts a new page with the old one's records from `unread` on, and fills it to about `bytes`.
    fn turn(&mut self, unread: usize, bytes: usize) -> io::Result<()> {
        let free = self
            .retired
            .iter()
            .position(|page| Arc::strong_count(page) == 1);
        let mut page = free
            .and_then(|at| Arc::into_inner(self.retired.swap_remove(at)))
            .unwrap_or_default();
        (page.filled, page.parsed) = (0, 0);
        page.entries.clear();

        let old = &self.page;
        let from = old
            .entries
            .get(unread)
            .map_or(old.parsed, |&entry| entry::offset(entry));
        page.extend(old.filled - from)
            .copy_from_slice(&old.buffer[from..old.filled]);
        let mut missing = page.parse()?;
        loop {
            let remaining = usize::try_from(self.reader.remaining()).unwrap_or(usize::MAX);
            if page.parsed < page.filled && missing > remaining {
                return Err(corrupt("a record runs past the end of its segment"));
            }
            if remaining == 0 || (!page.entries.is_empty() && page.footprint() >= bytes / 4 * 3) {
                break;
            }
            let room = (bytes.saturating_sub(page.footprint()) as f64 * self.density) as usize;
            // Growing by at most a doubling makes a long record prove its length as it arrives.
            let needed = missing.min(page.filled.max(bytes).max(1));
            self.reader
                .read_exact(page.extend(room.max(needed).min(remaining)))?;
            missing = page.parse()?;
        }
        self.density = page.filled as f64 / page.footprint().max(1) as f64;
        self.retired
            .push(std::mem::replace(&mut self.page, Arc::new(page)));
        Ok(())
    }
}
