use std::ops::Range;

use super::pipeline::Chunks;
use crate::Result;
use crate::pack::Unread;
use crate::record::{self, Record};

/// Merged records, in key order. Each is borrowed until the next call.
pub struct Records<'a> {
    chunks: &'a mut dyn Chunks,
    packed: bool,
    chunk: Vec<u8>,
    /// Where the next record of the chunk starts.
    at: usize,
    /// Of the last record, the key and any values of its pack that are still to be read. Those end at `at`.
    key: Range<usize>,
    unread: Unread,
}

impl<'a> Records<'a> {
    pub(crate) fn new(chunks: &'a mut dyn Chunks, packed: bool) -> Records<'a> {
        Records {
            chunks,
            packed,
            chunk: Vec::new(),
            at: 0,
            key: 0..0,
            unread: Unread::default(),
        }
    }

    /// About how much has been read, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.chunks.progress()
    }

    /// The key of the next record, which stays the next.
    #[inline(always)]
    pub fn peek_key(&mut self) -> Result<Option<&[u8]>> {
        if !self.unread.is_empty() {
            return Ok(Some(&self.chunk[self.key.clone()]));
        }
        Ok(self
            .has_next()?
            .then(|| record::split(&self.chunk[self.at..]).0.0))
    }

    /// The next record.
    #[inline(always)]
    #[allow(
        clippy::should_implement_trait,
        reason = "the record borrows from the reader"
    )]
    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        self.next_if(|_| true)
    }

    /// Passes over the next records if they are known to be the same as the last, and says how many
    /// they were: fewer than 255, and perhaps not all that there are.
    #[inline(always)]
    pub fn skip_repeats(&mut self) -> usize {
        self.unread.skip_streak()
    }

    /// The next record, if `wanted` accepts its key. It may not be asked about the key of the last record.
    #[inline(always)]
    pub fn next_if(&mut self, wanted: impl FnOnce(&[u8]) -> bool) -> Result<Option<Record<'_>>> {
        if !self.unread.is_empty() {
            let value = self.unread.next(&self.chunk[..self.at])?;
            return Ok(Some((&self.chunk[self.key.clone()], value)));
        }
        if !self.has_next()? {
            return Ok(None);
        }
        let ((key, value), len) = record::split(&self.chunk[self.at..]);
        if !wanted(key) {
            return Ok(None);
        }
        self.at += len;
        if !self.packed {
            return Ok(Some((key, value)));
        }
        let key_end = self.at - value.len();
        (self.key, self.unread) = (key_end - key.len()..key_end, Unread::of(value)?);
        Ok(Some((key, self.unread.next(value)?)))
    }

    #[inline(always)]
    fn has_next(&mut self) -> Result<bool> {
        Ok(self.at < self.chunk.len() || self.next_chunk()?)
    }

    #[cold]
    fn next_chunk(&mut self) -> Result<bool> {
        // Every chunk holds a record, so an empty one is not the merge's to take back.
        let spent = Some(std::mem::take(&mut self.chunk)).filter(|chunk| !chunk.is_empty());
        self.at = 0;
        self.chunk = self.chunks.next(spent)?.unwrap_or_default();
        Ok(!self.chunk.is_empty())
    }
}
