//! The records of a split, counted and paced.

use std::sync::Arc;

use howdah_formats::{Position, RecordReader};
use howdah_job::{FileSystemCounter, InputCounter, TaskCounter};
use howdah_shuffle::Record;
use howdah_splits::Split;

use crate::pace::Pace;
use crate::{Result, TaskContext, Types};

/// What a [`RawMapper`](crate::RawMapper) reads.
pub struct MapInput {
    context: Arc<TaskContext>,
    reader: Box<dyn RecordReader>,
    /// The share of the task's split that this reader covers.
    share: f32,
    reported_progress: f32,
    pace: Pace,
    records: u64,
    limit: u64,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Between,
    OnRecord,
    /// A mapper that ignores a read error must not pass for having seen its whole input.
    Failed(String),
}

impl MapInput {
    pub(crate) fn open(context: &Arc<TaskContext>, piece: &Split, share: f32) -> Result<MapInput> {
        Ok(MapInput {
            reader: context.job.input_format.open(&context.job.formats, piece)?,
            context: context.clone(),
            share,
            reported_progress: 0.0,
            pace: Pace::new(),
            records: 0,
            limit: u64::MAX,
            state: State::Between,
        })
    }

    /// Ends the input after this many records.
    pub(crate) fn limit(&mut self, records: u64) {
        self.limit = records;
    }

    /// Whether [`limit`](Self::limit) has ended the input.
    pub(crate) fn is_cut_short(&self) -> bool {
        self.records == self.limit
    }

    /// The types of the keys and values.
    pub fn types(&self) -> Types {
        self.reader.types()
    }

    /// How many records have been read.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// The file and offset of the last record.
    pub fn position(&self) -> Position {
        self.reader.position()
    }

    /// The next key and value, in stored form.
    #[inline(always)]
    #[allow(
        clippy::should_implement_trait,
        reason = "the record borrows from the reader"
    )]
    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        if self.pace.is_due() {
            self.report_progress(self.reader.progress());
            self.context
                .keep_alive()
                .inspect_err(|error| self.state = State::Failed(error.to_string()))?;
        }
        if self.records == self.limit {
            return Ok(None);
        }
        match self.reader.next() {
            Ok(record) => {
                self.records += u64::from(record.is_some());
                if !matches!(self.state, State::Failed(_)) {
                    self.state = if record.is_some() {
                        State::OnRecord
                    } else {
                        State::Between
                    };
                }
                Ok(record)
            }
            Err(error) => {
                self.state = State::Failed(error.to_string());
                Err(error.into())
            }
        }
    }

    /// Several lines at once, joined by LFs, if the reader has them at hand. [`next`](Self::next)
    /// must be called between calls: it is what reads more, and reports progress.
    pub fn next_lines(&mut self) -> Option<&[u8]> {
        if self.limit != u64::MAX {
            return None;
        }
        let lines = self.reader.next_lines();
        self.records += memchr::memchr_iter(b'\n', lines).count() as u64;
        lines.strip_suffix(b"\n")
    }

    fn report_progress(&mut self, progress: f32) {
        let gain =
            (progress - std::mem::replace(&mut self.reported_progress, progress)) * self.share;
        self.context
            .update(|report| report.progress = (report.progress + gain).clamp(0.0, 1.0));
    }

    /// Takes the mapper's result, says where in the input any error happened, and records counters.
    pub(crate) fn finish(mut self, result: Result) -> Result {
        match (result, &self.state) {
            (_, State::Failed(cause)) => return Err(cause.as_str().into()),
            (Err(error), State::OnRecord) => {
                return Err(format!("{}: {error}", self.position()).into());
            }
            (result, _) => result?,
        }
        self.report_progress(1.0);
        let (bytes, skipped) = (self.reader.bytes_read(), self.reader.skipped_lines());
        let path = self.position().path;
        self.context.update(|report| {
            let counters = &mut report.counters;
            counters.increment(TaskCounter::MapInputRecords, self.records);
            counters.increment(InputCounter::BytesRead, bytes);
            if let Some(scheme) = path.scheme() {
                counters.increment_file_system(scheme, FileSystemCounter::BytesRead, bytes);
            }
            if skipped > 0 {
                counters.increment(TaskCounter::MapSkippedRecords, skipped);
            }
        });
        Ok(())
    }
}
