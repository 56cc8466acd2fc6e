//! Sending a request until it is answered whole.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use howdah_fs::Result;
use http::{Method, StatusCode};
use object_store::client::{
    HttpClient, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use tokio::sync::Semaphore;

use crate::error::{Fault, innermost, is_untrusted};
use crate::settings::Settings;

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Well short of the 15 minutes for which a signature is good.
const LONGEST_EFFORT: Duration = Duration::from_secs(600);
/// A pause this long is worth explaining.
const NOTICEABLE_PAUSE: Duration = Duration::from_secs(1);

/// Repeats any request, so each must be harmless when it is carried out twice. It holds the answer in
/// memory until that is whole, since `object_store` retries none that breaks off but an object's bytes.
#[derive(Debug)]
pub(crate) struct Retrying {
    client: HttpClient,
    in_flight: Semaphore,
    on_failure: Budget,
    on_throttling: Budget,
}

/// Marks a request whose answer is handed on as it arrives. The caller deals with one that breaks off.
#[derive(Clone, Copy)]
pub(crate) struct Streamed;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub(crate) retries: usize,
    pub(crate) pause: Duration,
}

impl Budget {
    pub(crate) fn on_failure(settings: &Settings<'_>) -> Result<Self> {
        Ok(Self {
            retries: settings.count("retry.limit", 7, 0)?,
            pause: settings.duration("retry.interval", Duration::from_millis(500))?,
        })
    }

    fn on_throttling(settings: &Settings<'_>) -> Result<Self> {
        Ok(Self {
            retries: settings.count("retry.throttle.limit", 20, 0)?,
            pause: settings.duration("retry.throttle.interval", Duration::from_millis(100))?,
        })
    }

    /// How long to wait before the next try, if there is one.
    pub(crate) fn spend(&mut self) -> Option<Duration> {
        self.retries = self.retries.checked_sub(1)?;
        let pause = self.pause.min(LONGEST_PAUSE);
        self.pause = pause * 2;
        Some(pause.mul_f64(rand::random_range(0.5..1.0)))
    }
}

impl Retrying {
    pub(crate) fn around(client: HttpClient, settings: &Settings<'_>) -> Result<HttpClient> {
        Ok(HttpClient::new(Self {
            client,
            in_flight: Semaphore::new(settings.count("threads.max", 96, 1)?),
            on_failure: Budget::on_failure(settings)?,
            on_throttling: Budget::on_throttling(settings)?,
        }))
    }

    /// The answer, and the status that it means.
    async fn send_once(
        &self,
        request: &HttpRequest,
    ) -> Result<(HttpResponse, StatusCode), HttpError> {
        let _turn = self.in_flight.acquire().await;
        let (mut head, body) = self.client.execute(request.clone()).await?.into_parts();
        // `object_store` would refuse an object for such metadata, as for a file name with an accent.
        let unreadable = head
            .headers
            .iter()
            .filter(|(_, value)| value.to_str().is_err());
        for name in Vec::from_iter(unreadable.map(|(name, _)| name.clone())) {
            head.headers.remove(name);
        }
        let status = head.status;
        if status.is_success() && request.extensions().get::<Streamed>().is_some() {
            return Ok((HttpResponse::from_parts(head, body), status));
        }
        let body = body.bytes().await?;
        let status = meant_status(request.method(), status, &body);
        Ok((HttpResponse::from_parts(head, body.into()), status))
    }
}

#[async_trait]
impl HttpService for Retrying {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let (mut on_failure, mut on_throttling) = (self.on_failure, self.on_throttling);
        let started = Instant::now();
        loop {
            let answer = self.send_once(&request).await;
            let (pause, trouble) = match &answer {
                Err(error)
                    if error.kind() == HttpErrorKind::InvalidRequest || is_untrusted(error) =>
                {
                    (None, String::new())
                }
                Err(error) => (on_failure.spend(), innermost(error)),
                Ok((_, status)) => match status.as_u16() {
                    429 | 503 => (on_throttling.spend(), status.to_string()),
                    408 | 500 | 502 | 504 => (on_failure.spend(), status.to_string()),
                    _ => (None, String::new()),
                },
            };
            let Some(pause) = pause.filter(|_| started.elapsed() < LONGEST_EFFORT) else {
                return answer.map(|(response, _)| response);
            };
            if pause >= NOTICEABLE_PAUSE {
                let host = request.uri().authority().map_or("S3", |host| host.as_str());
                tracing::warn!(
                    "{host}: {trouble}; trying again in {:.0} s",
                    pause.as_secs_f64()
                );
            }
            tokio::time::sleep(pause).await;
        }
    }
}

/// S3 reports some passing faults in the body alone: after a 200 for a copy or a completion, after a 400
/// for a slow sender, and after a 409 for two conditional writes that crossed.
fn meant_status(method: &Method, status: StatusCode, body: &[u8]) -> StatusCode {
    if method != Method::PUT && method != Method::POST {
        return status;
    }
    let fault = Fault::find(&String::from_utf8_lossy(body));
    match fault.as_ref().map(|fault| &*fault.code) {
        Some("SlowDown" | "ServiceUnavailable") => StatusCode::SERVICE_UNAVAILABLE,
        Some(
            "InternalError" | "RequestTimeout" | "ConditionalRequestConflict" | "OperationAborted",
        ) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => status,
    }
}
