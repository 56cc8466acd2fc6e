use std::io;
use std::ops::RangeInclusive;

use crate::Codec;

/// Why data could not be compressed or decompressed. Streams carry it inside an [`io::Error`].
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input stops inside a compressed stream.
    #[error("the {0} data ends early: the file is truncated or still being written")]
    Truncated(Codec),
    /// The input is damaged, or is in another format.
    #[error("the data is corrupt or is not {codec}: {reason}")]
    Corrupt {
        /// The format that was expected.
        codec: Codec,
        /// What is wrong.
        reason: String,
    },
    /// The input expands past a limit.
    #[error("the {codec} data expands past the limit of {limit} bytes")]
    TooLarge {
        /// The input's format.
        codec: Codec,
        /// The most bytes that were allowed.
        limit: usize,
    },
    /// The codec has no such compression level.
    #[error("{codec} has no level {level}: use {} to {}", levels.start(), levels.end())]
    Level {
        /// The codec.
        codec: Codec,
        /// The level that was asked for.
        level: i32,
        /// The levels it has.
        levels: RangeInclusive<i32>,
    },
    /// The compression library failed, as when memory runs out.
    #[error("the {codec} library failed: {reason}")]
    Library {
        /// The codec.
        codec: Codec,
        /// The library's message.
        reason: String,
    },
    /// Zstandard was not built in.
    #[error(
        "this program was built without zstd: turn on the `zstd` feature of howdah or howdah-codec"
    )]
    ZstdDisabled,
}

impl Error {
    pub(crate) fn corrupt(codec: Codec, reason: impl ToString) -> Self {
        let reason = reason.to_string();
        Self::Corrupt { codec, reason }
    }

    pub(crate) fn library(codec: Codec, reason: impl ToString) -> Self {
        let reason = reason.to_string();
        Self::Library { codec, reason }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error {
            // Truncation is not `UnexpectedEof`, which record readers may take for a clean end.
            Error::Truncated(_) | Error::Corrupt { .. } | Error::TooLarge { .. } => {
                io::ErrorKind::InvalidData
            }
            Error::Level { .. } => io::ErrorKind::InvalidInput,
            Error::Library { .. } => io::ErrorKind::Other,
            Error::ZstdDisabled => io::ErrorKind::Unsupported,
        };
        Self::new(kind, error)
    }
}
