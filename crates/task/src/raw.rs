//! Mappers and reducers as the engine sees them: on stored bytes, a whole task at a time.

use crate::{Emitter, MapInput, ReduceInput, Result, TaskContext};

/// A mapper that drives its own loop. The typed builder makes these, and so does Streaming.
pub trait RawMapper: Send + Sync {
    /// Maps one split, or one piece of it. Called even if there are no records.
    fn run(&self, context: &TaskContext, input: &mut MapInput, output: &mut Emitter) -> Result;

    /// Whether several workers may each run part of one split.
    fn sharing(&self) -> Sharing {
        Sharing::Never
    }
}

/// What a mapper promises, so that its splits can be shared among workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// It may keep state from one record to the next.
    Never,
    /// Its output for a record depends on that record alone.
    Stateless,
    /// Its output for a record depends on that record's value alone.
    StatelessOnValues,
}

/// A reducer or a combiner that drives its own loop.
pub trait RawReducer: Send + Sync {
    /// Reduces records that come in key order. It may stop early.
    ///
    /// A reducer is called once per task, even with no records. A combiner is called any number of
    /// times, with records of all partitions, and what it emits is partitioned and sorted again.
    fn run(
        &self,
        context: &TaskContext,
        input: &mut ReduceInput<'_>,
        output: &mut Emitter,
    ) -> Result;
}
