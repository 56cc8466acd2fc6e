//! The thread that keeps a running job's record up to date.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use howdah_conf::Configuration;
use howdah_job::JobId;

use crate::mask::Mask;
use crate::record::JobRecord;
use crate::store::{Entry, Store};

/// How soon a kill is noticed. A job that ends within the first tick is written only once.
pub(crate) const TICK: Duration = Duration::from_millis(100);
const TICKS_PER_WRITE: u64 = 10;

/// A running job, as its [`Recorder`] sees it.
pub trait Recorded: Send + Sync {
    /// The job now, as from [`Journal::record`](crate::Journal::record).
    fn record(&self) -> JobRecord;

    /// Asks the job to stop.
    fn kill(&self);
}

/// Writes one job's record and page while it runs. Trouble in doing so is only ever a warning.
#[derive(Debug)]
pub struct Recorder {
    url: String,
    last_record: Sender<JobRecord>,
    thread: JoinHandle<()>,
}

impl Recorder {
    /// Starts recording `job`, whose settings are `conf`. `None` if the store cannot take it.
    pub fn start(
        store: &Store,
        id: &JobId,
        conf: &Configuration,
        job: Arc<dyn Recorded>,
    ) -> Option<Recorder> {
        let (entry, lock) = store.claim(id).inspect_err(warn).ok()?;
        let (url, store, conf) = (entry.url(), store.clone(), conf.clone());
        let (last_record, ending) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("howdah-history".to_owned())
            .spawn(move || {
                store.prune();
                follow(&*job, &entry, &Mask::new(&conf), &ending);
                drop(lock);
            });
        Some(Recorder {
            url,
            last_record,
            thread: thread.inspect_err(warn).ok()?,
        })
    }

    /// The `file:` URL of the job's page.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Writes the job's last record, and waits until that is done.
    pub fn finish(self, record: JobRecord) {
        if self.last_record.send(record).is_err() || self.thread.join().is_err() {
            warn(&"its thread has failed");
        }
    }
}

fn follow(job: &dyn Recorded, entry: &Entry, mask: &Mask, ending: &Receiver<JobRecord>) {
    let mut has_warned = false;
    let mut write = |record| {
        let failure = entry.write(&mask.apply(record)).err();
        if let Some(error) = failure.filter(|_| !has_warned) {
            warn(&error);
            has_warned = true;
        }
    };
    for tick in 0.. {
        match ending.recv_timeout(TICK) {
            Ok(last) => return write(last),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {}
        }
        if entry.is_kill_requested() {
            job.kill();
        }
        if tick % TICKS_PER_WRITE == 0 {
            write(job.record());
        }
    }
}

fn warn(problem: &impl std::fmt::Display) {
    tracing::warn!(
        "The job goes on without a record: {problem}; see howdah.history.dir and howdah.history.jobs"
    );
}
