//! What the runner itself can run into. Callers see these as a job's failure.

use std::io;
use std::path::{Path, PathBuf};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
    #[error(
        "{} belongs to another user (id {owner}) and is in a directory that anyone can write to, \
         so it is not safe for a job's files; have it removed, or set hadoop.tmp.dir",
        path.display()
    )]
    Planted { path: PathBuf, owner: u32 },
    #[error(transparent)]
    Conf(#[from] howdah_conf::Error),
}

impl From<Error> for howdah_job::Error {
    fn from(error: Error) -> Self {
        Self::provider(error)
    }
}

pub(crate) trait IoContext<T> {
    fn context(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn context(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io {
            action,
            path: path.to_owned(),
            cause,
        })
    }
}
