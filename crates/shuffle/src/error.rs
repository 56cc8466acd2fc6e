use std::io;
use std::path::{Path, PathBuf};

/// An error from code that the caller supplied: a fold, a partitioner, an encoder.
pub type CallerError = Box<dyn std::error::Error + Send + Sync>;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why records could not be collected, stored or merged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Intermediate data could not be written.
    #[error("cannot write intermediate data to {}: {cause}", path.display())]
    Write {
        /// The file, or the directory it was to be made in.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// Intermediate data could not be read, or is not what was written.
    #[error("cannot read intermediate data from {name}: {cause}")]
    Read {
        /// The file, or the map that the data came from.
        name: String,
        /// What went wrong.
        cause: io::Error,
    },
    /// The operating system refused memory that the budget allows.
    #[error("cannot reserve {bytes} bytes of memory for map output: {cause}")]
    Memory {
        /// The size of the request.
        bytes: usize,
        /// What went wrong.
        cause: io::Error,
    },
    /// The partitioner chose a partition that does not exist.
    #[error("the partitioner chose partition {partition}, but there are only {partitions}")]
    Partition {
        /// The partitioner's answer.
        partition: u32,
        /// How many there are.
        partitions: u32,
    },
    /// The caller's own code failed.
    #[error(transparent)]
    Caller(#[from] CallerError),
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Write {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn reading(name: &str) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Read {
            name: name.to_owned(),
            cause,
        }
    }
}

pub(crate) fn corrupt(why: &str) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("the data is corrupt: {why}"),
    )
}
