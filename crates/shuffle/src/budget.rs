//! How one memory budget is shared out.

use std::num::NonZeroUsize;

/// No worker gains from more buffer space than this for reading, merging and writing.
const MAX_IO_PER_WORKER: usize = 64 << 20;

/// Smaller reads from a spill cost more than another merge pass.
const MIN_WINDOW: usize = 16 << 10;

/// A batch of this size stays in a core's own cache while it is merged and written.
const CACHED_BATCH: usize = 512 << 10;

/// Reads from a spill gain little past this size.
const GOOD_WINDOW: usize = 64 << 10;

/// The most runs merged at once. Each may hold a file open.
const MAX_FAN_IN: usize = 192;

/// The memory that a shuffle may use, and how many workers share it.
///
/// Three quarters or more hold records. The rest is for windows on spills, for merged output and
/// for the callers' own I/O buffers. A single record may exceed any share: it is then held whole.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Each worker's room for records.
    records: usize,
    /// Each worker's room for I/O.
    io: usize,
    workers: usize,
}

impl Budget {
    /// Shares `bytes` among `workers`. Each gets at least 4 KiB.
    pub fn new(bytes: u64, workers: NonZeroUsize) -> Budget {
        let share = (usize::try_from(bytes).unwrap_or(usize::MAX) / workers).max(4 << 10);
        let io = (share / 4).min(MAX_IO_PER_WORKER);
        Budget {
            records: share - io,
            io,
            workers: workers.get(),
        }
    }

    pub(crate) fn records(self) -> usize {
        self.records
    }

    pub(crate) fn workers(self) -> usize {
        self.workers
    }

    /// The budget once no records are held in memory.
    pub(crate) fn all_for_io(self) -> Budget {
        Budget {
            records: 0,
            io: self.io + self.records,
            ..self
        }
    }

    /// The input of one batch. A worker may hold about four times that: windows that are being
    /// merged, windows read ahead, and two buffers of output.
    fn largest_batch(self) -> usize {
        self.io / 4
    }

    /// How many stored runs one merge can read, if each reader needs `reader_bytes` for itself.
    pub(crate) fn fan_in(self, reader_bytes: usize) -> usize {
        (self.largest_batch() / (MIN_WINDOW + reader_bytes / 2)).clamp(2, MAX_FAN_IN)
    }

    /// How much of each of `runs` runs goes into one batch.
    pub(crate) fn window(self, runs: usize, stored_runs: usize) -> usize {
        CACHED_BATCH
            .max(stored_runs * GOOD_WINDOW)
            .min(self.largest_batch())
            / runs.max(1)
    }
}
