//! Decides when a table grows, when it is emptied, and when it is not worth using.

use super::pending::{Layout, Pending};
use super::table::AnyTable;
use crate::{Result, Sink};

/// A table that cannot grow must save one record in this many to pay for its probes.
const WORTHWHILE_REPEATS: usize = 4;

/// When a table that could grow is given up.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// Never with fewer keys than this, which are cheap whether or not they repeat.
    pub(super) keys: usize,
    /// Only if fewer than one record in this many repeated a key.
    pub(super) records_per_repeat: usize,
}

/// Why a table was emptied and should be left alone for a while, with the records that it had taken.
pub(super) enum Verdict {
    Unpromising(usize),
    Full(usize),
}

pub(super) struct Watched {
    table: Box<dyn AnyTable>,
    /// Records added since the table was last emptied.
    records: usize,
}

impl Watched {
    pub(super) fn new(table: Box<dyn AnyTable>) -> Watched {
        Watched { table, records: 0 }
    }

    pub(super) fn layout(&self) -> Layout {
        self.table.layout()
    }

    /// Moves `batch` into the table, first emptying that into `sink` if need be.
    pub(super) fn add(
        &mut self,
        batch: &mut Pending,
        patience: Patience,
        sink: &mut dyn Sink,
    ) -> Result<Option<Verdict>> {
        let verdict = match self.table.has_room(batch) {
            true => None,
            false => self.make_room(batch, patience, sink)?,
        };
        self.records += batch.items.len();
        let added = self.table.add(batch);
        batch.restart(self.table.layout());
        added?;
        Ok(verdict)
    }

    #[cold]
    fn make_room(
        &mut self,
        batch: &Pending,
        patience: Patience,
        sink: &mut dyn Sink,
    ) -> Result<Option<Verdict>> {
        let (keys, records) = (self.table.len(), self.records);
        let repeats = records - keys;
        let verdict = if keys >= patience.keys && repeats < records / patience.records_per_repeat {
            Some(Verdict::Unpromising(records))
        } else if self.table.grow(batch) {
            return Ok(None);
        } else {
            (repeats < records / WORTHWHILE_REPEATS).then_some(Verdict::Full(records))
        };
        self.drain(sink)?;
        Ok(verdict)
    }

    /// Moves every key and its value to `sink`.
    pub(super) fn drain(&mut self, sink: &mut dyn Sink) -> Result<()> {
        self.records = 0;
        self.table.drain(sink)
    }

    /// Gives up the table and its memory, and goes on with a new one.
    pub(super) fn take(&mut self) -> Watched {
        let fresh = Watched::new(self.table.fresh());
        std::mem::replace(self, fresh)
    }
}
