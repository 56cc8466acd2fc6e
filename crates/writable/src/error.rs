//! The crate's error.

use std::io;

/// The result of encoding or decoding a value.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A value could not be encoded or decoded. One word wide, since every record's path returns it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<ErrorKind>);

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input ends inside a value.
    #[error("the data ends in the middle of a value")]
    Truncated,
    /// Bytes are left after a complete value.
    #[error("{0} bytes follow the end of the value; is it being read as the wrong type?")]
    TrailingBytes(usize),
    /// A string holds bytes that are not UTF-8.
    #[error("text is not valid UTF-8 (at byte {0}); read it as bytes or convert it to UTF-8")]
    NotUtf8(usize),
    /// A number does not fit where it has to go.
    #[error("{value} is out of range for {target}")]
    OutOfRange {
        /// The number.
        value: i128,
        /// What it should have been.
        target: &'static str,
    },
    /// No value of the type is encoded like this.
    #[error("malformed {0}")]
    Malformed(&'static str),
    /// Data of one type was asked for as another.
    #[error("{found} cannot be read as {wanted}")]
    WrongType {
        /// The type of the data.
        found: String,
        /// The type asked for.
        wanted: String,
    },
    /// A user's type failed to serialize or deserialize.
    #[error("{0}")]
    Record(String),
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0
    }

    #[cold]
    pub(crate) fn out_of_range(value: impl Into<i128>, target: &'static str) -> Self {
        let value = value.into();
        ErrorKind::OutOfRange { value, target }.into()
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    #[inline(never)]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(kind))
    }
}

impl From<std::str::Utf8Error> for Error {
    #[cold]
    fn from(error: std::str::Utf8Error) -> Self {
        ErrorKind::NotUtf8(error.valid_up_to()).into()
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Truncated => io::ErrorKind::UnexpectedEof,
            _ => io::ErrorKind::InvalidData,
        };
        io::Error::new(kind, error)
    }
}
