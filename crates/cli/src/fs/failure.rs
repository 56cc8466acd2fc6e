use std::fmt::{self, Display};
use std::io;

pub(super) type Result<T = ()> = std::result::Result<T, Failure>;

// Scripts match these, so they are worded as in Hadoop.
pub(super) const NOT_FOUND: &str = "No such file or directory";
pub(super) const EXISTS: &str = "File exists";
pub(super) const IS_DIRECTORY: &str = "Is a directory";
pub(super) const NOT_DIRECTORY: &str = "Is not a directory";

/// Why a command, or its work on one path, failed.
#[derive(Debug)]
pub(super) enum Failure {
    /// About one path. The command goes on to the next, and exits 1 in the end.
    Message(String),
    /// The command line is wrong.
    Usage(String),
    /// Standard output cannot be written, so there is no point in going on.
    Output(io::Error),
    /// A signal asked the command to stop.
    Interrupted,
}

impl Failure {
    pub(super) fn message(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }

    /// Hadoop's `PathIOException`.
    pub(super) fn about(path: impl Display, problem: impl Display) -> Self {
        Self::Message(format!("`{path}': {problem}"))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Message(message) | Self::Usage(message) => f.write_str(message),
            Self::Output(error) => write!(f, "Unable to write to output stream: {error}"),
            Self::Interrupted => f.write_str("Interrupted"),
        }
    }
}

impl From<howdah_fs::Error> for Failure {
    fn from(error: howdah_fs::Error) -> Self {
        match error {
            howdah_fs::Error::InvalidPath { .. } => Self::Usage(error.to_string()),
            _ => Self::message(error),
        }
    }
}

impl From<howdah_conf::Error> for Failure {
    fn from(error: howdah_conf::Error) -> Self {
        Self::message(error)
    }
}
