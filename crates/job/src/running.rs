//! A job after its submission.

use std::io::Write;
use std::time::Duration;

use crate::{
    AttemptId, Cluster, Counters, Error, JobId, JobState, JobStatus, Result, TaskFailure,
    TaskReport,
};

/// A job that was submitted. Dropping the handle does not stop it.
#[derive(Clone, Debug)]
pub struct RunningJob {
    cluster: Cluster,
    id: JobId,
}

impl RunningJob {
    pub(crate) fn new(cluster: Cluster, id: JobId) -> Self {
        Self { cluster, id }
    }

    /// The job's id.
    pub fn id(&self) -> &JobId {
        &self.id
    }

    /// Its state, progress and tracking URL.
    pub fn status(&self) -> Result<JobStatus> {
        self.cluster.protocol.status(&self.id)
    }

    /// Its counters so far; `None` if the cluster no longer keeps them.
    pub fn counters(&self) -> Result<Option<Counters>> {
        self.cluster.protocol.counters(&self.id)
    }

    /// Its failed attempts in the order they failed, without the first `skip`.
    pub fn task_failures(&self, skip: usize) -> Result<Vec<TaskFailure>> {
        self.cluster.protocol.task_failures(&self.id, skip)
    }

    /// Its tasks, if the cluster keeps a report on each.
    pub fn task_reports(&self) -> Result<Vec<TaskReport>> {
        self.cluster.protocol.task_reports(&self.id)
    }

    /// Its `job.xml`, if the cluster has a copy other than the one at [`JobStatus::job_file`].
    pub fn archived_conf(&self) -> Result<Option<Vec<u8>>> {
        self.cluster.protocol.archived_conf(&self.id)
    }

    /// Writes the logs of one attempt, or else those of whatever coordinated the job.
    pub fn logs(&self, attempt: Option<&AttemptId>, out: &mut dyn Write) -> Result<()> {
        self.cluster.protocol.logs(&self.id, attempt, out)
    }

    /// Asks the job to stop. It has cleaned up once it is complete.
    pub fn kill(&self) -> Result<()> {
        self.cluster.protocol.kill(&self.id)
    }

    /// Waits for the job to end, and gives its counters.
    ///
    /// A job that does not succeed gives [`Error::Failed`] or [`Error::Killed`].
    pub fn wait_for_completion(&self) -> Result<Counters> {
        self.poll(self.cluster.completion_interval, |_| Ok(()))
    }

    /// As [`wait_for_completion`](Self::wait_for_completion), showing `observe` the job's status
    /// now, at each poll, and at its end. An error from `observe` ends the wait, not the job.
    pub fn wait_with_progress(
        &self,
        observe: impl FnMut(&JobStatus) -> Result<()>,
    ) -> Result<Counters> {
        self.poll(self.cluster.progress_interval, observe)
    }

    fn poll(
        &self,
        interval: Duration,
        mut observe: impl FnMut(&JobStatus) -> Result<()>,
    ) -> Result<Counters> {
        let mut status = self.status()?;
        loop {
            observe(&status)?;
            status = match status.state {
                JobState::Prep | JobState::Running => {
                    self.cluster.protocol.wait(&self.id, interval)?
                }
                JobState::Succeeded => return Ok(self.counters()?.unwrap_or_default()),
                JobState::Killed => return Err(Error::Killed(status.id)),
                JobState::Failed => {
                    return Err(Error::Failed {
                        reason: status
                            .failure
                            .unwrap_or_else(|| format!("{} failed", self.id)),
                        attempt: status.failed_attempt,
                        id: status.id,
                    });
                }
            };
        }
    }
}
