//! Turning what tasks wrote into a job's output, or into nothing.

mod atomic;
mod file_output;
mod lease;
mod null;
mod upload;

use std::io::{self, ErrorKind};
use std::sync::Arc;

use howdah_fs::{FileSystem, Path};

pub use atomic::AtomicCommitter;
pub use file_output::FileOutputCommitter;
pub use lease::lock_if_possible;
pub use null::NullCommitter;
pub use upload::UploadCommitter;

use crate::{FormatContext, Result};

const SUCCESS_MARKER: &str = "_SUCCESS";

/// Decides where task attempts write, and which of that becomes the job's output.
///
/// A job calls [`setup_job`](Self::setup_job), runs its attempts, and once they have all stopped calls
/// [`commit_job`](Self::commit_job). If any step fails it calls [`abort_job`](Self::abort_job), which
/// is safe at any stage. Attempts are named by their ids, and may use the committer side by side.
/// At most one attempt of each task may commit.
pub trait Committer: Send + Sync {
    /// Prepares the output, so that one that cannot be written fails the job before any work.
    fn setup_job(&self) -> Result<()>;

    /// Where `attempt` puts its part file and any side files; `None` if the job has no output
    /// directory. Whoever first writes there makes it, so an attempt with no output costs nothing.
    fn work_dir(&self, attempt: &str) -> Option<Path>;

    /// The hidden directory that a killed process would leave, for [`remove_remains`]. It exists from
    /// [`setup_job`](Self::setup_job) until nothing unfinished is left. `None` if there is no such
    /// directory, or if the committer itself removes those of dead jobs.
    fn remains(&self) -> Option<&Path> {
        None
    }

    /// Called before `attempt` runs.
    fn setup_task(&self, _attempt: &str) -> Result<()> {
        Ok(())
    }

    /// Whether `attempt` wrote anything.
    fn needs_task_commit(&self, attempt: &str) -> Result<bool>;

    /// Makes the files of `attempt`, all closed, part of the job's output.
    fn commit_task(&self, attempt: &str) -> Result<()>;

    /// Removes the files of `attempt`.
    fn abort_task(&self, attempt: &str) -> Result<()>;

    /// Publishes what the tasks committed.
    fn commit_job(&self) -> Result<()>;

    /// Removes what the job wrote, and nothing else.
    fn abort_job(&self) -> Result<()>;
}

/// The committer for a job whose tasks all run in this process: [`AtomicCommitter`] where the store
/// can rename a directory in one step, else [`UploadCommitter`] where it can hold uploads open, else
/// [`FileOutputCommitter`]; or [`NullCommitter`] if the job has no output directory.
pub fn local_committer(context: &FormatContext) -> Result<Arc<dyn Committer>> {
    Ok(match context.output_dir()? {
        None => Arc::new(NullCommitter),
        Some(output) if context.file_systems.get(&output)?.has_atomic_rename() => {
            Arc::new(AtomicCommitter::new(context)?)
        }
        Some(_) => match UploadCommitter::new(context)? {
            Some(committer) => Arc::new(committer),
            None => Arc::new(FileOutputCommitter::new(context)?),
        },
    })
}

/// Undoes what a job for `output` had done when its process was killed, unless it had finished.
/// `remains` is what its [`Committer::remains`] gave. The caller must know that the job is dead.
pub fn remove_remains(
    file_system: Arc<dyn FileSystem>,
    remains: &Path,
    output: &Path,
) -> Result<()> {
    if file_system.has_atomic_rename() {
        file_system.delete(remains, true)?;
    } else if let Some(committer) = UploadCommitter::in_area(file_system, remains, output, true) {
        committer.abort_dead_job()?;
    }
    Ok(())
}

/// The error for an output beside which nothing can be made, without the hidden name that the user
/// never chose.
fn cause(error: howdah_fs::Error) -> io::Error {
    match error {
        error if error.is_already_exists() => {
            io::Error::new(ErrorKind::NotADirectory, "its parent is not a directory")
        }
        howdah_fs::Error::Io { source, .. } => source,
        error => error.into(),
    }
}
