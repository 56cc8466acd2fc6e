//! The crate's error.

use std::io;
use std::path::PathBuf;

/// The result of this crate's operations.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. No message holds a secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is invalid, or asks for something that is not supported.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
    /// A token file could not be read or written.
    #[error("cannot {action} the token file {}: {cause}", path.display())]
    Io {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// A token file, a token or its identifier is not in Hadoop's format.
    #[error("{name} is not a valid {what}: {reason}")]
    Corrupt {
        /// The file, or which token.
        name: String,
        /// What it should have been.
        what: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// A user's name is malformed, or no rule gives it a short name.
    #[error("cannot use {name:?} as a user name: {reason}")]
    Name {
        /// The full name.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A rule of `hadoop.security.auth_to_local` is malformed.
    #[error("invalid rule `{rule}` in hadoop.security.auth_to_local: {reason}")]
    Rule {
        /// The rule's text.
        rule: String,
        /// What is wrong with it.
        reason: String,
    },
    /// Something that a variable or a setting gave for logging in is unusable.
    #[error("{cause} (from {origin})")]
    Login {
        /// The variable or setting.
        origin: &'static str,
        /// What is wrong with its value.
        cause: Box<Error>,
    },
    /// A Kerberos login is missing, has expired, or was refused.
    #[error("{problem}; {remedy}")]
    Kerberos {
        /// What went wrong, and for which principal.
        problem: String,
        /// What the user can do about it.
        remedy: String,
    },
    /// A key is too short to be safe.
    #[error("a {what} of {bits} bits is too short; it needs at least {minimum}")]
    ShortKey {
        /// Which key.
        what: &'static str,
        /// Its length.
        bits: usize,
        /// The least length allowed.
        minimum: usize,
    },
    /// The system's random number generator failed.
    #[error("the operating system gave no random bytes for a key")]
    Random,
    /// Sealed data is not what was written.
    #[error("an encrypted spill is damaged, cut short or sealed with another key")]
    Unsealing,
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::Io { cause, .. } => cause.kind(),
            Error::Corrupt { .. } | Error::Unsealing => io::ErrorKind::InvalidData,
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, error)
    }
}
