//! Turning S3's answers into the error kinds that every store shares, and into one readable line.

use std::error::Error as StdError;
use std::io::{self, ErrorKind};

use http::StatusCode;
use object_store::Error as StoreError;
use serde::Deserialize;

/// The body of an answer that reports an error. Its other fields may repeat the request's secrets.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Fault {
    pub(crate) code: String,
    #[serde(default)]
    message: String,
}

impl Fault {
    /// The first one in `text`.
    pub(crate) fn find(text: &str) -> Option<Self> {
        quick_xml::de::from_str(&text[text.find("<Error>")?..]).ok()
    }

    pub(crate) fn into_error(self, kind: ErrorKind) -> io::Error {
        let (kind, advice) = match &*self.code {
            // Neither must be taken for a missing file.
            "NoSuchBucket" => (ErrorKind::Other, ""),
            "NoSuchUpload" => (
                ErrorKind::Other,
                "; a job that writes this output first aborts the uploads of others",
            ),
            "InvalidAccessKeyId" | "SignatureDoesNotMatch" => {
                (kind, "; check fs.s3a.access.key and fs.s3a.secret.key")
            }
            "ExpiredToken" | "InvalidToken" => {
                (ErrorKind::PermissionDenied, "; renew fs.s3a.session.token")
            }
            "PermanentRedirect" | "AuthorizationHeaderMalformed" => {
                (kind, "; check fs.s3a.endpoint and fs.s3a.endpoint.region")
            }
            _ => (kind, ""),
        };
        let message = self.message.trim_end_matches('.');
        io::Error::new(kind, format!("{message} ({}){advice}", self.code))
    }
}

pub(crate) fn from_store(error: StoreError) -> io::Error {
    let kind = match &error {
        StoreError::NotFound { .. } => ErrorKind::NotFound,
        StoreError::AlreadyExists { .. } | StoreError::Precondition { .. } => {
            ErrorKind::AlreadyExists
        }
        StoreError::PermissionDenied { .. } | StoreError::Unauthenticated { .. } => {
            ErrorKind::PermissionDenied
        }
        _ => ErrorKind::Other,
    };
    match Fault::find(&error.to_string()) {
        Some(fault) => fault.into_error(kind),
        None => io::Error::new(kind, innermost(&error)),
    }
}

pub(crate) fn from_answer(status: StatusCode, body: &[u8]) -> io::Error {
    let kind = match status {
        StatusCode::FORBIDDEN | StatusCode::UNAUTHORIZED => ErrorKind::PermissionDenied,
        _ => ErrorKind::Other,
    };
    match Fault::find(&String::from_utf8_lossy(body)) {
        Some(fault) => fault.into_error(kind),
        None => io::Error::new(kind, format!("the server answered {status}")),
    }
}

/// What began `error`, such as "Connection refused", without the layers that passed it on.
pub(crate) fn innermost(error: &(dyn StdError + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes
        .last()
        .unwrap_or(error)
        .to_string()
        .trim_end_matches([':', ' '])
        .to_owned()
}

pub(crate) fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "No such file or directory")
}

pub(crate) fn already_exists() -> io::Error {
    io::Error::new(ErrorKind::AlreadyExists, "File exists")
}

/// `None` for what is not found.
pub(crate) fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}
