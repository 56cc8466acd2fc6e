//! Reading an object.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::{Buf, Bytes};
use howdah_fs::{Error, InputFile, Path, Result};
use object_store::ObjectMeta;
use object_store::path::Path as Key;
use tokio::task::JoinHandle;

use crate::bucket::{Bucket, Session};

/// Comes with the answer that opens an object: all of a small one, and the header of any other.
const HEAD_SIZE: u64 = 256 << 10;
const SMALLEST_FETCH: u64 = 64 << 10;
const LARGEST_FETCH: u64 = 4 << 20;
/// A reader that carries on where it stopped has this many times what it has read fetched ahead of it.
const GROWTH: u64 = 8;
const MOST_AHEAD: u64 = 16 << 20;
const MAX_IDLE_RUNS: usize = 4;

/// Positioned reads of one version of an object. Reads that follow one another are served from ranges
/// that are fetched ahead, several at a time.
pub(crate) struct S3Input {
    path: Path,
    object: Arc<ObjectMeta>,
    head: Bytes,
    expected_end: AtomicU64,
    /// Oldest first.
    idle: Mutex<VecDeque<Run>>,
    session: Arc<Session>,
}

/// A series of reads, each starting where the last ended.
struct Run {
    /// What they have read.
    done: Range<u64>,
    /// The bytes that come next, and then the requests for those up to `requested`.
    ready: Bytes,
    fetches: VecDeque<JoinHandle<io::Result<Bytes>>>,
    requested: u64,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.fetches.iter().for_each(JoinHandle::abort);
    }
}

impl S3Input {
    pub(crate) fn open(session: &Arc<Session>, path: &Path, key: &Key) -> io::Result<Self> {
        let bucket = &session.bucket;
        let (object, head) = match session.run(bucket.get(key, 0..HEAD_SIZE, None)) {
            // No range fits an empty object.
            Err(error) if error.kind() == ErrorKind::Other => match session.run(bucket.head(key)) {
                Ok(Some(object)) if object.size == 0 => (object, Bytes::new()),
                _ => return Err(error),
            },
            opened => opened?,
        };
        Ok(Self {
            path: path.clone(),
            expected_end: AtomicU64::new(object.size),
            object: Arc::new(object),
            head,
            idle: Mutex::default(),
            session: Arc::clone(session),
        })
    }

    fn with_idle<T>(&self, change: impl FnOnce(&mut VecDeque<Run>) -> T) -> T {
        change(&mut self.idle.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn start_run(&self, offset: u64) -> Run {
        let ready = self.head.slice(self.head.len().min(offset as usize)..);
        Run {
            done: offset..offset,
            requested: offset + ready.len() as u64,
            ready,
            fetches: VecDeque::new(),
        }
    }

    /// Requests what a read of `wanted` more bytes needs, and what later reads are likely to.
    fn request_ahead(&self, run: &mut Run, wanted: u64) {
        let (position, expected_end) = (run.done.end, self.expected_end.load(Ordering::Relaxed));
        // Beyond the expected end a reader is finishing a record, so it starts small again.
        let (start, limit) = if position < expected_end {
            (run.done.start, expected_end + SMALLEST_FETCH)
        } else {
            (run.done.start.max(expected_end), u64::MAX)
        };
        let likely = ((position - start) * GROWTH)
            .max(SMALLEST_FETCH)
            .min(limit - position);
        let end = (position + likely.max(wanted).min(MOST_AHEAD)).min(self.len());
        let is_last = end >= limit.min(self.len());
        // A small range waits until it has grown, unless nothing else is coming.
        while run.requested < end
            && (is_last || run.fetches.len() < 2 || end - run.requested >= LARGEST_FETCH)
        {
            let range = run.requested..end.min(run.requested + LARGEST_FETCH);
            run.requested = range.end;
            let object = Arc::clone(&self.object);
            run.fetches
                .push_back(self.session.start(|bucket| fetch(bucket, object, range)));
        }
    }

    fn fill(&self, run: &mut Run, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            if run.ready.is_empty() {
                self.request_ahead(run, buffer.len() as u64);
                let next = run
                    .fetches
                    .pop_front()
                    .expect("the next byte was requested");
                run.ready = self.session.run(next)??;
            }
            let count = buffer.len().min(run.ready.len());
            run.ready.copy_to_slice(&mut buffer[..count]);
            run.done.end += count as u64;
            buffer = &mut buffer[count..];
        }
        Ok(())
    }
}

async fn fetch(
    bucket: Arc<Bucket>,
    object: Arc<ObjectMeta>,
    range: Range<u64>,
) -> io::Result<Bytes> {
    let len = range.end - range.start;
    match bucket
        .get(&object.location, range, object.e_tag.clone())
        .await
    {
        // Compared here as well, for a server that ignores the condition.
        Ok((now, bytes))
            if (&now.e_tag, now.size, bytes.len() as u64) == (&object.e_tag, object.size, len) =>
        {
            Ok(bytes)
        }
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists) => {
            Err(error)
        }
        _ => Err(io::Error::new(
            ErrorKind::InvalidData,
            "it was replaced or removed while it was being read",
        )),
    }
}

impl InputFile for S3Input {
    fn len(&self) -> u64 {
        self.object.size
    }

    fn expect_reads_until(&self, end: u64) {
        self.expected_end
            .store(end.min(self.len()), Ordering::Relaxed);
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let count = self.len().saturating_sub(offset).min(buffer.len() as u64) as usize;
        if count == 0 {
            return Ok(0);
        }
        let resumed =
            self.with_idle(|runs| runs.remove(runs.iter().position(|run| run.done.end == offset)?));
        let mut run = resumed.unwrap_or_else(|| self.start_run(offset));
        self.fill(&mut run, &mut buffer[..count])
            .map_err(|error| Error::io("read", &self.path, error))?;
        self.with_idle(|runs| {
            runs.push_back(run);
            (runs.len() > MAX_IDLE_RUNS).then(|| runs.pop_front())
        });
        Ok(count)
    }
}
