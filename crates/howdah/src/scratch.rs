//! Somewhere for one job of a chain to leave its output for the next.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use howdah_fs::{FileSystem, Path, Permission};
use howdah_job::{ClientContext, Result, keys};
use howdah_runner::{LocalProvider, PrivateDir, Remains};

use crate::console::Busy;

/// A private directory on the default file system, from [`Driver::scratch_dir`](crate::Driver::scratch_dir).
///
/// It is removed on drop, which Ctrl-C waits for. One that a killed process left is removed by a
/// later job, unless its jobs ran on a cluster.
#[derive(Debug)]
pub struct ScratchDir {
    path: Path,
    file_system: Arc<dyn FileSystem>,
    _local: Option<PrivateDir>,
    _remote: Option<Remains>,
    _busy: Busy,
}

impl ScratchDir {
    pub(crate) fn create(context: &ClientContext, busy: Busy) -> Result<Self> {
        let file_system = context.file_systems.default_file_system()?;
        let name = format!("howdah-scratch-{:016x}", RandomState::new().hash_one(()));
        let (path, local, remote) = if file_system.root().to_local().is_some() {
            let directory = PrivateDir::new(&context.conf, &name)?;
            (Path::from_local(directory.path())?, Some(directory), None)
        } else {
            let path = file_system.home_directory().child(name);
            // A job on a cluster outlives this process, and may still need the directory.
            let framework = context.conf.get_trimmed(keys::FRAMEWORK)?;
            let is_local = framework.is_none_or(|name| name == LocalProvider::NAME);
            let record = || Remains::record(&context.for_formats(), &path);
            let remains = is_local.then(record).transpose()?;
            file_system.create_dir(&path, Some(Permission::PRIVATE_DIRECTORY))?;
            (path, None, remains)
        };
        Ok(Self {
            path,
            file_system,
            _local: local,
            _remote: remote,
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
