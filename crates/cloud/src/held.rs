//! Uploads that stay open until a job commits.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use howdah_fs::{Error, HeldUploads, Path, Result};

use crate::bucket::{self, Session, Upload, all};
use crate::error::{already_exists, not_found};
use crate::file_system::{name_of, prefix_of};
use crate::listing::Depth;

pub(crate) struct Hold {
    area: Path,
    destination: Path,
    /// By the paths they were created at.
    uploads: Mutex<BTreeMap<Path, Upload>>,
    session: Arc<Session>,
}

impl Hold {
    pub(crate) fn new(session: &Arc<Session>, area: Path, destination: Path) -> Self {
        Self {
            area,
            destination,
            uploads: Mutex::default(),
            session: Arc::clone(session),
        }
    }

    /// What a file created at `path` is uploaded as, if this holds it.
    pub(crate) fn destination_of(&self, path: &Path) -> Option<Path> {
        let inside = path.strip_prefix(&self.area)?;
        let slash = inside.iter().position(|&byte| byte == b'/')?;
        Some(self.destination.child(&inside[slash + 1..]))
    }

    pub(crate) fn keep(&self, path: &Path, upload: Upload) -> io::Result<()> {
        let mut uploads = self.uploads();
        if uploads.contains_key(path) {
            return Err(already_exists());
        }
        uploads.insert(path.clone(), upload);
        Ok(())
    }

    fn uploads(&self) -> MutexGuard<'_, BTreeMap<Path, Upload>> {
        self.uploads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `settle` to the uploads of `files`, and lets go of each one for which it succeeds.
    fn settle(
        &self,
        files: &[Path],
        action: &'static str,
        settle: impl AsyncFn(&Upload) -> io::Result<()>,
    ) -> Result<()> {
        self.session.run(all(files.iter().map(async |file| {
            let failed = |error| {
                Error::io(
                    action,
                    &self.destination_of(file).unwrap_or_else(|| file.clone()),
                    error,
                )
            };
            let upload = self.uploads().get(file).cloned();
            settle(&upload.ok_or_else(|| failed(not_found()))?)
                .await
                .map_err(failed)?;
            self.uploads().remove(file);
            Ok(())
        })))
    }

    fn abort_below(&self, directory: &Path) -> Result<()> {
        let abort = async |upload: &Upload| {
            self.session
                .bucket
                .abort(&upload.write.key, &upload.id)
                .await
        };
        self.settle(&self.files(directory), "abort the upload of", abort)
    }

    /// Other open uploads for the keys just written are a killed run's, or a rival's that has lost.
    async fn abort_superseded(&self, written: &HashSet<String>) -> io::Result<()> {
        let store = &self.session.bucket;
        let open = store
            .open_uploads(&prefix_of(name_of(&self.destination)?))
            .await?;
        let superseded = open.iter().filter(|upload| written.contains(&upload.key));
        all(superseded.map(async |upload| {
            store
                .abort(&bucket::key(&upload.key)?, &upload.upload_id)
                .await
        }))
        .await
    }
}

impl HeldUploads for Hold {
    fn files(&self, directory: &Path) -> Vec<Path> {
        let uploads = self.uploads();
        let paths = uploads.range(directory.clone()..).map(|(path, _)| path);
        let near = paths.take_while(|path| path.as_bytes().starts_with(directory.as_bytes()));
        near.filter(|path| path.starts_with(directory))
            .cloned()
            .collect()
    }

    fn complete(&self, files: &[Path]) -> Result<()> {
        let key = |file| Some(self.uploads().get(file)?.write.key.to_string());
        let written = HashSet::from_iter(files.iter().filter_map(key));
        self.settle(files, "complete the upload of", async |upload| {
            self.session.bucket.complete(upload).await
        })?;
        // Many a user may write a bucket but not list its uploads.
        if let Err(error) = self.session.run(self.abort_superseded(&written)) {
            tracing::debug!(
                "cannot abort earlier uploads to {}: {error}",
                self.destination
            );
        }
        Ok(())
    }

    fn discard(&self, directory: &Path) -> Result<()> {
        let aborted = self.abort_below(directory);
        let bucket = &self.session.bucket;
        let deleted = self.session.run(async {
            let name = name_of(directory)?;
            let entries = bucket.list(&prefix_of(name), Depth::Flat).await?;
            bucket.delete(name, entries).await
        });
        aborted.and(deleted.map_err(|error| Error::io("delete", directory, error)))
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let Err(error) = self.abort_below(&self.area) {
            tracing::warn!("{error}");
        }
    }
}
