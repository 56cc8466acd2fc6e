use super::pipeline::Chunks;
use crate::Result;
use crate::record::{self, Record};

/// Merged records, in key order. Each is borrowed until the next call.
pub struct Records<'a> {
    chunks: &'a mut dyn Chunks,
    chunk: Vec<u8>,
    at: usize,
}

impl<'a> Records<'a> {
    pub(crate) fn new(chunks: &'a mut dyn Chunks) -> Records<'a> {
        Records {
            chunks,
            chunk: Vec::new(),
            at: 0,
        }
    }

    /// About how much has been read, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.chunks.progress()
    }

    /// The next record, which stays the next.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Option<Record<'_>>> {
        Ok(self
            .has_next()?
            .then(|| record::split(&self.chunk[self.at..]).0))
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

    /// The next record, if `wanted` accepts its key.
    #[inline(always)]
    pub fn next_if(&mut self, wanted: impl FnOnce(&[u8]) -> bool) -> Result<Option<Record<'_>>> {
        if !self.has_next()? {
            return Ok(None);
        }
        let (record, len) = record::split(&self.chunk[self.at..]);
        if !wanted(record.0) {
            return Ok(None);
        }
        self.at += len;
        Ok(Some(record))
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
