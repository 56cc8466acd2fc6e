//! The crate's error.

use std::io;
use std::path::{Path, PathBuf};

use crate::record::FORMAT;

/// The result of reading or writing a job's record.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job's record cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused something.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was being done.
        action: &'static str,
        /// The file or directory.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// Another release of howdah wrote the record.
    #[error("{} is in format {found}, and this howdah reads format {FORMAT}", path.display())]
    Format {
        /// The record.
        path: PathBuf,
        /// Its format version.
        found: u32,
    },
    /// The file is not a record.
    #[error("{} is damaged: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        cause: serde_json::Error,
    },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io {
            action,
            path: path.to_owned(),
            cause,
        }
    }
}

impl From<Error> for howdah_job::Error {
    fn from(error: Error) -> Self {
        Self::provider(error)
    }
}
