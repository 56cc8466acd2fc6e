//! A container's logs: from its node while it has them, and from the history server once they
//! have been aggregated.

use std::io::{self, Read, Write};

use howdah_job::{ClientContext, Error, Result};

use super::proto::ContainerId;
use super::web_server::WebServer;

/// Each file, and whether every container has it. Only a JVM has the last.
const FILES: [(&str, bool); 3] = [("stdout", true), ("stderr", true), ("syslog", false)];
/// How the history server starts a reply, with status 200, for a file that it lacks.
const NO_SUCH_LOG: &[u8] = b"Can not find logs for container";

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
    let mut servers = vec![WebServer::node(
        context,
        &placement.host,
        placement.http_port,
    )?];
    if context
        .conf
        .get_bool("yarn.log-aggregation-enable", false)?
    {
        servers.extend(WebServer::history(context)?);
    }
    // The node may hand the logs over between one file and the next.
    for (file, is_required) in FILES {
        match find(&servers, placement, file) {
            Ok(mut log) => _ = io::copy(&mut log, out).map_err(Error::provider)?,
            Err(problems) if is_required => {
                return Err(Error::provider(format!(
                    "cannot read the {file} of {}: {}",
                    placement.container,
                    problems.join("; ")
                )));
            }
            Err(_) => {}
        }
    }
    Ok(())
}

/// The file from the first server that has it, or else what is wrong with each.
fn find(
    servers: &[WebServer],
    placement: &Placement,
    file: &str,
) -> Result<impl Read, Vec<String>> {
    let mut problems = Vec::new();
    for server in servers {
        match open(server, placement, file) {
            Ok(Some(log)) => return Ok(log),
            Ok(None) => problems.push(format!("{server} does not have it")),
            Err(problem) => problems.push(format!("{server}: {problem}")),
        }
    }
    Err(problems)
}

fn open(
    server: &WebServer,
    placement: &Placement,
    file: &str,
) -> howdah_task::Result<Option<impl Read>> {
    let path = format!("containerlogs/{}/{file}", placement.container);
    let node = format!("{}:{}", placement.host, placement.port);
    let Some(body) = server.get(&path, "*/*", Some(("nm.id", &node)))? else {
        return Ok(None);
    };
    let (mut rest, mut start) = (body.into_reader(), Vec::new());
    (&mut rest)
        .take(NO_SUCH_LOG.len() as u64)
        .read_to_end(&mut start)?;
    Ok((start != NO_SUCH_LOG).then(|| io::Cursor::new(start).chain(rest)))
}
