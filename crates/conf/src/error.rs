use std::io;
use std::path::PathBuf;

use crate::{Origin, limits};

/// The result of loading, reading or writing a configuration.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where. No message holds the value of a secret key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A resource, or the directory of site files, could not be read.
    #[error("cannot read configuration {}: {source}", path.display())]
    Read {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A resource is not well-formed XML, lacks something it includes, or passes a limit.
    #[error("{origin}: {problem}")]
    Xml {
        /// The file and line.
        origin: Origin,
        /// What is wrong there.
        problem: String,
    },
    /// A value is not of the kind that its key takes.
    #[error("{key} is {value:?} (from {origin}), but must be {expected}")]
    Invalid {
        /// The key.
        key: String,
        /// Its value, masked if secret.
        value: String,
        /// Where it was set.
        origin: Origin,
        /// What the key takes.
        expected: String,
    },
    /// A key that must be set is not.
    #[error("{key} is not set; set it with -D {key}=VALUE or in a configuration file")]
    Missing {
        /// The key.
        key: String,
    },
    /// A value's variables refer to each other, or are too many.
    #[error(
        "{key} (from {origin}) needs more than {} substitutions: its ${{variables}} form a cycle or are too many",
        limits::SUBSTITUTIONS
    )]
    Substitution {
        /// The key.
        key: String,
        /// Where it was set.
        origin: Origin,
    },
    /// The keys under a prefix do not fit the type asked for.
    #[error("cannot read the settings under {prefix}: {problem}")]
    Deserialize {
        /// The prefix.
        prefix: String,
        /// What does not fit.
        problem: String,
    },
    /// A setting holds a character that no version of XML can carry.
    #[error("{key:?} (from {origin}) holds U+{:04X}, which job.xml cannot carry; use another character", *character as u32)]
    Unwritable {
        /// The key.
        key: String,
        /// Where it was set.
        origin: Origin,
        /// NUL, U+FFFE or U+FFFF.
        character: char,
    },
    /// The XML could not be written.
    #[error("cannot write the configuration: {0}")]
    Write(#[source] io::Error),
}
