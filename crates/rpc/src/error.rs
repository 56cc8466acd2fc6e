use std::io;

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server could not be reached, or stopped answering.
    #[error("no answer from {address}: {source}")]
    Network {
        /// The last address tried.
        address: String,
        /// What the socket reported.
        source: io::Error,
    },
    /// The server threw an exception.
    #[error("{message} ({})", class.rsplit('.').next().unwrap_or(class))]
    Remote {
        /// The exception's full Java class name.
        class: String,
        /// Its message, without the stack trace.
        message: String,
    },
    /// The server and the client could not prove themselves to each other.
    #[error("cannot authenticate with {address}: {reason}")]
    Authentication {
        /// The server.
        address: String,
        /// What went wrong.
        reason: String,
    },
    /// The reply is not what the protocol allows.
    #[error("bad reply from {address}: {reason}")]
    BadReply {
        /// The server.
        address: String,
        /// What is wrong with the reply.
        reason: String,
    },
    /// The client was given no address.
    #[error("no address is configured for {protocol}")]
    NoAddress {
        /// The protocol's name.
        protocol: String,
    },
    /// The configuration asks for an unknown way to authenticate.
    #[error(transparent)]
    Security(#[from] howdah_security::Error),
    /// A setting is malformed.
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
}

impl Error {
    /// Whether the server threw an exception of this class, named without its package.
    pub fn is_remote(&self, simple_name: &str) -> bool {
        matches!(self, Error::Remote { class, .. } if class.rsplit('.').next() == Some(simple_name))
    }

    pub(crate) fn authentication(address: &str, reason: impl ToString) -> Error {
        Error::Authentication {
            address: address.to_owned(),
            reason: reason.to_string(),
        }
    }

    /// Hadoop sends the message and the stack trace as one text.
    pub(crate) fn remote(class: String, text: &str) -> Error {
        let message = text.split("\n\tat ").next().unwrap_or(text);
        Error::Remote {
            class,
            message: message.trim_end().to_owned(),
        }
    }
}
