//! Somewhere for one job of a chain to leave its output for the next.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use howdah_fs::{FileSystem, Path, Permission};
use howdah_job::{ClientContext, Result};
use howdah_runner::PrivateDir;

use crate::console::Busy;

/// A private directory on the default file system, from [`Driver::scratch_dir`](crate::Driver::scratch_dir).
///
/// It is removed on drop, which Ctrl-C waits for. On the local file system, one that a killed
/// process left is removed by a later job.
#[derive(Debug)]
pub struct ScratchDir {
    path: Path,
    file_system: Arc<dyn FileSystem>,
    _local: Option<PrivateDir>,
    _busy: Busy,
}

impl ScratchDir {
    pub(crate) fn create(context: &ClientContext, busy: Busy) -> Result<Self> {
        let file_system = context.file_systems.default_file_system()?;
        let name = format!("howdah-scratch-{:016x}", RandomState::new().hash_one(()));
        let (path, local) = if file_system.root().to_local().is_some() {
            let directory = PrivateDir::new(&context.conf, &name)?;
            (Path::from_local(directory.path())?, Some(directory))
        } else {
            let path = file_system.home_directory().child(name);
            file_system.create_dir(&path, Some(Permission::PRIVATE_DIRECTORY))?;
            (path, None)
        };
        Ok(Self {
            path,
            file_system,
            _local: local,
            _busy: busy,
        })
    }

    /// The directory. It exists, so a job's output goes in a [`child`](Path::child) of it.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for ScratchDir {
    fn drop(&mut self) {
        if let Err(error) = self.file_system.delete(&self.path, true) {
            tracing::warn!("Could not remove a scratch directory: {error}");
        }
    }
}
