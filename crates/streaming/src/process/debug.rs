//! `-mapdebug` and `-reducedebug`: a script that looks at a failed task.

use howdah_task::TaskContext;

use super::program::Launch;
use super::pump::{Exchange, Limits, Pump};
use super::stderr::Stderr;
use super::words;
use crate::error::{Error, Result};
use crate::shipping;

/// Runs `script` where the `failed` command ran, and returns the last lines that it printed.
/// Its arguments are Hadoop's: files that hold the task's stdout, stderr, log and configuration.
pub(super) fn run(
    script: &str,
    context: &TaskContext,
    failed: Launch<'_>,
    limits: Limits,
    stderr: &[String],
    log: &str,
) -> Result<Vec<String>> {
    let mut words = shipping::linked(
        &words::split(script).map_err(Error::Usage)?,
        failed.directory,
    );
    let mut conf = Vec::new();
    context.conf().write_xml(&mut conf)?;
    let stderr: String = stderr.iter().flat_map(|line| [line, "\n"]).collect();
    let files = [
        ("stdout", &b""[..]),
        ("stderr", stderr.as_bytes()),
        ("syslog", log.as_bytes()),
        ("job.xml", &conf),
    ];
    for (name, content) in files {
        let name = format!("failed-task.{name}");
        std::fs::write(failed.directory.join(&name), content)
            .map_err(|cause| Error::io(format!("write {name}"), cause))?;
        words.push(name);
    }

    let group = Launch {
        words: &words,
        ..failed
    }
    .spawn()
    .map_err(Error::Command)?;
    // No line starts with a newline, so none is taken for a report.
    let mut capture = Capture {
        context,
        printed: Stderr::new("\n"),
    };
    Pump::new(
        group,
        Limits {
            must_succeed: false,
            ..limits
        },
    )?
    .run(&mut capture)?;
    capture.printed.flush(|_| ());
    Ok(capture.printed.into_tail())
}

/// Gives no input, and keeps the end of stdout and stderr together.
struct Capture<'a> {
    context: &'a TaskContext,
    printed: Stderr<'a>,
}

impl Exchange for Capture<'_> {
    fn produce(&mut self, _: &mut Vec<u8>, _: usize) -> Result<()> {
        Ok(())
    }

    fn consume(&mut self, bytes: &[u8], _: bool) -> Result<usize> {
        self.stderr(bytes);
        Ok(bytes.len())
    }

    fn stderr(&mut self, bytes: &[u8]) {
        self.printed.push(bytes, |_| ());
    }

    fn pulse(&mut self) -> Result<()> {
        Ok(self.context.keep_alive()?)
    }
}
