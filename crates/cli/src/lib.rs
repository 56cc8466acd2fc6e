//! The commands of the `howdah` executable. Programs of your own use the crate `howdah` instead.

mod completions;
mod conf;
mod fs;
mod job;
mod run;
mod splits;
mod streaming;
mod tokens;
mod usage;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use howdah::runner::LocalProvider;
use howdah::{Driver, Program};
use howdah_conf::{Configuration, Environment};
use howdah_job::{ClientContext, GenericOptions, did_you_mean, keys};

#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz {
    pub use crate::fs::fuzz::shell_words;
    pub use crate::run::fuzz::patterns;
}

/// The stock jobs and Streaming, with every back end.
static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::new(run::registry()));

struct Command {
    name: &'static str,
    summary: &'static str,
    main: fn(Vec<OsString>) -> Result<ExitCode>,
}

#[rustfmt::skip]
const COMMANDS: [Command; 10] = [
    Command { name: "run", summary: "Run a stock job: wordcount, sort, grep and others", main: run::main },
    Command { name: "streaming", summary: "Run a job whose mapper and reducer are commands", main: streaming::main },
    Command { name: "job", summary: "List, inspect, kill or submit jobs", main: job::main },
    Command { name: "fs", summary: "List, read, copy and remove files on any file system", main: fs::main },
    Command { name: "conf", summary: "Show, explain and check the configuration", main: conf::main },
    Command { name: "splits", summary: "Show how input would be divided among map tasks", main: splits::main },
    Command { name: "tokens", summary: "Show, get, renew or cancel the tokens in a file", main: tokens::main },
    Command { name: "jar", summary: "Run a Streaming job given as `hadoop jar` takes it", main: streaming::jar },
    Command { name: "completions", summary: "Print a completion script for bash, zsh or fish", main: completions::main },
    Command { name: "version", summary: "Print the version", main: streaming::version },
];

const EXAMPLES: &str = "\
Examples:
  howdah run wordcount books/ counts
  howdah run sort -D mapreduce.job.reduces=4 'logs/*.gz' sorted
  howdah streaming -input books -output lines -mapper 'grep -c the' -reducer cat
  howdah fs -cat 'counts/part-*'
  howdah conf explain fs.defaultFS
";

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    // An I/O error keeps its type, by which a closed standard output is recognised.
    PROGRAM.start(|_, args| {
        dispatch(args).map_err(|error| {
            error
                .downcast::<io::Error>()
                .map_or_else(Into::into, Into::into)
        })
    })
}

fn dispatch(mut args: Vec<OsString>) -> Result<ExitCode> {
    if args.is_empty() {
        write_help(io::stderr())?;
        return Ok(ExitCode::from(2));
    }
    let word = args.remove(0);
    let name = match &*word.to_string_lossy() {
        "help" if !args.is_empty() => return dispatch(vec![args.remove(0), "--help".into()]),
        "help" | "--help" | "-help" | "-h" => {
            write_help(io::stdout())?;
            return Ok(ExitCode::SUCCESS);
        }
        "--version" | "-version" | "-V" => "version".to_owned(),
        // As in `hdfs dfs -ls`.
        "dfs" => "fs".to_owned(),
        name => name.to_owned(),
    };
    match COMMANDS.iter().find(|command| command.name == name) {
        Some(command) => (command.main)(args),
        None => bail!("unknown command `{name}`{}", advice(&name)),
    }
}

fn advice(typed: &str) -> String {
    if typed.starts_with('-') {
        return "; options follow the command, as in `howdah run wordcount -D KEY=VALUE IN OUT`"
            .to_owned();
    }
    let commands = COMMANDS.iter().map(|command| command.name);
    let jobs = run::registry();
    let guesses = [
        did_you_mean(typed, commands),
        did_you_mean(typed, jobs.names()).replace(" mean ", " mean run "),
    ];
    let guess = guesses.into_iter().find(|guess| !guess.is_empty());
    guess.unwrap_or_else(|| "; `howdah --help` lists the commands".to_owned())
}

fn write_help(mut out: impl Write) -> io::Result<()> {
    writeln!(out, "Hadoop MapReduce with no JVM.\n")?;
    writeln!(
        out,
        "Usage: howdah COMMAND [generic options] [ARGS...]\n\nCommands:"
    )?;
    for Command { name, summary, .. } in COMMANDS {
        writeln!(out, "  {name:<13}{summary}")?;
    }
    writeln!(out, "\n{}\n{EXAMPLES}", GenericOptions::help())?;
    writeln!(out, "`howdah COMMAND --help` says more about each.")
}

/// The site's configuration with a command's generic options applied.
fn configuration(options: &GenericOptions) -> Result<Configuration> {
    let mut conf = Configuration::load(&Environment::from_process())?;
    options.apply(&mut conf)?;
    Ok(conf)
}

/// That configuration, with the user and every file system.
fn context(options: &GenericOptions) -> Result<ClientContext> {
    Ok(PROGRAM.context(options)?)
}

/// What runs jobs in that context.
fn driver(options: &GenericOptions) -> Result<Driver> {
    Ok(PROGRAM.driver(options)?)
}

/// Whether jobs with these settings run in this process.
fn is_local(conf: &Configuration) -> Result<bool> {
    let framework = conf.get_trimmed(keys::FRAMEWORK)?;
    Ok(framework.is_none_or(|name| name == LocalProvider::NAME))
}
