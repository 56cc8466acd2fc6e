use std::fs::File;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::quality::RandomState;
use tempfile::TempPath;

use crate::fold::Shards;
use crate::{AnyFold, Budget, CallerError, Cores, Error, Layer, Result};

/// Chooses the partition of a key.
pub type Partitioner = Box<dyn Fn(&[u8]) -> Result<u32, CallerError> + Send + Sync>;

/// Called for every chunk that is merged. An error stops the work.
pub type Heartbeat = Box<dyn Fn() -> Result<(), CallerError> + Send + Sync>;

/// What the collectors and merges of one job share. Start from [`Shuffle::new`].
pub struct Shuffle {
    /// The number of partitions. Default: one.
    pub partitions: NonZeroU32,
    /// Not called if there is one partition.
    pub partitioner: Partitioner,
    /// Combines the values of a key in every table, spill and merge. Default: none.
    pub fold: Option<AnyFold>,
    /// Whether values that share a key travel together, which is much faster where keys repeat. It
    /// changes the values in spills and map output files, makes the chunks of an
    /// [`Encoder`](crate::Encoder) up to 255 times as large, and is moot under a fold. Default: no.
    pub packs: bool,
    /// How spills are compressed and encrypted. Default: neither.
    pub layer: Layer,
    /// Shows that a long spill or merge is alive, and can stop it.
    pub heartbeat: Heartbeat,
    /// Cores that sorts and merges may borrow. Default: none.
    pub cores: Cores,
    pub(crate) budget: Budget,
    pub(crate) hasher: RandomState,
    pub(crate) shards: OnceLock<Arc<Shards>>,
    spill_dir: PathBuf,
    spilled: Mutex<Spilled>,
    spares_cache: AtomicBool,
}

/// What has been written to disk, in spills, merge passes and map output files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spilled {
    /// Files.
    pub files: u64,
    /// Records, counted each time they are written.
    pub records: u64,
    /// Bytes, as stored.
    pub bytes: u64,
}

impl Shuffle {
    /// A shuffle that spills past `budget` into private files in `spill_dir`, which must exist by then.
    pub fn new(budget: Budget, spill_dir: impl Into<PathBuf>) -> Shuffle {
        Shuffle {
            partitions: NonZeroU32::MIN,
            partitioner: Box::new(
                |_| Err("there are several partitions and no partitioner".into()),
            ),
            fold: None,
            packs: false,
            hasher: RandomState::default(),
            shards: OnceLock::new(),
            layer: Layer::default(),
            heartbeat: Box::new(|| Ok(())),
            cores: Cores::default(),
            budget,
            spill_dir: spill_dir.into(),
            spilled: Mutex::default(),
            spares_cache: AtomicBool::new(false),
        }
    }

    /// What has been written to disk so far.
    pub fn spilled(&self) -> Spilled {
        *self.spilled.lock().expect("counting does not panic")
    }

    /// Says that the spills are too large for the system's page cache. From now on each starts on its
    /// way to disk as soon as it is written, and leaves the cache as it is merged.
    pub fn spare_page_cache(&self) {
        self.spares_cache.store(true, Relaxed);
    }

    pub(crate) fn spares_page_cache(&self) -> bool {
        self.spares_cache.load(Relaxed)
    }

    pub(crate) fn is_packed(&self) -> bool {
        self.packs && self.fold.is_none()
    }

    pub(crate) fn count_spill(&self, records: u64, bytes: u64) {
        let mut spilled = self.spilled.lock().expect("counting does not panic");
        spilled.files += 1;
        spilled.records += records;
        spilled.bytes += bytes;
    }

    pub(crate) fn new_spill_file(&self) -> Result<(File, TempPath)> {
        let file = tempfile::Builder::new()
            .prefix("spill-")
            .tempfile_in(&self.spill_dir);
        Ok(file.map_err(Error::writing(&self.spill_dir))?.into_parts())
    }
}
