//! The actions of `howdah job` on one job.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use howdah::Driver;
use howdah_history::Summary;
use howdah_job::{AttemptId, Counters, Error, JobId, JobState, JobStatus, RunningJob};
use serde_json::json;

use super::{Printer, REFUSED, layout, report};

pub(super) enum Request<'a> {
    Status,
    Counter { group: &'a str, name: &'a str },
    Kill,
    Logs(Option<AttemptId>),
    Report(Option<&'a Path>),
}

pub(super) fn answer(
    driver: &Driver,
    id: JobId,
    request: Request,
    printer: &mut Printer,
) -> Result<ExitCode> {
    let job = driver.cluster()?.job(id);
    let (id, status) = (job.id().to_string(), job.status()?);
    match request {
        Request::Status => {
            let counters = job.counters()?;
            printer.print(Summary::new(&status, counters.as_ref()), |out| {
                layout::write_status(&status, counters.as_ref(), out)
            })?;
        }
        Request::Counter { group, name } => {
            let counters = job.counters()?;
            let counters =
                counters.ok_or_else(|| anyhow!("the counters of {id} are no longer kept"))?;
            let value = counter(&counters, group, name);
            printer.line(
                json!({"id": id, "group": group, "name": name, "value": value}),
                value,
            )?;
        }
        Request::Logs(Some(attempt)) if attempt.job() != job.id() => {
            bail!("{attempt} is not an attempt of {id}")
        }
        Request::Logs(attempt) if printer.json => {
            let mut log = Vec::new();
            job.logs(attempt.as_ref(), &mut log)?;
            let attempt = attempt.as_ref().map(AttemptId::to_string);
            printer.json(
                json!({"id": id, "attempt": attempt, "log": String::from_utf8_lossy(&log)}),
            )?;
        }
        // A cluster's logs may be far larger than memory.
        Request::Logs(attempt) => job.logs(attempt.as_ref(), &mut printer.out)?,
        Request::Report(file) => {
            let file = file.map_or_else(|| PathBuf::from(format!("{id}.html")), Path::to_owned);
            report::write(driver, &job, &status, &file)?;
            printer.line(
                json!({"id": id, "file": file.to_string_lossy()}),
                file.display(),
            )?;
        }
        Request::Kill => {
            let killed = !status.state.is_complete();
            let message = kill(&job, &status)?;
            printer.line(
                json!({"id": id, "killed": killed, "message": message}),
                &message,
            )?;
            if !killed {
                return Ok(REFUSED.into());
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Kills the job if it is running, and says what happened in the words of `mapred job`.
fn kill(job: &RunningJob, status: &JobStatus) -> Result<String> {
    let id = job.id();
    Ok(match status.state {
        JobState::Failed => {
            format!("Could not mark the job {id} as killed, as it has already failed.")
        }
        JobState::Killed => format!("The job {id} has already been killed."),
        JobState::Succeeded => format!("Could not kill the job {id}, as it has already succeeded."),
        JobState::Prep | JobState::Running => {
            job.kill()?;
            // Only a client that waits can force a master that does not obey.
            match job.wait_for_completion() {
                Ok(_) => bail!("{id} succeeded before it could be killed"),
                Err(Error::Killed(_) | Error::Failed { .. }) => format!("Killed job {id}"),
                Err(error) => return Err(error.into()),
            }
        }
    })
}

/// A counter by its name, or by the label that `-status` prints. One never counted is zero.
fn counter(counters: &Counters, group: &str, name: &str) -> i64 {
    let by_label = || {
        let labelled = counters.iter().find(|&(g, n, _)| {
            (g == group || Counters::group_label(g).trim() == group.trim())
                && (n == name || Counters::label(g, n).trim() == name.trim())
        });
        labelled.map(|(_, _, value)| value)
    };
    counters.get(group, name).or_else(by_label).unwrap_or(0)
}
