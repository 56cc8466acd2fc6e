//! Objects and uploads in one bucket.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use howdah_fs::{Error, Existing, Result};
use http::{HeaderMap, HeaderValue, header};
use object_store::aws::AmazonS3;
use object_store::multipart::{MultipartStore, PartId};
use object_store::path::Path as Key;
use object_store::{
    Attribute, Attributes, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutOptions,
};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

use crate::connection::{Connection, retries_up_to};
use crate::error::{already_exists, from_store, optional};
use crate::requests::Entry;
use crate::retry::Retrying;
use crate::settings::Settings;

/// Marks an object as the result of one write. When an answer is lost and the repeated request is refused,
/// only this tells our own first try from somebody else's object.
const WRITE_ID: Attribute = Attribute::Metadata(std::borrow::Cow::Borrowed("howdah-write-id"));

const CONCURRENT_REQUESTS: usize = 32;
const KEYS_PER_DELETE: usize = 1000;
const MAX_THREADS: usize = 8;
const SMALLEST_PART: u64 = 5 << 20;
/// In place of S3A's 64 MiB, which it keeps on disk.
const DEFAULT_PART: u64 = 8 << 20;

/// A bucket, and the threads that talk to it. Tasks hold only the bucket, since a runtime cannot be
/// dropped by one of its own tasks.
pub(crate) struct Session {
    pub(crate) bucket: Arc<Bucket>,
    runtime: Runtime,
}

impl Session {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        let bucket = Arc::new(Bucket::new(settings)?);
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores.min(MAX_THREADS))
            .thread_name("s3")
            .enable_all()
            .build()
            .map_err(|error| Error::io("connect to", &settings.root, error))?;
        runtime.block_on(bucket.connection.check_credentials())?;
        Ok(Self { bucket, runtime })
    }

    pub(crate) fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    /// Starts `work` in the background.
    pub(crate) fn start<T, F>(
        &self,
        work: impl FnOnce(Arc<Bucket>) -> F,
    ) -> JoinHandle<io::Result<T>>
    where
        T: Send + 'static,
        F: Future<Output = io::Result<T>> + Send + 'static,
    {
        self.runtime.spawn(work(Arc::clone(&self.bucket)))
    }
}

pub(crate) struct Bucket {
    pub(crate) connection: Connection,
    pub(crate) marker_headers: HeaderMap,
    pub(crate) part_size: usize,
    pub(crate) parts_in_flight: usize,
    /// How many keys to ask for in one page of a listing.
    pub(crate) page_size: usize,
    store: AmazonS3,
    /// The same, with the headers that only a request for a new object may have.
    creator: AmazonS3,
    /// The same, for completing an upload only if its key is free.
    completer: AmazonS3,
    has_conditional_writes: bool,
    has_bulk_delete: bool,
}

/// One attempt to write one object.
#[derive(Clone)]
pub(crate) struct Write {
    pub(crate) key: Key,
    existing: Existing,
    id: String,
}

impl Write {
    pub(crate) fn new(key: Key, existing: Existing) -> Self {
        let id = format!("{:032x}", rand::random::<u128>());
        Self { key, existing, id }
    }

    fn attributes(&self) -> Attributes {
        Attributes::from_iter([(WRITE_ID, self.id.clone())])
    }
}

/// An open multipart upload.
#[derive(Clone)]
pub(crate) struct Upload {
    pub(crate) write: Write,
    pub(crate) id: String,
    pub(crate) parts: Vec<PartId>,
}

impl Bucket {
    fn new(settings: &Settings<'_>) -> Result<Self> {
        let mut connection = Connection::new(settings)?;
        connection.transport.0 = Retrying::around(connection.transport.0, settings)?;
        let store = |headers| connection.store(retries_up_to(0), headers);
        let mut marker_headers = settings.creation_headers(connection.encryption.headers())?;
        marker_headers.remove("x-amz-storage-class");
        marker_headers.insert(
            header::CONTENT_TYPE,
            HeaderValue::from_static("application/x-directory"),
        );
        let part_size = match settings.is_chosen("multipart.size") {
            true => settings.bytes("multipart.size", DEFAULT_PART, SMALLEST_PART)?,
            false => DEFAULT_PART,
        };
        Ok(Self {
            store: store(HeaderMap::new())?,
            creator: store(settings.creation_headers(Vec::new())?)?,
            completer: store(HeaderMap::from_iter([(
                header::IF_NONE_MATCH,
                HeaderValue::from_static("*"),
            )]))?,
            marker_headers,
            part_size: part_size as usize,
            parts_in_flight: settings.count("fast.upload.active.blocks", 4, 1)?,
            page_size: settings.count("paging.maximum", 5000, 1)?,
            has_conditional_writes: settings.flag("create.conditional.enabled", true)?,
            has_bulk_delete: settings.flag("multiobjectdelete.enable", true)?,
            connection,
        })
    }

    pub(crate) async fn head(&self, key: &Key) -> io::Result<Option<ObjectMeta>> {
        optional(self.store.head(key).await.map_err(from_store))
    }

