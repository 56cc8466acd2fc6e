//! Where one worker's map output goes.

use std::sync::Arc;

use crate::fold::{Folding, Shards};
use crate::sort::Sorter;
use crate::{Result, Runs, Shuffle, Sink, Stage};

/// With less for its tables than this, a worker is better off keeping it all for its own.
const MIN_BYTES_TO_SHARE: usize = 128 << 20;

/// Takes one worker's records, inside that worker's share of the budget.
pub struct Collector {
    folding: Option<Folding>,
    sorter: Sorter,
}

impl Collector {
    /// A collector for one of the workers that the shuffle's budget is shared among.
    pub fn new(shuffle: &Arc<Shuffle>) -> Collector {
        Collector::within(shuffle, shuffle.budget.records())
    }

    /// A stage and a collector that share one worker's memory.
    pub fn with_stage(shuffle: &Arc<Shuffle>) -> Result<(Stage, Collector)> {
        let stage_bytes = (shuffle.budget.records() / 2).min(Stage::MAX_BYTES);
        let collector = Collector::within(shuffle, shuffle.budget.records() - stage_bytes);
        Ok((Stage::new(shuffle, stage_bytes)?, collector))
    }

    fn within(shuffle: &Arc<Shuffle>, bytes: usize) -> Collector {
        let (folding, table_bytes) = match &shuffle.fold {
            // A fold's table saves more sorting and spilling, byte for byte, than the buffer behind it.
            Some(fold) => {
                let (table_bytes, workers) = (bytes / 3 * 2, shuffle.budget.workers());
                let shared = if table_bytes < MIN_BYTES_TO_SHARE {
                    0
                } else {
                    table_bytes / 2
                };
                let new_shards = || Arc::new(Shards::new(fold, workers, shared * workers));
                let shards = (shared > 0).then(|| shuffle.shards.get_or_init(new_shards).clone());
                let folding = Folding::new(fold, table_bytes - shared, &shuffle.hasher, shards);
                (Some(folding), table_bytes)
            }
            None if shuffle.is_packed() => (Some(Folding::packing(bytes / 4)), bytes / 4),
            None => (None, 0),
        };
        Collector {
            folding,
            sorter: Sorter::new(shuffle.clone(), bytes - table_bytes),
        }
    }

    /// Adds a record. After an error, records have been lost and the collector must be dropped.
    #[inline(always)]
    pub fn collect(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        match &mut self.folding {
            Some(folding) => folding.push(key, value, &mut self.sorter),
            None => self.sorter.push(key, value),
        }
    }

    /// Sorts what is in memory and gives up everything collected. Under a fold, the collectors of
    /// a shuffle may give up each other's records, so all of them must be finished.
    pub fn finish(mut self) -> Result<Runs> {
        if let Some(mut folding) = self.folding {
            folding.drain(&mut self.sorter)?;
        }
        Ok(self.sorter.finish())
    }
}
