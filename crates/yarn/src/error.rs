use howdah_fs::Path;

use crate::ApplicationId;

/// The result of a request to YARN.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request to YARN failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The ResourceManager refused the request, or could not be reached.
    #[error("ResourceManager: {0}")]
    ResourceManager(howdah_rpc::Error),
    /// The application ended before a queue took it.
    #[error("YARN rejected {id}: {reason}")]
    Rejected {
        /// The application.
        id: ApplicationId,
        /// The scheduler's reason.
        reason: String,
    },
    /// A file cannot be named to YARN.
    #[error("YARN cannot fetch {0}: its path must have a scheme and be UTF-8")]
    BadResource(Path),
    /// Text is not an id of the expected kind.
    #[error("{text:?} is not an id like {kind}_1700000000000_0001")]
    BadId {
        /// The text.
        text: String,
        /// `application` or `reservation`.
        kind: &'static str,
    },
    /// The configuration asks for a connection that cannot be made.
    #[error(transparent)]
    Rpc(#[from] howdah_rpc::Error),
    /// A setting is missing or malformed.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
}

#[cfg(feature = "mapreduce")]
impl From<Error> for howdah_job::Error {
    fn from(error: Error) -> Self {
        Self::provider(error)
    }
}
