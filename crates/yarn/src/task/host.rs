//! A container as the host of one attempt, which keeps the application master informed.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use howdah_job::{AttemptId, TaskCounter, TaskKind};
use howdah_task::{Host, Result, TaskContext};

use super::umbilical::{Phase, Status, Umbilical};
use super::usage;

/// Hadoop gives fetching and sorting a third each of a reduce's progress, and reducing the last.
const BEFORE_REDUCING: f32 = 2.0 / 3.0;

pub(super) struct ContainerHost {
    umbilical: Umbilical,
    attempt: AttemptId,
    /// The container's working directory, in which the node has linked the distributed cache.
    dir: PathBuf,
    max_counters: usize,
    context: OnceLock<Weak<TaskContext>>,
    fetching: Mutex<Fetching>,
    unwanted: AtomicBool,
}

#[derive(Clone, Copy, Default)]
struct Fetching {
    share: f32,
    failures: u64,
    finished: Option<SystemTime>,
}

impl ContainerHost {
    pub(super) fn new(
        umbilical: Umbilical,
        attempt: AttemptId,
        dir: PathBuf,
        max_counters: usize,
    ) -> Self {
        Self {
            umbilical,
            attempt,
            dir,
            max_counters,
            context: OnceLock::new(),
            fetching: Mutex::default(),
            unwanted: AtomicBool::new(false),
        }
    }

    pub(super) fn umbilical(&self) -> &Umbilical {
        &self.umbilical
    }

    pub(super) fn attempt(&self) -> &AttemptId {
        &self.attempt
    }

    /// Runs `work`, reporting on `context` at each `interval` and once more after a success.
    pub(super) fn watch(
        &self,
        context: &Arc<TaskContext>,
        interval: Duration,
        work: impl FnOnce() -> Result,
    ) -> Result {
        self.context.get_or_init(|| Arc::downgrade(context));
        std::thread::scope(|scope| {
            let (_stop_on_drop, stopped) = mpsc::channel::<()>();
            scope.spawn(move || {
                let mut reported = None;
                while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                    // Only a real status holds off mapreduce.task.timeout, so a stuck task sends none.
                    let activity = Some(context.activity());
                    let status = (activity != reported).then(|| self.status());
                    reported = activity;
                    self.send(status.as_ref());
                }
            });
            work()
        })?;
        self.umbilical.report(Some(&self.status())).map(drop)
    }

    fn send(&self, status: Option<&Status>) {
        match self.umbilical.report(status) {
            Ok(true) => return,
            Ok(false) => {
                tracing::warn!("Stopping: the application master no longer wants this attempt")
            }
            Err(error) => tracing::warn!("Stopping: {error}"),
        }
        self.unwanted.store(true, Relaxed);
    }

    /// Records what share of the maps' output has arrived.
    pub(super) fn set_fetched(&self, share: f32) {
        self.fetching().share = share;
    }

    pub(super) fn finish_fetching(&self) {
        self.fetching().finished = Some(SystemTime::now());
    }

    /// Counts a failed fetch, and tells the master of any maps whose output seems lost.
    pub(super) fn report_failed_fetch(&self, lost_maps: Vec<AttemptId>) -> Result {
        self.fetching().failures += 1;
        if !lost_maps.is_empty() {
            self.umbilical.report(Some(&Status {
                lost_maps,
                ..self.status()
            }))?;
        }
        Ok(())
    }

    fn fetching(&self) -> MutexGuard<'_, Fetching> {
        self.fetching.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn status(&self) -> Status {
        let context = self.context.get().and_then(Weak::upgrade);
        let report = context.map(|context| context.report()).unwrap_or_default();
        let (kind, fetching) = (self.attempt.task().kind(), *self.fetching());
        let (phase, progress) = match (kind, fetching.finished) {
            (TaskKind::Map, _) => (Phase::Map, report.progress),
            (_, None) => (Phase::Shuffle, fetching.share / 3.0),
            (_, Some(_)) => (Phase::Reduce, BEFORE_REDUCING + report.progress / 3.0),
        };
        let mut counters = report.counters;
        // The master would drop the connection; the attempt fails with a clear error at its commit.
        if counters.limited_len() > self.max_counters {
            counters = Default::default();
        }
        usage::count(kind, &mut counters);
        if kind == TaskKind::Reduce {
            counters.increment(TaskCounter::FailedShuffle, fetching.failures);
        }
        Status {
            phase,
            progress: progress.clamp(0.0, 1.0),
            text: report.status,
            counters,
            input_finished: fetching.finished,
            lost_maps: Vec::new(),
        }
    }
}

impl Host for ContainerHost {
    fn is_cancelled(&self) -> bool {
        self.unwanted.load(Relaxed)
    }

    /// The node makes this directory, and removes it with the container.
    fn spill_dir(&self) -> Result<PathBuf> {
        Ok(self.dir.join("tmp"))
    }

    fn task_dir(&self, _: &AttemptId) -> Result<PathBuf> {
        Ok(self.dir.clone())
    }

    fn await_commit_permission(&self, _: &AttemptId) -> Result {
        self.umbilical.await_commit_permission(&self.status())
    }
}
