//! Sorted records, one at a time or grouped by key.

use std::sync::Arc;

use howdah_shuffle::{Record, Records};

use crate::pace::Pace;
use crate::sorted_values::SortedValues;
use crate::{Result, TaskContext};

/// What a [`RawReducer`](crate::RawReducer) reads: records in key order.
pub struct ReduceInput<'a> {
    records: Records<'a>,
    context: Arc<TaskContext>,
    /// A combiner's input says nothing of its task's progress.
    is_task_input: bool,
    sorted_values: Option<SortedValues>,
    pace: Pace,
    scratch: Vec<u8>,
    /// The current group's key, as it was shuffled.
    group: Vec<u8>,
    groups: u64,
}

impl<'a> ReduceInput<'a> {
    pub(crate) fn new(
        records: Records<'a>,
        context: &Arc<TaskContext>,
        is_task_input: bool,
    ) -> Self {
        ReduceInput {
            records,
            context: context.clone(),
            is_task_input,
            sorted_values: context.job.sorted_values,
            pace: Pace::new(),
            scratch: Vec::new(),
            group: Vec::new(),
            groups: 0,
        }
    }

    /// The next key and value, in stored form.
    #[inline(always)]
    #[allow(
        clippy::should_implement_trait,
        reason = "the record borrows from the reader"
    )]
    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        self.tick()?;
        match (self.records.next()?, self.sorted_values) {
            (Some((joined, _)), Some(sorted)) => sorted.split(joined, &mut self.scratch).map(Some),
            (record, _) => Ok(record),
        }
    }

    /// See [`Records::skip_repeats`].
    #[inline(always)]
    pub fn skip_repeats(&mut self) -> usize {
        self.records.skip_repeats()
    }

    /// Skips the rest of the current group and puts the next one's key in `key`. False at the end.
    #[inline]
    pub(crate) fn next_group(&mut self, key: &mut Vec<u8>) -> Result<bool> {
        while self.groups > 0 && self.next_value()?.is_some() {}
        let Some(shuffled) = self.records.peek_key()? else {
            return Ok(false);
        };
        let (own, len) = match self.sorted_values {
            Some(sorted) => sorted.key(shuffled, &mut self.scratch)?,
            None => (shuffled, shuffled.len()),
        };
        own.clone_into(key);
        shuffled[..len].clone_into(&mut self.group);
        self.groups += 1;
        Ok(true)
    }

    /// The current group's next value.
    #[inline(always)]
    pub(crate) fn next_value(&mut self) -> Result<Option<&[u8]>> {
        self.tick()?;
        let group = &self.group[..];
        Ok(match self.sorted_values {
            Some(_) => self
                .records
                .next_if(|key| key.starts_with(group))?
                .map(|(joined, _)| &joined[group.len()..]),
            None => self
                .records
                .next_if(|key| key == group)?
                .map(|(_, value)| value),
        })
    }

    /// How many groups have been started, if they are not simply the distinct shuffled keys.
    pub(crate) fn groups(&self) -> Option<u64> {
        self.sorted_values.map(|_| self.groups)
    }

    #[inline(always)]
    fn tick(&mut self) -> Result {
        if !self.pace.is_due() {
            return Ok(());
        }
        if self.is_task_input {
            self.context
                .update(|report| report.progress = self.records.progress());
        }
        self.context.keep_alive()
    }
}
