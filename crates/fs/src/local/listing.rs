//! Describing local files, singly and by the directory.

use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use super::{LocalFileSystem, local_name};
use crate::{Error, FileKind, FileStatus, Path, Permission, Result};

/// A thread is worth starting for about this many calls to `stat`.
const ENTRIES_PER_THREAD: usize = 4096;

/// The names of a user and a group, with the ids they were found for.
type Accounts = ((u32, u32), Arc<str>, Arc<str>);

impl LocalFileSystem {
    pub(super) fn stat(&self, path: &Path, flags: AtFlags) -> io::Result<FileStatus> {
        match rustix::fs::statat(rustix::fs::CWD, local_name(path), flags) {
            Ok(stat) => Ok(self.describe(path.clone(), &stat, &mut None)),
            Err(Errno::NOTDIR) => Err(io::Error::new(
                ErrorKind::NotFound,
                "one of its parents is a file",
            )),
            Err(errno) => Err(errno.into()),
        }
    }

    pub(super) fn list_qualified(&self, path: &Path) -> Result<Vec<FileStatus>> {
        let failed = |error: io::Error| Error::io("list", path, error);
        let directory = match rustix::fs::open(
            local_name(path),
            OFlags::DIRECTORY | OFlags::CLOEXEC,
            Mode::empty(),
        ) {
            Err(Errno::NOTDIR) => {
                return Ok(vec![self.stat(path, AtFlags::empty()).map_err(failed)?]);
            }
            opened => opened.map_err(|errno| failed(errno.into()))?,
        };
        let directory = directory.as_fd();
        let names = Names::read(directory).map_err(failed)?;
        let names = names.sorted_without_checksums();

        let threads = match names.len() / ENTRIES_PER_THREAD {
            0 | 1 => 1,
            wanted => wanted.min(thread::available_parallelism().map_or(1, NonZero::get)),
        };
        let mut shares = names.chunks(names.len().div_ceil(threads).max(1));
        let own_share = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let spawn = |share| {
                thread::Builder::new()
                    .spawn_scoped(scope, move || self.describe_entries(path, directory, share))
            };
            let helpers = shares
                .map(spawn)
                .collect::<io::Result<Vec<_>>>()
                .map_err(failed)?;
            let mut statuses = self.describe_entries(path, directory, own_share)?;
            for helper in helpers {
                statuses.append(
                    &mut helper
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok(statuses)
        })
    }

    fn describe_entries(
        &self,
        parent: &Path,
        directory: BorrowedFd<'_>,
        names: &[&[u8]],
    ) -> Result<Vec<FileStatus>> {
        let mut statuses = Vec::with_capacity(names.len());
        let mut accounts = None;
        for &name in names {
            let stat = rustix::fs::statat(directory, name, AtFlags::empty())
                .or_else(|_| rustix::fs::statat(directory, name, AtFlags::SYMLINK_NOFOLLOW));
            match stat {
                Ok(stat) => statuses.push(self.describe(parent.child(name), &stat, &mut accounts)),
                // Removed since the directory was read.
                Err(Errno::NOENT) => {}
                Err(errno) => return Err(Error::io("list", &parent.child(name), errno)),
            }
        }
        Ok(statuses)
    }

    /// `last` carries the accounts from one entry to the next, which nearly always has the same.
    #[allow(
        clippy::unnecessary_cast,
        reason = "the fields of Stat differ between platforms"
    )]
    fn describe(&self, path: Path, stat: &Stat, last: &mut Option<Accounts>) -> FileStatus {
        let ids = (stat.st_uid, stat.st_gid);
        last.take_if(|accounts| accounts.0 != ids);
        let (_, owner, group) = last.get_or_insert_with(|| {
            // Copied, or the threads of a listing would fight over one count of references.
            let (owner, group) = (self.names.user(ids.0), self.names.group(ids.1));
            (ids, Arc::from(&*owner), Arc::from(&*group))
        });
        FileStatus {
            path,
            kind: match FileType::from_raw_mode(stat.st_mode) {
                FileType::RegularFile => FileKind::File,
                FileType::Directory => FileKind::Directory,
                FileType::Symlink => FileKind::Symlink,
                _ => FileKind::Special,
            },
            len: stat.st_size as u64,
            block_size: self.block_size,
            replication: 1,
            modified: system_time(stat.st_mtime as i64, stat.st_mtime_nsec as u64),
            accessed: system_time(stat.st_atime as i64, stat.st_atime_nsec as u64),
            permission: Permission::new(stat.st_mode as u32),
            owner: Arc::clone(owner),
            group: Arc::clone(group),
        }
    }
}

fn system_time(seconds: i64, nanoseconds: u64) -> SystemTime {
    let span = Duration::from_secs(seconds.unsigned_abs());
    let whole = if seconds < 0 {
        UNIX_EPOCH - span
    } else {
        UNIX_EPOCH + span
    };
    whole + Duration::from_nanos(nanoseconds)
}

/// The names in a directory, each followed by a NUL.
struct Names(Vec<u8>);

impl Names {
    fn read(directory: BorrowedFd<'_>) -> io::Result<Self> {
        let mut names = Vec::new();
        for entry in Dir::read_from(directory)? {
            names.extend_from_slice(entry?.file_name().to_bytes_with_nul());
        }
        Ok(Self(names))
    }

    fn sorted_without_checksums(&self) -> Vec<&[u8]> {
        let mut names = Vec::from_iter(
            self.0
                .split(|&byte| byte == 0)
                .filter(|name| !matches!(*name, b"" | b"." | b"..")),
        );
        names.sort_unstable();
        let is_checksum = |name: &[u8]| {
            let checked = name
                .strip_prefix(b".")
                .and_then(|name| name.strip_suffix(b".crc"));
            checked.is_some_and(|checked| names.binary_search(&checked).is_ok())
        };
        names
            .iter()
            .copied()
            .filter(|name| !is_checksum(name))
            .collect()
    }
}
