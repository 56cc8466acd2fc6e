use std::io;

use crate::Path;

/// The result of a path or file system operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a path or file system operation failed. [`Error::kind`] classifies it the same way on every store.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A store refused or failed an operation.
    #[error("cannot {action} {path}: {source}")]
    Io {
        /// What was attempted, as a verb.
        action: &'static str,
        /// What it was attempted on.
        path: Path,
        /// The store's answer.
        source: io::Error,
    },
    /// A store refused or failed a rename.
    #[error("cannot rename {from} to {to}: {source}")]
    Rename {
        /// The old name.
        from: Path,
        /// The new name.
        to: Path,
        /// The store's answer.
        source: io::Error,
    },
    /// Text that is not a path.
    #[error("{text:?} is not a valid path: {reason}")]
    InvalidPath {
        /// The text as given.
        text: String,
        /// The rule it breaks.
        reason: &'static str,
    },
    /// A malformed glob.
    #[error("illegal file pattern {pattern}: {reason}")]
    InvalidGlob {
        /// The whole pattern.
        pattern: Path,
        /// The rule it breaks.
        reason: &'static str,
    },
    /// No file system is registered for a path's scheme.
    #[error("no file system for scheme {scheme:?} in {path}; this program has: {known}")]
    UnknownScheme {
        /// The scheme, in lower case.
        scheme: String,
        /// The path that named it.
        path: Path,
        /// The registered schemes, separated by commas.
        known: String,
    },
    /// A path was handed to a store that does not hold it.
    #[error("{path} is not on the file system {root}")]
    WrongFileSystem {
        /// The path.
        path: Path,
        /// The root of the store it was handed to.
        root: Path,
    },
    /// The configuration could not be read, or has a value that a store cannot use.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
    /// The user could not be logged in.
    #[error(transparent)]
    Login(#[from] howdah_security::Error),
}

impl Error {
    /// An [`Error::Io`]. `source` may be a bare [`io::ErrorKind`]. If it already wraps an `Error`, as
    /// those of a [`FileReader`](crate::FileReader) or [`OutputFile`](crate::OutputFile) do, that is returned.
    pub fn io(action: &'static str, path: &Path, source: impl Into<io::Error>) -> Self {
        source.into().downcast().unwrap_or_else(|source| Self::Io {
            action,
            path: path.clone(),
            source,
        })
    }

    /// An [`Error::Rename`], for implementers.
    pub fn rename(from: &Path, to: &Path, source: impl Into<io::Error>) -> Self {
        Self::Rename {
            from: from.clone(),
            to: to.clone(),
            source: source.into(),
        }
    }

    /// The class of the failure. The contract of each [`FileSystem`](crate::FileSystem) method names the kinds it gives.
    pub fn kind(&self) -> io::ErrorKind {
        match self {
            Self::Io { source, .. } | Self::Rename { source, .. } => source.kind(),
            _ => io::ErrorKind::InvalidInput,
        }
    }

    /// Whether the path does not exist.
    pub fn is_not_found(&self) -> bool {
        self.kind() == io::ErrorKind::NotFound
    }

    /// Whether the path to be made exists already.
    pub fn is_already_exists(&self) -> bool {
        self.kind() == io::ErrorKind::AlreadyExists
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.kind(), error)
    }
}
