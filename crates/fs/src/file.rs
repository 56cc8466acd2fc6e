use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

use crate::{Existing, Permission, Result};

/// An open file that any number of threads may read at once. [`FileReader`] makes a stream of it.
pub trait InputFile: Send + Sync {
    /// The length the file had when it was opened. Bytes added since are not read.
    fn len(&self) -> u64;

    /// Whether the file was empty when it was opened.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Says that about `range` will be read, in order, so that a store can fetch that and little more.
    fn expect_reads(&self, _range: Range<u64>) {}

    /// The file's descriptor, if it is on this machine.
    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    /// Reads from `offset` until `buffer` is full or [`len`](Self::len) is reached, and returns the count.
    ///
    /// A short count therefore always means the end of the file. If the bytes are no longer there, the
    /// error's kind is [`io::ErrorKind::InvalidData`].
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize>;
}

/// A file being written. It buffers small writes itself, and its errors name it.
///
/// Dropping it without [`close`](Self::close) abandons it: any part of the file may be missing.
pub trait OutputFile: Write + Send {
    /// Appends the start of `range` in `source`, if the system can do so without the bytes passing
    /// through this process, and returns the count. With 0, read and write them instead: that also
    /// tells which file a failure was in.
    fn copy_from(&mut self, _source: &dyn InputFile, _range: Range<u64>) -> u64 {
        0
    }

    /// Finishes the file. On success every byte is visible to readers; see
    /// [`FileSystem::sync`](crate::FileSystem::sync) for making it survive a power cut.
    fn close(self: Box<Self>) -> Result<()>;
}

/// How to create a file. The default refuses an existing file and leaves the rest to the store.
#[derive(Clone, Copy, Default, Debug)]
pub struct CreateOptions {
    /// What to do if the file exists.
    pub existing: Existing,
    /// The exact permission, whatever the umask. A new file is never more open than this.
    pub permission: Option<Permission>,
    /// How many copies to keep, on a store that keeps copies.
    pub replication: Option<u16>,
    /// The block size, on a store that has blocks.
    pub block_size: Option<u64>,
}

/// A position in an [`InputFile`], for [`Read`] and [`Seek`]. It has no buffer, so read in bulk.
#[derive(Clone)]
pub struct FileReader {
    file: Arc<dyn InputFile>,
    position: u64,
}

impl FileReader {
    /// A reader at the start of `file`.
    pub fn new(file: Arc<dyn InputFile>) -> Self {
        Self::at(file, 0)
    }

    /// A reader at `position` in `file`.
    pub fn at(file: Arc<dyn InputFile>, position: u64) -> Self {
        Self { file, position }
    }

    /// Moves past as many of the next `most` bytes as [`OutputFile::copy_from`] takes.
    pub fn copy_to(&mut self, output: &mut dyn OutputFile, most: u64) -> u64 {
        let end = self.file.len().min(self.position.saturating_add(most));
        let count = output.copy_from(&*self.file, self.position.min(end)..end);
        self.position += count;
        count
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(self.position, buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for FileReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.file.len().checked_add_signed(step),
        };
        self.position = position.ok_or_else(|| {
            io::Error::new(
                io::ErrorKind::InvalidInput,
                "seek before the start of the file",
            )
        })?;
        Ok(self.position)
    }
}
