//! Writing a file.

use std::io::{self, ErrorKind, Write};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes, BytesMut};
use hdfs_native::file::FileWriter;
use howdah_fs::{Error, OutputFile, Path, Result};

use crate::session::{Session, name_of};

/// Four of the DataNode's packets.
const CHUNK_SIZE: usize = 256 << 10;
const CLOSE_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Well short of the 500 ms after which `hdfs-native` asks the NameNode again itself.
const CLOSE_POLL_LIMIT: Duration = Duration::from_millis(300);
const RECOVERY_POLL_INTERVAL: Duration = Duration::from_millis(200);
const RECOVERY_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct HdfsOutput {
    path: Path,
    writer: FileWriter,
    chunk: BytesMut,
    sent: u64,
    /// Set once a chunk may have been lost, so that the file cannot then be closed as if it were whole.
    is_broken: bool,
    session: Arc<Session>,
}

impl HdfsOutput {
    pub(crate) fn new(session: Arc<Session>, path: Path, writer: FileWriter) -> Self {
        Self {
            path,
            writer,
            chunk: BytesMut::new(),
            sent: 0,
            is_broken: false,
            session,
        }
    }

    fn send_chunk(&mut self) -> Result<()> {
        let chunk = self.chunk.split().freeze();
        let sent = if self.is_broken {
            Err(io::Error::other("an earlier write failed"))
        } else {
            self.send(chunk)
        };
        self.is_broken = sent.is_err();
        sent.map_err(|error| Error::io("write", &self.path, error))
    }

    fn send(&mut self, mut bytes: Bytes) -> io::Result<()> {
        let end = self.sent + bytes.len() as u64;
        loop {
            match self.session.run(self.writer.write_bytes(bytes.clone())) {
                Err(error) if error.kind() == ErrorKind::ResourceBusy => {
                    let stored = self.reopen()?;
                    if !(self.sent..end).contains(&stored) {
                        return Err(error);
                    }
                    bytes.advance((stored - self.sent) as usize);
                    self.sent = stored;
                }
                sent => return sent.map(|_| self.sent = end),
            }
        }
    }

    /// A NameNode that is behind with the DataNodes' reports refuses a file its next block for a while.
    /// `hdfs-native` cannot ask twice, having forgotten the block before. So have the NameNode close the
    /// file, and append to it. Returns the length that it then has.
    fn reopen(&mut self) -> io::Result<u64> {
        let (session, name) = (&self.session, name_of(&self.path)?);
        let started = Instant::now();
        let mut is_recovering = false;
        while started.elapsed() < RECOVERY_LIMIT {
            // This is refused too until the reports are in. Asking again once it is not would start it over.
            is_recovering =
                is_recovering || session.run(session.client.recover_lease(name)).is_ok();
            let blocks = session.ask(|name_node| name_node.blocks(name, self.sent, 1))?;
            if !blocks.is_open {
                self.writer = session.run(session.client.append(name))?;
                return Ok(blocks.file_len);
            }
            std::thread::sleep(RECOVERY_POLL_INTERVAL);
        }
        Err(io::Error::new(
            ErrorKind::TimedOut,
            "no DataNode has reported its blocks to the NameNode",
        ))
    }

    /// The NameNode refuses to close a file until a DataNode has reported its last block, which often
    /// comes a moment too late, and `hdfs-native` then sleeps for half a second. So watch for the block
    /// instead: it can be complete in an open file only after such a refusal, and closing again is then safe.
    fn close_writer(&mut self) -> io::Result<()> {
        let Self {
            session,
            writer,
            path,
            sent,
            ..
        } = self;
        let name = name_of(path)?;
        let is_only_asleep = || {
            let blocks = session.ask(|name_node| name_node.blocks(name, *sent - 1, 1));
            blocks.is_ok_and(|blocks| {
                blocks.is_open && blocks.is_last_block_complete && blocks.file_len == *sent
            })
        };
        {
            let started = Instant::now();
            let may_interrupt = || *sent > 0 && started.elapsed() < CLOSE_POLL_LIMIT;
            let mut closing = pin!(writer.close());
            loop {
                if !may_interrupt() {
                    return session.run(closing);
                }
                match session.block_on(async {
                    tokio::time::timeout(CLOSE_POLL_INTERVAL, &mut closing).await
                }) {
                    Ok(closed) => return session.run(async { closed }),
                    Err(_) if is_only_asleep() && may_interrupt() => break,
                    Err(_) => {}
                }
            }
        }
        session.run(writer.close())
    }
}

impl Write for HdfsOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.chunk.len() == CHUNK_SIZE {
            self.send_chunk()?;
            self.chunk.reserve(CHUNK_SIZE);
        }
        let count = bytes.len().min(CHUNK_SIZE - self.chunk.len());
        self.chunk.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    /// Hands the bytes to the DataNodes' queue. Readers see them once the file is closed.
    fn flush(&mut self) -> io::Result<()> {
        Ok(self.send_chunk()?)
    }
}

impl OutputFile for HdfsOutput {
    fn close(mut self: Box<Self>) -> Result<()> {
        self.send_chunk()?;
        self.close_writer()
            .map_err(|error| Error::io("close", &self.path, error))
    }
}
