//! `howdah splits`: shows how a job's input would be divided among map tasks.

mod print;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;
use howdah_fs::Path;
use howdah_job::GenericOptions;

const EXAMPLES: &str = "\
Examples:
  howdah splits books/ 'logs/2024-*.gz'
  howdah splits --json -D mapreduce.input.fileinputformat.split.maxsize=1048576 books/
  howdah splits -D mapreduce.job.inputformat.class=CombineTextInputFormat small-files/
  howdah splits --write staging/ books/";

/// Show how input would be divided among map tasks, biggest split first
#[derive(Parser)]
#[command(after_help = EXAMPLES)]
struct Arguments {
    /// Print a line of JSON for each split
    #[arg(long)]
    json: bool,
    /// Write job.split and job.splitmetainfo into DIR, and print only a summary
    #[arg(long, value_name = "DIR")]
    write: Option<OsString>,
    /// Files, directories or globs
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<OsString>,
}

pub(crate) fn main(args: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let (options, words) = GenericOptions::parse(args)?;
    let arguments: Arguments = crate::usage::parse_with_generic("splits", words);
    let inputs = arguments
        .paths
        .iter()
        .map(Path::new)
        .collect::<Result<Vec<_>, _>>()?;
    let directory = arguments.write.map(Path::new).transpose()?;

    let mut context = crate::context(&options)?.for_formats();
    howdah_splits::set_input_paths(&mut context.conf, &context.file_systems, &inputs)?;
    let mut plan = howdah_formats::input_format(&context.conf)?.plan(&context)?;
    match &directory {
        Some(directory) => {
            let file_system = context.file_systems.get(directory)?;
            plan.write(&*file_system, directory, &context.conf)?;
        }
        None => plan.sort(),
    }

    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match (directory, arguments.json) {
        (Some(_), true) => print::summary_json(&plan, &mut out),
        (Some(_), false) => print::summary(&plan, &mut out),
        (None, true) => print::json_lines(&plan, &mut out),
        (None, false) => print::table(&plan, &mut out),
    }?;
    out.flush()?;
    // The process is about to end, which frees a plan's many paths faster.
    std::mem::forget(plan);
    Ok(ExitCode::SUCCESS)
}
