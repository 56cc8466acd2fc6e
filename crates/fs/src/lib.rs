//! Hadoop's paths, globs and file systems.
//!
//! A [`Path`] names a file on any store. A [`FileSystem`] is one store; [`LocalFileSystem`] and
//! [`MemoryFileSystem`] are built in, and a [`FileSystemRegistry`] adds others by scheme.
//! [`FileSystems`] binds a registry to a configuration and a user, and finds the store of each path
//! as Hadoop does, by way of `fs.defaultFS`.
//!
//! ```
//! use std::sync::Arc;
//!
//! use howdah_conf::Configuration;
//! use howdah_fs::{FileSystemExt, FileSystemRegistry, FileSystems, MemoryFileSystem, Path};
//! use howdah_security::User;
//!
//! let mut registry = FileSystemRegistry::default();
//! registry.mount(Arc::new(MemoryFileSystem::new(&Path::new("mem://fs")?, "alice")));
//! let mut conf = Configuration::new();
//! conf.set("fs.defaultFS", "mem://fs");
//! let file_systems = FileSystems::new(registry, conf, User::remote("alice")?);
//!
//! let log = Path::new("logs/monday.txt")?;
//! file_systems.get(&log)?.write(&log, b"started\n")?;
//!
//! let found = file_systems.glob(&Path::new("logs/*day.{txt,gz}")?)?.unwrap_or_default();
//! assert_eq!(found[0].path.to_string(), "mem://fs/user/alice/logs/monday.txt");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `conformance` exports the checks that a new store has to pass.

#[cfg(feature = "conformance")]
pub mod conformance;
mod error;
mod file;
mod file_system;
mod glob;
mod local;
mod memory;
pub mod page_cache;
mod path;
mod permission;
mod registry;
mod status;
mod uploads;

pub use error::{Error, Result};
pub use file::{CreateOptions, FileReader, InputFile, OutputFile};
pub use file_system::{Existing, FileSystem, FileSystemExt};
pub use local::LocalFileSystem;
pub use memory::MemoryFileSystem;
pub use path::Path;
pub use permission::Permission;
pub use registry::{FileSystemRegistry, FileSystems};
pub use status::{BlockLocation, FileKind, FileStatus, Replica};
pub use uploads::HeldUploads;
pub use {howdah_conf as conf, howdah_security as security};
