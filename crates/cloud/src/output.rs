//! Writing an object.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use howdah_fs::{Error, OutputFile, Path, Result};
use object_store::multipart::PartId;
use tokio::task::JoinHandle;

use crate::bucket::{LARGEST_PART, SMALLEST_PART, Upload, Write};
use crate::held::Hold;
use crate::session::Session;

/// An upload has at most 10,000 parts, so they double in size after each so many.
const PARTS_PER_SIZE: usize = 1000;

fn first_part_size(session: &Session) -> u64 {
    let size = session.bucket.part_size;
    session.buffer_limit().clamp(SMALLEST_PART, size)
}

/// How many parts of `size` bytes a writer keeps in memory, counting the one that it is filling.
fn parts_in_memory(session: &Session, size: u64) -> u64 {
    (session.buffer_limit() / size).clamp(1, session.bucket.parts_in_memory)
}

/// How many bytes a writer keeps in memory under the session's limit.
pub(crate) fn most_buffered(session: &Session) -> u64 {
    let size = first_part_size(session);
    size * parts_in_memory(session, size)
}

/// Sends a small file in one request as it is closed, and a larger one in parts as it is written.
/// Nothing shows until it is closed.
pub(crate) struct S3Output {
    path: Path,
    write: Write,
    /// Takes the upload in place of completing it.
    hold: Option<Arc<Hold>>,
    first_part_size: u64,
    buffer: Vec<u8>,
    upload: Option<Upload>,
    /// The parts after those in `upload`.
    sending: VecDeque<JoinHandle<io::Result<PartId>>>,
    /// Set once a part may have been lost, so that the file cannot then be closed as if it were whole.
    is_broken: bool,
    session: Arc<Session>,
}

impl S3Output {
    pub(crate) fn new(
        session: &Arc<Session>,
        path: &Path,
        write: Write,
        hold: Option<Arc<Hold>>,
    ) -> Self {
        Self {
            path: path.clone(),
            write,
            hold,
            first_part_size: first_part_size(session),
            buffer: Vec::new(),
            upload: None,
            sending: VecDeque::new(),
            is_broken: false,
            session: Arc::clone(session),
        }
    }

    fn parts_so_far(&self) -> usize {
        self.upload.as_ref().map_or(0, |upload| upload.parts.len()) + self.sending.len()
    }

    fn part_size(&self) -> usize {
        let doublings = self.parts_so_far() / PARTS_PER_SIZE;
        (self.first_part_size << doublings).min(LARGEST_PART) as usize
    }

    /// Starts sending the buffer as a part, and waits until at most `left` parts are on their way.
    fn send_part(&mut self, left: usize) -> io::Result<()> {
        if std::mem::replace(&mut self.is_broken, true) {
            return Err(io::Error::other("an earlier write failed"));
        }
        let (index, session) = (self.parts_so_far(), &self.session);
        let upload = match &mut self.upload {
            Some(upload) => upload,
            none => {
                let started = session.bucket.start_writing(&self.write);
                let upload = none.insert(session.run(started)?);
                if let Some(hold) = &self.hold {
                    hold.note(upload)?;
                }
                upload
            }
        };
        let (key, id) = (self.write.key.clone(), upload.id.clone());
        let bytes = Bytes::from(std::mem::take(&mut self.buffer));
        self.sending.push_back(
            session.start(|bucket| async move { bucket.put_part(&key, &id, index, bytes).await }),
        );
        while self.sending.len() > left
            && let Some(part) = self.sending.pop_front()
        {
            upload.parts.push(session.run(part)??);
        }
        self.is_broken = false;
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.upload.is_none() && self.hold.is_none() && !self.is_broken {
            let bytes = std::mem::take(&mut self.buffer).into();
            return self
                .session
                .run(self.session.bucket.put(&self.write, bytes));
        }
        self.send_part(0)?;
        if let Some(upload) = &self.upload {
            match &self.hold {
                Some(hold) => hold.keep(&self.path, upload.clone())?,
                None => self.session.run(self.session.bucket.complete(upload))?,
            }
        }
        self.upload = None;
        Ok(())
    }
}

impl io::Write for S3Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A full part waits for more bytes, so that the last part is empty only if the file is.
        if self.buffer.len() == self.part_size() && !bytes.is_empty() {
            let parts = parts_in_memory(&self.session, self.buffer.len() as u64);
            self.send_part(parts as usize - 1)
                .map_err(|error| Error::io("write", &self.path, error))?;
            self.buffer.reserve_exact(self.part_size());
        }
        let count = bytes.len().min(self.part_size() - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    /// Does nothing, since a part cannot be sent until it is full.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl OutputFile for S3Output {
    fn close(mut self: Box<Self>) -> Result<()> {
        self.finish()
            .map_err(|error| Error::io("write", &self.path, error))
    }
}

impl Drop for S3Output {
    fn drop(&mut self) {
        let Some(upload) = self.upload.take() else {
            return;
        };
        // S3 may keep, and charge for, a part that arrives after the abort.
        for part in self.sending.drain(..) {
            let _ = self.session.run(part);
        }
        let abort = self
            .session
            .bucket
            .abort(self.write.key.as_ref(), &upload.id);
        if let Err(error) = self.session.run(abort) {
            tracing::warn!("cannot abort the upload of {}: {error}", self.path);
        }
    }
}
