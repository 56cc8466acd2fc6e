//! Turning the NameNode's exceptions into the error kinds that every store shares.

use std::io::{self, ErrorKind};

use hdfs_native::HdfsError;

const ALL_FAILED: &str = "All DataNodes failed";

pub(crate) fn is_retriable(error: &HdfsError) -> bool {
    let (HdfsError::RPCError(class, _) | HdfsError::FatalRPCError(class, _)) = error else {
        return false;
    };
    class.ends_with(".RetriableException")
}

/// Whether an error of [`from_native`]'s came of a connection, rather than of a refusal.
pub(crate) fn is_transfer_failure(error: &io::Error) -> bool {
    let native = error.get_ref().and_then(|inner| inner.downcast_ref());
    matches!(
        native,
        Some(HdfsError::IOError(_) | HdfsError::DataTransferError(_))
    )
}

pub(crate) fn from_native(error: HdfsError, user: &str) -> io::Error {
    match error {
        HdfsError::FileNotFound(text) => from_exception("FileNotFoundException", &text, user),
        HdfsError::AlreadyExists(text) => from_exception("FileAlreadyExistsException", &text, user),
        HdfsError::PermissionDenied(text) => from_exception("AccessControlException", &text, user),
        HdfsError::RPCError(class, text) | HdfsError::FatalRPCError(class, text) => {
            from_exception(&class, &text, user)
        }
        HdfsError::GSSAPIError(_, _, text) => io::Error::new(
            ErrorKind::PermissionDenied,
            format!("Kerberos failed for {user}: {text}; if the ticket has expired, run kinit"),
        ),
        HdfsError::SASLError(text) => io::Error::new(
            ErrorKind::PermissionDenied,
            format!(
                "cannot authenticate: {text}; see hadoop.security.authentication and hadoop.rpc.protection"
            ),
        ),
        // What follows is a dump of each DataNode's whole report.
        HdfsError::DataTransferError(text) if text.starts_with(ALL_FAILED) => {
            io::Error::other(ALL_FAILED)
        }
        // Not the socket's own kind, which a caller could take for a missing file or the end of one.
        other => io::Error::other(other),
    }
}

pub(crate) fn from_rpc(error: howdah_rpc::Error, user: &str) -> io::Error {
    match error {
        howdah_rpc::Error::Remote { class, message } => from_exception(&class, &message, user),
        other => io::Error::other(other),
    }
}

fn from_exception(class: &str, text: &str, user: &str) -> io::Error {
    let message = text.split("\n\tat ").next().unwrap_or(text).trim_end();
    let kind = match class.rsplit('.').next().unwrap_or(class) {
        "FileNotFoundException" if message.starts_with("Path is not a file") => {
            return ErrorKind::IsADirectory.into();
        }
        "FileNotFoundException" => {
            return io::Error::new(ErrorKind::NotFound, "No such file or directory");
        }
        "FileAlreadyExistsException" => ErrorKind::AlreadyExists,
        "ParentNotDirectoryException" => ErrorKind::NotADirectory,
        // How a path below a file is refused to anyone but the superuser.
        "AccessControlException" if message.ends_with("(is not a directory)") => {
            ErrorKind::NotADirectory
        }
        "AccessControlException" | "AuthorizationException" => {
            let advice = format!(
                "{message}; howdah is acting as {user}, and HADOOP_USER_NAME (under Kerberos, kinit) chooses another user"
            );
            return io::Error::new(ErrorKind::PermissionDenied, advice);
        }
        "SecretManager$InvalidToken" => {
            let advice = format!("the token of {user} is refused: {message}; get a new one");
            return io::Error::new(ErrorKind::PermissionDenied, advice);
        }
        "NotReplicatedYetException" | "RetriableException" => ErrorKind::ResourceBusy,
        "PathIsNotEmptyDirectoryException" => ErrorKind::DirectoryNotEmpty,
        "NSQuotaExceededException" | "DSQuotaExceededException" => ErrorKind::QuotaExceeded,
        "InvalidPathException" => {
            return io::Error::new(
                ErrorKind::InvalidFilename,
                format!("{message}; a name in HDFS cannot hold a colon"),
            );
        }
        _ => ErrorKind::Other,
    };
    io::Error::new(kind, message)
}