    /// Those bytes of `range` that the object has, provided that it is still the `version` given.
    pub(crate) async fn get(
        &self,
        key: &Key,
        range: Range<u64>,
        version: Option<String>,
    ) -> io::Result<(ObjectMeta, Bytes)> {
        let options = GetOptions::new()
            .with_range(Some(range))
            .with_if_match(version);
        let answer = self
            .store
            .get_opts(key, options)
            .await
            .map_err(from_store)?;
        Ok((
            answer.meta.clone(),
            answer.bytes().await.map_err(from_store)?,
        ))
    }

    pub(crate) async fn put(&self, write: &Write, bytes: Bytes) -> io::Result<()> {
        let options = PutOptions {
            mode: if self.is_conditional(write) {
                PutMode::Create
            } else {
                PutMode::Overwrite
            },
            attributes: write.attributes(),
            ..PutOptions::default()
        };
        let outcome = self
            .creator
            .put_opts(&write.key, bytes.into(), options)
            .await;
        self.settle(write, outcome.map(drop)).await
    }

    /// Copies an object of up to 5 GiB.
    pub(crate) async fn copy(&self, from: &Key, to: &Key) -> io::Result<()> {
        self.creator.copy(from, to).await.map_err(from_store)
    }

    pub(crate) async fn start_upload(&self, write: &Write) -> io::Result<Upload> {
        let id = self
            .creator
            .create_multipart_opts(&write.key, write.attributes().into())
            .await;
        Ok(Upload {
            write: write.clone(),
            id: id.map_err(from_store)?,
            parts: Vec::new(),
        })
    }

    pub(crate) async fn put_part(
        &self,
        key: &Key,
        upload: &String,
        index: usize,
        bytes: Bytes,
    ) -> io::Result<PartId> {
        self.store
            .put_part(key, upload, index, bytes.into())
            .await
            .map_err(from_store)
    }

    pub(crate) async fn complete(&self, upload: &Upload) -> io::Result<()> {
        let Upload { write, id, parts } = upload;
        let store = if self.is_conditional(write) {
            &self.completer
        } else {
            &self.store
        };
        let outcome = store
            .complete_multipart(&write.key, id, parts.clone())
            .await;
        self.settle(write, outcome.map(drop)).await
    }

    /// An upload that is no longer open is no error.
    pub(crate) async fn abort(&self, key: &Key, upload: &String) -> io::Result<()> {
        match self.store.abort_multipart(key, upload).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            aborted => aborted.map_err(from_store),
        }
    }

    /// Deletes `entries`, which make up the file or directory `name`. The directories that they imply go
    /// too, from the deepest up, since some servers keep real ones and would go on listing them.
    pub(crate) async fn delete(&self, name: &str, entries: Vec<Entry>) -> io::Result<()> {
        let mut markers = BTreeSet::new();
        for Entry { key, .. } in &entries {
            let slashes = key.match_indices('/').filter(|&(at, _)| at >= name.len());
            markers.extend(slashes.map(|(at, _)| &key[..=at]));
        }
        let mut markers = Vec::from_iter(markers.into_iter().map(str::to_owned));
        let keys = entries.into_iter().map(|entry| entry.key);
        let files = Vec::from_iter(keys.filter(|key| !key.ends_with('/')));
        let depth = |key: &String| key.matches('/').count();
        markers.sort_by_key(depth);
        let levels = markers.chunk_by(|a, b| depth(a) == depth(b)).rev();
        for keys in std::iter::once(&files[..]).chain(levels) {
            if self.has_bulk_delete && keys.len() > 1 {
                all(keys
                    .chunks(KEYS_PER_DELETE)
                    .map(|keys| self.delete_many(keys)))
                .await?;
            } else {
                all(keys.iter().map(|key| self.delete_one(key))).await?;
            }
        }
        Ok(())
    }

    fn is_conditional(&self, write: &Write) -> bool {
        write.existing == Existing::Refuse && self.has_conditional_writes
    }

    /// A write that seems to have failed has not if its object is there.
    async fn settle(&self, write: &Write, outcome: object_store::Result<()>) -> io::Result<()> {
        let Err(error) = outcome else {
            return Ok(());
        };
        let found = self
            .store
            .get_opts(&write.key, GetOptions::new().with_head(true))
            .await;
        match from_store(error) {
            _ if found.is_ok_and(|found| {
                found
                    .attributes
                    .get(&WRITE_ID)
                    .is_some_and(|id| id.as_ref() == write.id)
            }) =>
            {
                Ok(())
            }
            error if error.kind() == ErrorKind::AlreadyExists => Err(already_exists()),
            error => Err(error),
        }
    }
}

/// Runs `requests` side by side. After an error it starts no more, but waits for those under way, so that
/// none takes effect while the caller is cleaning up.
pub(crate) async fn all<E>(
    requests: impl Iterator<Item = impl Future<Output = Result<(), E>>>,
) -> Result<(), E> {
    let has_failed = std::cell::Cell::new(false);
    let mut outcomes = stream::iter(requests.take_while(|_| !has_failed.get()))
        .buffer_unordered(CONCURRENT_REQUESTS);
    let mut first = Ok(());
    while let Some(outcome) = outcomes.next().await {
        first = first.and(outcome);
        has_failed.set(first.is_err());
    }
    first
}

/// A key that `object_store` can send.
pub(crate) fn key(text: &str) -> io::Result<Key> {
    Key::parse(text).map_err(|_| {
        io::Error::new(
            ErrorKind::InvalidFilename,
            format!("the key {text:?} has a control character or an empty part"),
        )
    })
}
