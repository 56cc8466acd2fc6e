//! Uploads that stay open until a job commits.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use howdah_fs::{Error, Existing, HeldUploads, Path, Result};
use object_store::GetOptions;
use serde::Deserialize;

use crate::bucket::{Upload, Write, all, key};
use crate::error::{already_exists, from_store, not_found};
use crate::listing::Depth;
use crate::requests::{Call, parse};
use crate::session::Session;
use crate::tree::{name_of, prefix_of};

/// The directory in the area that has an object for each upload, holding its key and its id on two lines.
const NOTES: &str = "_uploads";

/// A page of an answer to `ListMultipartUploads`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct OpenUploads {
    #[serde(default)]
    upload: Vec<OpenUpload>,
    #[serde(default)]
    is_truncated: bool,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "PascalCase")]
struct OpenUpload {
    key: String,
    upload_id: String,
}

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

    /// Leaves word of `upload` in the area, in case this process is killed.
    pub(crate) fn note(&self, upload: &Upload) -> io::Result<()> {
        let path = self.area.child(NOTES).child(&upload.write.id);
        let write = Write::new(name_of(&path)?, Existing::Replace)?;
        let note = format!("{}\n{}", upload.write.key, upload.id);
        self.session
            .run(self.session.bucket.put(&write, note.into()))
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
        let bucket = &self.session.bucket;
        let abort =
            async |upload: &Upload| bucket.abort(upload.write.key.as_ref(), &upload.id).await;
        self.settle(&self.files(directory), "abort the upload of", abort)
    }

    async fn abort_noted(&self) -> io::Result<()> {
        let bucket = &self.session.bucket;
        let prefix = prefix_of(name_of(&self.area.child(NOTES))?);
        let mut notes = bucket.list(&prefix, Depth::Flat).await?;
        notes.retain(|note| note.key != prefix);
        all(notes.iter().map(async |note| {
            let answer = bucket.get(&key(&note.key)?, GetOptions::new()).await?;
            let note = answer.bytes().await.map_err(from_store)?;
            match String::from_utf8_lossy(&note).split_once('\n') {
                Some((key, id)) if !id.is_empty() => bucket.abort(key, id).await,
                _ => Ok(()),
            }
        }))
        .await
    }

    /// Other open uploads for the keys just written can never complete. They are a rival's that has lost,
    /// a killed run's on another machine, or our own, begun by a request whose answer was lost.
    async fn abort_superseded(&self, written: &HashSet<String>) -> io::Result<()> {
        let bucket = &self.session.bucket;
        let prefix = prefix_of(name_of(&self.destination)?);
        let mut last = OpenUpload::default();
        loop {
            let mut query = vec![
                ("uploads", ""),
                ("prefix", &*prefix),
                ("key-marker", &*last.key),
                ("upload-id-marker", &*last.upload_id),
            ];
            query.retain(|&(name, value)| name == "uploads" || !value.is_empty());
            let call = Call {
                query: &query,
                ..Call::default()
            };
            let mut page: OpenUploads = parse(&bucket.connection.send(call).await?)?;
            let superseded = page
                .upload
                .iter()
                .filter(|open| written.contains(&open.key));
            all(superseded.map(|open| bucket.abort(&open.key, &open.upload_id))).await?;
            match page.upload.pop() {
                Some(open) if page.is_truncated && open != last => last = open,
                _ => return Ok(()),
            }
        }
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
        let key_of = |file| Some(self.uploads().get(file)?.write.key.to_string());
        let written = HashSet::from_iter(files.iter().filter_map(key_of));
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

    fn abort_inherited(&self) -> Result<()> {
        let aborted = self.session.run(self.abort_noted());
        aborted.map_err(|error| Error::io("abort the uploads to", &self.destination, error))
    }

    fn discard(&self, directory: &Path) -> Result<()> {
        self.abort_below(directory)?;
        let bucket = &self.session.bucket;
        let deleted = self.session.run(async {
            let name = name_of(directory)?;
            let entries = bucket.list(&prefix_of(name), Depth::Flat).await?;
            bucket.delete(name, &entries).await
        });
        deleted.map_err(|error| Error::io("delete", directory, error))
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let Err(error) = self.abort_below(&self.area) {
            tracing::warn!("{error}");
        }
    }
}
