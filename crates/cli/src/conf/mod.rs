//! `howdah conf`: shows the configuration that a job would get, and what is wrong with it.

mod check;
mod show;

use std::ffi::OsString;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use howdah_job::GenericOptions;

/// Kept apart from 1, which is an answer: the key is unset, or the check found something.
const ERROR_STATUS: u8 = 2;

/// Show and check the configuration: built-in defaults, site files, -conf and -D
#[derive(Parser)]
#[command(
    after_help = "Example:\n  howdah conf explain fs.defaultFS",
    disable_help_subcommand = true
)]
enum Command {
    /// Print a key's value, with variables expanded. Exit 1 if it is unset
    #[command(after_help = "Example:\n  howdah conf get fs.defaultFS")]
    Get {
        /// A current or deprecated key
        key: String,
    },
    /// Print every key and value, with secrets masked
    #[command(after_help = "Example:\n  howdah conf dump --json -conf job.xml")]
    Dump {
        /// Print JSON, with each value's source
        #[arg(long)]
        json: bool,
    },
    /// Print what each layer says about a key, with file and line. Exit 1 if it is unset
    #[command(after_help = "Example:\n  howdah conf explain mapreduce.job.reduces")]
    Explain {
        /// A current or deprecated key
        key: String,
    },
    /// Report typos and deprecated, overridden or ignored settings. Exit 1 if there are any
    #[command(after_help = "Example:\n  howdah conf check -conf job.xml")]
    Check,
}

pub(crate) fn main(args: Vec<OsString>) -> anyhow::Result<ExitCode> {
    Ok(match run(args) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("howdah: {error}");
            ExitCode::from(ERROR_STATUS)
        }
    })
}

fn run(args: Vec<OsString>) -> anyhow::Result<bool> {
    let (options, words) = GenericOptions::parse(args)?;
    let command = crate::usage::parse_with_generic("conf", words);
    let conf = crate::configuration(&options)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let answer = match command {
        Command::Get { key } => show::get(&conf, &key, &mut out)?,
        Command::Dump { json: true } => show::dump_json(&conf, &mut out).map(|()| true)?,
        Command::Dump { json: false } => show::dump(&conf, &mut out).map(|()| true)?,
        Command::Explain { key } => show::explain(&conf, &key, &mut out)?,
        Command::Check => check::report(&conf, &mut out)?,
    };
    out.flush()?;
    Ok(answer)
}
