//! Hadoop's own commit protocol.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use howdah_fs::{Existing, FileStatus, FileSystem, FileSystemExt, OutputFile, Path};

use super::{Committer, SUCCESS_MARKER};
use crate::{Error, FormatContext, Result, keys};

const PENDING: &str = "_temporary";

/// Made in `_temporary` by the one job that may use the output. Hadoop looks only at the numbered
/// directories there.
const CLAIM: &str = "_claim";

/// Hadoop's `FileOutputCommitter`, directory for directory, so that its application master can commit
/// what howdah's tasks wrote. Each process may make its own.
///
/// An attempt writes in `OUT/_temporary/APP_ATTEMPT/_temporary/ATTEMPT`. On its commit, version 1
/// renames that to `OUT/_temporary/APP_ATTEMPT/TASK`, for the job's commit to merge into `OUT`;
/// version 2 merges it into `OUT` at once. Either way only `_SUCCESS` shows that the output is whole.
///
/// Aborting a job removes all of `OUT` if this value's [`setup_job`](Committer::setup_job) made it,
/// and otherwise nothing.
pub struct FileOutputCommitter {
    file_system: Arc<dyn FileSystem>,
    output: Path,
    /// `OUT/_temporary/APP_ATTEMPT`.
    job_dir: Path,
    version: Version,
    mark_success: bool,
    owns_output: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
enum Version {
    MergeAtJobCommit,
    MergeAtTaskCommit,
}

impl FileOutputCommitter {
    /// A committer for the job's output directory, by [`keys::COMMITTER_VERSION`] and
    /// [`keys::APPLICATION_ATTEMPT`].
    pub fn new(context: &FormatContext) -> Result<Self> {
        let output = context.required_output_dir()?;
        let version = match context.conf.get_i32(keys::COMMITTER_VERSION, 2)? {
            1 => Version::MergeAtJobCommit,
            2 => Version::MergeAtTaskCommit,
            other => {
                return Err(Error::setting(
                    keys::COMMITTER_VERSION,
                    format!("is {other}, but must be 1 or 2"),
                ));
            }
        };
        Ok(Self {
            file_system: context.file_systems.get(&output)?,
            job_dir: output.child(PENDING).child(
                context
                    .conf
                    .get_i32(keys::APPLICATION_ATTEMPT, 0)?
                    .to_string(),
            ),
            version,
            mark_success: context.conf.get_bool(keys::MARK_SUCCESS, true)?,
            owns_output: AtomicBool::new(false),
            output,
        })
    }

    fn attempt_dir(&self, attempt: &str) -> Path {
        self.job_dir.child(PENDING).child(attempt)
    }

    /// Moves the entries of `from` into the directory `to`, replacing files and joining directories.
    fn merge(&self, from: &Path, to: &Path) -> Result<()> {
        for entry in self.file_system.list(from)? {
            self.move_over(&entry, &to.child(entry.path.name()))?;
        }
        Ok(())
    }

    fn move_over(&self, entry: &FileStatus, target: &Path) -> Result<()> {
        if self
            .file_system
            .find(target)?
            .is_some_and(|found| found.is_dir() != entry.is_dir())
        {
            self.file_system.delete(target, true)?;
        }
        if entry.is_dir() {
            // Never renamed whole, since another task may be making the same directory.
            self.file_system.create_dir_all(target)?;
            self.merge(&entry.path, target)
        } else {
            Ok(self
                .file_system
                .rename(&entry.path, target, Existing::Replace)?)
        }
    }
}

impl Committer for FileOutputCommitter {
    fn setup_job(&self) -> Result<()> {
        let exists = || Error::OutputExists(self.output.clone());
        if self.file_system.exists(&self.output)? {
            return Err(exists());
        }
        let pending = self.output.child(PENDING);
        match self
            .file_system
            .create(&pending.child(CLAIM))
            .and_then(OutputFile::close)
        {
            Err(error) if error.is_already_exists() => return Err(exists()),
            claimed => claimed?,
        }
        // A rival may have come and gone, taking its claim with it, since the first look.
        if self.file_system.list(&self.output)?.len() > 1 {
            self.file_system.delete(&pending, true)?;
            return Err(exists());
        }
        self.owns_output.store(true, Ordering::Relaxed);
        Ok(self.file_system.create_dir_all(&self.job_dir)?)
    }

    fn work_dir(&self, attempt: &str) -> Option<Path> {
        Some(self.attempt_dir(attempt))
    }

    fn needs_task_commit(&self, attempt: &str) -> Result<bool> {
        Ok(self.file_system.exists(&self.attempt_dir(attempt))?)
    }

    fn commit_task(&self, attempt: &str) -> Result<()> {
        if !self.needs_task_commit(attempt)? {
            return Ok(());
        }
        let work_dir = self.attempt_dir(attempt);
        self.file_system.sync_tree(&work_dir)?;
        if self.version == Version::MergeAtTaskCommit {
            return self.merge(&work_dir, &self.output);
        }
        let committed = self.job_dir.child(task_of(attempt)?);
        self.file_system.delete(&committed, true)?;
        Ok(self
            .file_system
            .rename(&work_dir, &committed, Existing::Refuse)?)
    }

    fn abort_task(&self, attempt: &str) -> Result<()> {
        self.file_system.delete(&self.attempt_dir(attempt), true)?;
        Ok(())
    }

    fn commit_job(&self) -> Result<()> {
        if self.version == Version::MergeAtJobCommit {
            for task in self.file_system.list(&self.job_dir)? {
                if task.path.name() != PENDING.as_bytes() {
                    self.merge(&task.path, &self.output)?;
                }
            }
        }
        self.file_system.delete(&self.output.child(PENDING), true)?;
        if self.mark_success {
            self.file_system
                .write(&self.output.child(SUCCESS_MARKER), b"")?;
        }
        self.owns_output.store(false, Ordering::Relaxed);
        Ok(())
    }

    fn abort_job(&self) -> Result<()> {
        if self.owns_output.swap(false, Ordering::Relaxed) {
            self.file_system.delete(&self.output, true)?;
        }
        Ok(())
    }
}

/// `attempt_1_0001_r_000002_0` belongs to `task_1_0001_r_000002`.
fn task_of(attempt: &str) -> Result<String> {
    match attempt
        .strip_prefix("attempt_")
        .and_then(|rest| rest.rsplit_once('_'))
    {
        Some((task, _)) => Ok(format!("task_{task}")),
        None => Err(Error::other(format!(
            "{attempt:?} is not the id of a task attempt"
        ))),
    }
}
