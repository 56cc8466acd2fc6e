//! Hadoop's input listing, split planning and split files.
//!
//! A [`Planner`] lists a job's input and cuts it, as Hadoop's `FileInputFormat` would, into a
//! [`SplitPlan`]: one [`Split`] for each map task, with the hosts that hold its bytes. The plan writes
//! `job.split` and `job.splitmetainfo` byte for byte as Hadoop does, and [`SplitFile`] reads them back.
//!
//! ```
//! use std::sync::Arc;
//!
//! use howdah_conf::Configuration;
//! use howdah_fs::{FileSystemExt, FileSystemRegistry, FileSystems, MemoryFileSystem, Path};
//! use howdah_security::User;
//! use howdah_splits::{Planner, SplitFile};
//!
//! let store = MemoryFileSystem::new(&Path::new("mem://fs")?, "alice");
//! let log = Path::new("mem://fs/logs/monday")?;
//! store.write(&log, b"")?;
//! store.set_len(&log, 300 << 20)?;
//! let mut registry = FileSystemRegistry::default();
//! registry.mount(Arc::new(store.clone()));
//! let conf = Configuration::new();
//! let file_systems = FileSystems::new(registry, conf.clone(), User::remote("alice")?);
//!
//! let mut plan = Planner::new(&conf, &file_systems)
//!     .inputs(vec![Path::new("mem://fs/logs")?])
//!     .splittable(|path| !path.name().ends_with(b".gz"))
//!     .plan()?;
//! let staging = Path::new("/staging")?;
//! plan.write(&store, &staging, &conf)?;
//!
//! let splits = SplitFile::open(&store, &staging)?;
//! assert_eq!(splits.len(), 3);
//! assert_eq!(splits.get(2)?.to_string(), "mem://fs/logs/monday:268435456+46137344");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod input_paths;
mod parallel;
mod plan;
mod planner;
mod reader;
mod settings;
mod split;
mod writer;

pub use error::{Error, Result};
pub use input_paths::{
    add_input_path, add_input_paths, input_paths, parse_path_list, set_input_paths,
};
pub use plan::SplitPlan;
pub use planner::Planner;
pub use reader::SplitFile;
pub use split::{Api, FileSplit, ForeignSplit, Split};
pub use {howdah_conf as conf, howdah_fs as fs};

/// The name of the file that holds the splits, in a job's staging directory.
pub const SPLIT_FILE_NAME: &str = "job.split";
/// The name of the file that holds each split's hosts, length and offset in [`SPLIT_FILE_NAME`].
pub const META_INFO_FILE_NAME: &str = "job.splitmetainfo";

const SPLIT_HEADER: &[u8] = b"SPL\0\0\0\x01";
const META_INFO_HEADER: &[u8] = b"META-SPL\x01";
