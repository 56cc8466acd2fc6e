//! The client protocol of the local runner.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use howdah_fs::Path;
use howdah_history::{JobRecord, Recorded, Store};
use howdah_job::{
    AttemptId, ClientContext, ClientProtocol, ClientProtocolProvider, Counters, Error, JobId,
    JobStatus, Result, StagedJob, TaskFailure, keys,
};
use howdah_task::Registry;

use crate::execution::Execution;
use crate::locations;
use crate::private::PrivateDir;
use crate::remains;
use crate::state::LiveJob;

/// Every job of a provider that is running, or that someone still holds a handle on.
type Jobs = Arc<Mutex<BTreeMap<JobId, Weak<LiveJob>>>>;

/// Runs jobs on threads of this process, under the framework name `local`.
///
/// Its jobs end with the process. Other processes see and kill them through their
/// [records](howdah_history::Store).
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
            history: Store::configured(&context.conf)?,
            staging: Mutex::default(),
            submitted: Mutex::default(),
        }))
    }
}

struct Connection {
    provider: LocalProvider,
    context: ClientContext,
    history: Option<Store>,
    /// The directories of jobs that are being staged.
    staging: Mutex<BTreeMap<JobId, PrivateDir>>,
    /// Keeps finished jobs known for as long as their submitter can ask about them.
    submitted: Mutex<Vec<Arc<LiveJob>>>,
}

impl Connection {
    /// A job of this process.
    fn live(&self, id: &JobId) -> Option<Arc<LiveJob>> {
        lock(&self.provider.jobs).get(id).and_then(Weak::upgrade)
    }

    /// The store and the record of a job of any process.
    fn recorded(&self, id: &JobId) -> Result<(&Store, JobRecord)> {
        let unknown = || Error::UnknownJob(id.clone());
        let store = self.history.as_ref().ok_or_else(unknown)?;
        Ok((store, store.read(id)?.ok_or_else(unknown)?))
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
        // Before the output is checked, since a job that was killed as it committed has left half of one.
        remains::sweep(&job.for_formats())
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
        let job = execution.start(self.history.as_ref())?;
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
        if let Some(job) = self.live(id) {
            return Ok(job.wait(timeout));
        }
        std::thread::sleep(timeout);
        Ok(self.recorded(id)?.1.summary.status())
    }

    fn poll_interval(&self) -> Duration {
        Duration::from_millis(100)
    }

    fn counters(&self, id: &JobId) -> Result<Option<Counters>> {
        Ok(Some(match self.live(id) {
            Some(job) => job.progress.counters(),
            None => self.recorded(id)?.1.summary.counters(),
        }))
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
        match self.live(id) {
            Some(job) => job.kill(),
            None => self.recorded(id)?.0.request_kill(id)?,
        }
        Ok(())
    }

    fn jobs(&self) -> Result<Vec<JobStatus>> {
        let jobs: Vec<_> = lock(&self.provider.jobs)
            .values()
            .filter_map(Weak::upgrade)
            .collect();
        let live: Vec<_> = jobs.iter().map(|job| job.wait(Duration::ZERO)).collect();
        let records = self.history.iter().flat_map(Store::records);
        let mut all: Vec<_> = records.map(|record| record.summary.status()).collect();
        all.retain(|recorded| live.iter().all(|job| job.id != recorded.id));
        all.extend(live);
        Ok(all)
    }

    fn logs(&self, id: &JobId, attempt: Option<&AttemptId>, out: &mut dyn Write) -> Result<()> {
        let record = match self.live(id) {
            Some(job) => job.record().with_settings(&self.context.conf),
            None => self.recorded(id)?.1,
        };
        record.write_log(attempt, out).map_err(Error::provider)
    }
}

/// These tables are whole between any two operations on them, so a panic elsewhere is no matter.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
