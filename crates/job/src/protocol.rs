//! What a runner or a cluster's client must offer.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::Duration;

use howdah_conf::Configuration;
use howdah_fs::Path;
use howdah_security::Acl;

use crate::{
    AttemptId, ClientContext, Counters, JobId, JobStatus, Result, StagedJob, TaskFailure,
    TaskReport,
};

/// One way to run jobs, chosen by `mapreduce.framework.name`.
pub trait ClientProtocolProvider: Send + Sync {
    /// The value of `mapreduce.framework.name` that selects this provider.
    fn name(&self) -> &str;

    /// Connects as the context's user.
    fn connect(&self, context: &ClientContext) -> Result<Arc<dyn ClientProtocol>>;
}

/// A connection to something that runs jobs.
///
/// A submission calls the methods from [`prepare`](Self::prepare) to [`submit`](Self::submit) in
/// the order they stand here. The rest take the id of any job, whoever submitted it, and give
/// [`Error::UnknownJob`](crate::Error::UnknownJob) if there is none.
pub trait ClientProtocol: Send + Sync {
    /// May refuse the job or change its settings before anything is checked or staged. Entries
    /// added to [`keys::SHIP_FILES`](crate::keys::SHIP_FILES) here are uploaded with the user's.
    fn prepare(&self, _job: &mut ClientContext) -> Result<()> {
        Ok(())
    }

    /// An id that no other job has. Either [`submit`](Self::submit) succeeds for it or
    /// [`abandon`](Self::abandon) is called.
    fn new_job_id(&self) -> Result<JobId>;

    /// The user's own directory, in which the submitter makes one named after the job. It is
    /// created if it is missing, and refused if it is a link or someone else's.
    fn staging_area(&self, id: &JobId) -> Result<Path>;

    /// The address by which the cluster knows this machine. By default, the loopback address.
    fn client_address(&self) -> IpAddr {
        Ipv4Addr::LOCALHOST.into()
    }

    /// Who may renew the job's delegation tokens. `None` means that tasks need none.
    fn token_renewer(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Who may administer the jobs in a queue. By default, nobody.
    fn queue_admins(&self, _queue: &str) -> Result<Acl> {
        Ok(Acl::parse(" "))
    }

    /// Has the last word on `job.xml`, once the cache is uploaded and the splits are planned.
    /// [`CacheKind::record`](crate::CacheKind::record) adds files that are already in place.
    fn finish_configuration(&self, _id: &JobId, _conf: &mut Configuration) -> Result<()> {
        Ok(())
    }

    /// Starts a job. On success, removing its staging directory is up to the implementation.
    fn submit(&self, job: &StagedJob) -> Result<()>;

    /// Releases whatever was held for a job whose submission failed.
    fn abandon(&self, _id: &JobId) {}

    /// The job as it is now. Once it is complete, its output is committed or removed.
    fn status(&self, id: &JobId) -> Result<JobStatus>;

    /// The job's status after `timeout`, or sooner if the implementation learns of its end.
    fn wait(&self, id: &JobId, timeout: Duration) -> Result<JobStatus> {
        std::thread::sleep(timeout);
        self.status(id)
    }

    /// How often to ask about a running job, unless the user set a `pollinterval`.
    fn poll_interval(&self) -> Duration {
        Duration::from_secs(1)
    }

    /// The job's counters so far; `None` if they are no longer kept.
    fn counters(&self, id: &JobId) -> Result<Option<Counters>>;

    /// The job's failed attempts in the order they failed, without the first `skip`.
    fn task_failures(&self, id: &JobId, skip: usize) -> Result<Vec<TaskFailure>>;

    /// The job's tasks, if the implementation keeps a report on each. By default it keeps none.
    fn task_reports(&self, id: &JobId) -> Result<Vec<TaskReport>> {
        self.status(id).map(|_| Vec::new())
    }

    /// The job's `job.xml`, if the implementation has a copy that the user may not be able to
    /// read at [`JobStatus::job_file`]. By default it has none.
    fn archived_conf(&self, _id: &JobId) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Asks the job to stop, and does not wait for it. A complete job is left as it is.
    fn kill(&self, id: &JobId) -> Result<()>;

    /// Every job that is still known, complete or not.
    fn jobs(&self) -> Result<Vec<JobStatus>>;

    /// Writes the logs of one attempt, or else those of whatever coordinated the job.
    fn logs(&self, id: &JobId, attempt: Option<&AttemptId>, out: &mut dyn Write) -> Result<()>;
}
