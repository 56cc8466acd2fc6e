//! Copying an object within the server.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;

use howdah_fs::Existing;
use http::{HeaderMap, HeaderValue, Method};
use object_store::multipart::PartId;
use serde::Deserialize;

use crate::bucket::{Bucket, Head, METADATA_PREFIX, STORAGE_CLASS, Upload, Write, all};
use crate::error::not_found;
use crate::requests::{Call, encode, parse};
use crate::settings::{ALGORITHM_HEADER, Encryption, KMS_KEY_HEADER};

const MAX_PARTS: u64 = 10_000;

/// What describes an object, besides its owner's own metadata.
const DESCRIPTION: [&str; 7] = [
    "cache-control",
    "content-disposition",
    "content-encoding",
    "content-language",
    "content-type",
    "expires",
    STORAGE_CLASS,
];

#[derive(Deserialize)]
struct Copied {
    #[serde(rename = "ETag")]
    version: String,
}

impl Bucket {
    /// As in S3A, the copy keeps the original's metadata, storage class and KMS key.
    pub(crate) async fn copy(&self, from: &str, to: &str) -> io::Result<()> {
        let original = self.head(from).await?.ok_or_else(not_found)?;
        let (mut headers, source) = (self.headers_like(&original), self.source(from, &original)?);
        let len = original.object.len;
        if len <= self.largest_copy {
            headers.extend(source);
            return self.send_copy(to, &[], headers).await.map(drop);
        }
        let write = Write::new(to, Existing::Replace)?;
        let mut upload = self.start_upload(&write, headers).await?;
        let outcome = async {
            upload.parts = self.copy_parts(&upload, &source, len).await?;
            self.complete(&upload).await
        };
        let Err(error) = outcome.await else {
            return Ok(());
        };
        self.abort(to, &upload.id).await.and(Err(error))
    }

    async fn copy_parts(
        &self,
        upload: &Upload,
        source: &HeaderMap,
        len: u64,
    ) -> io::Result<Vec<PartId>> {
        let size = self.largest_copy.max(len.div_ceil(MAX_PARTS));
        let parts = RefCell::new(BTreeMap::new());
        all((1..=len.div_ceil(size)).map(async |number| {
            let range = format!(
                "bytes={}-{}",
                (number - 1) * size,
                len.min(number * size) - 1
            );
            let mut headers = self.connection.encryption.key_headers("");
            headers.extend(source.clone());
            headers.insert("x-amz-copy-source-range", header_value(&range)?);
            let query = [
                ("partNumber", &*number.to_string()),
                ("uploadId", &upload.id),
            ];
            let key = upload.write.key.as_ref();
            let content_id = self.send_copy(key, &query, headers).await?.version;
            parts.borrow_mut().insert(number, PartId { content_id });
            io::Result::Ok(())
        }))
        .await?;
        Ok(parts.into_inner().into_values().collect())
    }

    async fn send_copy(
        &self,
        key: &str,
        query: &[(&str, &str)],
        headers: HeaderMap,
    ) -> io::Result<Copied> {
        let call = Call {
            method: Method::PUT,
            key,
            query,
            headers,
            ..Call::default()
        };
        parse(&self.connection.send(call).await?)
    }

    /// The headers that name this version of the object at `key` as what to copy.
    fn source(&self, key: &str, head: &Head) -> io::Result<HeaderMap> {
        let mut headers = self.connection.encryption.key_headers("copy-source-");
        let name = format!("{}/{}", self.connection.bucket(), encode(key));
        headers.insert("x-amz-copy-source", header_value(&name)?);
        if let Some(version) = head.version() {
            headers.insert("x-amz-copy-source-if-match", header_value(version)?);
        }
        Ok(headers)
    }

    fn headers_like(&self, original: &Head) -> HeaderMap {
        let keeps_key = original.headers.contains_key(KMS_KEY_HEADER)
            && !matches!(self.connection.encryption, Encryption::CustomerKey(_));
        let is_kept = |name: &str| {
            DESCRIPTION.contains(&name)
                || name.starts_with(METADATA_PREFIX)
                || (keeps_key && [ALGORITHM_HEADER, KMS_KEY_HEADER].contains(&name))
        };
        let mut headers = self.creation_headers.clone();
        for (name, value) in &original.headers {
            if is_kept(name.as_str()) {
                headers.insert(name, value.clone());
            }
        }
        headers
    }
}

fn header_value(text: &str) -> io::Result<HeaderValue> {
    text.parse().map_err(io::Error::other)
}
