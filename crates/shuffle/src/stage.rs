//! Groups and sorts records for a combiner.

use std::sync::Arc;

use crate::fold::Folding;
use crate::merge::read;
use crate::sort::SortBuffer;
use crate::{CallerError, Error, Records, Result, Shuffle, Sink};

/// Reads a stretch of records in key order, and sends what it makes of them elsewhere.
pub trait Combine: FnMut(Records) -> Result<(), CallerError> {}

impl<F: FnMut(Records) -> Result<(), CallerError>> Combine for F {}

/// Records waiting to be sorted for a combiner, which then feeds a [`Collector`](crate::Collector).
///
/// What the combiner emits is partitioned and sorted afresh, so it may change keys or their order.
/// After an error, records have been lost and the stage must be dropped.
pub struct Stage {
    packing: Folding,
    sorting: Sorting,
}

struct Sorting {
    shuffle: Arc<Shuffle>,
    /// Lost if a combiner panics.
    buffer: Option<SortBuffer>,
}

impl Stage {
    /// A larger one would take more memory for little more combining.
    pub(crate) const MAX_BYTES: usize = 192 << 20;

    pub(crate) fn new(shuffle: &Arc<Shuffle>, bytes: usize) -> Result<Stage> {
        let buffer = Some(SortBuffer::new(bytes / 3, 1)?);
        Ok(Stage {
            packing: Folding::packing(bytes / 3 * 2),
            sorting: Sorting {
                shuffle: shuffle.clone(),
                buffer,
            },
        })
    }

    /// Adds a record. If that fills the stage, `combine` is given what it holds.
    #[inline(always)]
    pub fn push(&mut self, key: &[u8], value: &[u8], combine: impl Combine) -> Result<()> {
        self.packing
            .push(key, value, &mut Outlet(&mut self.sorting, combine))
    }

    /// Gives `combine` all that the stage still holds, in any number of calls.
    pub fn drain(&mut self, combine: impl Combine) -> Result<()> {
        let mut outlet = Outlet(&mut self.sorting, combine);
        self.packing.drain(&mut outlet)?;
        outlet.empty_buffer()
    }
}

struct Outlet<'a, C>(&'a mut Sorting, C);

impl<C: Combine> Outlet<'_, C> {
    fn try_push(&mut self, key: &[u8], pack: &[u8]) -> bool {
        self.0
            .buffer
            .as_mut()
            .is_some_and(|buffer| buffer.push(0, key, pack))
    }

    fn empty_buffer(&mut self) -> Result<()> {
        if let Some(buffer) = self.0.buffer.take_if(|buffer| !buffer.is_empty()) {
            self.0.buffer = Some(self.combine(buffer)?);
        }
        Ok(())
    }

    fn combine(&mut self, buffer: SortBuffer) -> Result<SortBuffer> {
        let shuffle = &*self.0.shuffle;
        let (buffer, combined) = buffer.drain(&shuffle.cores, |runs| {
            read(shuffle, shuffle.budget, runs, 0, true, |records| {
                self.1(records).map_err(Error::Caller)
            })
        });
        combined.map(|_| buffer)
    }
}

impl<C: Combine> Sink for Outlet<'_, C> {
    fn push(&mut self, key: &[u8], pack: &[u8]) -> Result<()> {
        if self.try_push(key, pack) {
            return Ok(());
        }
        self.empty_buffer()?;
        if self.try_push(key, pack) {
            return Ok(());
        }
        self.combine(SortBuffer::holding(0, key, pack, 1)?)
            .map(drop)
    }
}
