//! Requests made without `object_store`. Its paths cannot end in a slash, as the objects that stand for
//! directories do; it does not list open uploads or copy in parts; and it would send encryption headers
//! with an abort, which takes none.

use std::io::{self, ErrorKind};

use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response, StatusCode, header};
use object_store::aws::AwsAuthorizer;
use object_store::client::{HttpClient, HttpRequest};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::de::DeserializeOwned;

use crate::connection::Connection;
use crate::error::{Fault, from_answer, from_store, innermost, not_s3};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
const RESERVED_IN_PATH: &AsciiSet = &RESERVED.remove(b'/');

/// A request about one key, or with no key about the bucket. The default method is `GET`.
#[derive(Default)]
pub(crate) struct Call<'a> {
    pub(crate) method: Method,
    pub(crate) key: &'a str,
    pub(crate) query: &'a [(&'a str, &'a str)],
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
}

impl Connection {
    /// The body of an answer that reports success.
    pub(crate) async fn send(&self, call: Call<'_>) -> io::Result<Bytes> {
        Ok(succeeded(self.answer(call).await?)?.into_body())
    }

    /// The headers of an answer that reports success; `None` if what `call` names is not there.
    pub(crate) async fn send_unless_missing(
        &self,
        call: Call<'_>,
    ) -> io::Result<Option<HeaderMap>> {
        let answer = self.answer(call).await?;
        if answer.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(succeeded(answer)?.into_parts().0.headers))
    }

    async fn answer(&self, mut call: Call<'_>) -> io::Result<Response<Bytes>> {
        let key = call.key;
        // A URL would resolve these, and so name another object.
        if key.split('/').any(|name| matches!(name, "." | "..")) {
            return Err(io::Error::new(
                ErrorKind::InvalidFilename,
                format!("the key {key:?} cannot be part of a URL"),
            ));
        }
        let mut url = format!("{}/{}", self.url, encode(key));
        for (index, (name, value)) in call.query.iter().enumerate() {
            let separator = if index == 0 { '?' } else { '&' };
            url += &format!("{separator}{name}={}", utf8_percent_encode(value, RESERVED));
        }
        if matches!(call.method, Method::PUT | Method::POST) {
            let len = call.body.len().into();
            call.headers.insert(header::CONTENT_LENGTH, len);
        }
        let request = Request::builder().method(call.method).uri(url);
        let mut request = request.body(call.body.into()).map_err(io::Error::other)?;
        *request.headers_mut() = call.headers;

        let keys = match &self.credentials {
            Some(provider) => Some(provider.get_credential().await.map_err(from_store)?),
            None => None,
        };
        let signer = keys.as_deref().map(|keys| {
            AwsAuthorizer::new(keys, "s3", &self.region).with_request_payer(self.requester_pays)
        });
        exchange(&self.transport.0, request, signer).await
    }
}

/// `key` as it is written in a URL's path.
pub(crate) fn encode(key: &str) -> PercentEncode<'_> {
    utf8_percent_encode(key, RESERVED_IN_PATH)
}

/// Signs and sends `request`.
pub(crate) async fn exchange(
    client: &HttpClient,
    mut request: HttpRequest,
    signer: Option<AwsAuthorizer<'_>>,
) -> io::Result<Response<Bytes>> {
    if let Some(signer) = signer {
        signer
            .try_authorize(&mut request, None)
            .map_err(from_store)?;
    }
    let failed = |error| io::Error::other(innermost(&error));
    let (head, body) = client.execute(request).await.map_err(failed)?.into_parts();
    Ok(Response::from_parts(
        head,
        body.bytes().await.map_err(failed)?,
    ))
}

pub(crate) fn succeeded(answer: Response<Bytes>) -> io::Result<Response<Bytes>> {
    match answer.status().is_success() {
        true => Ok(answer),
        false => Err(from_answer(answer.status(), answer.body())),
    }
}

/// Reads the body of a 200, which may hold an error all the same.
pub(crate) fn parse<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    let text = String::from_utf8_lossy(body);
    match Fault::find(&text) {
        Some(fault) => Err(fault.into_error(ErrorKind::Other)),
        None => quick_xml::de::from_str(&text).map_err(not_s3),
    }
}
