//! Writing a file.

use std::io::{self, Write};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::BytesMut;
use hdfs_native::file::FileWriter;
use howdah_fs::{Error, OutputFile, Path, Result};

use crate::session::{Session, name_of};

/// Four of the DataNode's packets.
const CHUNK_SIZE: usize = 256 << 10;
const CLOSE_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Well short of the 500 ms after which `hdfs-native` asks the NameNode again itself.
const CLOSE_POLL_LIMIT: Duration = Duration::from_millis(300);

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
        let sent = if self.is_broken {
            Err(io::Error::other("an earlier write failed"))
        } else {
            self.session
                .run(self.writer.write_bytes(self.chunk.split().freeze()))
        };
        self.is_broken = sent.is_err();
        self.sent += sent.map_err(|error| Error::io("write", &self.path, error))? as u64;
        Ok(())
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
