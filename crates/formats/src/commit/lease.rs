//! Telling a live job's local directory from a dead one's.
//!
//! The owner holds a lock on a file in the directory, which the kernel releases however the process
//! ends. The file is the first thing made and the last removed, so a directory without it is empty.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const LOCK_FILE: &str = "lock";

/// Locks `file` for as long as it is open, to show that its process lives. On a file system that
/// has no locks, as some network ones do not, nobody else gets one either, so that is no error.
pub fn lock_if_possible(file: &File) -> io::Result<()> {
    match file.lock() {
        Err(error)
            if error.kind() == ErrorKind::Unsupported
                || error.raw_os_error() == Some(libc::ENOLCK) =>
        {
            Ok(())
        }
        locked => locked,
    }
}

/// The sole right to a directory.
pub(super) struct Lease {
    directory: PathBuf,
    lock: File,
}

impl Lease {
    /// Takes the new, empty `directory`. The error is [`ErrorKind::NotFound`] if another job took it
    /// for a dead one's and removed it first.
    pub(super) fn take(directory: &Path) -> io::Result<Self> {
        let lock = File::create_new(directory.join(LOCK_FILE))?;
        lock_if_possible(&lock)?;
        Self::if_present(directory, lock)
    }

    /// Fails if the directory was taken away, even if a write has since made another in its place.
    pub(super) fn check(&self) -> io::Result<()> {
        match fs::exists(self.directory.join(LOCK_FILE))? {
            true => Ok(()),
            false => Err(io::Error::other(
                "something removed its unfinished files while the job ran",
            )),
        }
    }

    /// Removes the directory and all that is in it.
    pub(super) fn remove(self) -> io::Result<()> {
        for entry in fs::read_dir(&self.directory)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else if entry.file_name() != LOCK_FILE {
                fs::remove_file(entry.path())?;
            }
        }
        fs::remove_file(self.directory.join(LOCK_FILE))?;
        // NFS keeps a deleted file in its directory for as long as it is open.
        drop(self.lock);
        match fs::remove_dir(&self.directory) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// Removes the directories beside this one that `is_candidate` picks by name, that belong to the
    /// same user, and whose owners have died. What cannot be removed is left for a later job.
    pub(super) fn sweep(&self, is_candidate: impl Fn(&[u8]) -> bool) -> io::Result<()> {
        let Some(parent) = self.directory.parent() else {
            return Ok(());
        };
        let user = self.lock.metadata()?.uid();
        for entry in fs::read_dir(parent)? {
            let entry = entry?;
            if is_candidate(entry.file_name().as_encoded_bytes())
                && entry.path() != self.directory
                && entry
                    .metadata()
                    .is_ok_and(|found| found.is_dir() && found.uid() == user)
                && let Err(error) = self.remove_if_dead(&entry.path())
            {
                tracing::debug!("leaving {}: {error}", entry.path().display());
            }
        }
        Ok(())
    }

    fn remove_if_dead(&self, directory: &Path) -> io::Result<()> {
        let lock = match File::options().write(true).open(directory.join(LOCK_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return fs::remove_dir(directory),
            opened => opened?,
        };
        lock.try_lock()?;
        let dead = Self::if_present(directory, lock)?;
        // Where locks do not reach other machines the owner may be alive. It must then lose all
        // of its files at once, and fail, rather than publish some of them.
        let taken = self
            .directory
            .join(directory.file_name().unwrap_or_default());
        fs::rename(directory, &taken)?;
        Self {
            directory: taken,
            ..dead
        }
        .remove()
    }

    /// Whoever held the lock before may have removed the file, and then it guards nothing.
    fn if_present(directory: &Path, lock: File) -> io::Result<Self> {
        if lock.metadata()?.nlink() == 0 {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(Self {
            directory: directory.to_owned(),
            lock,
        })
    }
}
