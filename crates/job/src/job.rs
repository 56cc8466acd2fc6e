//! A job before its submission.

use std::fmt;
use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_formats::{InputFormat, OutputFormat};
use howdah_fs::Path;
use howdah_security::Credentials;

use crate::cache::append;
use crate::{
    CacheEntry, ClientContext, Cluster, ProviderRegistry, Result, RunningJob, keys, submit,
};

/// A job being defined. [`submit`](Self::submit) turns it into a [`RunningJob`].
///
/// It has its own copy of the configuration and credentials that it was made from.
#[derive(Clone)]
pub struct Job {
    pub(crate) context: ClientContext,
    pub(crate) input_format: Option<Arc<dyn InputFormat>>,
    pub(crate) output_format: Option<Arc<dyn OutputFormat>>,
}

impl Job {
    /// A job of the context's user, with the context's settings.
    pub fn new(context: &ClientContext) -> Self {
        Self {
            context: context.clone(),
            input_format: None,
            output_format: None,
        }
    }

    /// The job's settings.
    pub fn conf(&self) -> &Configuration {
        &self.context.conf
    }

    /// The job's settings, to change.
    pub fn conf_mut(&mut self) -> &mut Configuration {
        &mut self.context.conf
    }

    /// The tokens and secret keys that go with the job. They are never written to `job.xml`.
    pub fn credentials_mut(&mut self) -> &mut Credentials {
        self.context.user.credentials_mut()
    }

    /// The job's user and file systems under its present settings.
    pub fn context(&self) -> ClientContext {
        self.context.with_conf(self.conf().clone())
    }

    /// Sets one setting, such as a parameter for the tasks.
    pub fn set(&mut self, key: &str, value: impl fmt::Display) -> &mut Self {
        self.conf_mut().set(key, value);
        self
    }

    /// Sets the name shown in lists of jobs.
    pub fn set_name(&mut self, name: &str) -> &mut Self {
        self.set(keys::NAME, name)
    }

    /// Sets the number of reduce tasks. With none, the maps write the output.
    pub fn set_reduces(&mut self, count: u32) -> &mut Self {
        self.set(keys::REDUCES, count)
    }

    /// Runs the job within a YARN reservation, such as `reservation_1700000000000_0001`.
    pub fn set_reservation(&mut self, id: &str) -> &mut Self {
        self.set("mapreduce.job.reservation.id", id)
    }

    /// Adds a file, directory or glob to the input.
    pub fn add_input(&mut self, path: &Path) -> Result<&mut Self> {
        self.add_inputs(std::slice::from_ref(path))
    }

    /// Adds several. Each call rewrites the job's list, so give thousands of inputs in one.
    pub fn add_inputs(&mut self, paths: &[Path]) -> Result<&mut Self> {
        let ClientContext {
            conf, file_systems, ..
        } = &mut self.context;
        howdah_splits::add_input_paths(conf, file_systems, paths)?;
        Ok(self)
    }

    /// Sets the output directory, which must not exist when the job is submitted.
    pub fn set_output(&mut self, path: &Path) -> Result<&mut Self> {
        let path = self.context.file_systems.qualify(path)?;
        Ok(self.set(howdah_formats::keys::OUTPUT_DIR, path))
    }

    /// Puts a file or directory in each task's directory, as `-files` does.
    pub fn add_file(&mut self, file: &CacheEntry) -> &mut Self {
        append(self.conf_mut(), keys::SHIP_FILES, file);
        self
    }

    /// Unpacks an archive in each task's directory, as `-archives` does.
    pub fn add_archive(&mut self, archive: &CacheEntry) -> &mut Self {
        append(self.conf_mut(), keys::SHIP_ARCHIVES, archive);
        self
    }

    /// Plans the splits with `format` rather than the one that the settings name.
    pub fn set_input_format(&mut self, format: Arc<dyn InputFormat>) -> &mut Self {
        self.input_format = Some(format);
        self
    }

    /// Checks the output with `format` rather than the one that the settings name.
    pub fn set_output_format(&mut self, format: Arc<dyn OutputFormat>) -> &mut Self {
        self.output_format = Some(format);
        self
    }

    /// Connects to the provider that the job's settings name, stages the job and hands it over.
    /// After an error nothing is left in the staging area.
    pub fn submit(mut self, providers: &ProviderRegistry) -> Result<RunningJob> {
        self.context = self.context();
        let cluster = Cluster::connect(providers, &self.context)?;
        let id = submit::submit(self, &*cluster.protocol)?;
        Ok(cluster.job(id))
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}
