//! Running a mapper, combiner or reducer command.

mod debug;
mod diagnose;
mod environment;
mod group;
mod pipe;
mod program;
mod pump;
pub(crate) mod stderr;
pub(crate) mod words;

use std::fmt::Write;
use std::time::Duration;

use howdah_conf::Configuration;
use howdah_task::TaskContext;

pub(crate) use diagnose::shell_script;
use environment::Environment;
use program::Launch;
use pump::{Exchange, Failure, Limits, Pump};
use stderr::{Line, Stderr};

use crate::error::{Error, Result};
use crate::layout::Packer;
use crate::protocol::{Decoder, Encoder, copy_lines};
use crate::settings::{self, Role};
use crate::shipping;

const TIMEOUT: &str = "mapreduce.task.timeout";
const RECORD_LIMIT: &str = "howdah.streaming.record.max";
const DEFAULT_RECORD_LIMIT: u64 = 1 << 30;
/// How many malformed reporter lines of one run get a warning.
const MAX_WARNINGS: u64 = 10;

/// Appends about this many bytes of records to the buffer, and returns how many records that was.
pub(crate) type Feed<'a> = dyn FnMut(&mut Vec<u8>, usize) -> Result<u64> + 'a;

/// One of a job's commands. It is run once for each task, or each stretch of combiner input.
pub(crate) struct Command {
    role: &'static Role,
    text: String,
    words: Vec<String>,
    pub(crate) encoder: Encoder,
    pub(crate) decoder: Decoder,
    limits: Limits,
    reporter_prefix: String,
    environment: Environment,
}

impl Command {
    pub(crate) fn new(
        conf: &Configuration,
        role: &'static Role,
        encoder: Encoder,
        decoder: Decoder,
    ) -> Result<Box<Command>> {
        let text = settings::decode_command(&conf.require(role.command)?);
        let words = words::split(&text)
            .map_err(|problem| Error::Usage(format!("-{} `{text}`: {problem}", role.name)))?;
        let timeout = u64::try_from(conf.get_i64(TIMEOUT, 600_000)?)
            .ok()
            .filter(|&millis| millis > 0);
        Ok(Box::new(Command {
            role,
            text,
            words,
            encoder,
            decoder,
            limits: Limits {
                silence: timeout.map(Duration::from_millis),
                record: usize::try_from(conf.get_bytes(RECORD_LIMIT, DEFAULT_RECORD_LIMIT)?)
                    .unwrap_or(usize::MAX),
                must_succeed: conf.get_bool("stream.non.zero.exit.is.failure", true)?,
            },
            reporter_prefix: settings::text(conf, "stream.stderr.reporter.prefix")?
                .unwrap_or_else(|| "reporter:".to_owned()),
            environment: Environment::new(conf)?,
        }))
    }

    /// Runs the command to its end, with what `feed` gives as its input.
    pub(crate) fn run(
        &self,
        context: &TaskContext,
        feed: &mut Feed<'_>,
        output: &mut Packer<'_>,
    ) -> Result<()> {
        let directory = context.dir()?;
        // A script may leave side files there at any time.
        if context.conf().contains("mapreduce.task.output.dir") {
            context.output_dir()?;
        }
        let variables = self.environment.variables(context.conf())?;
        let words = shipping::linked(&self.words, &directory);
        let launch = Launch {
            words: &words,
            directory: &directory,
            variables: &variables,
        };
        let group = launch
            .spawn()
            .map_err(|reason| Error::Command(format!("{self} cannot start: {reason}")))?;

        let mut run = Run {
            decoder: &self.decoder,
            feed,
            output,
            records: 0,
            stderr: Stderr::new(&self.reporter_prefix),
            listener: Listener {
                context,
                malformed: 0,
            },
        };
        let outcome = Pump::new(group, self.limits)?.run(&mut run);
        run.stderr.flush(|line| run.listener.hear(line));
        let what = match outcome {
            Ok(None) => return Ok(()),
            Ok(Some(failure)) => describe(failure),
            Err(Error::Record(problem)) => format!("wrote a bad record: {problem}"),
            Err(other) => return Err(other),
        };

        let tail = run.stderr.into_tail();
        let mut message = format!("{self} {what}");
        let input = context
            .split()
            .map_or("the sorted map output".to_owned(), ToString::to_string);
        let _ = write!(
            message,
            "\n  input: {input}\n  records sent, though perhaps not all read: {}",
            run.records
        );
        if let Some(cause) = launch
            .script_fault()
            .or_else(|| diagnose::shell_syntax(&words))
            .or_else(|| diagnose::file_not_shipped(&tail))
        {
            let _ = write!(message, "\n  likely cause: {cause}");
        }
        append_lines(&mut message, "the end of its stderr", &tail);
        if let Some(script) = settings::text(context.conf(), self.role.debug_script)? {
            let lines = debug::run(&script, context, launch, self.limits, &tail, &message);
            let lines = lines.unwrap_or_else(|error| vec![error.to_string()]);
            append_lines(
                &mut message,
                &format!("from the debug script `{script}`"),
                &lines,
            );
        }
        Err(Error::Command(message))
    }
}

