use howdah_fs::Path;

use super::Committer;
use crate::Result;

/// The committer of a job with no output directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct NullCommitter;

impl Committer for NullCommitter {
    fn setup_job(&self) -> Result<()> {
        Ok(())
    }

    fn work_dir(&self, _: &str) -> Option<Path> {
        None
    }

    fn needs_task_commit(&self, _: &str) -> Result<bool> {
        Ok(false)
    }

    fn commit_task(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn abort_task(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn commit_job(&self) -> Result<()> {
        Ok(())
    }

    fn abort_job(&self) -> Result<()> {
        Ok(())
    }
}
