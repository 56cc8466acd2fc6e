use crate::{Path, Result};

/// Files that are uploaded whole to an object store, yet stay out of sight until they are completed.
/// That lets a job publish its output with no rename. [`FileSystem::hold_uploads`](crate::FileSystem::hold_uploads)
/// makes one.
///
/// A held file cannot be found, read or renamed. Whatever is still held when this value and the files
/// being written are dropped is aborted.
pub trait HeldUploads: Send + Sync {
    /// The closed files that are held below `directory`, by the paths they were created at.
    fn files(&self, directory: &Path) -> Vec<Path>;

    /// Makes `files` appear at their destinations, replacing nothing. After an error, some may have.
    fn complete(&self, files: &[Path]) -> Result<()>;

    /// Aborts what an earlier holder of the same area left open when its process was killed.
    fn abort_inherited(&self) -> Result<()>;

    /// Aborts the uploads held below `directory`, and removes it with all else that is there.
    fn discard(&self, directory: &Path) -> Result<()>;
}
