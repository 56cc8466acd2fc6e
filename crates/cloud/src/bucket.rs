//! Objects and uploads in one bucket.

use std::io::{self, ErrorKind};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use howdah_fs::{Existing, Result};
use http::{HeaderMap, HeaderValue, Method, header};
use object_store::aws::AmazonS3;
use object_store::multipart::{MultipartStore, PartId};
use object_store::path::Path as Key;
use object_store::{
    Attribute, Attributes, GetOptions, GetResult, ObjectStore, PutMode, PutOptions,
};
use serde::Deserialize;

use crate::connection::{Connection, retries_up_to};
use crate::error::{already_exists, from_store, not_s3};
use crate::page::Object;
use crate::requests::{Call, parse};
use crate::retry::Retrying;
use crate::settings::Settings;

/// Marks an object as the result of one write. When an answer is lost and the repeated request is refused,
/// only this tells our own first try from somebody else's object.
const WRITE_ID: &str = "x-amz-meta-howdah-write-id";
pub(crate) const METADATA_PREFIX: &str = "x-amz-meta-";
pub(crate) const STORAGE_CLASS: &str = "x-amz-storage-class";
/// In base64.
const SHA256_OF_NOTHING: &str = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=";

const CONCURRENT_REQUESTS: usize = 32;

/// S3's limits on a part. The larger is also the most that it copies in one request.
pub(crate) const SMALLEST_PART: u64 = 5 << 20;
pub(crate) const LARGEST_PART: u64 = 5 << 30;
/// In place of S3A's 64 MiB, which it keeps on disk.
const DEFAULT_PART: u64 = 8 << 20;

pub(crate) struct Bucket {
    pub(crate) connection: Connection,
    /// What a request for a new object carries: its encryption, grants and storage class.
    pub(crate) creation_headers: HeaderMap,
    pub(crate) part_size: u64,
    pub(crate) parts_in_memory: u64,
    /// A larger object is copied in parts.
    pub(crate) largest_copy: u64,
    /// The most keys to ask for in one page of a listing.
    pub(crate) page_size: usize,
    pub(crate) has_bulk_delete: bool,
    has_conditional_writes: bool,
    store: AmazonS3,
    /// The same, with `creation_headers`.
    creator: AmazonS3,
    /// The same, for completing an upload only if its key is free.
    completer: AmazonS3,
}

/// What the server says of an object without sending it.
pub(crate) struct Head {
    pub(crate) object: Object,
    pub(crate) headers: HeaderMap,
}

impl Head {
    pub(crate) fn version(&self) -> Option<&str> {
        self.headers.get(header::ETAG)?.to_str().ok()
    }
}

/// One attempt to write one object.
#[derive(Clone)]
pub(crate) struct Write {
    pub(crate) key: Key,
    pub(crate) id: String,
    existing: Existing,
}

impl Write {
    pub(crate) fn new(name: &str, existing: Existing) -> io::Result<Self> {
        let id = format!("{:032x}", rand::random::<u128>());
        let key = key(name)?;
        Ok(Self { key, id, existing })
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
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        let mut connection = Connection::new(settings)?;
        connection.transport.0 = Retrying::around(connection.transport.0, settings)?;
        let store = |headers| connection.store(retries_up_to(0), headers);
        let creation_headers = settings.creation_headers(&connection.encryption)?;
        let part_size = match settings.is_chosen("multipart.size") {
            true => settings.bytes("multipart.size", DEFAULT_PART, SMALLEST_PART)?,
            false => DEFAULT_PART,
        };
        let largest_copy = settings.bytes("multipart.threshold", 128 << 20, SMALLEST_PART)?;
        Ok(Self {
            store: store(HeaderMap::new())?,
            creator: store(creation_headers.clone())?,
            completer: store(HeaderMap::from_iter([(
                header::IF_NONE_MATCH,
                HeaderValue::from_static("*"),
            )]))?,
            creation_headers,
            part_size: part_size.min(LARGEST_PART),
            parts_in_memory: settings.count("fast.upload.active.blocks", 4, 1)? as u64,
            largest_copy: largest_copy.min(LARGEST_PART),
            page_size: settings.count("paging.maximum", 5000, 1)?,
            has_conditional_writes: settings.flag("create.conditional.enabled", true)?,
            has_bulk_delete: settings.flag("multiobjectdelete.enable", true)?,
            connection,
        })
    }

