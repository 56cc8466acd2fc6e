//! Removing what killed jobs left on HDFS or an object store.
//!
//! Nothing on those stores shows whether a job lives. So for each directory that must not outlast it, the
//! job keeps a locked file on this machine, `NAME.howdah-remains`. Its two lines name the directory and, if
//! that is a committer's, the output. The system releases the lock when the process dies, and never before.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::Arc;

use howdah_formats::{Committer, FormatContext};
use howdah_fs::{FileSystem, FileSystemExt, Path};
use howdah_job::Result;

use crate::error::IoContext;
use crate::{locations, private};

const EXTENSION: &str = "howdah-remains";

/// A record that a directory on another store is this process's. If the directory is still there when
/// this is dropped, or when the process is killed, a later job with output on that store removes it.
#[derive(Debug)]
pub struct Remains {
    record: PathBuf,
    directory: Path,
    file_system: Arc<dyn FileSystem>,
    _lock: File,
}

impl Remains {
    /// Records `directory`, which is qualified and is yet to be made.
    pub fn record(context: &FormatContext, directory: &Path) -> Result<Self> {
        Self::new(context, directory, None)
    }

    /// Records where `committer` is going to work, if it needs that.
    pub(crate) fn of_committer(
        context: &FormatContext,
        committer: &dyn Committer,
    ) -> Result<Option<Self>> {
        let record = |directory| Self::new(context, directory, context.output_dir()?);
        committer.remains().map(record).transpose()
    }

    fn new(context: &FormatContext, directory: &Path, output: Option<Path>) -> Result<Self> {
        let root = locations::local_root(&context.conf)?;
        private::make_trusted(&root, rustix::process::geteuid().as_raw())?;
        let record = root.join(format!("{:032x}.{EXTENSION}", rand::random::<u128>()));
        let output = output.as_ref().map(Path::to_uri).unwrap_or_default();
        let text = format!("{}\n{output}\n", directory.to_uri());
        Ok(Self {
            file_system: context.file_systems.get(directory)?,
            directory: directory.clone(),
            _lock: write_locked(&record, &text).context("create", &record)?,
            record,
        })
    }
}

impl Drop for Remains {
    fn drop(&mut self) {
        if matches!(self.file_system.exists(&self.directory), Ok(false))
            && let Err(error) = fs::remove_file(&self.record)
        {
            tracing::warn!("Could not remove {}: {error}", self.record.display());
        }
    }
}

/// What a dead process recorded.
struct Dead {
    record: PathBuf,
    directory: Path,
    output: Option<Path>,
    _lock: File,
}

/// Cleans up after this user's dead jobs on the store that has the output of the job in `context`, which
/// is then known to be within reach. What cannot be removed is left for a later job.
pub(crate) fn sweep(context: &FormatContext) -> Result<()> {
    let entries = fs::read_dir(locations::local_root(&context.conf)?);
    let entries = entries.into_iter().flatten().flatten();
    let mut all = Vec::from_iter(entries.filter_map(|entry| read_if_dead(&entry)));
    // A committer's directory may be inside another, and is needed to undo its work.
    all.sort_by_key(|dead| dead.output.is_none());
    for dead in all {
        let own = context.output_dir()?;
        let Some(own) = own.filter(|own| own.is_on_same_store(&dead.directory)) else {
            continue;
        };
        let store = context.file_systems.get(&own)?;
        let removed = match &dead.output {
            Some(output) => howdah_formats::remove_remains(store, &dead.directory, output),
            None => store
                .delete(&dead.directory, true)
                .map(drop)
                .map_err(Into::into),
        };
        match removed {
            // Another sweep may have been first.
            Ok(()) => drop(fs::remove_file(&dead.record)),
            Err(error) => tracing::warn!("Could not clean up after a killed job: {error}"),
        }
    }
    Ok(())
}

/// The text comes after the lock, so a sweep that gets in first finds nothing to act on.
fn write_locked(path: &std::path::Path, text: &str) -> io::Result<File> {
    let mut options = File::options();
    let mut file = options
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)?;
    howdah_formats::lock_if_possible(&file)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(file)
}

/// `None` unless `entry` is a whole record of this user's, which nobody has locked.
fn read_if_dead(entry: &DirEntry) -> Option<Dead> {
    let record = entry.path();
    if record.extension()? != EXTENSION || !entry.file_type().ok()?.is_file() {
        return None;
    }
    let file = File::options().read(true).write(true).open(&record).ok()?;
    if file.metadata().ok()?.uid() != rustix::process::geteuid().as_raw() {
        return None;
    }
    file.try_lock().ok()?;
    let text = io::read_to_string(&file).ok()?;
    let (directory, output) = text.strip_suffix('\n')?.split_once('\n')?;
    Some(Dead {
        record,
        directory: Path::from_uri(directory).ok()?,
        output: Path::from_uri(output).ok(),
        _lock: file,
    })
}
