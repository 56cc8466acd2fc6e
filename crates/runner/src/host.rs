//! What attempts ask of the machine that they run on.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use howdah_conf::Configuration;
use howdah_job::{AttemptId, withhold_secrets};
use howdah_security::Credentials;
use howdah_task::{Host, Result};

use crate::cache::LocalCache;
use crate::error::IoContext;
use crate::private::create_dir_all;
use crate::provider::lock;
use crate::state::LiveJob;

const CONF_FILE: &str = "job.xml";

pub(crate) struct LocalHost {
    /// The job's private directory.
    directory: PathBuf,
    cache: LocalCache,
    /// The job's settings with the cache's local paths, until they have been written out.
    unwritten_conf: Mutex<Option<Configuration>>,
    job: Arc<LiveJob>,
}

impl LocalHost {
    pub(crate) fn new(
        directory: &Path,
        cache: LocalCache,
        conf: &Configuration,
        job: &Arc<LiveJob>,
    ) -> Self {
        let unwritten_conf = Mutex::new(Some(conf.clone()));
        Self {
            directory: directory.to_owned(),
            cache,
            unwritten_conf,
            job: job.clone(),
        }
    }

    /// The runner's own `job.xml`. Only tasks with a directory can read it, so it waits for one.
    fn conf_file(&self) -> Result<PathBuf> {
        let path = self.directory.join(CONF_FILE);
        let mut unwritten = lock(&self.unwritten_conf);
        if let Some(mut conf) = unwritten.take() {
            withhold_secrets(&mut conf, &mut Credentials::new());
            conf.write_xml(fs::File::create_new(&path).context("create", &path)?)?;
        }
        Ok(path)
    }
}

impl Host for LocalHost {
    fn is_cancelled(&self) -> bool {
        self.job.stop.load(Ordering::Relaxed)
    }

    fn spill_dir(&self) -> Result<PathBuf> {
        Ok(self.directory.clone())
    }

    /// As in a YARN container, the directory holds the cache's links and `job.xml`.
    fn task_dir(&self, attempt: &AttemptId) -> Result<PathBuf> {
        let directory = self.directory.join(attempt.to_string());
        create_dir_all(&directory).context("create", &directory)?;
        self.cache.link_into(&directory)?;
        let link = directory.join(CONF_FILE);
        if !link.exists() {
            symlink(self.conf_file()?, &link).context("create", &link)?;
        }
        Ok(directory)
    }

    fn log(&self, attempt: &AttemptId, line: &str) {
        self.job.progress.journal.log(attempt.task(), line);
    }

    /// Each task has one attempt, so there is no rival to wait for.
    fn await_commit_permission(&self, _attempt: &AttemptId) -> Result {
        Ok(())
    }
}
