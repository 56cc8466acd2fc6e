//! Reading a file.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use hdfs_native::HdfsError;
use hdfs_native::file::FileReader;
use howdah_fs::{Error, InputFile, Path, Result};

use crate::session::Session;

/// A reader that carries on where it stopped asks for this many times more than it did before.
const WINDOW_GROWTH: usize = 8;
/// Bounds the requests made ready at once; the bytes fetched ahead are a few megabytes at most.
const MAX_WINDOW: usize = 128 << 20;
const MAX_IDLE_CURSORS: usize = 4;

/// Positioned reads that stream when they follow one another: a lone read fetches just its own bytes,
/// while a run of them shares a request that is received in the background.
pub(crate) struct HdfsInput {
    path: Path,
    reader: FileReader,
    /// Where recent reads stopped, oldest first.
    cursors: Mutex<Vec<Cursor>>,
    session: Arc<Session>,
}

struct Cursor {
    position: usize,
    /// Received bytes that start at `position`.
    packet: Bytes,
    packets: BoxStream<'static, hdfs_native::Result<Bytes>>,
    /// Where `packets` ends.
    end: usize,
    /// How much was last asked for.
    window: usize,
}

impl HdfsInput {
    pub(crate) fn new(session: Arc<Session>, path: Path, reader: FileReader) -> Self {
        Self {
            path,
            reader,
            cursors: Mutex::default(),
            session,
        }
    }

    fn cursors(&self) -> MutexGuard<'_, Vec<Cursor>> {
        self.cursors.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_cursor(&self, position: usize) -> Cursor {
        let mut cursors = self.cursors();
        match cursors
            .iter()
            .position(|cursor| cursor.position == position)
        {
            Some(index) => cursors.remove(index),
            None => Cursor {
                position,
                packet: Bytes::new(),
                packets: stream::empty().boxed(),
                end: position,
                window: 0,
            },
        }
    }

    fn keep_cursor(&self, cursor: Cursor) {
        let mut cursors = self.cursors();
        if cursors.len() == MAX_IDLE_CURSORS {
            cursors.remove(0);
        }
        cursors.push(cursor);
    }

    async fn fill(&self, cursor: &mut Cursor, mut buffer: &mut [u8]) -> hdfs_native::Result<()> {
        while !buffer.is_empty() {
            if cursor.position == cursor.end {
                let wanted = (cursor.window * WINDOW_GROWTH)
                    .min(MAX_WINDOW)
                    .max(buffer.len());
                cursor.window = wanted.min(self.reader.file_length() - cursor.position);
                cursor.packets = self
                    .reader
                    .read_range_stream(cursor.position, cursor.window)
                    .boxed();
                cursor.end += cursor.window;
            }
            if cursor.packet.is_empty() {
                cursor.packet = cursor
                    .packets
                    .next()
                    .await
                    .unwrap_or_else(|| Err(HdfsError::BlocksNotFound(self.path.to_string())))?;
            }
            let (filled, rest) = buffer.split_at_mut(buffer.len().min(cursor.packet.len()));
            cursor.packet.copy_to_slice(filled);
            cursor.position += filled.len();
            buffer = rest;
        }
        Ok(())
    }
}

impl InputFile for HdfsInput {
    fn len(&self) -> u64 {
        self.reader.file_length() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let count = self.len().saturating_sub(offset).min(buffer.len() as u64) as usize;
        if count > 0 {
            let mut cursor = self.take_cursor(offset as usize);
            self.session.run(self.fill(&mut cursor, &mut buffer[..count])).map_err(|error| {
                let reason = format!("no DataNode gives its bytes at {}; it may have been removed or replaced: {error}", cursor.position);
                Error::io("read", &self.path, io::Error::new(ErrorKind::InvalidData, reason))
            })?;
            self.keep_cursor(cursor);
        }
        Ok(count)
    }
}
