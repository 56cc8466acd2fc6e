//! A container's logs: from its node while it has them, and from the history server once they
//! have been aggregated. That server also has a finished job's settings.

use std::io::{self, Write};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_job::{ClientContext, Error, JobId, Result};
use ureq::Body;

use super::proto::ContainerId;
use crate::http::{self, Scheme};

const FILES: [&str; 3] = ["stdout", "stderr", "syslog"];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(120);

/// Where a container ran.
pub(super) struct Placement {
    pub container: ContainerId,
    pub host: String,
    pub port: i32,
    pub http_port: i32,
}

/// A web server that may have the logs.
struct Source {
    scheme: Scheme,
    host: String,
    port: i32,
    service: &'static str,
}

pub(super) fn copy(
    context: &ClientContext,
    placement: &Placement,
    out: &mut dyn Write,
) -> Result<()> {
    let mut problems = Vec::new();
    for source in sources(context, placement)? {
        let open = |file| source.open(context, placement, file);
        // Every container has the first file. Only a JVM has the last.
        let first = match open(FILES[0]) {
            Ok(body) => body,
            Err(problem) => {
                problems.push(format!("{}:{}: {problem}", source.host, source.port));
                continue;
            }
        };
        let rest = FILES[1..].iter().filter_map(|file| open(file).ok());
        for body in [first].into_iter().chain(rest) {
            io::copy(&mut body.into_reader(), out).map_err(Error::provider)?;
        }
        return Ok(());
    }
    Err(Error::provider(format!(
        "cannot read the logs of {}: {}",
        placement.container,
        problems.join("; ")
    )))
}

fn sources(context: &ClientContext, placement: &Placement) -> Result<Vec<Source>> {
    let conf = &context.conf;
    let mut sources = vec![Source {
        scheme: Scheme::of_policy(conf, "yarn.http.policy")?,
        host: placement.host.clone(),
        port: placement.http_port,
        service: "node",
    }];
    if conf.get_bool("yarn.log-aggregation-enable", false)? {
        sources.extend(Source::history(context)?);
    }
    Ok(sources)
}

/// Users cannot read the directory in which the history server keeps this file.
pub(super) fn archived_conf(context: &ClientContext, id: &JobId) -> Result<Option<Vec<u8>>> {
    let Some(server) = Source::history(context)? else {
        return Ok(None);
    };
    // The root element is not that of a `job.xml`, but the properties are.
    let path = format!("ws/v1/history/mapreduce/jobs/{id}/conf");
    let read = || -> howdah_task::Result<_> {
        let mut body = server.get(context, &path, "application/xml", None)?;
        Ok(Some(body.read_to_vec()?))
    };
    read().map_err(|problem| Error::provider(format!("{}:{}: {problem}", server.host, server.port)))
}

impl Source {
    fn history(context: &ClientContext) -> Result<Option<Source>> {
        let conf = &context.conf;
        let scheme = Scheme::of_policy(conf, "mapreduce.jobhistory.http.policy")?;
        let address = match scheme {
            Scheme::Http => conf.get_address("mapreduce.jobhistory.webapp.address", 19888)?,
            Scheme::Https => {
                conf.get_address("mapreduce.jobhistory.webapp.https.address", 19890)?
            }
        };
        Ok(address.map(|(host, port)| Source {
            scheme,
            host,
            port: port.into(),
            service: "history",
        }))
    }

    fn open(
        &self,
        context: &ClientContext,
        placement: &Placement,
        file: &str,
    ) -> howdah_task::Result<Body> {
        let (service, container) = (self.service, &placement.container);
        let path = format!("ws/v1/{service}/containerlogs/{container}/{file}");
        let node = format!("{}:{}", placement.host, placement.port);
        self.get(context, &path, "*/*", Some(("nm.id", &node)))
    }

    fn get(
        &self,
        context: &ClientContext,
        path: &str,
        accept: &str,
        query: Option<(&str, &str)>,
    ) -> howdah_task::Result<Body> {
        let Self {
            scheme, host, port, ..
        } = self;
        let url = format!("{}://{host}:{port}/{path}", scheme.name());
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
        match reply.status().is_success() {
            true => Ok(reply.into_body()),
            false => Err(reply.status().to_string().into()),
        }
    }
}
