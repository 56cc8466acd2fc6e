use std::io;

/// The result of a Streaming operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a Streaming job was refused, or one of its tasks failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command line is wrong.
    #[error("{0}")]
    Usage(String),
    /// A setting has a value that cannot be honoured.
    #[error("{key}={value}: {problem}")]
    Setting {
        /// The setting's name.
        key: String,
        /// Its value.
        value: String,
        /// What is wrong, and the remedy if there is one.
        problem: String,
    },
    /// A record is not in the form that its reader expects.
    #[error("{0}")]
    Record(String),
    /// A mapper, combiner or reducer command failed. The text is the whole explanation.
    #[error("{0}")]
    Command(String),
    /// The operating system refused something.
    #[error("cannot {action}: {cause}")]
    Io {
        /// What was being done.
        action: String,
        /// The system's answer.
        cause: io::Error,
    },
    /// The configuration could not be read.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
    /// A key or value is not of its declared type.
    #[error(transparent)]
    Value(#[from] howdah_writable::Error),
    /// A path is malformed, or a file system failed.
    #[error(transparent)]
    FileSystem(#[from] howdah_fs::Error),
    /// A list of inputs is malformed.
    #[error(transparent)]
    Inputs(#[from] howdah_splits::Error),
    /// A file cannot be read in its format.
    #[error(transparent)]
    Format(#[from] howdah_formats::Error),
    /// A generic option is wrong.
    #[error(transparent)]
    Job(#[from] howdah_job::Error),
    /// The task could not read its input or write its output, or was stopped.
    #[error(transparent)]
    Task(#[from] howdah_task::Error),
}

impl Error {
    pub(crate) fn setting(key: &str, value: impl ToString, problem: impl ToString) -> Error {
        Error::Setting {
            key: key.to_owned(),
            value: value.to_string(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn io(action: impl ToString, cause: impl Into<io::Error>) -> Error {
        Error::Io {
            action: action.to_string(),
            cause: cause.into(),
        }
    }
}

/// The start of a record, quoted for a message.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const SHOWN: usize = 80;
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]);
    let more = if bytes.len() > SHOWN { "..." } else { "" };
    format!("{shown:?}{more}")
}
