//! The REST services of a node and of the history server.

use std::fmt;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_job::{ClientContext, Error, JobId, Result};
use ureq::Body;

use crate::http::{self, Scheme};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct WebServer<'a> {
    context: &'a ClientContext,
    scheme: Scheme,
    host: String,
    port: i32,
    service: &'static str,
}

/// A finished job's settings. Users cannot read the directory in which the history server keeps them.
pub(super) fn archived_conf(context: &ClientContext, id: &JobId) -> Result<Option<Vec<u8>>> {
    let Some(server) = WebServer::history(context)? else {
        return Ok(None);
    };
    // The root element is not that of a `job.xml`, but the properties are.
    let read = || -> howdah_task::Result<_> {
        let body = server.get(
            &format!("mapreduce/jobs/{id}/conf"),
            "application/xml",
            None,
        )?;
        Ok(Some(body.ok_or("it does not have the job")?.read_to_vec()?))
    };
    read().map_err(|problem| Error::provider(format!("{server}: {problem}")))
}

impl<'a> WebServer<'a> {
    pub(super) fn node(context: &'a ClientContext, host: &str, port: i32) -> Result<Self> {
        Ok(Self {
            context,
            scheme: Scheme::of_policy(&context.conf, "yarn.http.policy")?,
            host: host.to_owned(),
            port,
            service: "node",
        })
    }

    pub(super) fn history(context: &'a ClientContext) -> Result<Option<Self>> {
        let conf = &context.conf;
        let scheme = Scheme::of_policy(conf, "mapreduce.jobhistory.http.policy")?;
        let address = match scheme {
            Scheme::Http => conf.get_address("mapreduce.jobhistory.webapp.address", 19888)?,
            Scheme::Https => {
                conf.get_address("mapreduce.jobhistory.webapp.https.address", 19890)?
            }
        };
        Ok(address.map(|(host, port)| Self {
            context,
            scheme,
            host,
            port: port.into(),
            service: "history",
        }))
    }

    /// `None` if the server does not have `path`, or refers to another server for it.
    pub(super) fn get(
        &self,
        path: &str,
        accept: &str,
        query: Option<(&str, &str)>,
    ) -> howdah_task::Result<Option<Body>> {
        let Self {
            context,
            scheme,
            host,
            service,
            ..
        } = self;
        let url = format!("{}://{self}/ws/v1/{service}/{path}", scheme.name());
        let agent = http::agent(&context.conf, *scheme, CONNECT_TIMEOUT, READ_TIMEOUT)?;
        let request = || {
            agent
                .get(&url)
                .header("Accept", accept)
                .query_pairs(query)
                .query("user.name", context.user.short_name())
        };
        let mut reply = request().call()?;
        let challenge = reply.headers().get("WWW-Authenticate");
        if challenge.is_some_and(|challenge| challenge.as_bytes().starts_with(b"Negotiate"))
            && let Some(login) = context.user.kerberos()
        {
            let server = format!("HTTP/{}", host.to_ascii_lowercase());
            let proof = BASE64_STANDARD.encode(login.session_with(&server)?.step(b"")?);
            reply = request()
                .header("Authorization", format!("Negotiate {proof}"))
                .call()?;
        }
        match reply.status() {
            status if status.is_success() => Ok(Some(reply.into_body())),
            status if status == 404 || status.is_redirection() => Ok(None),
            status => Err(status.to_string().into()),
        }
    }
}

impl fmt::Display for WebServer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}
