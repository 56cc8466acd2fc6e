//! HDFS as a howdah file system.
//!
//! [`register`] adds the scheme `hdfs` to a registry; each name service or NameNode then becomes one
//! [`HdfsFileSystem`], which reads the caller's configuration and acts as the caller's user.
//!
//! ```
//! use howdah_conf::Configuration;
//! use howdah_fs::{FileSystemRegistry, FileSystems, Path};
//! use howdah_security::User;
//!
//! let mut conf = Configuration::new();
//! conf.set("fs.defaultFS", "hdfs://warehouse");
//! conf.set("dfs.ha.namenodes.warehouse", "a, b");
//! conf.set("dfs.namenode.rpc-address.warehouse.a", "nn-a.example.com:8020");
//! conf.set("dfs.namenode.rpc-address.warehouse.b", "nn-b.example.com:8020");
//!
//! let mut registry = FileSystemRegistry::default();
//! howdah_hdfs::register(&mut registry);
//! let file_systems = FileSystems::new(registry, conf, User::remote("alice")?);
//!
//! // No NameNode is called until a file is asked for.
//! let logs = file_systems.qualify(&Path::new("logs")?)?;
//! assert_eq!(logs.to_string(), "hdfs://warehouse/user/alice/logs");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! On a secure cluster it uses the user's Kerberos ticket, or else a delegation token. A server that
//! offers less protection than the settings ask for is refused.
//!
//! Encryption zones are not supported, and are refused with an error. So is reading a file whose last
//! block is still being written.

mod backlog;
mod blocks;
mod error;
mod file_system;
mod input;
mod name_node;
mod name_service;
mod output;
mod protection;
mod session;
mod tokens;

use std::sync::Arc;

use howdah_fs::FileSystemRegistry;

pub use file_system::HdfsFileSystem;
pub use tokens::{TOKEN_KIND, cancel_token, renew_token};

/// Serves `hdfs:` paths with [`HdfsFileSystem`].
pub fn register(registry: &mut FileSystemRegistry) {
    registry.register("hdfs", |root, conf, user| {
        Ok(Arc::new(HdfsFileSystem::new(root, conf, user)?))
    });
}
