//! `howdah fs`: Hadoop's file system shell, with its output and exit codes, on any store.

mod arguments;
mod attributes;
mod commands;
mod copy;
mod create;
mod failure;
#[cfg(feature = "fuzz")]
pub(crate) mod fuzz;
mod item;
mod list;
mod mode;
mod read;
mod remove;
mod shell;
mod stat;
mod transfer;
mod trash;
mod usage;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use howdah_job::GenericOptions;

use self::arguments::Arguments;
use self::commands::Command;
use self::failure::{Failure, Result};
use self::shell::Shell;

/// Java's `System.exit(-1)`.
const USAGE_STATUS: u8 = 255;
const INTERRUPTED_STATUS: u8 = 130;

pub(crate) fn main(args: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let (options, words) = GenericOptions::parse(args)?;
    let Some((first, words)) = words.split_first() else {
        eprint!("{}", commands::overview());
        return Ok(USAGE_STATUS.into());
    };
    let typed = first.to_string_lossy();
    let outcome = match &*typed {
        "-help" | "--help" | "-h" => help(words, Command::help),
        "-usage" => help(words, Command::usage),
        _ => run(&options, &typed, words),
    };
    match outcome {
        Ok(code) => Ok(code),
        Err(Failure::Usage(message)) => {
            eprintln!("{typed}: {message}");
            eprint!(
                "{}",
                Command::find(&typed).map_or_else(|_| commands::overview(), Command::usage)
            );
            Ok(USAGE_STATUS.into())
        }
        Err(Failure::Interrupted) => Ok(INTERRUPTED_STATUS.into()),
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
            Ok(ExitCode::SUCCESS)
        }
        Err(failure) => {
            eprintln!("{}: {failure}", typed.trim_start_matches('-'));
            Ok(ExitCode::FAILURE)
        }
    }
}

fn run(options: &GenericOptions, typed: &str, words: &[OsString]) -> Result<ExitCode> {
    let name = typed.trim_start_matches('-');
    if let Some((command, flag)) = commands::replacement(typed) {
        // Hadoop writes only this one with its dash.
        let instead = if command == "-rm" {
            command
        } else {
            &command[1..]
        };
        eprintln!("{name}: DEPRECATED: Please use '{instead} {flag}' instead.");
        return run_as(
            options,
            name,
            Command::find(command)?,
            &[&[flag.into()], words].concat(),
        );
    }
    run_as(options, name, Command::find(typed)?, words)
}

fn run_as(
    options: &GenericOptions,
    name: &str,
    command: &Command,
    words: &[OsString],
) -> Result<ExitCode> {
    if words.first().is_some_and(|word| word == "--help") {
        return print(&command.help());
    }
    let arguments = Arguments::parse(command, words)?;
    let context = crate::context(options).map_err(Failure::message)?;
    let mut shell = Shell::new(name, context)?;
    let outcome = (command.run)(&mut shell, &arguments);
    shell.recover(outcome)?;
    shell.finish()
}

fn help(names: &[OsString], describe: fn(&Command) -> String) -> Result<ExitCode> {
    if names.is_empty() {
        return print(&commands::overview());
    }
    let texts = names.iter().map(|name| {
        Command::find(&format!(
            "-{}",
            name.to_string_lossy().trim_start_matches('-')
        ))
        .map(describe)
    });
    print(&texts.collect::<Result<String>>()?)
}

fn print(text: &str) -> Result<ExitCode> {
    io::stdout()
        .write_all(text.as_bytes())
        .map_err(Failure::Output)?;
    Ok(ExitCode::SUCCESS)
}
