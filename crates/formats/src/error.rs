use std::io;

use howdah_fs::Path;

/// The result of an operation on a format or a committer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why records could not be planned, read, written or committed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input file is unreadable, damaged, or not in its format.
    #[error("cannot read {path}{}: {source}", offset.map(|offset| format!(" at byte {offset}")).unwrap_or_default())]
    Read {
        /// The file.
        path: Path,
        /// The start of the record that was being read, if reading got that far.
        offset: Option<u64>,
        /// What is wrong.
        source: io::Error,
    },
    /// Output could not be written.
    #[error("cannot write {path}: {source}")]
    Write {
        /// The file or directory.
        path: Path,
        /// What is wrong.
        source: io::Error,
    },
    /// The output directory is there before the job.
    #[error("output directory {0} already exists; remove it or choose another")]
    OutputExists(Path),
    /// The output directory appeared while the job ran.
    #[error(
        "output directory {0} already exists: something else created it while this job ran, so this job's output was discarded"
    )]
    OutputTaken(Path),
    /// Two tasks wrote a file of one name, so one would be lost.
    #[error("two tasks wrote {0}; put the task's number in the file's name")]
    OutputClash(Path),
    /// A setting is missing, or has a value that cannot be used.
    #[error("{key} {problem}")]
    Setting {
        /// The setting.
        key: &'static str,
        /// What is wrong with it, as the rest of a sentence.
        problem: String,
    },
    /// A Java class that howdah has no counterpart of.
    #[error("{class} is not {role} that howdah has; it has {known}")]
    UnknownClass {
        /// The class.
        class: String,
        /// What it was to be, such as "an input format".
        role: &'static str,
        /// The classes that can be used.
        known: String,
    },
    /// A format was asked to read a split of a kind that it does not plan.
    #[error("this input format cannot read the split {0}")]
    WrongSplit(String),
    /// The configuration could not be read.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
    /// A file system failed.
    #[error(transparent)]
    FileSystem(#[from] howdah_fs::Error),
    /// The inputs could not be listed or split.
    #[error(transparent)]
    Splits(#[from] howdah_splits::Error),
    /// A key or value is not of its type.
    #[error(transparent)]
    Writable(#[from] howdah_writable::Error),
    /// A codec failed.
    #[error(transparent)]
    Codec(#[from] howdah_codec::Error),
    /// The error of a format or committer from another crate.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An [`Error::Other`], for implementers.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    pub(crate) fn setting(key: &'static str, problem: impl Into<String>) -> Self {
        Self::Setting {
            key,
            problem: problem.into(),
        }
    }

    // A file system's own errors name the file already, so these two pass them on as they are.

    #[cold]
    pub(crate) fn read(path: &Path, offset: Option<u64>, source: io::Error) -> Self {
        source.downcast().map_or_else(
            |source| Self::Read {
                path: path.clone(),
                offset,
                source,
            },
            Self::FileSystem,
        )
    }

    #[cold]
    pub(crate) fn write(path: &Path, source: io::Error) -> Self {
        source.downcast().map_or_else(
            |source| Self::Write {
                path: path.clone(),
                source,
            },
            Self::FileSystem,
        )
    }
}
