//! `howdah job`: Hadoop's `mapred job`.

mod answer;
mod layout;
mod report;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, StdoutLock, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use howdah::Driver;
use howdah_history::Summary;
use howdah_job::{Error, GenericOptions, Job, JobId, did_you_mean};
use serde::Serialize;
use serde_json::json;

use answer::{Request, answer};

const USAGE: &str = "\
Usage: howdah job [generic options] [--json] ACTION

Actions:
  -list [all]                   List the jobs that are running, or all that are known
  -status JOB                   Show a job's progress and counters
  -counter JOB GROUP NAME       Print one counter
  -kill JOB                     Stop a job
  -logs JOB [ATTEMPT]           Print the logs of an attempt, or of the job
  -report JOB [FILE]            Write the job's page to FILE, or to JOB.html
  -submit FILE                  Submit the job that an XML file of settings describes

Options:
  --json                        Print the answer as one line of JSON

Example:
  howdah job -list all
";

const ONLY_LOCAL_JOBS: &str = "only the records of local jobs were searched; \
     for a cluster's jobs, set mapreduce.framework.name=yarn or give -jt";

/// `mapred job` exits with -1 when it cannot do what was asked.
const REFUSED: u8 = 255;

enum Action<'a> {
    List { all: bool },
    Submit(&'a OsStr),
    OnJob(JobId, Request<'a>),
}

/// Prints an answer as `mapred job` would, or as JSON.
struct Printer {
    json: bool,
    out: StdoutLock<'static>,
}

impl Printer {
    fn print(
        &mut self,
        value: impl Serialize,
        as_text: impl FnOnce(&mut StdoutLock<'static>) -> io::Result<()>,
    ) -> io::Result<()> {
        match self.json {
            true => self.json(value),
            false => as_text(&mut self.out),
        }
    }

    fn line(&mut self, value: impl Serialize, text: impl Display) -> io::Result<()> {
        self.print(value, |out| writeln!(out, "{text}"))
    }

    fn json(&mut self, value: impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, &value)?;
        writeln!(self.out)
    }
}

pub(crate) fn main(args: Vec<OsString>) -> Result<ExitCode> {
    let (options, mut args) = GenericOptions::parse(args)?;
    let printer = &mut Printer {
        json: args.extract_if(.., |arg| arg == "--json").count() > 0,
        out: io::stdout().lock(),
    };
    if crate::usage::asks_for_help(&args) {
        write!(printer.out, "{USAGE}\n{}", GenericOptions::help())?;
        return Ok(ExitCode::SUCCESS);
    }
    match parse(&args)? {
        Action::List { all } => list(&crate::driver(&options)?, all, printer),
        Action::Submit(file) => submit(&options, file, printer),
        Action::OnJob(id, request) => {
            let driver = crate::driver(&options)?;
            let answer = answer(&driver, id, request, printer);
            let Some(Error::UnknownJob(id)) =
                answer.as_ref().err().and_then(|error| error.downcast_ref())
            else {
                return answer;
            };
            let message = format!("Could not find job {id}");
            printer.line(json!({"id": id.to_string(), "error": message}), &message)?;
            if crate::is_local(&driver.context().conf)? {
                writeln!(io::stderr(), "howdah: {ONLY_LOCAL_JOBS}")?;
            }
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
        ["-report", id] => (id, Request::Report(None)),
        ["-report", id, _] => (id, Request::Report(Some(args[2].as_ref()))),
        [] => bail!("expected an action\n{}", USAGE.trim_end()),
        [action, ..] => bail!(complaint(action)),
    };
    Ok(Action::OnJob(id.parse()?, request))
}

/// What to say of words that start with `typed` and are no action.
fn complaint(typed: &str) -> String {
    let forms = USAGE
        .lines()
        .filter_map(|line| line.trim_start().split("  ").next());
    let forms = forms.filter(|form| form.starts_with('-'));
    let actions = forms.map(|form| form.split_once(' ').unwrap_or((form, "")));
    match actions.clone().find(|(action, _)| *action == typed) {
        Some((action, operands)) => format!("expected `{action} {operands}`"),
        None => {
            let advice = did_you_mean(typed, actions.map(|(action, _)| action));
            format!("`{typed}` is not an action{advice}\n{}", USAGE.trim_end())
        }
    }
}

fn list(driver: &Driver, all: bool, printer: &mut Printer) -> Result<ExitCode> {
    let mut jobs = driver.cluster()?.jobs()?;
    jobs.retain(|job| all || !job.state.is_complete());
    let summaries: Vec<_> = jobs.iter().map(|job| Summary::new(job, None)).collect();
    printer.print(summaries, |out| layout::write_list(&jobs, out))?;
    Ok(ExitCode::SUCCESS)
}

fn submit(options: &GenericOptions, file: &OsStr, printer: &mut Printer) -> Result<ExitCode> {
    let mut with_file = options.clone();
    with_file.accept("-conf".as_ref(), &mut [file.to_owned()].into_iter())?;
    let driver = crate::driver(&with_file)?;
    let job = driver.submit(Job::new(driver.context()))?;
    let id = job.id().to_string();
    let announced = printer.line(json!({"id": id}), format_args!("Created job {id}"));
    // A local job would end with this process.
    if crate::is_local(&driver.context().conf)? {
        driver.watch(&job)?;
    }
    announced?;
    Ok(ExitCode::SUCCESS)
}
