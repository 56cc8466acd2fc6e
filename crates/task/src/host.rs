use std::path::PathBuf;

use howdah_job::AttemptId;

use crate::Result;

/// Where attempts run: a thread of the local runner, or a container on a cluster.
///
/// Progress and counters flow the other way, whenever the host asks for
/// [`TaskContext::report`](crate::TaskContext::report).
pub trait Host: Send + Sync {
    /// Whether attempts should stop. They ask every few milliseconds.
    fn is_cancelled(&self) -> bool;

    /// An existing private directory for spills.
    fn spill_dir(&self) -> Result<PathBuf>;

    /// The attempt's own local directory, with a link to each entry of the distributed cache.
    /// Asked for at most once per attempt, and only if it is needed.
    fn task_dir(&self, attempt: &AttemptId) -> Result<PathBuf>;

    /// Takes a line for the attempt's log, if the host keeps one apart from standard error.
    fn log(&self, _attempt: &AttemptId, _line: &str) {}

    /// Waits until `attempt`, which has written output, is the one that may commit it.
    fn await_commit_permission(&self, attempt: &AttemptId) -> Result;
}
