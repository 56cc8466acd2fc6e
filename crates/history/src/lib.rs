//! Records of MapReduce jobs, and a web page for each.
//!
//! A runner notes what its workers do in a [`Journal`]. A [`Recorder`] turns that into a
//! [`JobRecord`] about once a second, and keeps it with its page in a [`Store`], where other
//! processes read it and ask for the job to be killed. [`JobRecord::of_cluster_job`] makes the
//! same record from what a cluster reports.
//!
//! ```
//! use howdah_conf::Configuration;
//! use howdah_history::{Journal, Step};
//! use howdah_job::{Counters, JobId, JobState, JobStatus};
//!
//! let journal = Journal::default();
//! journal.enter(Step::Map);
//! drop(journal.begin(Step::Map, Some(0), Some("books/emma.txt".to_owned())));
//!
//! let status = JobStatus::new(JobId::new("1700000000000", 1), JobState::Succeeded);
//! let record = journal.record(&status, &Counters::new()).with_settings(&Configuration::new());
//! assert!(record.page().contains("books/emma.txt"));
//! ```

mod advice;
mod cluster;
mod error;
mod journal;
mod mask;
mod page;
mod record;
mod recorder;
mod store;
mod summary;
mod timeline;
mod units;

pub use error::{Error, Result};
pub use journal::{Busy, Journal};
pub use record::JobRecord;
pub use recorder::{Recorded, Recorder};
pub use store::Store;
pub use summary::Summary;
pub use timeline::Step;
