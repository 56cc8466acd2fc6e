//! Hadoop Streaming: mappers and reducers that are child processes.
//!
//! [`Options`] reads the command line of `mapred streaming` and writes it into a job's settings,
//! under Hadoop's keys. [`define`] builds the job's code from those settings, in the submitter and
//! again in every task, so it must be in the program's registry under [`NAME`].
//!
//! ```
//! use howdah_conf::Environment;
//! use howdah_fs::FileSystemRegistry;
//! use howdah_job::Job;
//! use howdah_streaming::Options;
//! use howdah_task::Registry;
//!
//! let options = Options::parse(["-input", "in", "-output", "out", "-mapper", "cut -f 2", "-reducer", "uniq -c"])?;
//! let context = options.generic().load(&Environment::from_process(), FileSystemRegistry::default())?;
//! let mut job = Job::new(&context);
//! options.configure(&mut job)?;
//!
//! let registry = Registry::new().with(howdah_streaming::NAME, howdah_streaming::define);
//! assert!(registry.build(job.conf())?.reducer.is_some());
//! # howdah_task::Result::<()>::Ok(())
//! ```
//!
//! The program must ignore `SIGPIPE`, as Rust programs do unless they say otherwise. What a
//! command writes to stderr is logged through `tracing`, a line at a time, with the target `stderr`.

mod aggregate;
mod classes;
mod configure;
mod definition;
mod error;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod keys;
mod layout;
mod mapper;
mod options;
mod process;
mod protocol;
mod reader;
mod reducer;
mod selection;
mod separator;
mod settings;
mod shipping;
mod typed_files;

pub use definition::define;
pub use error::{Error, Result};
pub use options::Options;
pub use typed_files::{dump_typed_bytes, load_typed_bytes};

/// The name of [`define`] in a registry.
pub const NAME: &str = "streaming";
