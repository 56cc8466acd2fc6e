//! Writing a file.

use std::io::{self, ErrorKind, Write};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::BytesMut;
use hdfs_native::WriteOptions;
use hdfs_native::file::FileWriter;
use howdah_fs::{CreateOptions, Error, Existing, OutputFile, Path, Permission, Result};

use crate::backlog::Backlog;
use crate::blocks::LocatedBlock;
use crate::error::is_transfer_failure;
use crate::name_node::Inode;
use crate::session::{Session, name_of};

/// Four of the DataNode's packets.
const CHUNK_SIZE: usize = 256 << 10;
/// More than the 200 packets that `hdfs-native` takes before it sees that a DataNode refuses them.
const BACKLOG: u64 = 14 << 20;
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
    backlog: Backlog,
    /// How much of the file the writer has.
    sent: u64,
    inode: Inode,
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
        let inode = session.ask(|name_node| name_node.inode(name))?;
        Ok(Self {
            inode: inode
                .filter(|inode| inode.block_size > 0)
                .ok_or_else(replaced)?,
            backlog: Backlog::new(&session.backlogs),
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
        let is_under_way = self.sent % self.inode.block_size > BACKLOG;
        let wanted = if is_under_way { 0 } else { BACKLOG };
        self.backlog.push(self.chunk.split().freeze(), wanted);
        self.persist(Self::send_backlog)
            .map_err(|error| Error::io("write", &self.path, error))
    }

    /// Takes `step`, and again with a new writer after a failure that may pass.
    fn persist(&mut self, step: impl Fn(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let started = Instant::now();
        while let Err(error) = step(self) {
            // The step has dropped the old writer. Doing so later would end its successor's lease too.
            if started.elapsed() > RECOVERY_LIMIT || !self.may_pass(&error) {
                return Err(error);
            }
            self.reopen().map_err(|later| {
                io::Error::new(later.kind(), format!("{error}, and then {later}"))
            })?;
        }
        Ok(())
    }

    /// A NameNode that is behind with the DataNodes' reports refuses a file its next block for a while.
    /// It also goes on choosing a dead DataNode for ten minutes. `hdfs-native` cannot ask it not to, but
    /// another try may draw others, if the block has a second DataNode to recover it.
    fn may_pass(&self, error: &io::Error) -> bool {
        let has_replicas = || self.last_block().is_ok_and(|block| block.nodes.len() > 1);
        error.kind() == ErrorKind::ResourceBusy || (is_transfer_failure(error) && has_replicas())
    }

    fn last_block(&self) -> io::Result<LocatedBlock> {
        let name = name_of(&self.path)?;
        let blocks = self.session.ask(|name_node| name_node.blocks(name, 0, 1))?;
        let last = blocks.last_block.filter(|block| !block.nodes.is_empty());
        last.ok_or_else(|| io::Error::other("the NameNode does not say where its new block goes"))
    }

    /// A block's first byte makes the NameNode choose its DataNodes, but waits in a packet that is
    /// sent only when full. So they can be checked before any of the block leaves this process.
    fn send_backlog(&mut self) -> io::Result<()> {
        let mut writer = self.take_writer()?;
        while let Some(mut bytes) = self.backlog.at(self.sent) {
            let filled = self.sent % self.inode.block_size;
            if self.session.guard.is_some() {
                let room = self.inode.block_size - filled;
                bytes.truncate(if filled == 0 { 1 } else { room as usize });
            }
            self.sent += self.session.run(writer.write_bytes(bytes))? as u64;
            if let Some(guard) = self.session.guard.as_ref().filter(|_| filled == 0) {
                guard.check(&self.last_block()?)?;
            }
        }
        self.writer = Some(writer);
        Ok(())
    }

    /// `hdfs-native` cannot ask twice for a block, having forgotten the one before. So have the NameNode
    /// close the file, and append to what it then holds.
    fn reopen(&mut self) -> io::Result<()> {
        let stored = self.recover()?;
        // Only a new block's DataNodes are checked.
        let is_checked = self.session.guard.is_none() || stored % self.inode.block_size == 0;
        if !self.backlog.reaches(stored) || !is_checked {
            let reason = format!("writing cannot go on from the {stored} bytes that were stored");
            return Err(io::Error::other(reason));
        }
        let name = name_of(&self.path)?;
        let writer = self.session.call(|hdfs| hdfs.append(name))?;
        self.check_is_own()?;
        (self.writer, self.sent) = (Some(writer), stored);
        Ok(())
    }

    /// Gives the file's length once the NameNode has closed it.
    fn recover(&self) -> io::Result<u64> {
        let (session, name) = (&self.session, name_of(&self.path)?);
        let started = Instant::now();
        let mut is_recovering = false;
        while started.elapsed() < RECOVERY_LIMIT {
            self.check_is_own()?;
            // This is refused too until the reports are in. Asking again once it is not would start it over.
            is_recovering = is_recovering || session.call(|hdfs| hdfs.recover_lease(name)).is_ok();
            let blocks = session.ask(|name_node| name_node.blocks(name, self.sent, 1))?;
            if !blocks.is_open {
                return Ok(blocks.file_len);
            }
            std::thread::sleep(RECOVERY_POLL_INTERVAL);
        }
        Err(io::Error::new(
            ErrorKind::TimedOut,
            "no DataNode reported its blocks to the NameNode",
        ))
    }

    /// Recovery goes by name, and must not touch a file that has taken this one's place.
    fn check_is_own(&self) -> io::Result<()> {
        let name = name_of(&self.path)?;
        let now = self.session.ask(|name_node| name_node.inode(name))?;
        (now.as_ref() == Some(&self.inode))
            .then_some(())
            .ok_or_else(replaced)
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

fn replaced() -> io::Error {
    io::Error::other("it was removed or replaced while it was being written")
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
        self.persist(|file| file.send_backlog().and_then(|()| file.close_writer()))
            .map_err(|error| Error::io("close", &self.path, error))
    }
}
