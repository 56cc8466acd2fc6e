//! One fold table for all of a shuffle's workers, for keys that seldom repeat within a worker.
//!
//! Such keys would fill each worker's own table with the same keys, to be sorted once per worker.
//! Each shard has its own lock and takes whole batches, so workers rarely meet.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::AnyFold;
use super::watched::Watched;
use crate::{Result, Sink};

/// Enough for each worker that two seldom want the same one.
const SHARDS_PER_WORKER: usize = 8;

/// Each worker keeps a batch for every shard, and those must stay in its cache.
const MAX_SHARDS: usize = 128;

pub(crate) struct Shards(Box<[Mutex<Watched>]>);

impl Shards {
    pub(crate) fn new(fold: &AnyFold, workers: usize, max_bytes: usize) -> Shards {
        let count = (workers * SHARDS_PER_WORKER)
            .next_power_of_two()
            .clamp(16, MAX_SHARDS);
        let shard = |_| Mutex::new(Watched::new(fold.table(max_bytes / count)));
        Shards((0..count).map(shard).collect())
    }

    /// A power of two.
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// A fold that panics fails the whole shuffle, so the others need not report it too.
    pub(super) fn lock(&self, shard: usize) -> MutexGuard<'_, Watched> {
        self.0[shard].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Empties every shard into `sink`. Workers that finish together share them out.
    pub(super) fn drain(&self, sink: &mut dyn Sink) -> Result<()> {
        (0..self.len()).try_for_each(|shard| {
            let mut taken = self.lock(shard).take();
            taken.drain(sink)
        })
    }
}
