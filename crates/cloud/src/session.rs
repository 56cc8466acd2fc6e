//! Using a bucket from threads that block.

use std::io;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use howdah_fs::{Error, Result};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

use crate::bucket::Bucket;
use crate::settings::Settings;

const MAX_THREADS: usize = 8;

/// A bucket, and the threads that talk to it. Tasks hold only the bucket, since a runtime cannot be
/// dropped by one of its own tasks.
pub(crate) struct Session {
    pub(crate) bucket: Arc<Bucket>,
    buffer_limit: AtomicU64,
    runtime: Runtime,
}

impl Session {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        let bucket = Arc::new(Bucket::new(settings)?);
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores.min(MAX_THREADS))
            .thread_name("s3")
            .enable_all()
            .build()
            .map_err(|error| Error::io("connect to", &settings.root, error))?;
        runtime.block_on(bucket.connection.check_credentials())?;
        Ok(Self {
            bucket,
            buffer_limit: AtomicU64::new(u64::MAX),
            runtime,
        })
    }

    /// How many bytes one open file may keep in memory.
    pub(crate) fn buffer_limit(&self) -> u64 {
        self.buffer_limit.load(Ordering::Relaxed)
    }

    pub(crate) fn set_buffer_limit(&self, bytes: u64) {
        self.buffer_limit.store(bytes, Ordering::Relaxed);
    }

    pub(crate) fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    /// Starts `work` in the background.
    pub(crate) fn start<T, F>(
        &self,
        work: impl FnOnce(Arc<Bucket>) -> F,
    ) -> JoinHandle<io::Result<T>>
    where
        T: Send + 'static,
        F: Future<Output = io::Result<T>> + Send + 'static,
    {
        self.runtime.spawn(work(Arc::clone(&self.bucket)))
    }
}