    pub(crate) async fn head(&self, key: &str) -> io::Result<Option<Head>> {
        let call = Call {
            method: Method::HEAD,
            key,
            headers: self.connection.encryption.key_headers(""),
            ..Call::default()
        };
        let Some(headers) = self.connection.send_unless_missing(call).await? else {
            return Ok(None);
        };
        let text = |name| headers.get(name)?.to_str().ok();
        let len = text(header::CONTENT_LENGTH).and_then(|len| len.parse().ok());
        let modified = text(header::LAST_MODIFIED)
            .and_then(|time| jiff::fmt::rfc2822::parse(time).ok())
            .map(|time| time.timestamp());
        let object = Object {
            len: len.ok_or_else(|| not_s3("it gives no length"))?,
            modified: modified.unwrap_or_default().into(),
        };
        Ok(Some(Head { object, headers }))
    }

    pub(crate) async fn get(&self, key: &Key, options: GetOptions) -> io::Result<GetResult> {
        self.store.get_opts(key, options).await.map_err(from_store)
    }

    pub(crate) async fn put(&self, write: &Write, bytes: Bytes) -> io::Result<()> {
        let write_id = Attribute::Metadata(WRITE_ID[METADATA_PREFIX.len()..].into());
        let options = PutOptions {
            mode: match self.is_conditional(write) {
                true => PutMode::Create,
                false => PutMode::Overwrite,
            },
            attributes: Attributes::from_iter([(write_id, write.id.clone())]),
            ..PutOptions::default()
        };
        let outcome = self.creator.put_opts(&write.key, bytes.into(), options);
        self.settle(write, outcome.await.map(drop)).await
    }

    /// Makes the empty object whose key, `prefix`, ends in a slash, as S3A does for a directory.
    pub(crate) async fn put_marker(&self, prefix: &str) -> io::Result<()> {
        let mut headers = self.creation_headers.clone();
        headers.remove(STORAGE_CLASS);
        let kind = HeaderValue::from_static("application/x-directory");
        headers.insert(header::CONTENT_TYPE, kind);
        if self.connection.checksum.is_some() {
            let checksum = HeaderValue::from_static(SHA256_OF_NOTHING);
            headers.insert("x-amz-checksum-sha256", checksum);
        }
        let call = Call {
            method: Method::PUT,
            key: prefix,
            headers,
            ..Call::default()
        };
        self.connection.send(call).await.map(drop)
    }

    /// Opens an upload for a new object, whose parts [`put_part`](Self::put_part) sends.
    pub(crate) async fn start_writing(&self, write: &Write) -> io::Result<Upload> {
        let mut headers = self.creation_headers.clone();
        if let Some(checksum) = self.connection.checksum {
            let name = checksum.to_string().to_ascii_uppercase();
            headers.insert(
                "x-amz-checksum-algorithm",
                name.parse().map_err(io::Error::other)?,
            );
        }
        self.start_upload(write, headers).await
    }

    /// Opens an upload for an object that is to have `headers`.
    pub(crate) async fn start_upload(
        &self,
        write: &Write,
        mut headers: HeaderMap,
    ) -> io::Result<Upload> {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Started {
            upload_id: String,
        }
        headers.insert(WRITE_ID, write.id.parse().map_err(io::Error::other)?);
        let call = Call {
            method: Method::POST,
            key: write.key.as_ref(),
            query: &[("uploads", "")],
            headers,
            ..Call::default()
        };
        Ok(Upload {
            write: write.clone(),
            id: parse::<Started>(&self.connection.send(call).await?)?.upload_id,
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
        let part = self.store.put_part(key, upload, index, bytes.into());
        part.await.map_err(from_store)
    }

    pub(crate) async fn complete(&self, upload: &Upload) -> io::Result<()> {
        let Upload { write, id, parts } = upload;
        let store = match self.is_conditional(write) {
            true => &self.completer,
            false => &self.store,
        };
        let outcome = store.complete_multipart(&write.key, id, parts.clone());
        self.settle(write, outcome.await.map(drop)).await
    }

    /// An upload that is no longer open is no error.
    pub(crate) async fn abort(&self, key: &str, upload: &str) -> io::Result<()> {
        let call = Call {
            method: Method::DELETE,
            key,
            query: &[("uploadId", upload)],
            ..Call::default()
        };
        self.connection.send_unless_missing(call).await.map(drop)
    }

    fn is_conditional(&self, write: &Write) -> bool {
        write.existing == Existing::Refuse && self.has_conditional_writes
    }

    /// A write that seems to have failed has not if its object is there.
    async fn settle(&self, write: &Write, outcome: object_store::Result<()>) -> io::Result<()> {
        let Err(error) = outcome.map_err(from_store) else {
            return Ok(());
        };
        match self.head(write.key.as_ref()).await {
            Ok(Some(head)) if head.headers.get(WRITE_ID).is_some_and(|id| *id == write.id) => {
                Ok(())
            }
            _ if error.kind() == ErrorKind::AlreadyExists => Err(already_exists()),
            _ => Err(error),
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
