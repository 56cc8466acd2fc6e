//! Cuts runs into batches that can be merged independently of each other.

use super::batch::Batch;
use super::source::{Slice, Source};
use crate::run::Run;
use crate::{Budget, Result, Shuffle};

/// A batch of one huge record would otherwise compare all of its key with itself.
const MAX_SHARED_LEN: usize = 64 << 10;

pub(super) struct Cutter<'a> {
    sources: Vec<Source<'a>>,
    total_bytes: u64,
    window_bytes: usize,
    /// A fold must see all of a key's records in one batch.
    whole_keys: bool,
    /// Ends with the last key of the last batch, which may be too long to copy.
    last: Option<Slice>,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(
        shuffle: &'a Shuffle,
        budget: Budget,
        runs: &'a [Run],
        partition: usize,
    ) -> Result<Cutter<'a>> {
        let sources = runs
            .iter()
            .filter_map(|run| Source::open(shuffle, run, partition).transpose());
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let stored = sources.iter().filter(|source| source.is_stored()).count();
        let window_bytes = budget.window(sources.len(), stored);
        let total_bytes = sources.iter().map(Source::unread_bytes).sum();
        Ok(Cutter {
            sources,
            total_bytes,
            window_bytes,
            whole_keys: shuffle.fold.is_some(),
            last: None,
        })
    }

    /// Whether another batch follows the last one.
    pub(super) fn has_more(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Takes every record up to the lowest key at which some window ends early: nothing outside the
    /// windows can come before those.
    pub(super) fn next(&mut self) -> Result<Option<Batch>> {
        for source in &mut self.sources {
            source.top_up(self.window_bytes, self.whole_keys)?;
        }
        let unfinished = self.sources.iter().filter(|source| source.has_more());
        let bound = unfinished.map(|source| source.window.last_key()).min();
        let count =
            |window: &Slice| bound.map_or(window.range.len(), |bound| window.count_through(bound));
        let counts: Vec<usize> = self
            .sources
            .iter()
            .map(|source| count(&source.window))
            .collect();

        let mut slices = Vec::new();
        for (Source { window, .. }, count) in self
            .sources
            .iter_mut()
            .zip(counts)
            .filter(|(_, count)| *count > 0)
        {
            let start = window.range.start;
            window.range.start += count;
            slices.push(Slice {
                block: window.block.clone(),
                range: start..start + count,
            });
        }
        self.sources
            .retain(|source| source.has_more() || !source.window.range.is_empty());

        let first = slices.iter().map(Slice::first_key).min();
        let last = slices.iter().max_by_key(|slice| slice.last_key());
        let (Some(first), Some(last)) = (first, last) else {
            return Ok(None);
        };
        let continues_key = self.last.as_ref().map(Slice::last_key) == Some(first);
        let head = &first[..first.len().min(MAX_SHARED_LEN)];
        let shared_len = crate::bytes::shared_len(head, last.last_key());
        self.last = Some(last.clone());
        let unread: u64 = self.sources.iter().map(Source::unread_bytes).sum();
        let progress = 1.0 - unread as f32 / self.total_bytes.max(1) as f32;
        Ok(Some(Batch {
            slices,
            shared_len,
            continues_key,
            progress,
        }))
    }
}
