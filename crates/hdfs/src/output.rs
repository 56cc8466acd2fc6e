//! Writing a file.

use std::io::{self, ErrorKind, Write};
use std::num::NonZero;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes, BytesMut};
use hdfs_native::WriteOptions;
use hdfs_native::file::FileWriter;
use howdah_fs::{CreateOptions, Error, Existing, OutputFile, Path, Permission, Result};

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
    /// `None` once a chunk may have been lost, so that the file cannot then be closed as if it were whole.
    writer: Option<FileWriter>,
    chunk: BytesMut,
    sent: u64,
    /// The size of its blocks, if the DataNodes of each must be checked.
    checked_block_size: Option<NonZero<u64>>,
    session: Arc<Session>,
}

impl HdfsOutput {
    pub(crate) fn create(
        session: Arc<Session>,
        path: Path,
        options: &CreateOptions,
    ) -> io::Result<Self> {
        let name = name_of(&path)?;
        let native_options = WriteOptions {
            block_size: options.block_size,
            replication: options.replication.map(u32::from),
            permission: options.permission.map_or(0o666, Permission::mode),
            overwrite: options.existing == Existing::Replace,
            create_parent: true,
        };
        let writer = session.call(|hdfs| hdfs.create(name, &native_options))?;
        if let Some(permission) = options.permission {
            // The umask was applied to it.
            session.call(|hdfs| hdfs.set_permission(name, permission.mode()))?;
        }
        let block_size = || {
            let status = session.call(|hdfs| hdfs.get_file_info(name))?;
            let size = status.blocksize.and_then(NonZero::new);
            size.ok_or_else(|| io::Error::other("the NameNode gives it no block size"))
        };
        Ok(Self {
            checked_block_size: session.guard.is_some().then(block_size).transpose()?,
            path,
            writer: Some(writer),
            chunk: BytesMut::new(),
            sent: 0,
            session,
        })
    }

    fn take_writer(&mut self) -> io::Result<FileWriter> {
        let lost = || io::Error::other("an earlier write failed");
        self.writer.take().ok_or_else(lost)
    }

    fn send_chunk(&mut self) -> Result<()> {
        let chunk = self.chunk.split().freeze();
        self.send_checked(chunk).map_err(|error| {
            self.writer = None;
            Error::io("write", &self.path, error)
        })
    }

    /// A block's first byte makes the NameNode choose its DataNodes, but waits in a packet that is
    /// sent only when full. So they can be checked before any of the block leaves this process.
    fn send_checked(&mut self, mut bytes: Bytes) -> io::Result<()> {
        while let Some(block_size) = self.checked_block_size.filter(|_| !bytes.is_empty()) {
            match self.sent % block_size {
                0 => {
                    self.send(bytes.split_to(1))?;
                    self.check_pipeline()?;
                }
                filled => {
                    let count = (block_size.get() - filled).min(bytes.len() as u64);
                    self.send(bytes.split_to(count as usize))?;
                }
            }
        }
        self.send(bytes)
    }

    fn check_pipeline(&self) -> io::Result<()> {
        let name = name_of(&self.path)?;
        let blocks = self.session.ask(|name_node| name_node.blocks(name, 0, 1))?;
        let new = blocks.last_block.filter(|block| !block.nodes.is_empty());
        match (new, &self.session.guard) {
            (Some(block), Some(guard)) => guard.check(&block),
            _ => Err(io::Error::other(
                "the NameNode does not say where its new block goes",
            )),
        }
    }

    fn send(&mut self, mut bytes: Bytes) -> io::Result<()> {
        let end = self.sent + bytes.len() as u64;
        let mut writer = self.take_writer()?;
        while let Err(error) = self.session.run(writer.write_bytes(bytes.clone())) {
            if error.kind() != ErrorKind::ResourceBusy {
                return Err(error);
            }
            // Dropping it later would stop the renewal of its successor's lease too.
            drop(writer);
            let stored;
            (writer, stored) = self.reopen()?;
            if !(self.sent..end).contains(&stored) {
                return Err(error);
            }
            bytes.advance((stored - self.sent) as usize);
            self.sent = stored;
        }
        (self.writer, self.sent) = (Some(writer), end);
        Ok(())
    }

    /// A NameNode that is behind with the DataNodes' reports refuses a file its next block for a while.
    /// `hdfs-native` cannot ask twice, having forgotten the block before. So have the NameNode close the
    /// file, and append to it. Returns the new writer, and the length that the file then has.
    fn reopen(&self) -> io::Result<(FileWriter, u64)> {
        let (session, name) = (&self.session, name_of(&self.path)?);
        let started = Instant::now();
        let mut is_recovering = false;
        while started.elapsed() < RECOVERY_LIMIT {
            // This is refused too until the reports are in. Asking again once it is not would start it over.
            is_recovering = is_recovering || session.call(|hdfs| hdfs.recover_lease(name)).is_ok();
            let blocks = session.ask(|name_node| name_node.blocks(name, self.sent, 1))?;
            if !blocks.is_open {
                return Ok((session.call(|hdfs| hdfs.append(name))?, blocks.file_len));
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
        let mut writer = self.take_writer()?;
        let Self {
            session,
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