impl std::fmt::Display for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} `{}`", self.role.name, self.text)
    }
}

fn describe(failure: Failure) -> String {
    match failure {
        Failure::Exit(status) => diagnose::ending(status),
        Failure::Silence {
            limit,
            exited: false,
        } => {
            format!(
                "timed out: it read, wrote and reported nothing for {limit:?}; raise {TIMEOUT}, or print reporter:status: lines"
            )
        }
        Failure::Silence {
            limit,
            exited: true,
        } => format!(
            "timed out: it exited, but a process that it started held its stdout open for {limit:?} ({TIMEOUT}); \
             redirect that process's output"
        ),
        Failure::LongRecord => format!("wrote a record longer than {RECORD_LIMIT} allows"),
    }
}

fn append_lines(message: &mut String, title: &str, lines: &[String]) {
    if !lines.is_empty() {
        let _ = write!(message, "\n  {title}:\n    {}", lines.join("\n    "));
    }
}

/// One run of a command, from the task's side.
struct Run<'a, 'f, 'p> {
    decoder: &'a Decoder,
    feed: &'a mut Feed<'f>,
    output: &'a mut Packer<'p>,
    records: u64,
    stderr: Stderr<'a>,
    listener: Listener<'a>,
}

impl Exchange for Run<'_, '_, '_> {
    fn produce(&mut self, buffer: &mut Vec<u8>, wanted: usize) -> Result<()> {
        self.records += (self.feed)(buffer, wanted)?;
        Ok(())
    }

    fn consume(&mut self, bytes: &[u8], last: bool) -> Result<usize> {
        let output = &mut *self.output;
        if let Some(splitter) = self.decoder.splitter()
            && let Some(file) = output.joining_with(splitter.separator.bytes())
        {
            return copy_lines(splitter, bytes, last, file);
        }
        self.decoder
            .decode(bytes, last, |key, value| output.emit(key, value))
    }

    fn stderr(&mut self, bytes: &[u8]) {
        self.stderr.push(bytes, |line| self.listener.hear(line));
    }

    fn pulse(&mut self) -> Result<()> {
        Ok(self.listener.context.keep_alive()?)
    }
}

/// Acts on what a command writes to stderr.
struct Listener<'a> {
    context: &'a TaskContext,
    malformed: u64,
}

impl Listener<'_> {
    fn hear(&mut self, line: Line<'_>) {
        match line {
            Line::Counter {
                group,
                name,
                amount,
            } => self.context.count(group, name, amount),
            Line::Status(status) => self.context.set_status(status),
            Line::Message(message) => self.context.log(message),
            Line::Malformed(line) => {
                self.malformed += 1;
                if self.malformed <= MAX_WARNINGS {
                    tracing::warn!(
                        "Ignored `{line}`: expected counter:GROUP,NAME,WHOLE_NUMBER or status:TEXT"
                    );
                }
            }
        }
    }
}
