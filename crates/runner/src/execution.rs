//! A job's thread: localise, map, reduce, commit, clean up.

use std::sync::Arc;
use std::time::SystemTime;

use howdah_conf::Configuration;
use howdah_formats::Committer;
use howdah_history::Store;
use howdah_job::{ClientContext, JobState, JobStatus, StagedJob, keys};
use howdah_splits::SplitFile;
use howdah_task::{Host, Registry, Result, TaskJob, catch_panic};

use crate::cache::LocalCache;
use crate::host::LocalHost;
use crate::inputs::Snapshot;
use crate::phases;
use crate::private::PrivateDir;
use crate::remains::Remains;
use crate::state::LiveJob;

/// A job that is ready to run. Of the submitter's memory it has only the user and the kinds of
/// file system, as a task on a cluster would.
pub(crate) struct Execution {
    staged: StagedJob,
    staging: Option<PrivateDir>,
    context: ClientContext,
    registry: Arc<Registry>,
    job: Arc<LiveJob>,
}

impl Execution {
    pub(crate) fn new(
        staged: &StagedJob,
        staging: Option<PrivateDir>,
        submitter: &ClientContext,
        registry: &Arc<Registry>,
    ) -> howdah_job::Result<Self> {
        let conf = staged.read_conf(submitter)?;
        let job = Arc::new(LiveJob::new(first_status(staged, &conf)?));
        let mut context = submitter.clone();
        context.conf = conf;
        *context.user.credentials_mut() = staged.credentials.clone();
        Ok(Self {
            staged: staged.clone(),
            staging,
            context,
            registry: registry.clone(),
            job,
        })
    }

    pub(crate) fn start(mut self, history: Option<&Store>) -> howdah_job::Result<Arc<LiveJob>> {
        let job = self.job.clone();
        let recorder = history.and_then(|store| job.record_in(store, &self.context.conf));
        let thread = std::thread::Builder::new()
            .name("howdah-job".to_owned())
            .spawn(move || {
                let outcome = catch_panic(|| self.run());
                // Whoever is woken may exit the process at once, so all is removed first.
                drop(self.staging);
                self.job.end(outcome, recorder);
            });
        thread.map_err(|error| {
            howdah_job::Error::provider(format!("cannot start the job's thread: {error}"))
        })?;
        Ok(job)
    }

    fn run(&mut self) -> Result {
        let Self {
            staged,
            context,
            registry,
            job,
            ..
        } = self;
        let directory = PrivateDir::new(&context.conf, &staged.id.to_string())?;
        let cache = LocalCache::localize(context, &directory.path().join("cache"), &job.stop)?;
        let context = context.with_conf(context.conf.clone());
        let host = Arc::new(LocalHost::new(directory.path(), cache, &context.conf, job));

        let splits = SplitFile::open(
            &*context.file_systems.get(&staged.directory)?,
            &staged.directory,
        )?;
        let inputs = Snapshot::take(&context.conf, &splits)?;
        let formats = context.for_formats();
        let committer = howdah_formats::local_committer(&formats)?;
        let _remains = Remains::of_committer(&formats, &*committer)?;
        let definition = registry.build(&context.conf)?;
        let tasks = TaskJob::new(definition, formats, committer.clone(), host.clone())?;
        all_or_nothing(&*committer, || {
            job.begin();
            phases::run(&tasks, &staged.id, &splits, &job.progress, &job.stop)?;
            inputs.verify()?;
            if host.is_cancelled() {
                Err("the job was killed".into())
            } else {
                Ok(())
            }
        })
    }
}

fn all_or_nothing(committer: &dyn Committer, run_tasks: impl FnOnce() -> Result) -> Result {
    let outcome = catch_panic(|| {
        committer.setup_job()?;
        run_tasks()?;
        Ok(committer.commit_job()?)
    });
    if outcome.is_err()
        && let Err(error) = committer.abort_job()
    {
        tracing::warn!("Could not remove the failed job's output: {error}");
    }
    outcome
}

fn first_status(staged: &StagedJob, conf: &Configuration) -> howdah_conf::Result<JobStatus> {
    let mut status = JobStatus::new(staged.id.clone(), JobState::Prep);
    status.name = conf.get_or(keys::NAME, "")?;
    status.user = conf.get_or(keys::USER, "")?;
    status.queue = conf.get_or(keys::QUEUE, "default")?;
    status.maps = conf.get_i32(keys::MAPS, 0)?.unsigned_abs();
    status.reduces = conf.get_i32(keys::REDUCES, 1)?.unsigned_abs();
    status.job_file = staged.conf_file().to_string();
    status.started = Some(SystemTime::now());
    Ok(status)
}
