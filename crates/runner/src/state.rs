//! What a job's thread shares with those who watch or kill it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use howdah_conf::Configuration;
use howdah_history::{JobRecord, Recorded, Recorder, Store};
use howdah_job::{JobState, JobStatus, TaskKind};
use howdah_task::TaskError;

use crate::phases::Progress;
use crate::provider::lock;

pub(crate) struct LiveJob {
    pub(crate) progress: Progress,
    /// Tells the tasks to stop, because the job was killed or one of them failed.
    pub(crate) stop: AtomicBool,
    killed: AtomicBool,
    status: Mutex<JobStatus>,
    ended: Condvar,
}

impl LiveJob {
    pub(crate) fn new(status: JobStatus) -> Self {
        Self {
            progress: Progress::default(),
            stop: AtomicBool::new(false),
            killed: AtomicBool::new(false),
            status: Mutex::new(status),
            ended: Condvar::new(),
        }
    }

    /// The status once the job has ended or `timeout` has passed.
    pub(crate) fn wait(&self, timeout: Duration) -> JobStatus {
        let is_running = |status: &mut JobStatus| !status.state.is_complete();
        let waited = self
            .ended
            .wait_timeout_while(lock(&self.status), timeout, is_running);
        let status = waited.unwrap_or_else(PoisonError::into_inner).0.clone();
        self.with_progress(status)
    }

    fn with_progress(&self, mut status: JobStatus) -> JobStatus {
        (status.map_progress, status.reduce_progress) = match status.state {
            JobState::Succeeded => (1.0, f32::from(status.reduces > 0)),
            _ => (
                self.progress.of(TaskKind::Map),
                self.progress.of(TaskKind::Reduce),
            ),
        };
        status
    }

    /// Starts to keep the job's record, whose page becomes its tracking URL.
    pub(crate) fn record_in(
        self: &Arc<Self>,
        store: &Store,
        conf: &Configuration,
    ) -> Option<Recorder> {
        let mut status = lock(&self.status);
        let recorder = Recorder::start(store, &status.id, conf, self.clone())?;
        status.tracking_url = Some(recorder.url().to_owned());
        Some(recorder)
    }

    fn record_at(&self, status: &JobStatus) -> JobRecord {
        self.progress
            .journal
            .record(status, &self.progress.counters())
    }

    pub(crate) fn begin(&self) {
        lock(&self.status).state = JobState::Running;
    }

    /// Records how the job ended. A kill that came too late to stop the commit changes nothing.
    pub(crate) fn end(&self, outcome: howdah_task::Result, recorder: Option<Recorder>) {
        let mut status = lock(&self.status).clone();
        status.finished = Some(SystemTime::now());
        status.state = match outcome {
            Ok(()) => JobState::Succeeded,
            Err(_) if self.killed.load(Ordering::SeqCst) => JobState::Killed,
            Err(error) => {
                status.failed_attempt = error
                    .downcast_ref()
                    .map(|task: &TaskError| task.attempt.clone());
                status.failure = Some(error.to_string());
                JobState::Failed
            }
        };
        // Whoever sees the end may exit the process at once, so the record comes first.
        if let Some(recorder) = recorder {
            recorder.finish(self.record_at(&self.with_progress(status.clone())));
        }
        *lock(&self.status) = status;
        self.ended.notify_all();
    }
}

impl Recorded for LiveJob {
    fn record(&self) -> JobRecord {
        self.record_at(&self.wait(Duration::ZERO))
    }

    fn kill(&self) {
        self.killed.store(true, Ordering::SeqCst);
        self.stop.store(true, Ordering::SeqCst);
    }
}
