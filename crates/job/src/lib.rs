//! Defining, submitting and watching MapReduce jobs, wherever they run.
//!
//! [`GenericOptions`] turn a command line into a [`ClientContext`]: settings, a user and file
//! systems. A [`Job`] starts from one. Submitting it finds the [`ClientProtocolProvider`] that
//! `mapreduce.framework.name` names, writes `job.xml` and the split files to a private staging
//! directory, hands that to the provider's [`ClientProtocol`], and gives a [`RunningJob`].
//! [`Cluster`] reaches jobs by id.
//!
//! ```
//! use howdah_conf::Environment;
//! use howdah_fs::{FileSystemRegistry, Path};
//! use howdah_job::{GenericOptions, Job, ProviderRegistry};
//!
//! let (options, _) = GenericOptions::parse(["-D", "mapreduce.job.queuename=nightly"])?;
//! let context = options.load(&Environment::from_process(), FileSystemRegistry::default())?;
//! let mut job = Job::new(&context);
//! job.set_reduces(4).add_input(&Path::new("logs/*.gz")?)?.set_output(&Path::new("counts")?)?;
//!
//! // The providers are in `howdah-runner` and `howdah-yarn`.
//! let providers = ProviderRegistry::default();
//! let outcome = job.submit(&providers).and_then(|job| job.wait_for_completion());
//! assert!(matches!(outcome, Err(howdah_job::Error::UnknownFramework { .. })));
//! # Ok::<(), howdah_job::Error>(())
//! ```
//!
//! This crate knows nothing of key and value types, or of how tasks run.

mod cache;
mod cluster;
mod context;
mod counters;
mod error;
mod id;
mod job;
pub mod keys;
mod known_keys;
mod options;
mod protocol;
mod running;
mod secrets;
mod spelling;
mod staged;
mod status;
mod submit;
mod walk;

pub use cache::{ArchiveFormat, CacheEntry, CacheKind};
pub use cluster::{Cluster, ProviderRegistry};
pub use context::ClientContext;
pub use counters::{
    Counter, Counters, FileSystemCounter, InputCounter, JobCounter, OutputCounter, TaskCounter,
};
pub use error::{Error, Result};
pub use id::{AttemptId, JobId, ParseIdError, TaskId, TaskKind};
pub use job::Job;
pub use known_keys::KnownKeys;
pub use options::GenericOptions;
pub use protocol::{ClientProtocol, ClientProtocolProvider};
pub use running::RunningJob;
pub use secrets::{restore_secrets, withhold_secrets};
pub use spelling::did_you_mean;
pub use staged::StagedJob;
pub use status::{JobState, JobStatus, ResourceUsage, TaskFailure, TaskReport};
pub use walk::list_tree;
