//! Writing an object.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use howdah_fs::{Error, OutputFile, Path, Result};
use object_store::multipart::PartId;
use tokio::task::JoinHandle;

use crate::bucket::{Session, Upload, Write};
use crate::held::Hold;

/// An upload has at most 10,000 parts, so they double in size after each so many.
const PARTS_PER_SIZE: usize = 1000;
const LARGEST_PART: u64 = 5 << 30;

/// Sends a small file in one request as it is closed, and a larger one in parts as it is written.
/// Nothing shows until it is closed.
pub(crate) struct S3Output {
    path: Path,
    write: Write,
    /// Takes the upload in place of completing it.
    hold: Option<Arc<Hold>>,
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
        ((self.session.bucket.part_size as u64) << doublings).min(LARGEST_PART) as usize
    }

    /// Starts sending the buffer as a part, and waits until at most `left` parts are on their way.
    fn send_part(&mut self, left: usize) -> io::Result<()> {
        if std::mem::replace(&mut self.is_broken, true) {
            return Err(io::Error::other("an earlier write failed"));
        }
        let (index, session) = (self.parts_so_far(), &self.session);
        let upload = match &mut self.upload {
            Some(upload) => upload,
            none => none.insert(session.run(session.bucket.start_upload(&self.write))?),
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
            self.send_part(self.session.bucket.parts_in_flight - 1)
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
        if let Err(error) = self
            .session
            .run(self.session.bucket.abort(&self.write.key, &upload.id))
        {
            tracing::warn!("Could not abort the upload of {}: {error}", self.path);
        }
    }
}
