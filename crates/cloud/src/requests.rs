//! The requests that `object_store` cannot make. Its paths cannot end in a slash, as the objects that
//! stand for directories do, and it does not list open uploads.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use http::{HeaderMap, Method, Request};
use md5::{Digest, Md5};
use object_store::aws::AwsAuthorizer;
use object_store::client::{HttpClient, HttpRequest};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::bucket::Bucket;
use crate::error::{Fault, from_answer, from_store, innermost};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
const RESERVED_IN_PATH: &AsciiSet = &RESERVED.remove(b'/');

/// An object, or with no `object` the start that several keys share.
pub(crate) struct Entry {
    pub(crate) key: String,
    pub(crate) object: Option<Object>,
}

#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub(crate) len: u64,
    pub(crate) modified: SystemTime,
}

pub(crate) struct Page {
    /// The objects in the server's order, and then the shared starts.
    pub(crate) entries: Vec<Entry>,
    /// Asks for the next page, if there is one.
    pub(crate) token: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listing {
    #[serde(default)]
    contents: Vec<Listed>,
    #[serde(default)]
    common_prefixes: Vec<Shared>,
    /// Required, so that some other XML is not taken for an empty listing.
    is_truncated: bool,
    next_continuation_token: Option<String>,
    encoding_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    key: String,
    size: u64,
    last_modified: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Shared {
    prefix: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct OpenUploads {
    #[serde(default)]
    upload: Vec<OpenUpload>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct OpenUpload {
    pub(crate) key: String,
    pub(crate) upload_id: String,
}

impl Bucket {
    /// One page of `ListObjectsV2`, with `query` as its parameters.
    pub(crate) async fn list_page(&self, query: &[(&str, &str)]) -> io::Result<Page> {
        let query = [&[("list-type", "2"), ("encoding-type", "url")], query].concat();
        let listing: Listing = parse(
            &self
                .send(Method::GET, "", &query, HeaderMap::new(), String::new())
                .await?,
        )?;
        let token = listing
            .next_continuation_token
            .filter(|token| listing.is_truncated && !token.is_empty());
        if listing.is_truncated && token.is_none() {
            return Err(io::Error::other(
                "the server does not support version 2 of listing",
            ));
        }
        let decode = |key: String| match &listing.encoding_type {
            Some(_) if key.contains(['%', '+']) => {
                let key = key.replace('+', " ");
                percent_decode_str(&key)
                    .decode_utf8()
                    .map(Cow::into_owned)
                    .map_err(io::Error::other)
            }
            _ => Ok(key),
        };
        let mut entries = Vec::new();
        for listed in listing.contents {
            let modified: jiff::Timestamp =
                listed.last_modified.parse().map_err(io::Error::other)?;
            let object = Some(Object {
                len: listed.size,
                modified: modified.into(),
            });
            entries.push(Entry {
                key: decode(listed.key)?,
                object,
            });
        }
        for shared in listing.common_prefixes {
            entries.push(Entry {
                key: decode(shared.prefix)?,
                object: None,
            });
        }
        Ok(Page { entries, token })
    }

    /// The first thousand uploads that are open for keys that start with `prefix`.
    pub(crate) async fn open_uploads(&self, prefix: &str) -> io::Result<Vec<OpenUpload>> {
        let query = [("uploads", ""), ("prefix", prefix)];
        let answer = self
            .send(Method::GET, "", &query, HeaderMap::new(), String::new())
            .await?;
        Ok(parse::<OpenUploads>(&answer)?.upload)
    }

    /// Makes the empty object whose key, `prefix`, ends in a slash, as S3A does for a directory.
    pub(crate) async fn put_marker(&self, prefix: &str) -> io::Result<()> {
        let mut headers = self.marker_headers.clone();
        headers.insert("content-length", 0.into());
        self.send(Method::PUT, prefix, &[], headers, String::new())
            .await
            .map(drop)
    }

    pub(crate) async fn delete_one(&self, key: &str) -> io::Result<()> {
        self.send(Method::DELETE, key, &[], HeaderMap::new(), String::new())
            .await
            .map(drop)
    }

    /// Deletes up to a thousand objects.
    pub(crate) async fn delete_many(&self, keys: &[String]) -> io::Result<()> {
        let object = |key| {
            format!(
                "<Object><Key>{}</Key></Object>",
                quick_xml::escape::escape(key)
            )
        };
        let objects = String::from_iter(keys.iter().map(|key| object(key.as_str())));
        let body = format!("<Delete><Quiet>true</Quiet>{objects}</Delete>");
        let checksum = STANDARD.encode(Md5::digest(&body)).try_into();
        let mut headers = HeaderMap::new();
        headers.insert("content-md5", checksum.map_err(io::Error::other)?);
        let answer = self
            .send(Method::POST, "", &[("delete", "")], headers, body)
            .await?;
        match Fault::find(&String::from_utf8_lossy(&answer)) {
            Some(fault) if fault.code == "AccessDenied" => {
                Err(fault.into_error(ErrorKind::PermissionDenied))
            }
            Some(fault) => Err(fault.into_error(ErrorKind::Other)),
            None => Ok(()),
        }
    }

    async fn send(
        &self,
        method: Method,
        key: &str,
        query: &[(&str, &str)],
        headers: HeaderMap,
        body: String,
    ) -> io::Result<Bytes> {
        // A URL would resolve these, and so name another object.
        if key.split('/').any(|name| matches!(name, "." | "..")) {
            return Err(io::Error::new(
                ErrorKind::InvalidFilename,
                format!("the key {key:?} cannot be part of a URL"),
            ));
        }
        let connection = &self.connection;
        let mut url = format!(
            "{}/{}",
            connection.url,
            utf8_percent_encode(key, RESERVED_IN_PATH)
        );
        for (index, (name, value)) in query.iter().enumerate() {
            let separator = if index == 0 { '?' } else { '&' };
            url += &format!("{separator}{name}={}", utf8_percent_encode(value, RESERVED));
        }
        let mut request = Request::builder().method(method).uri(url).body(body.into());
        if let Ok(request) = &mut request {
            *request.headers_mut() = headers;
        }
        let keys = match &connection.credentials {
            Some(provider) => Some(provider.get_credential().await.map_err(from_store)?),
            None => None,
        };
        let signer = keys.as_deref().map(|keys| {
            AwsAuthorizer::new(keys, "s3", &connection.region)
                .with_request_payer(connection.requester_pays)
        });
        exchange(&connection.transport.0, request, signer).await
    }
}

/// Signs and sends `request`, and gives the body of an answer that reports success.
pub(crate) async fn exchange(
    client: &HttpClient,
    request: http::Result<HttpRequest>,
    signer: Option<AwsAuthorizer<'_>>,
) -> io::Result<Bytes> {
    let mut request = request.map_err(io::Error::other)?;
    if let Some(signer) = signer {
        signer
            .try_authorize(&mut request, None)
            .map_err(from_store)?;
    }
    let failed = |error| io::Error::other(innermost(&error));
    let (head, body) = client.execute(request).await.map_err(failed)?.into_parts();
    let body = body.bytes().await.map_err(failed)?;
    if head.status.is_success() {
        Ok(body)
    } else {
        Err(from_answer(head.status, &body))
    }
}

pub(crate) fn parse<T: DeserializeOwned>(answer: &[u8]) -> io::Result<T> {
    quick_xml::de::from_str(&String::from_utf8_lossy(answer))
        .map_err(|error| io::Error::other(format!("the server's answer is not S3's: {error}")))
}
