//! `howdah tokens`: what a credentials file holds, never its secrets.

mod manage;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use howdah_fs::{FileReader, Path};
use howdah_job::GenericOptions;
use howdah_security::{Credentials, Token, TokenIdentifier};
use jiff::Timestamp;

/// Show the tokens in a credentials file and the names of its secret keys, but no secret
#[derive(Parser)]
#[command(
    after_help = "Example:\n  howdah tokens alice.tokens",
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    disable_help_subcommand = true
)]
struct Args {
    /// A token file in either of Hadoop's formats: a local path, or a URI
    #[arg(required = true)]
    file: Option<OsString>,
    #[command(subcommand)]
    action: Option<manage::Action>,
}

pub(crate) fn main(args: Vec<OsString>) -> Result<ExitCode> {
    let (options, rest) = GenericOptions::parse(args)?;
    let Args { file, action } = crate::usage::parse_with_generic("tokens", rest);
    if let Some(action) = action {
        manage::run(action, &crate::context(&options)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let credentials = read(&file.unwrap_or_default(), &options)?;

    let mut out = io::stdout().lock();
    writeln!(out, "Tokens: {}", credentials.tokens().len())?;
    for (alias, token) in credentials.tokens() {
        writeln!(out, "  {}", alias.escape_debug())?;
        for (label, value) in describe(token) {
            // The file's text must not be able to steer the terminal.
            writeln!(out, "    {label:<17}{}", value.escape_debug())?;
        }
    }
    writeln!(out, "Secret keys: {}", credentials.secrets().len())?;
    for (alias, _) in credentials.secrets() {
        writeln!(out, "  {}", alias.escape_debug())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A local file is read without logging in, since a login that fails is a reason to look at it.
fn read(file: &OsStr, options: &GenericOptions) -> Result<Credentials> {
    let uri = Path::new(file).ok().filter(|path| path.scheme().is_some());
    let Some(path) = uri else {
        return Ok(Credentials::read_file(file)?);
    };
    let input = crate::context(options)?
        .file_systems
        .get(&path)?
        .open(&path)?;
    Ok(Credentials::read_from(
        &path.to_string(),
        FileReader::new(input),
    )?)
}

fn describe(token: &Token) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("Kind", token.kind().to_owned()),
        ("Service", token.service().to_owned()),
        ("Tracking id", token.tracking_id()),
    ];
    match token.decode_identifier() {
        Ok(Some(TokenIdentifier::Delegation(delegation))) => rows.extend([
            ("Owner", delegation.owner),
            ("Renewer", delegation.renewer),
            ("Real user", delegation.real_user),
            ("Issued", date(delegation.issue_date)),
            ("Renewable until", date(delegation.max_date)),
            ("Sequence number", delegation.sequence_number.to_string()),
            ("Master key", delegation.master_key_id.to_string()),
        ]),
        Ok(Some(TokenIdentifier::Job(job))) => rows.push(("Job", job)),
        // An identifier of unknown layout may hold secrets.
        Ok(_) => {}
        Err(_) => rows.push(("Identifier", "not valid for this kind".to_owned())),
    }
    rows.retain(|(_, value)| !value.is_empty());
    rows
}

fn date(milliseconds: i64) -> String {
    Timestamp::from_millisecond(milliseconds).map_or_else(
        |_| format!("{milliseconds} ms"),
        |time| format!("{time:.0}"),
    )
}
