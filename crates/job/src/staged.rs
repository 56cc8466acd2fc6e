//! A job as it lies in its staging directory.

use howdah_conf::Configuration;
use howdah_fs::{FileSystemExt, Path};
use howdah_security::Credentials;

use crate::{ClientContext, JobId, Result, restore_secrets};

/// All that a runner is handed: a directory of files, and the secrets that are in none of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StagedJob {
    /// The job's id.
    pub id: JobId,
    /// The qualified directory that holds `job.xml`, `job.split` and `job.splitmetainfo`.
    pub directory: Path,
    /// The job's tokens and secret keys.
    pub credentials: Credentials,
}

impl StagedJob {
    /// The job's `job.xml`.
    pub fn conf_file(&self) -> Path {
        self.directory.child("job.xml")
    }

    /// Reads `job.xml` back, with its secret settings restored from the credentials.
    pub fn read_conf(&self, context: &ClientContext) -> Result<Configuration> {
        let path = self.conf_file();
        let xml = context.file_systems.get(&path)?.read(&path)?;
        let mut conf = Configuration::from_xml(&path.to_string(), &xml)?
            .with_environment(context.conf.environment().clone());
        restore_secrets(&mut conf, &self.credentials)?;
        Ok(conf)
    }
}
