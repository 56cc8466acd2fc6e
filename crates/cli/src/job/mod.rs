//! `howdah job`: Hadoop's `mapred job`.

mod layout;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use howdah::Driver;
use howdah::runner::LocalProvider;
use howdah_job::{
    AttemptId, Counters, Error, GenericOptions, Job, JobId, JobState, RunningJob, keys,
};

const USAGE: &str = "\
Usage: howdah job [generic options] ACTION

Actions:
  -list [all]                   List the jobs that are running, or all that are known
  -status JOB                   Show a job's progress and counters
  -counter JOB GROUP NAME       Print one counter
  -kill JOB                     Stop a job
  -logs JOB [ATTEMPT]           Print the logs of an attempt, or of the application master
  -submit FILE                  Submit the job that an XML file of settings describes

Example:
  howdah job -list all
";

const ONLY_CLUSTER_JOBS: &str = "a local job is visible only inside the process that runs it; \
     for a cluster's jobs, set mapreduce.framework.name=yarn or give -jt";

/// `mapred job` exits with -1 when it cannot do what was asked.
const REFUSED: u8 = 255;

enum Action<'a> {
    List { all: bool },
    Submit(&'a OsStr),
    OnJob(JobId, Request<'a>),
}

enum Request<'a> {
    Status,
    Counter { group: &'a str, name: &'a str },
    Kill,
    Logs(Option<AttemptId>),
}

pub(crate) fn main(args: Vec<OsString>) -> Result<ExitCode> {
    let (options, args) = GenericOptions::parse(args)?;
    let out = &mut io::stdout().lock();
    if args
        .iter()
        .any(|arg| arg == "--help" || arg == "-help" || arg == "-h")
    {
        write!(out, "{USAGE}\n{}", GenericOptions::help())?;
        return Ok(ExitCode::SUCCESS);
    }
    match parse(&args)? {
        Action::List { all } => list(&crate::driver(&options)?, all, out),
        Action::Submit(file) => submit(&options, file, out),
        Action::OnJob(id, request) => {
            let driver = crate::driver(&options)?;
            let answer = answer(&driver.cluster()?.job(id), request, out);
            let Some(Error::UnknownJob(id)) =
                answer.as_ref().err().and_then(|error| error.downcast_ref())
            else {
                return answer;
            };
            writeln!(out, "Could not find job {id}")?;
            note_if_local(&driver)?;
            Ok(REFUSED.into())
        }
    }
}

fn parse(args: &[OsString]) -> Result<Action<'_>> {
    let words: Vec<_> = args
        .iter()
        .map(|arg| arg.to_str().unwrap_or_default())
        .collect();
    let (id, request) = match words[..] {
        ["-list"] => return Ok(Action::List { all: false }),
        ["-list", "all"] => return Ok(Action::List { all: true }),
        ["-submit", _] => return Ok(Action::Submit(&args[1])),
        ["-status", id] => (id, Request::Status),
        ["-counter", id, group, name] => (id, Request::Counter { group, name }),
        ["-kill", id] => (id, Request::Kill),
        ["-logs", id] => (id, Request::Logs(None)),
        ["-logs", id, attempt] => (id, Request::Logs(Some(attempt.parse()?))),
        [] => bail!("expected an action\n{}", USAGE.trim_end()),
        _ => bail!(
            "`{}` is not an action{}\n{}",
            words.join(" "),
            howdah_job::did_you_mean(
                words[0],
                USAGE
                    .split(' ')
                    .filter(|word| word.starts_with('-') && *word != words[0])
            ),
            USAGE.trim_end()
        ),
    };
    Ok(Action::OnJob(id.parse()?, request))
}

fn list(driver: &Driver, all: bool, out: &mut impl Write) -> Result<ExitCode> {
    let mut jobs = driver.cluster()?.jobs()?;
    jobs.retain(|job| all || !job.state.is_complete());
    layout::write_list(&jobs, out)?;
    note_if_local(driver)?;
    Ok(ExitCode::SUCCESS)
}

fn submit(options: &GenericOptions, file: &OsStr, out: &mut impl Write) -> Result<ExitCode> {
    let mut with_file = options.clone();
    with_file.accept("-conf".as_ref(), &mut [file.to_owned()].into_iter())?;
    let driver = crate::driver(&with_file)?;
    let job = driver.submit(Job::new(driver.context()))?;
    let announced = writeln!(out, "Created job {}", job.id());
    // A local job would end with this process.
    if is_local(&driver)? {
        driver.watch(&job)?;
    }
    announced?;
    Ok(ExitCode::SUCCESS)
}

fn answer(job: &RunningJob, request: Request, out: &mut impl Write) -> Result<ExitCode> {
    let status = job.status()?;
    let id = &status.id;
    match request {
        Request::Status => layout::write_status(&status, job.counters()?.as_ref(), out)?,
        Request::Counter { group, name } => {
            let counters = job
                .counters()?
                .ok_or_else(|| anyhow!("the counters of {id} are no longer kept"))?;
            writeln!(out, "{}", counter(&counters, group, name))?;
        }
        Request::Logs(attempt) => job.logs(attempt.as_ref(), out)?,
        Request::Kill => {
            match status.state {
                JobState::Failed => writeln!(
                    out,
                    "Could not mark the job {id} as killed, as it has already failed."
                )?,
                JobState::Killed => writeln!(out, "The job {id} has already been killed.")?,
                JobState::Succeeded => writeln!(
                    out,
                    "Could not kill the job {id}, as it has already succeeded."
                )?,
                JobState::Prep | JobState::Running => {
                    job.kill()?;
                    // Only a client that waits can force a master that does not obey.
                    match job.wait_for_completion() {
                        Ok(_) => bail!("{id} succeeded before it could be killed"),
                        Err(Error::Killed(_) | Error::Failed { .. }) => {}
                        Err(error) => return Err(error.into()),
                    }
                    writeln!(out, "Killed job {id}")?;
                }
            }
            if status.state.is_complete() {
                return Ok(REFUSED.into());
            }
        }
    }
    Ok(ExitCode::SUCCESS)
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

fn is_local(driver: &Driver) -> Result<bool> {
    let framework = driver
        .context()
        .conf
        .get_or(keys::FRAMEWORK, LocalProvider::NAME)?;
    Ok(framework.trim() == LocalProvider::NAME)
}

fn note_if_local(driver: &Driver) -> Result<()> {
    if is_local(driver)? {
        writeln!(io::stderr(), "howdah: {ONLY_CLUSTER_JOBS}")?;
    }
    Ok(())
}
