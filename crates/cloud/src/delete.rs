//! Deleting objects.

use std::collections::BTreeSet;
use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderMap, Method};
use md5::{Digest, Md5};
use quick_xml::escape::escape;
use serde::de::IgnoredAny;

use crate::bucket::{Bucket, all};
use crate::page::Entry;
use crate::requests::{Call, parse};

const KEYS_PER_REQUEST: usize = 1000;

impl Bucket {
    /// Deletes `entries`, which make up the file or directory `name`. The directories that they imply go
    /// too, from the deepest up, since some servers keep real ones and would go on listing them.
    pub(crate) async fn delete(&self, name: &str, entries: &[Entry]) -> io::Result<()> {
        let (mut files, mut markers) = (Vec::new(), BTreeSet::new());
        for Entry { key, .. } in entries {
            let slashes = key.match_indices('/').filter(|&(at, _)| at >= name.len());
            markers.extend(slashes.map(|(at, _)| &key[..=at]));
            files.extend((!key.ends_with('/')).then_some(&**key));
        }
        let mut markers = Vec::from_iter(markers);
        let depth = |key: &&str| key.matches('/').count();
        markers.sort_by_key(depth);
        let levels = markers.chunk_by(|a, b| depth(a) == depth(b)).rev();
        for keys in std::iter::once(&files[..]).chain(levels) {
            // XML cannot hold most control characters.
            let is_bulk = |key: &&str| {
                self.has_bulk_delete && keys.len() > 1 && !key.contains(char::is_control)
            };
            let (bulk, single): (Vec<_>, Vec<_>) = keys.iter().copied().partition(is_bulk);
            let batches = bulk.chunks(KEYS_PER_REQUEST);
            all(batches.map(|keys| self.delete_many(keys))).await?;
            all(single.iter().map(|key| self.delete_one(key))).await?;
        }
        Ok(())
    }

    /// AWS reports success for a key that is not there, and some other servers a 404.
    async fn delete_one(&self, key: &str) -> io::Result<()> {
        let call = Call {
            method: Method::DELETE,
            key,
            ..Call::default()
        };
        self.connection.send_unless_missing(call).await.map(drop)
    }

    async fn delete_many(&self, keys: &[&str]) -> io::Result<()> {
        let object = |key: &&str| format!("<Object><Key>{}</Key></Object>", escape(*key));
        let objects = String::from_iter(keys.iter().map(object));
        let body = format!("<Delete><Quiet>true</Quiet>{objects}</Delete>");
        let checksum = STANDARD.encode(Md5::digest(&body)).parse();
        let mut headers = HeaderMap::new();
        headers.insert("content-md5", checksum.map_err(io::Error::other)?);
        let call = Call {
            method: Method::POST,
            key: "",
            query: &[("delete", "")],
            headers,
            body,
        };
        parse::<IgnoredAny>(&self.connection.send(call).await?).map(drop)
    }
}
