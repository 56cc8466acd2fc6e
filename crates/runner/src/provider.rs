//! The client protocol of the local runner.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use howdah_fs::Path;
use howdah_job::{
    AttemptId, ClientContext, ClientProtocol, ClientProtocolProvider, Counters, Error, JobId,
    JobStatus, Result, StagedJob, TaskFailure, keys,
};
use howdah_task::Registry;

use crate::execution::Execution;
use crate::locations;
use crate::private::PrivateDir;
use crate::state::LiveJob;

/// Every job of a provider that is running, or that someone still holds a handle on.
type Jobs = Arc<Mutex<BTreeMap<JobId, Weak<LiveJob>>>>;

/// Runs jobs on threads of this process, under the framework name `local`.
///
/// Its jobs are visible through this value and its clones only, and end with the process.
#[derive(Clone, Debug)]
pub struct LocalProvider {
    registry: Arc<Registry>,
    jobs: Jobs,
}

impl LocalProvider {
    /// The value of `mapreduce.framework.name` that selects this provider.
    pub const NAME: &str = "local";

    /// A provider that can run the jobs that `registry` defines.
    pub fn new(registry: Registry) -> Self {
        Self {
            registry: Arc::new(registry),
            jobs: Jobs::default(),
        }
    }
}

impl ClientProtocolProvider for LocalProvider {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn connect(&self, context: &ClientContext) -> Result<Arc<dyn ClientProtocol>> {
        Ok(Arc::new(Connection {
            provider: self.clone(),
            context: context.clone(),
            staging: Mutex::default(),
            submitted: Mutex::default(),
        }))
    }
}

struct Connection {
    provider: LocalProvider,
    context: ClientContext,
    /// The directories of jobs that are being staged.
    staging: Mutex<BTreeMap<JobId, PrivateDir>>,
    /// Keeps finished jobs known for as long as their submitter can ask about them.
    submitted: Mutex<Vec<Arc<LiveJob>>>,
}

impl Connection {
    fn find(&self, id: &JobId) -> Result<Arc<LiveJob>> {
        let job = lock(&self.provider.jobs).get(id).and_then(Weak::upgrade);
        job.ok_or_else(|| Error::UnknownJob(id.clone()))
    }
}

impl ClientProtocol for Connection {
    fn prepare(&self, job: &mut ClientContext) -> Result<()> {
        let registry = &self.provider.registry;
        let name = job.conf.get(Registry::KEY)?;
        if !registry.names().any(|known| Some(known) == name.as_deref()) {
            registry.build(&job.conf).map_err(Error::Definition)?;
        }
        // As in Hadoop's local mode, a small file is one split. Here a user's own number stands.
        if job.conf.is_default(keys::MAPS) {
            job.conf.set(keys::MAPS, 1);
        }
        Ok(())
    }

    /// Hadoop's local ids start with `local`, which tools that read the log do not recognise.
    fn new_job_id(&self) -> Result<JobId> {
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        Ok(JobId::new(
            format!("{}{:08}", now.as_secs(), rand::random_range(0..100_000_000)),
            1,
        ))
    }

    fn staging_area(&self, id: &JobId) -> Result<Path> {
        let root = locations::staging_root(&self.context.conf)?;
        let user = self.context.user.short_name().replace('/', "_");
        let directory = PrivateDir::claim(&root, &format!("{user}{}", id.identifier()))?;
        let area = Path::from_local(directory.path().join(".staging"))?;
        lock(&self.staging).insert(id.clone(), directory);
        Ok(area)
    }

    fn submit(&self, staged: &StagedJob) -> Result<()> {
        let staging = lock(&self.staging).remove(&staged.id);
        let execution = Execution::new(staged, staging, &self.context, &self.provider.registry)?;
        let job = execution.start()?;
        let mut jobs = lock(&self.provider.jobs);
        jobs.retain(|_, job| job.strong_count() > 0);
        jobs.insert(staged.id.clone(), Arc::downgrade(&job));
        lock(&self.submitted).push(job);
        Ok(())
    }

    fn abandon(&self, id: &JobId) {
        lock(&self.staging).remove(id);
    }

    fn status(&self, id: &JobId) -> Result<JobStatus> {
        self.wait(id, Duration::ZERO)
    }

    fn wait(&self, id: &JobId, timeout: Duration) -> Result<JobStatus> {
        Ok(self.find(id)?.wait(timeout))
    }

    fn poll_interval(&self) -> Duration {
        Duration::from_millis(100)
    }

    fn counters(&self, id: &JobId) -> Result<Option<Counters>> {
        Ok(Some(self.find(id)?.progress.counters()))
    }

    fn task_failures(&self, id: &JobId, skip: usize) -> Result<Vec<TaskFailure>> {
        let status = self.status(id)?;
        let failure = status
            .failed_attempt
            .zip(status.failure)
            .into_iter()
            .skip(skip);
        Ok(failure
            .map(|(attempt, diagnostics)| TaskFailure {
                attempt,
                diagnostics,
            })
            .collect())
    }

    fn kill(&self, id: &JobId) -> Result<()> {
        self.find(id)?.kill();
        Ok(())
    }

    fn jobs(&self) -> Result<Vec<JobStatus>> {
        let jobs: Vec<_> = lock(&self.provider.jobs)
            .values()
            .filter_map(Weak::upgrade)
            .collect();
        Ok(jobs.iter().map(|job| job.wait(Duration::ZERO)).collect())
    }

    fn logs(&self, id: &JobId, _: Option<&AttemptId>, _: &mut dyn Write) -> Result<()> {
        self.find(id)?;
        Err(Error::provider(
            "a local job keeps no logs; they go to its process's standard error",
        ))
    }
}

/// These tables are whole between any two operations on them, so a panic elsewhere is no matter.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
