//! The crate's error.

use howdah_fs::Path;

use crate::{AttemptId, JobId};

/// The result of submitting or asking about a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job was refused, failed, or could not be asked about.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A generic option has no value, or one of the wrong form.
    #[error("-{option} must be followed by {takes}")]
    OptionValue {
        /// The option, without its dash.
        option: &'static str,
        /// What it takes.
        takes: &'static str,
    },
    /// No provider has the configured name.
    #[error("mapreduce.framework.name is {name:?}, but this program can run jobs only on: {known}")]
    UnknownFramework {
        /// The configured name.
        name: String,
        /// The registered names, separated by commas.
        known: String,
    },
    /// A job names a class of one of Hadoop's two APIs where it uses the other.
    #[error(
        "{key} belongs to Hadoop's {api} API, but this job's {side} side uses the other one; set {instead} instead"
    )]
    MixedApis {
        /// The setting that does not fit.
        key: &'static str,
        /// `old` or `new`.
        api: &'static str,
        /// `map` or `reduce`.
        side: &'static str,
        /// The same setting in the job's API.
        instead: &'static str,
    },
    /// The staging area is not the user's own directory.
    #[error("the staging area {path} is {found}, but must be a directory owned by {owner}")]
    StagingArea {
        /// The staging area.
        path: Path,
        /// What is there.
        found: String,
        /// Who should own it.
        owner: String,
    },
    /// A file or archive cannot go in the distributed cache.
    #[error("cannot give {entry} to the tasks: {reason}")]
    Cache {
        /// The file or archive.
        entry: String,
        /// Why not.
        reason: String,
    },
    /// The job is larger than a setting allows.
    #[error("the job has {found} {unit}, but {key} allows {limit}")]
    Limit {
        /// The setting.
        key: &'static str,
        /// Its value.
        limit: u64,
        /// How many the job has.
        found: u64,
        /// What is counted.
        unit: &'static str,
    },
    /// A file of secrets is malformed.
    #[error("cannot read credentials from {path}: {reason}")]
    CredentialsFile {
        /// The file.
        path: Path,
        /// What is wrong with it. It never quotes the file.
        reason: String,
    },
    /// A `job.xml` came without the credentials that hold one of its values.
    #[error("the value of {0} is secret, so it was left out of job.xml; set it again")]
    MissingSecret(String),
    /// The cluster has no such job.
    #[error("could not find job {0}")]
    UnknownJob(JobId),
    /// The job ran and failed.
    #[error("{reason}")]
    Failed {
        /// The job.
        id: JobId,
        /// The attempt that ended it, if one did.
        attempt: Option<AttemptId>,
        /// What went wrong.
        reason: String,
    },
    /// The job was killed.
    #[error("{0} was killed")]
    Killed(JobId),
    /// A command line does not describe a job.
    #[error("{0}")]
    Usage(String),
    /// A signal came before the job was submitted.
    #[error("interrupted")]
    Interrupted,
    /// The job's code could not be built, or refused its settings.
    #[error(transparent)]
    Definition(Box<dyn std::error::Error + Send + Sync>),
    /// A provider's own error.
    #[error(transparent)]
    Provider(Box<dyn std::error::Error + Send + Sync>),
    /// A setting could not be read.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
    /// A file system refused or failed an operation.
    #[error(transparent)]
    FileSystem(#[from] howdah_fs::Error),
    /// The input or output was refused.
    #[error(transparent)]
    Format(#[from] howdah_formats::Error),
    /// The splits could not be written or read.
    #[error(transparent)]
    Splits(#[from] howdah_splits::Error),
    /// The user or the user's credentials could not be had.
    #[error(transparent)]
    Security(#[from] howdah_security::Error),
}

impl Error {
    /// Wraps a provider's own error, or a message.
    pub fn provider(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Provider(error.into())
    }
}
