//! S3 as a howdah file system, configured from `fs.s3a.*` as Hadoop's S3A is.
//!
//! [`register`] adds the schemes `s3a` and `s3` to a registry; each bucket then becomes one
//! [`S3FileSystem`]. An [`S3`] gives the same buckets as [`object_store`] stores, for programs with
//! their own I/O.
//!
//! ```
//! use howdah_cloud::S3;
//! use howdah_conf::Configuration;
//! use howdah_fs::Path;
//! use howdah_security::User;
//!
//! let mut conf = Configuration::with_defaults();
//! conf.set("fs.s3a.access.key", "everyday");
//! conf.set("fs.s3a.secret.key", "secret");
//! conf.set("fs.s3a.bucket.logs.endpoint", "http://127.0.0.1:8333");
//!
//! let s3 = S3::new(&conf, &User::remote("alice")?);
//! let store = s3.object_store(&Path::new("s3a://logs/2024/monday")?)?;
//! assert_eq!(store.to_string(), "AmazonS3(logs)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing is read from the process's own environment but proxies and trusted certificates: `AWS_*`
//! variables come from the configuration's [`Environment`](howdah_conf::Environment).

mod bucket;
mod connection;
mod copy;
mod delete;
mod download;
mod error;
mod file_system;
mod held;
mod input;
mod listing;
mod output;
mod page;
mod requests;
mod retry;
mod role;
mod session;
mod settings;
mod transport;
mod tree;

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_fs::{FileSystemRegistry, Path, Result};
use howdah_security::User;
use object_store::aws::AmazonS3;

pub use file_system::S3FileSystem;
pub use object_store;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub use settings::fuzz;

use connection::Connection;
use settings::Settings;

/// Serves `s3a:` and `s3:` paths with [`S3FileSystem`]. Key stores can be on any file system that
/// `registry` already has.
pub fn register(registry: &mut FileSystemRegistry) {
    let earlier = registry.clone();
    for scheme in ["s3a", "s3"] {
        let earlier = earlier.clone();
        registry.register(scheme, move |root, conf, user| {
            let s3 = S3::new(conf, user).with_key_stores_on(earlier.clone());
            Ok(Arc::new(s3.file_system(root)?))
        });
    }
}

/// The buckets that one user can reach under one configuration.
///
/// Its methods block while they read key stores and, for a bucket on AWS, ask which region it is in.
#[derive(Clone, Debug)]
pub struct S3 {
    conf: Configuration,
    user: User,
    key_store_homes: FileSystemRegistry,
}

impl S3 {
    /// Secrets come from `conf` and from the local key stores that it names.
    pub fn new(conf: &Configuration, user: &User) -> Self {
        Self {
            conf: conf.clone(),
            user: user.clone(),
            key_store_homes: FileSystemRegistry::default(),
        }
    }

    /// Lets key stores be on any of these file systems, such as HDFS.
    #[must_use]
    pub fn with_key_stores_on(mut self, file_systems: FileSystemRegistry) -> Self {
        self.key_store_homes = file_systems;
        self
    }

    /// The bucket that holds `uri`, with its endpoint, region, credentials and encryption. It runs on the
    /// caller's Tokio runtime.
    pub fn object_store(&self, uri: &Path) -> Result<AmazonS3> {
        Connection::new(&Settings::new(self, uri)?)?.into_store()
    }

    /// The bucket that holds `uri`, as a file system.
    pub fn file_system(&self, uri: &Path) -> Result<S3FileSystem> {
        S3FileSystem::new(&Settings::new(self, uri)?)
    }
}
