//! The calls that not every system or mount has.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags};
use rustix::io::Errno;

/// Writes the start of `range` in `source` to `target`, and returns the count. Some file systems only
/// share the blocks, and some have their server copy them.
#[cfg(target_os = "linux")]
pub(super) fn copy(source: BorrowedFd<'_>, mut range: Range<u64>, target: &File) -> u64 {
    let len = usize::try_from(range.end.saturating_sub(range.start)).unwrap_or(usize::MAX);
    rustix::fs::copy_file_range(source, Some(&mut range.start), target, None, len)
        .map_or(0, |count| count as u64)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn copy(_source: BorrowedFd<'_>, _range: Range<u64>, _target: &File) -> u64 {
    0
}

/// Closes `file` and reports the result, which dropping it does not.
#[allow(unsafe_code)]
pub(super) fn close(file: File) -> io::Result<()> {
    // SAFETY: `into_raw_fd` gives up the only owner of the descriptor, so it is closed just once.
    match unsafe { libc::close(file.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

pub(super) fn rename_no_replace(from: &Path, to: &Path) -> io::Result<()> {
    match rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // NFS and some FUSE file systems do not know the flag.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => claim_and_rename(from, to),
        renamed => Ok(renamed?),
    }
}

/// Takes the name `to` with an empty placeholder, which only one caller can do, and renames over that.
fn claim_and_rename(from: &Path, to: &Path) -> io::Result<()> {
    let is_directory = fs::symlink_metadata(from)?.is_dir();
    if is_directory {
        fs::create_dir(to)
    } else {
        File::create_new(to).map(drop)
    }?;
    fs::rename(from, to).inspect_err(|_| {
        let _ = if is_directory {
            fs::remove_dir(to)
        } else {
            fs::remove_file(to)
        };
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closing_releases_the_file() {
        let (mut unread, pipe) = io::pipe().unwrap();
        close(File::from(std::os::fd::OwnedFd::from(pipe))).unwrap();
        // A pipe ends only once its writer is closed.
        assert_eq!(io::read_to_string(&mut unread).unwrap(), "");
    }

    #[test]
    fn a_claimed_rename_refuses_a_taken_name_and_leaves_no_placeholder() {
        let scratch = tempfile::tempdir().unwrap();
        let [from, taken, free] = ["from", "taken", "free"].map(|name| scratch.path().join(name));
        fs::create_dir(&from).unwrap();
        fs::write(from.join("part"), "data").unwrap();
        fs::create_dir(&taken).unwrap();

        assert_eq!(
            claim_and_rename(&from, &taken).unwrap_err().kind(),
            io::ErrorKind::AlreadyExists
        );
        claim_and_rename(&from, &from.join("inside")).unwrap_err();
        assert!(!from.join("inside").exists());

        claim_and_rename(&from, &free).unwrap();
        claim_and_rename(&free.join("part"), &taken.join("part")).unwrap();
        assert_eq!(fs::read(taken.join("part")).unwrap(), b"data");
    }
}
