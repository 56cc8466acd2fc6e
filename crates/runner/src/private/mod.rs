//! Directories that only this user can enter, inside ones that anybody may write to.
//!
//! A directory `NAME` belongs to whichever process holds the lock on `NAME.howdah-lock` beside
//! it. The system releases a lock when its holder dies, however it dies, so a lock that can be
//! taken marks a directory that can be removed.

#[cfg(test)]
mod tests;

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use howdah_conf::Configuration;

use crate::error::{Error, IoContext, Result};
use crate::locations;

const LOCK_EXTENSION: &str = "howdah-lock";
const OWNER_ONLY: u32 = 0o700;
const WRITABLE_BY_ALL: u32 = 0o002;
const ROOT: u32 = 0;

/// A private directory that is removed on drop or, if this process is killed, by a later job.
#[derive(Debug)]
pub struct PrivateDir {
    path: PathBuf,
    _lock: File,
}

impl PrivateDir {
    /// Makes a directory with a new `name` in `mapreduce.cluster.local.dir`.
    pub fn new(conf: &Configuration, name: &str) -> howdah_job::Result<Self> {
        Ok(Self::claim(&locations::local_root(conf)?, name)?)
    }

    /// Makes `parent/name`, which must be new, after clearing `parent` of what dead processes left.
    pub(crate) fn claim(parent: &Path, name: &str) -> Result<Self> {
        let user = rustix::process::geteuid().as_raw();
        make_trusted(parent, user)?;
        sweep(parent, user);

        let path = parent.join(name);
        let lock_path = path.with_added_extension(LOCK_EXTENSION);
        let lock = create_locked(&lock_path).context("create", &lock_path)?;
        if let Err(cause) = create_dir(&path) {
            // Left in place, the lock file would offer someone else's directory to the next sweep.
            fs::remove_file(&lock_path).context("remove", &lock_path)?;
            return Err(cause).context("create", &path);
        }
        Ok(Self { path, _lock: lock })
    }

    /// The directory's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for PrivateDir {
    fn drop(&mut self) {
        release(&self.path);
    }
}

fn create_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(OWNER_ONLY).create(path)
}

/// Makes `path` and any missing parents, for this user only.
pub(crate) fn create_dir_all(path: &Path) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(OWNER_ONLY)
        .create(path)
}

/// Creates `directory` if needed, refusing any step of its path that another user put in a
/// directory that everybody can write to.
pub(crate) fn make_trusted(directory: &Path, user: u32) -> Result<()> {
    let mut parent_is_shared = false;
    let mut path = PathBuf::new();
    for component in directory.components() {
        path.push(component);
        let mut entry = inspect_or_create(&path).context("create", &path)?;
        if parent_is_shared && entry.uid() != user && entry.uid() != ROOT {
            return Err(Error::Planted {
                path,
                owner: entry.uid(),
            });
        }
        if entry.is_symlink() {
            let target = fs::canonicalize(&path).context("follow", &path)?;
            make_trusted(&target, user)?;
            entry = fs::metadata(&target).context("read", &target)?;
        }
        parent_is_shared = entry.mode() & WRITABLE_BY_ALL != 0;
    }
    Ok(())
}

fn inspect_or_create(path: &Path) -> io::Result<Metadata> {
    match fs::symlink_metadata(path) {
        Err(missing) if missing.kind() == ErrorKind::NotFound => match create_dir(path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            // Whoever made it, the caller checks its owner.
            _ => fs::symlink_metadata(path),
        },
        found => found,
    }
}

fn create_locked(path: &Path) -> io::Result<File> {
    loop {
        let file = OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(path)?;
        // A sweep that came between opening and locking took the file for a dead process's.
        match howdah_formats::lock_if_possible(&file).and_then(|()| is_at(&file, path)) {
            Ok(true) => return Ok(file),
            Ok(false) => {}
            Err(error) => return fs::remove_file(path).and(Err(error)),
        }
    }
}

fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        found => Ok(found?.ino() == file.metadata()?.ino()),
    }
}

/// Removes `user`'s directories in `parent` whose owners have died. One that cannot be examined
/// stays, since it is no reason to fail a new job.
fn sweep(parent: &Path, user: u32) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        if path
            .extension()
            .is_some_and(|extension| extension == LOCK_EXTENSION)
            && entry
                .metadata()
                .is_ok_and(|lock| lock.is_file() && lock.uid() == user)
            && let Ok(lock) = OpenOptions::new().write(true).open(&path)
            && lock.try_lock().is_ok()
            && is_at(&lock, &path).unwrap_or(false)
        {
            release(&path.with_extension(""));
        }
    }
}

/// Removes a directory whose lock the caller holds. The lock file goes last, so that an
/// interrupted removal is finished by a later sweep.
fn release(directory: &Path) {
    let removed = remove_tree(directory)
        .and_then(|()| fs::remove_file(directory.with_added_extension(LOCK_EXTENSION)));
    if let Err(error) = removed {
        tracing::warn!("Could not remove {}: {error}", directory.display());
    }
}

/// Removes a tree if it exists, even one in which a task made directories read-only.
pub(crate) fn remove_tree(root: &Path) -> io::Result<()> {
    match fs::remove_dir_all(root) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            make_writable(root)?;
            fs::remove_dir_all(root)
        }
        outcome => outcome,
    }
}

fn make_writable(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.is_dir() {
        fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY))?;
        for entry in fs::read_dir(path)? {
            make_writable(&entry?.path())?;
        }
    }
    Ok(())
}
