//! Our end of a pipe to a command. The one Linux-only call is here.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags};

/// How much a pipe holds, and so how much is moved in one call.
pub(super) const CAPACITY: usize = 256 << 10;

/// A pipe that never blocks, and closes itself when the other end does.
pub(super) struct Pipe(Option<File>);

impl Pipe {
    pub(super) fn new(end: Option<impl Into<OwnedFd>>) -> io::Result<Pipe> {
        let file = end.map(|end| File::from(end.into()));
        if let Some(file) = &file {
            rustix::io::ioctl_fionbio(file, true)?;
        }
        Ok(Pipe(file))
    }

    /// Asks for [`CAPACITY`]. A user who is over the system's quota keeps the smaller default.
    pub(super) fn enlarged(self) -> Pipe {
        #[cfg(target_os = "linux")]
        if let Some(file) = &self.0 {
            let _ = rustix::pipe::fcntl_setpipe_size(file, CAPACITY);
        }
        self
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn close(&mut self) {
        self.0 = None;
    }

    pub(super) fn interest(&self, flags: PollFlags) -> Option<PollFd<'_>> {
        self.0.as_ref().map(|file| PollFd::new(file, flags))
    }

    /// Reads what is there now, which may be nothing. `buffer` must not be empty.
    pub(super) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.transfer(|file| file.read(buffer))
    }

    /// Writes what fits now, which may be nothing. `bytes` must not be empty.
    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.transfer(|file| file.write(bytes))
    }

    fn transfer(&mut self, call: impl FnOnce(&mut File) -> io::Result<usize>) -> io::Result<usize> {
        match self.0.as_mut().map_or(Ok(0), call) {
            Ok(0) => self.close(),
            Ok(moved) => return Ok(moved),
            Err(error) => match error.kind() {
                ErrorKind::BrokenPipe => self.close(),
                ErrorKind::WouldBlock | ErrorKind::Interrupted => {}
                _ => return Err(error),
            },
        }
        Ok(0)
    }
}
