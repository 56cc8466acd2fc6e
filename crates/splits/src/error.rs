use howdah_fs::Path;

use crate::settings::{
    IGNORE_SUBDIRECTORIES, INPUT_DIR, MAX_SIZE, MAX_SPLITS, MIN_SIZE, PATH_FILTER_CLASS, RECURSIVE,
};

/// The result of listing, planning, or reading or writing split files.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why splits could not be planned, written or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The job names no input.
    #[error("No input paths specified in job: {INPUT_DIR} is not set")]
    NoInput,
    /// Some inputs name nothing that can be read; each has a line, in Hadoop's words where it has them.
    #[error("{}", .0.join("\n"))]
    MissingInput(Vec<String>),
    /// An input directory holds a directory, and recursion is off.
    #[error(
        "Not a file: {0} is a directory; set {RECURSIVE}=true to read it, or {IGNORE_SUBDIRECTORIES}=true to skip it"
    )]
    Subdirectory(Path),
    /// An input is something whose records cannot be read.
    #[error("cannot take {path} as input: {reason}")]
    Unreadable {
        /// The input.
        path: Path,
        /// What it is instead.
        reason: &'static str,
    },
    /// The list of inputs has a stray backslash.
    #[error(r"{INPUT_DIR} is {0:?}, but a backslash there must come before a comma or another backslash")]
    BadEscape(String),
    /// The job names a Java class to filter its input.
    #[error(
        "{PATH_FILTER_CLASS} names the Java class {0}, which howdah cannot run; choose the files with a glob instead"
    )]
    JavaFilter(String),
    /// Two sizes for combined splits contradict each other.
    #[error("{} is {}, but cannot be larger than {}, which is {}", .smaller.0, .smaller.1, .larger.0, .larger.1)]
    SizesOutOfOrder {
        /// The setting that should be the smaller, and its value.
        smaller: (&'static str, u64),
        /// The setting that should be the larger, and its value.
        larger: (&'static str, u64),
    },
    /// The plan would pass the limit on its size.
    #[error(
        "the input would be cut into more than {limit} splits; raise {MAX_SIZE} or {MIN_SIZE}, or else {MAX_SPLITS}"
    )]
    TooManySplits {
        /// The value of `howdah.splits.max`.
        limit: u64,
    },
    /// A split file is damaged, or is not one.
    #[error("{path} is corrupt at byte {offset}: {reason}")]
    Corrupt {
        /// The file.
        path: Path,
        /// Where the damaged entry starts.
        offset: u64,
        /// What is wrong with it.
        reason: String,
    },
    /// Bytes given to [`Split::from_bytes`](crate::Split::from_bytes) are not a split.
    #[error("not a serialised split: {0}")]
    NotASplit(String),
    /// A split beyond the last was asked for.
    #[error("{path} holds {len} splits, so there is no split {index}")]
    NoSuchSplit {
        /// The split file.
        path: Path,
        /// The index asked for.
        index: usize,
        /// How many there are.
        len: usize,
    },
    /// A store failed, or a path is malformed.
    #[error(transparent)]
    FileSystem(#[from] howdah_fs::Error),
    /// The configuration could not be read, or has a value that makes no sense.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
}
