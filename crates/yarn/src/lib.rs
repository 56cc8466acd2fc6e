//! A client for YARN, and with the feature `mapreduce`, howdah's jobs on YARN.
//!
//! [`YarnClient`] submits a [`Submission`] to the ResourceManager that a configuration names, and
//! follows it by its [`ApplicationReport`]. It is blocking, and needs no JVM or async runtime.
//!
//! ```no_run
//! use howdah_conf::{Configuration, Environment};
//! use howdah_security::User;
//! use howdah_yarn::{Submission, YarnClient};
//!
//! let conf = Configuration::load(&Environment::from_process())?;
//! let yarn = YarnClient::new(&conf, &User::login(&conf)?)?;
//!
//! let mut submission = Submission::new(yarn.new_application()?.id, "./my-master 2><LOG_DIR>/stderr");
//! submission.queue = "batch".into();
//! let report = yarn.submit(&submission)?;
//! println!("{} is {:?}", report.id, report.state);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `mapreduce` adds two halves of one mechanism. `YarnProvider` submits a job to
//! Hadoop's own `MRAppMaster`, with this executable in the place of each task's JVM. When the
//! executable is started that way, `Container` runs the task.

mod client;
mod error;
#[cfg(feature = "mapreduce")]
mod handover;
#[cfg(feature = "mapreduce")]
mod http;
#[cfg(feature = "mapreduce")]
mod provider;
#[cfg(feature = "mapreduce")]
mod task;
#[cfg(feature = "mapreduce")]
mod trust_store;

pub use client::{
    ApplicationId, ApplicationReport, ApplicationState, LocalResource, NewApplication, QueueAccess,
    ReservationId, ResourceKind, Resources, Submission, Usage, Visibility, YarnClient,
};
pub use error::{Error, Result};
#[cfg(feature = "mapreduce")]
pub use provider::YarnProvider;
#[cfg(feature = "mapreduce")]
pub use task::Container;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz {
    pub use crate::provider::fuzz::cluster_text;
    pub use crate::task::umbilical::fuzz::umbilical;

    /// Reads a JKS or PEM file.
    pub fn trust_store(input: &[u8]) {
        let _ = crate::trust_store::parse(input);
    }
}
