//! Turning S3's answers into the error kinds that every store shares, and into one readable line.

use std::error::Error as StdError;
use std::fmt::Display;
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
            "AccessDenied" => (ErrorKind::PermissionDenied, ""),
            "RequestTimeTooSkewed" => (kind, "; check this machine's clock"),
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
        StatusCode::BAD_REQUEST | StatusCode::MOVED_PERMANENTLY => ErrorKind::InvalidInput,
        _ => ErrorKind::Other,
    };
    match Fault::find(&String::from_utf8_lossy(body)) {
        Some(fault) => fault.into_error(kind),
        None => io::Error::new(kind, format!("the server answered {status}")),
    }
}

/// What began `error`, such as "Connection refused", without the layers that passed it on.
pub(crate) fn innermost(error: &(dyn StdError + 'static)) -> String {
    let cause = causes(error).last().unwrap_or(error).to_string();
    let advice = match is_untrusted(error) {
        true => "; SSL_CERT_FILE names the certificates to trust",
        false => "",
    };
    format!("{}{advice}", cause.trim_end_matches([':', ' ']))
}

/// Whether `error` is a refusal of the server's certificate.
pub(crate) fn is_untrusted(error: &(dyn StdError + 'static)) -> bool {
    causes(error).any(|cause| {
        matches!(
            cause.downcast_ref(),
            Some(rustls::Error::InvalidCertificate(_))
        )
    })
}

fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |&error| {
        match error.downcast_ref::<io::Error>() {
            // Its `source` passes over the error that it wraps.
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
            None => error.source(),
        }
    })
}

pub(crate) fn not_s3(reason: impl Display) -> io::Error {
    io::Error::other(format!("the server's answer is not S3's: {reason}"))
}

pub(crate) fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "No such file or directory")
}

pub(crate) fn already_exists() -> io::Error {
    io::Error::new(ErrorKind::AlreadyExists, "File exists")
}
