//! A container's logs: from its node while it has them, and from the history server once they
//! have been aggregated.

use std::io::{self, Write};
use std::time::Duration;

use howdah_job::{ClientContext, Error, Result};
use ureq::Body;

use super::proto::ContainerId;
use crate::client::addresses::address;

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

pub(super) fn copy(
    context: &ClientContext,
    placement: &Placement,
    out: &mut dyn Write,
) -> Result<()> {
    let conf = &context.conf;
    if conf
        .get_trimmed("yarn.http.policy")?
        .is_some_and(|policy| policy == "HTTPS_ONLY")
    {
        return Err(conf
            .invalid("yarn.http.policy", "HTTP_ONLY for howdah to read logs")
            .into());
    }
    let Placement {
        container,
        host,
        port,
        http_port,
    } = placement;
    let mut sources = vec![format!(
        "http://{host}:{http_port}/ws/v1/node/containerlogs/{container}"
    )];
    if conf.get_bool("yarn.log-aggregation-enable", false)? {
        let history = address(conf, "mapreduce.jobhistory.webapp.address", 19888)?;
        sources
            .extend(history.map(|history| {
                format!("http://{history}/ws/v1/history/containerlogs/{container}")
            }));
    }
    let agent = crate::http::agent(CONNECT_TIMEOUT, READ_TIMEOUT);
    let open = |source: &str, file: &str| -> Result<Body, String> {
        let request = agent
            .get(format!("{source}/{file}"))
            .query("nm.id", format!("{host}:{port}"));
        let reply = request.query("user.name", context.user.short_name()).call();
        match reply.map_err(|error| format!("{source}: {error}"))? {
            reply if reply.status().is_success() => Ok(reply.into_body()),
            reply => Err(format!("{source}: {}", reply.status())),
        }
    };
    let mut problems = Vec::new();
    for source in &sources {
        // Every container has the first file. Only a JVM has the last.
        let first = match open(source, FILES[0]) {
            Ok(body) => body,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        let rest = FILES[1..].iter().filter_map(|file| open(source, file).ok());
        for body in [first].into_iter().chain(rest) {
            io::copy(&mut body.into_reader(), out).map_err(Error::provider)?;
        }
        return Ok(());
    }
    Err(Error::provider(format!(
        "cannot read the logs of {container}: {}",
        problems.join("; ")
    )))
}
