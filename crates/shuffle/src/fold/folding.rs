//! Decides when a fold table grows, when it is emptied, and when it is not worth using.

use super::AnyFold;
use super::pending::Pending;
use super::table::AnyTable;
use crate::Result;
use crate::sort::Sorter;

/// A table with fewer keys is cheap whether or not they repeat.
const CHEAP_KEYS: usize = 1 << 19;

/// A table that could grow is dropped only if fewer than one record in this many repeats a key:
/// then there are many times more keys to come than it holds.
const RARE_REPEATS: usize = 64;

/// A table that cannot grow must save one record in this many to pay for its probes.
const WORTHWHILE_REPEATS: usize = 4;

/// A bypass lasts this many times the records that led to it. Then the table gets another try.
const BYPASS_FACTOR: usize = 16;

pub(crate) struct Folding {
    pending: Pending,
    table: Box<dyn AnyTable>,
    /// Records added since the table was last emptied.
    records: usize,
    /// Records that will go straight to the sorter.
    bypass: usize,
}

impl Folding {
    pub(crate) fn new(fold: &AnyFold, max_bytes: usize) -> Folding {
        let table = fold.table(max_bytes);
        Folding {
            pending: Pending::new(table.layout()),
            table,
            records: 0,
            bypass: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, key: &[u8], value: &[u8], sorter: &mut Sorter) -> Result<()> {
        if self.bypass > 0 {
            return self.push_past_table(key, value, sorter);
        }
        if self.pending.push(key, value) {
            self.flush(sorter)
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn push_past_table(&mut self, key: &[u8], value: &[u8], sorter: &mut Sorter) -> Result<()> {
        self.bypass -= 1;
        sorter.push(key, value)
    }

    /// Moves the pending records into the table.
    #[inline(never)]
    pub(crate) fn flush(&mut self, sorter: &mut Sorter) -> Result<()> {
        if !self.table.has_room(&self.pending) {
            self.make_room(sorter)?;
        }
        self.records += self.pending.items.len();
        let added = self.table.add(&self.pending);
        self.pending.clear();
        Ok(added?)
    }

    #[cold]
    fn make_room(&mut self, sorter: &mut Sorter) -> Result<()> {
        let repeats = self.records - self.table.len();
        let hopeless = self.table.len() >= CHEAP_KEYS && repeats < self.records / RARE_REPEATS;
        if !hopeless && self.table.grow(&self.pending) {
            self.pending.layout = self.table.layout();
            return Ok(());
        }
        if repeats < self.records / WORTHWHILE_REPEATS {
            self.bypass = self.records.saturating_mul(BYPASS_FACTOR);
        }
        self.records = 0;
        self.table.drain(sorter)
    }

    /// Moves everything to `sorter`.
    pub(crate) fn finish(mut self, sorter: &mut Sorter) -> Result<()> {
        self.flush(sorter)?;
        self.table.drain(sorter)
    }
}
