use std::ops::Range;

use super::pipeline::Chunks;
use crate::record::{self, Record};
use crate::{Result, pack};

/// Merged records, in key order. Each is borrowed until the next call.
pub struct Records<'a> {
    chunks: &'a mut dyn Chunks,
    packed: bool,
    chunk: Vec<u8>,
    /// Where the next record of the chunk starts.
    at: usize,
    /// Of the last record, the key and any values of its pack that are still to be read. Those end at `at`.
    key: Range<usize>,
    unread: usize,
}

impl<'a> Records<'a> {
    pub(crate) fn new(chunks: &'a mut dyn Chunks, packed: bool) -> Records<'a> {
        Records {
            chunks,
            packed,
            chunk: Vec::new(),
            at: 0,
            key: 0..0,
            unread: 0,
        }
    }

    /// About how much has been read, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.chunks.progress()
    }

    /// The key of the next record, which stays the next.
    #[inline(always)]
    pub fn peek_key(&mut self) -> Result<Option<&[u8]>> {
        if self.unread > 0 {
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

    /// The next record, if `wanted` accepts its key. It may not be asked about the key of the last record.
    #[inline(always)]
    pub fn next_if(&mut self, wanted: impl FnOnce(&[u8]) -> bool) -> Result<Option<Record<'_>>> {
        if self.unread > 0 {
            let (value, others) = pack::next(&self.chunk[self.at - self.unread..self.at])?;
            self.unread = others.len();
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
        let (value, others) = pack::first(value)?;
        (self.key, self.unread) = (key_end - key.len()..key_end, others.len());
        Ok(Some((key, value)))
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
