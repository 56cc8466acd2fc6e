//! Reading an object, and choosing what to fetch ahead of the reader.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::{Buf, Bytes};
use howdah_fs::{Error, InputFile, Path, Result};

use crate::download::{Download, Opened};
use crate::session::Session;

/// Ranges end at multiples of this, as the parts that most tools upload do. Servers store and unpack
/// objects by the part, so a range that is short or out of step costs them as much as a whole one.
const RANGE: u64 = 8 << 20;
const MOST_AHEAD: u64 = 4 * RANGE;
/// The least that is worth a request, and how far a reader goes past its split to finish a record.
const SMALLEST_RANGE: u64 = 256 << 10;
/// A reader that gets this far into its split is not just taking a sample.
const SAMPLE: u64 = 1 << 20;
const MAX_IDLE_RUNS: usize = 4;

/// How many bytes a reader keeps in memory under the session's limit.
pub(crate) fn most_buffered(session: &Session) -> u64 {
    session.buffer_limit().clamp(2 * SMALLEST_RANGE, MOST_AHEAD)
}

/// Positioned reads of one version of an object. Reads that follow one another are served from ranges
/// that are fetched ahead, several at a time.
pub(crate) struct S3Input {
    path: Path,
    object: Arc<Opened>,
    state: Mutex<State>,
    session: Arc<Session>,
}

#[derive(Default)]
struct State {
    expected: Range<u64>,
    /// Oldest first.
    idle: VecDeque<Run>,
}

/// A series of reads, each starting where the last ended.
struct Run {
    /// What they have read.
    done: Range<u64>,
    /// The bytes that come next, and then the downloads of those up to `requested`.
    ready: Bytes,
    downloads: VecDeque<Download>,
    requested: u64,
}

impl S3Input {
    pub(crate) fn new(session: &Arc<Session>, path: Path, object: Arc<Opened>) -> Self {
        Self {
            path,
            object,
            state: Mutex::default(),
            session: Arc::clone(session),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_at(&self, offset: u64) -> Run {
        let idle = &mut self.state().idle;
        let resumed = idle.iter().position(|run| run.done.end == offset);
        resumed.and_then(|run| idle.remove(run)).unwrap_or_else(|| {
            let start = &self.object.start;
            let ready = start.slice(offset.min(start.len() as u64) as usize..);
            Run {
                done: offset..offset,
                requested: offset + ready.len() as u64,
                ready,
                downloads: VecDeque::new(),
            }
        })
    }

    /// How far ahead `run` is likely to read, given that it wants `wanted` bytes now, and where its ranges
    /// must stop.
    fn outlook(&self, run: &Run, wanted: u64) -> (u64, u64) {
        let (expected, position) = (self.state().expected.clone(), run.done.end);
        if expected.contains(&position) {
            let is_sample = position - run.done.start + wanted < SAMPLE;
            let likely = if is_sample { wanted } else { u64::MAX };
            return (likely, expected.end.saturating_add(SMALLEST_RANGE));
        }
        // Beyond its split a reader is finishing a record, so it starts small again.
        let start = match position < expected.end {
            true => run.done.start,
            false => run.done.start.max(expected.end),
        };
        match (2 * (position - start)).max(wanted).max(SMALLEST_RANGE) {
            likely @ RANGE.. => (likely, u64::MAX),
            _ if run.requested > position => (0, 0),
            likely => (likely, position + likely),
        }
    }

    fn request_ahead(&self, run: &mut Run, wanted: u64) {
        let (likely, stop) = self.outlook(run, wanted);
        let (position, stop) = (run.done.end, stop.min(self.len()));
        let room = most_buffered(&self.session);
        let size = RANGE.min(1 << (room / 2).ilog2());
        while run.requested < position.saturating_add(likely).min(stop) {
            let end = match (run.requested + 1).next_multiple_of(size) {
                end if end + SMALLEST_RANGE >= stop => stop,
                end => end,
            };
            if end - position > room {
                break;
            }
            let range = std::mem::replace(&mut run.requested, end)..end;
            run.downloads
                .push_back(Download::start(&self.session, &self.object, range));
        }
    }

    fn fill(&self, run: &mut Run, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            if run.ready.is_empty() {
                self.request_ahead(run, buffer.len() as u64);
                let download = run.downloads.front_mut();
                let download = download.expect("the next byte was requested");
                match self.session.run(download.next())? {
                    Some(bytes) => run.ready = bytes,
                    None => drop(run.downloads.pop_front()),
                }
            }
            let count = buffer.len().min(run.ready.len());
            run.ready.copy_to_slice(&mut buffer[..count]);
            run.done.end += count as u64;
            buffer = &mut buffer[count..];
        }
        Ok(())
    }
}

impl InputFile for S3Input {
    fn len(&self) -> u64 {
        self.object.len
    }

    fn expect_reads(&self, range: Range<u64>) {
        self.state().expected = range;
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let count = self.len().saturating_sub(offset).min(buffer.len() as u64) as usize;
        if count == 0 {
            return Ok(0);
        }
        let mut run = self.run_at(offset);
        self.fill(&mut run, &mut buffer[..count])
            .map_err(|error| Error::io("read", &self.path, error))?;
        let idle = &mut self.state().idle;
        idle.push_back(run);
        if idle.len() > MAX_IDLE_RUNS {
            idle.pop_front();
        }
        Ok(count)
    }
}
