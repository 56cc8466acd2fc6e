//! Running attempts: in parts, for a runner that keeps map output in its own memory, or whole.

mod alone;
mod map;
mod outputs;
mod reduce;

use howdah_job::{Counters, TaskCounter};
use howdah_shuffle::Shuffle;
use howdah_splits::Api;

pub use alone::{ReduceAttempt, Resources, run_map};
pub(crate) use map::map;
pub use map::{MapOutput, MapWorker};
pub(crate) use outputs::Outputs;
pub use reduce::reduce;

use crate::error::catch_panic;
use crate::{Result, TaskContext, TaskError};

impl TaskContext {
    /// Runs part of this attempt. An error or a panic becomes the attempt's failure.
    pub fn step<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T, TaskError> {
        catch_panic(step).map_err(|cause| TaskError {
            attempt: self.attempt().clone(),
            cause,
        })
    }

    /// Ends the attempt: closes its files and, once the host allows, commits them.
    pub fn commit(&self) -> Result<(), TaskError> {
        self.step(|| {
            if let Some(split) = self.split() {
                let mut bytes = Vec::new();
                split.write_bytes(Api::of(&self.job.formats.conf)?, &mut bytes);
                self.update(|report| {
                    report
                        .counters
                        .increment(TaskCounter::SplitRawBytes, bytes.len() as u64)
                });
            }
            self.update(|report| self.job.check_counters(&report.counters))?;
            self.outputs.commit(self)?;
            self.update(|report| report.progress = 1.0);
            Ok(())
        })
    }

    /// Removes what a failed attempt wrote, as far as that is possible.
    pub fn abort(&self) {
        self.outputs.abort(self);
    }
}

/// Adds what `shuffle` wrote to disk to `counters`.
pub fn count_spills(shuffle: &Shuffle, counters: &mut Counters) {
    let spilled = shuffle.spilled();
    counters.increment(TaskCounter::SpilledRecords, spilled.records);
    counters.increment_file_system(
        "file",
        howdah_job::FileSystemCounter::BytesWritten,
        spilled.bytes,
    );
}
