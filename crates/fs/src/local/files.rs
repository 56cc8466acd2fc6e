//! Open local files.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt};

use super::platform;
use crate::{Error, InputFile, OutputFile, Path, Result, page_cache};

const BUFFER_SIZE: usize = 64 << 10;
/// How much may be written before the disk is asked to start on it.
const WRITE_BEHIND_STEP: u64 = 8 << 20;

pub(super) struct LocalInput {
    path: Path,
    file: File,
    len: u64,
}

impl LocalInput {
    pub(super) fn open(path: &Path, local: &std::path::Path) -> io::Result<Self> {
        // Without the flag, opening a pipe would wait for a writer. Regular files ignore it.
        let file = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(local)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        if !metadata.is_file() {
            return Err(io::Error::new(
                ErrorKind::InvalidInput,
                "it is a pipe or a device; save its contents to a file first",
            ));
        }
        Ok(Self {
            path: path.clone(),
            file,
            len: metadata.len(),
        })
    }
}

impl InputFile for LocalInput {
    fn len(&self) -> u64 {
        self.len
    }

    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        Some(self.file.as_fd())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let count = self.len.saturating_sub(offset).min(buffer.len() as u64) as usize;
        match self.file.read_exact_at(&mut buffer[..count], offset) {
            Ok(()) => Ok(count),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                // Not `UnexpectedEof`, which readers of records take for an ordinary end.
                let reason = format!(
                    "it had {} bytes when it was opened, and has shrunk since",
                    self.len
                );
                Err(Error::io(
                    "read",
                    &self.path,
                    io::Error::new(ErrorKind::InvalidData, reason),
                ))
            }
            Err(error) => Err(Error::io("read", &self.path, error)),
        }
    }
}

pub(super) struct LocalOutput {
    path: Path,
    buffered: BufWriter<WriteBehind>,
}

impl LocalOutput {
    pub(super) fn new(path: &Path, file: File) -> Self {
        let file = WriteBehind {
            file,
            written: 0,
            started: 0,
        };
        Self {
            path: path.clone(),
            buffered: BufWriter::with_capacity(BUFFER_SIZE, file),
        }
    }
}

impl Write for LocalOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self
            .buffered
            .write(bytes)
            .map_err(|error| Error::io("write", &self.path, error))?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(self
            .buffered
            .flush()
            .map_err(|error| Error::io("write", &self.path, error))?)
    }
}

impl OutputFile for LocalOutput {
    fn copy_from(&mut self, source: &dyn InputFile, range: Range<u64>) -> u64 {
        let is_in_order = self.buffered.buffer().is_empty();
        let Some(source) = source.descriptor().filter(|_| is_in_order) else {
            return 0;
        };
        let output = self.buffered.get_mut();
        let count = platform::copy(source, range, &output.file);
        output.advance(count);
        count
    }

    fn close(self: Box<Self>) -> Result<()> {
        let Self { path, buffered } = *self;
        // NFS reports a full disk or quota only when the file is closed, which a drop would hide.
        let closed = buffered
            .into_inner()
            .map_err(io::IntoInnerError::into_error)
            .and_then(|inner| platform::close(inner.file));
        closed.map_err(|error| Error::io("write", &path, error))
    }
}

struct WriteBehind {
    file: File,
    written: u64,
    /// How much of the file the disk has been asked to write.
    started: u64,
}

impl WriteBehind {
    fn advance(&mut self, count: u64) {
        self.written += count;
        if self.written - self.started >= WRITE_BEHIND_STEP {
            page_cache::start_writeback(self.file.as_fd(), self.started);
            self.started = self.written;
        }
    }
}

impl Write for WriteBehind {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.advance(count as u64);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
