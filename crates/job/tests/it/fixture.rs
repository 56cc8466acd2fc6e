use std::io::Write;
use std::sync::{Arc, Mutex};

use howdah_conf::Configuration;
use howdah_fs::{FileSystem, FileSystemExt, FileSystemRegistry, MemoryFileSystem, Path};
use howdah_job::{
    AttemptId, ClientContext, ClientProtocol, ClientProtocolProvider, Counters, Error, Job, JobId,
    JobState, JobStatus, ProviderRegistry, Result, StagedJob, TaskFailure,
};
use howdah_security::User;

pub(crate) const AREA: &str = "mem://fs/staging/alice/.staging";

#[derive(Default)]
pub(crate) struct Calls {
    pub(crate) submitted: Option<StagedJob>,
    pub(crate) abandoned: bool,
    pub(crate) refuses: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Recorder(pub(crate) Arc<Mutex<Calls>>);

impl ClientProtocolProvider for Recorder {
    fn name(&self) -> &str {
        "recorder"
    }

    fn connect(&self, _: &ClientContext) -> Result<Arc<dyn ClientProtocol>> {
        Ok(Arc::new(self.clone()))
    }
}

impl ClientProtocol for Recorder {
    fn new_job_id(&self) -> Result<JobId> {
        Ok(JobId::new("17", 3))
    }

    fn staging_area(&self, _: &JobId) -> Result<Path> {
        Ok(path(AREA))
    }

    fn finish_configuration(&self, id: &JobId, conf: &mut Configuration) -> Result<()> {
        conf.set(
            "recorder.saw",
            format!("{id} with {} maps", conf.require("mapreduce.job.maps")?),
        );
        Ok(())
    }

    fn submit(&self, job: &StagedJob) -> Result<()> {
        let mut calls = self.0.lock().unwrap();
        if calls.refuses {
            return Err(Error::provider("the queue is full"));
        }
        calls.submitted = Some(job.clone());
        Ok(())
    }

    fn abandon(&self, _: &JobId) {
        self.0.lock().unwrap().abandoned = true;
    }

    fn status(&self, id: &JobId) -> Result<JobStatus> {
        Ok(JobStatus::new(id.clone(), JobState::Prep))
    }

    fn counters(&self, _: &JobId) -> Result<Option<Counters>> {
        Ok(None)
    }

    fn task_failures(&self, _: &JobId, _: usize) -> Result<Vec<TaskFailure>> {
        Ok(Vec::new())
    }

    fn kill(&self, _: &JobId) -> Result<()> {
        Ok(())
    }

    fn jobs(&self) -> Result<Vec<JobStatus>> {
        Ok(Vec::new())
    }

    fn logs(&self, _: &JobId, _: Option<&AttemptId>, _: &mut dyn Write) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn path(text: &str) -> Path {
    Path::new(text).unwrap()
}

/// Alice on a cluster whose files are in memory, with a directory on her own machine.
pub(crate) struct Fixture {
    pub(crate) store: MemoryFileSystem,
    pub(crate) context: ClientContext,
    pub(crate) recorder: Recorder,
    local: tempfile::TempDir,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let store = MemoryFileSystem::new(&path("mem://fs/"), "alice");
        for (name, text) in [("a", "one"), ("b", "three three"), ("c", "two two")] {
            store
                .write(&path("input").child(name), text.as_bytes())
                .unwrap();
        }
        let mut registry = FileSystemRegistry::default();
        registry.mount(Arc::new(store.clone()));
        let mut conf = Configuration::with_defaults();
        conf.set("fs.defaultFS", "mem://fs");
        conf.set("mapreduce.framework.name", "recorder");
        let context = ClientContext::new(conf, User::remote("alice").unwrap(), registry);
        Self {
            store,
            context,
            recorder: Recorder::default(),
            local: tempfile::tempdir().unwrap(),
        }
    }

    /// Writes a local file and gives its path without a scheme.
    pub(crate) fn local(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let file = self.local.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, bytes).unwrap();
        file.display().to_string()
    }

    pub(crate) fn job(&self, settings: &[(&str, &str)]) -> Job {
        let mut job = Job::new(&self.context);
        job.add_input(&path("input"))
            .unwrap()
            .set_output(&path("output"))
            .unwrap();
        for (key, value) in settings {
            job.set(key, value);
        }
        job
    }

    pub(crate) fn submit(&self, job: Job) -> Result<StagedJob> {
        job.submit(ProviderRegistry::default().register(self.recorder.clone()))?;
        Ok(self.recorder.0.lock().unwrap().submitted.take().unwrap())
    }

    /// The `job.xml` of a job with these settings.
    pub(crate) fn staged_conf(&self, settings: &[(&str, &str)]) -> Configuration {
        self.submit(self.job(settings))
            .unwrap()
            .read_conf(&self.context)
            .unwrap()
    }

    /// Why a job with these settings is refused. It must leave nothing behind.
    #[track_caller]
    pub(crate) fn refusal(&self, settings: &[(&str, &str)]) -> String {
        let error = self.submit(self.job(settings)).unwrap_err();
        assert!(self.store.list(&path(AREA)).unwrap_or_default().is_empty());
        error.to_string()
    }
}
