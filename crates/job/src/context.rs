//! Who is asking, under which settings.

use howdah_conf::Configuration;
use howdah_formats::FormatContext;
use howdah_fs::{FileSystemRegistry, FileSystems};
use howdah_security::User;

/// A configuration, a user, and the file systems as that user sees them.
///
/// All that is done through a context is done as its user, so building one for another user is
/// Hadoop's `doAs`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClientContext {
    /// The settings.
    pub conf: Configuration,
    /// The identity and its credentials.
    pub user: User,
    /// Every store within reach.
    pub file_systems: FileSystems,
}

impl ClientContext {
    /// Binds `file_systems` to a configuration and a user.
    pub fn new(conf: Configuration, user: User, file_systems: FileSystemRegistry) -> Self {
        let file_systems = FileSystems::new(file_systems, conf.clone(), user.clone());
        Self {
            conf,
            user,
            file_systems,
        }
    }

    /// The same user and kinds of store under other settings.
    pub fn with_conf(&self, conf: Configuration) -> Self {
        Self::new(
            conf,
            self.user.clone(),
            self.file_systems.registry().clone(),
        )
    }

    /// What input formats, output formats and committers work in.
    pub fn for_formats(&self) -> FormatContext {
        FormatContext {
            conf: self.conf.clone(),
            file_systems: self.file_systems.clone(),
        }
    }
}
