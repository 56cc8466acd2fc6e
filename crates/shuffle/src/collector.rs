//! Where one worker's map output goes.

use std::sync::Arc;

use crate::fold::Folding;
use crate::merge::read;
use crate::sort::{SortBuffer, Sorter};
use crate::{Error, Records, Result, Runs, Shuffle};

/// A stage any larger would leave the processor's cache, and sort slower for little more combining.
const MAX_STAGE: usize = 32 << 20;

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
        let stage_bytes = (shuffle.budget.records() / 2).min(MAX_STAGE);
        let stage = Stage {
            shuffle: shuffle.clone(),
            buffer: Some(SortBuffer::new(stage_bytes, 1)?),
        };
        Ok((
            stage,
            Collector::within(shuffle, shuffle.budget.records() - stage_bytes),
        ))
    }

    fn within(shuffle: &Arc<Shuffle>, bytes: usize) -> Collector {
        // A table saves more sorting and spilling, byte for byte, than the buffer behind it.
        let table_bytes = if shuffle.fold.is_some() {
            bytes / 3 * 2
        } else {
            0
        };
        Collector {
            folding: shuffle
                .fold
                .as_ref()
                .map(|fold| Folding::new(fold, table_bytes)),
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

    /// Sorts what is in memory and gives up everything collected.
    pub fn finish(mut self) -> Result<Runs> {
        if let Some(folding) = self.folding {
            folding.finish(&mut self.sorter)?;
        }
        Ok(self.sorter.finish())
    }
}

/// Records waiting to be sorted for a combiner, which then feeds a [`Collector`].
///
/// What the combiner emits is partitioned and sorted afresh, so it may change keys or their order.
pub struct Stage {
    shuffle: Arc<Shuffle>,
    /// Lost if a combiner panics.
    buffer: Option<SortBuffer>,
}

impl Stage {
    /// Adds a record, unless there is no room for it.
    #[inline(always)]
    #[must_use]
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> bool {
        self.buffer
            .as_mut()
            .is_some_and(|buffer| buffer.push(0, key, value))
    }

    /// Lets `combine` read the records in key order, if there are any, and empties the stage. Gives
    /// their number.
    pub fn drain<E: From<Error>>(
        &mut self,
        combine: impl FnOnce(Records) -> Result<(), E>,
    ) -> Result<u64, E> {
        let Some(buffer) = self.buffer.take_if(|buffer| !buffer.is_empty()) else {
            return Ok(0);
        };
        let shuffle = &*self.shuffle;
        let (buffer, counts) = buffer.drain(&shuffle.cores, |runs| {
            read(shuffle, shuffle.budget, runs, 0, combine)
        });
        self.buffer = Some(buffer);
        Ok(counts?.records)
    }
}
