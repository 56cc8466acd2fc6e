//! Hints about a local file's pages in the system's cache. None of them changes a result or can fail.

use std::ops::Range;
use std::os::fd::BorrowedFd;

/// Starts writing `file` to disk from `offset` on, without waiting. A failure to write is reported by
/// the flush that follows.
#[allow(unsafe_code)]
pub fn start_writeback(file: BorrowedFd<'_>, offset: u64) {
    // SAFETY: the call takes no pointer, and the descriptor is borrowed throughout.
    #[cfg(target_os = "linux")]
    unsafe {
        use std::os::fd::AsRawFd;
        libc::sync_file_range(
            file.as_raw_fd(),
            offset as _,
            0,
            libc::SYNC_FILE_RANGE_WRITE,
        )
    };
    let _ = (file, offset);
}

/// Frees the memory that holds `range` of `file`, where that is on disk too.
pub fn release(file: BorrowedFd<'_>, range: Range<u64>) {
    #[cfg(target_os = "linux")]
    if let Some(len) = std::num::NonZero::new(range.end.saturating_sub(range.start)) {
        let _ = rustix::fs::fadvise(file, range.start, Some(len), rustix::fs::Advice::DontNeed);
    }
    let _ = (file, range);
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::os::fd::{AsFd, OwnedFd};

    use super::*;

    #[test]
    fn hints_take_any_offset_and_any_descriptor() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("file");
        fs::write(&path, "data").unwrap();
        let files: [OwnedFd; 3] = [
            File::open(&path).unwrap().into(),
            File::open(&scratch).unwrap().into(),
            std::io::pipe().unwrap().1.into(),
        ];
        for file in files {
            for offset in [0, 4, 5, i64::MAX as u64, u64::MAX] {
                start_writeback(file.as_fd(), offset);
                release(file.as_fd(), offset..u64::MAX);
                release(file.as_fd(), 4..offset);
            }
        }
        assert_eq!(fs::read(path).unwrap(), b"data");
    }
}
