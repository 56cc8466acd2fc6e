//! Reading a file.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use hdfs_native::HdfsError;
use hdfs_native::file::FileReader;
use howdah_fs::{Error, InputFile, Path, Result};

use crate::blocks::LocatedBlocks;
use crate::session::{Session, name_of};

/// The pauses before each fresh look at where a block is, after no DataNode gave it.
const RETRY_PAUSES: [Duration; 3] = [
    Duration::ZERO,
    Duration::from_secs(3),
    Duration::from_secs(6),
];
/// The greatest length that Java's `long` holds.
const WHOLE_FILE: u64 = i64::MAX as u64;
/// A reader that carries on where it stopped asks for this many times more than it did before.
const WINDOW_GROWTH: usize = 8;
/// Bounds the requests made ready at once; the bytes fetched ahead are a few megabytes at most.
const MAX_WINDOW: usize = 128 << 20;
const MAX_IDLE_CURSORS: usize = 4;

/// Positioned reads that stream when they follow one another: a lone read fetches just its own bytes,
/// while a run of them shares a request that is received in the background.
pub(crate) struct HdfsInput {
    path: Path,
    len: u64,
    state: Mutex<State>,
    session: Arc<Session>,
}

struct State {
    snapshot: Arc<Snapshot>,
    /// Where recent reads stopped, oldest first.
    cursors: Vec<Cursor>,
}

/// Where the file's blocks were at one moment.
struct Snapshot {
    reader: FileReader,
    /// The reader keeps its list to itself. These are the lists from just before it and, if
    /// DataNodes must be checked, from just after.
    listings: Vec<LocatedBlocks>,
}

struct Cursor {
    snapshot: Arc<Snapshot>,
    position: usize,
    /// Received bytes that start at `position`.
    packet: Bytes,
    packets: BoxStream<'static, hdfs_native::Result<Bytes>>,
    /// Where `packets` ends.
    end: usize,
    /// How much was last asked for.
    window: usize,
}

impl Snapshot {
    fn take(session: &Session, path: &Path) -> io::Result<Self> {
        let name = name_of(path)?;
        let list = |length| session.ask(|name_node| name_node.blocks(name, 0, length));
        let is_guarded = session.guard.is_some();
        let before = list(if is_guarded { WHOLE_FILE } else { 1 })?;
        // `hdfs-native` would leave that block out, and so cut the file short.
        if before.is_open && !before.is_last_block_complete {
            let reason = "it is still open for writing; wait for its writer or, if that has died, run `hdfs debug recoverLease`";
            return Err(io::Error::new(ErrorKind::ResourceBusy, reason));
        }
        let reader = session.call(|hdfs| hdfs.read(name))?;
        let mut listings = vec![before];
        listings.extend(is_guarded.then(|| list(WHOLE_FILE)).transpose()?);
        Ok(Self { reader, listings })
    }

    fn check_data_nodes(&self, session: &Session, bytes: &Range<u64>) -> io::Result<()> {
        let Some(guard) = &session.guard else {
            return Ok(());
        };
        let mut blocks = self
            .listings
            .iter()
            .flat_map(|blocks| blocks.holding(bytes));
        blocks.try_for_each(|block| guard.check(block))
    }
}

impl HdfsInput {
    pub(crate) fn open(session: Arc<Session>, path: Path) -> io::Result<Self> {
        let snapshot = Arc::new(Snapshot::take(&session, &path)?);
        Ok(Self {
            path,
            len: snapshot.reader.file_length() as u64,
            state: Mutex::new(State {
                snapshot,
                cursors: Vec::new(),
            }),
            session,
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_cursor(&self, position: usize) -> Cursor {
        let State { snapshot, cursors } = &mut *self.state();
        match cursors
            .iter()
            .position(|cursor| cursor.position == position)
        {
            Some(index) => cursors.remove(index),
            None => Cursor {
                snapshot: Arc::clone(snapshot),
                position,
                packet: Bytes::new(),
                packets: stream::empty().boxed(),
                end: position,
                window: 0,
            },
        }
    }

    fn keep_cursor(&self, cursor: Cursor) {
        let cursors = &mut self.state().cursors;
        if cursors.len() == MAX_IDLE_CURSORS {
            cursors.remove(0);
        }
        cursors.push(cursor);
    }

    fn read_once(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let (session, bytes) = (&self.session, offset..offset + buffer.len() as u64);
        let mut cursor = self.take_cursor(offset as usize);
        cursor.snapshot.check_data_nodes(session, &bytes)?;
        session.run(cursor.fill(buffer))?;
        // A read that took long may have gone on to a DataNode that has been restarted meanwhile.
        cursor.snapshot.check_data_nodes(session, &bytes)?;
        self.keep_cursor(cursor);
        Ok(())
    }

    /// `hdfs-native` never tries a DataNode twice, nor notices that a block has moved or that its
    /// token has expired. Hadoop's client asks the NameNode again, and so does this.
    fn locate_again(&self) -> io::Result<()> {
        let fresh = match Snapshot::take(&self.session, &self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            taken => Some(taken?),
        };
        // Asked last, so that the reader cannot be of a file that has taken this one's place.
        let name = name_of(&self.path)?;
        let now = self.session.ask(|name_node| name_node.blocks(name, 0, 1));
        let mut state = self.state();
        let is_same = now.is_ok_and(|now| now.identity() == state.snapshot.listings[0].identity());
        match fresh.filter(|fresh| is_same && fresh.reader.file_length() as u64 >= self.len) {
            Some(fresh) => {
                *state = State {
                    snapshot: Arc::new(fresh),
                    cursors: Vec::new(),
                };
                Ok(())
            }
            None => Err(io::Error::new(
                ErrorKind::InvalidData,
                "it has been removed, replaced or cut short since it was opened",
            )),
        }
    }

    fn read_patiently(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut pauses = RETRY_PAUSES.into_iter();
        loop {
            let error = match self.read_once(offset, buffer) {
                Err(error) if error.kind() != ErrorKind::PermissionDenied => error,
                outcome => return outcome,
            };
            let Some(pause) = pauses.next() else {
                let reason = format!("no DataNode gives its bytes at {offset}: {error}");
                return Err(io::Error::new(ErrorKind::InvalidData, reason));
            };
            std::thread::sleep(pause);
            self.locate_again()?;
        }
    }
}

impl Cursor {
    async fn fill(&mut self, mut buffer: &mut [u8]) -> hdfs_native::Result<()> {
        let reader = &self.snapshot.reader;
        while !buffer.is_empty() {
            if self.position == self.end {
                let wanted = (self.window * WINDOW_GROWTH)
                    .min(MAX_WINDOW)
                    .max(buffer.len());
                self.window = wanted.min(reader.file_length() - self.position);
                self.packets = reader.read_range_stream(self.position, self.window).boxed();
                self.end += self.window;
            }
            if self.packet.is_empty() {
                let ended = || HdfsError::DataTransferError("its blocks end too soon".into());
                self.packet = self.packets.next().await.ok_or_else(ended)??;
            }
            let (filled, rest) = buffer.split_at_mut(buffer.len().min(self.packet.len()));
            self.packet.copy_to_slice(filled);
            self.position += filled.len();
            buffer = rest;
        }
        Ok(())
    }
}

impl InputFile for HdfsInput {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let count = self.len.saturating_sub(offset).min(buffer.len() as u64) as usize;
        if count > 0 {
            self.read_patiently(offset, &mut buffer[..count])
                .map_err(|error| Error::io("read", &self.path, error))?;
        }
        Ok(count)
    }
}
