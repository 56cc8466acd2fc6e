//! What a job's thread shares with those who watch or kill it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use howdah_job::{JobState, JobStatus, TaskKind};
use howdah_task::TaskError;

use crate::phases::Progress;
use crate::provider::lock;

pub(crate) struct LiveJob {
    pub(crate) progress: Progress,
    /// Tells the tasks to stop, because the job was killed or one of them failed.
    pub(crate) stop: Arc<AtomicBool>,
    killed: AtomicBool,
    status: Mutex<JobStatus>,
    ended: Condvar,
}

impl LiveJob {
    pub(crate) fn new(status: JobStatus) -> Self {
        Self {
            progress: Progress::default(),
            stop: Arc::default(),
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
        let mut status = waited.unwrap_or_else(PoisonError::into_inner).0.clone();
        (status.map_progress, status.reduce_progress) = match status.state {
            JobState::Succeeded => (1.0, f32::from(status.reduces > 0)),
            _ => (
                self.progress.of(TaskKind::Map),
                self.progress.of(TaskKind::Reduce),
            ),
        };
        status
    }

    pub(crate) fn kill(&self) {
        self.killed.store(true, Ordering::SeqCst);
        self.stop.store(true, Ordering::SeqCst);
    }

    pub(crate) fn begin(&self) {
        lock(&self.status).state = JobState::Running;
    }

    /// Records how the job ended. A kill that came too late to stop the commit changes nothing.
    pub(crate) fn end(&self, outcome: howdah_task::Result) {
        let mut status = lock(&self.status);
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
        self.ended.notify_all();
    }
}
