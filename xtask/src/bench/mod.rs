//! `cargo xtask bench`: races howdah against its peers, whole process against whole process.

mod alone;
mod cluster;
mod input;
mod measure;
mod programs;
mod race;
mod report;
mod rows;
mod s3;
mod scripts;
mod settings;
mod wide;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, fs, iter, thread};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use tempfile::TempDir;

use crate::process::{self, cargo};
use programs::Program;
use race::Race;
use report::Outcome;
use rows::{ROWS, Row};

/// The row that runs `benches/benches/` rather than a race.
const CRITERION: &str = "criterion";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to run [default: all but `wide`, `cluster`, `s3` and the rows on disk]
    #[arg(value_name = "ROW", value_parser = row_names())]
    rows: Vec<String>,
    /// Race only these peers
    #[arg(long, value_delimiter = ',')]
    peers: Option<Vec<Program>>,
    /// Runs of each program: fewer once it has had 10 s, more if it takes milliseconds
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// Multiply the size of every input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Time this executable instead of building one
    #[arg(long, value_name = "PATH")]
    howdah: Option<PathBuf>,
    /// Keep the generated inputs here, and use those that are here already (not for the rows on disk)
    #[arg(long, value_name = "DIR")]
    keep_data: Option<PathBuf>,
    /// The memory file system to race on
    #[arg(long, value_name = "DIR", default_value = "/dev/shm")]
    tmpfs: PathBuf,
    /// Passed to Criterion, such as a name to select
    #[arg(last = true)]
    criterion_args: Vec<String>,
}

impl Args {
    /// The command that runs `rows` again, on what has been built and generated, beside some servers.
    fn command_again(
        &self,
        rows: &[&str],
        howdah: &Path,
        data: &Path,
        work: &Path,
    ) -> Result<Vec<OsString>> {
        let mut again = vec![env::current_exe()?.into(), "bench".into()];
        again.extend(rows.iter().map(OsString::from));
        for (option, value) in [
            ("--howdah", howdah.into()),
            ("--keep-data", data.into()),
            ("--tmpfs", work.into()),
            ("--scale", self.scale.to_string().into()),
            ("--runs", self.runs.to_string().into()),
        ] {
            again.extend([option.into(), value]);
        }
        Ok(again)
    }
}

fn row_names() -> PossibleValuesParser {
    let races = ROWS
        .iter()
        .chain(wide::ROWS)
        .chain(s3::ROWS)
        .map(|row| PossibleValue::new(row.name).help(row.title));
    let criterion = PossibleValue::new(CRITERION).help("The Criterion benchmarks of single crates");
    let cluster = PossibleValue::new(cluster::ROW).help(cluster::TITLE);
    let wide = PossibleValue::new(wide::NAME).help("Every row from `user-jobs` on");
    let s3 = PossibleValue::new(s3::NAME).help("Both rows on S3");
    PossibleValuesParser::new(races.chain([wide, criterion, cluster, s3]))
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let selected = |name: &str, by_default| {
        (args.rows.is_empty() && by_default) || args.rows.iter().any(|row| row == name)
    };
    // First, so that the tables are the last thing printed.
    if selected(CRITERION, true) {
        process::run(
            cargo()
                .args(["bench", "--package=howdah-benches", "--bench=*", "--"])
                .args(&args.criterion_args),
        )?;
    }
    if selected(cluster::ROW, false) {
        cluster::run(args, &howdah(args)?)?;
    }
    let is_chosen = |row: &&Row| selected(row.name, false) || selected(s3::NAME, false);
    let on_s3 = Vec::from_iter(s3::ROWS.iter().filter(is_chosen));
    if s3::site().is_some() {
        return race_all(&on_s3, args);
    } else if !on_s3.is_empty() {
        s3::run(&on_s3, args, &howdah(args)?)?;
    }
    let rows: Vec<_> = ROWS
        .iter()
        .filter(|row| selected(row.name, !row.on_disk))
        .chain(
            wide::ROWS
                .iter()
                .filter(|row| selected(row.name, false) || selected(wide::NAME, false)),
        )
        .collect();
    if rows.is_empty() {
        Ok(())
    } else {
        race_all(&rows, args)
    }
}

fn howdah(args: &Args) -> Result<PathBuf> {
    match &args.howdah {
        Some(path) => path
            .canonicalize()
            .with_context(|| format!("cannot find {}", path.display())),
        None => build_release("howdah"),
    }
}

fn race_all(rows: &[&'static Row], args: &Args) -> Result<()> {
    let howdah = howdah(args)?;
    let cores = thread::available_parallelism()?.get() as u64;
    let outcomes = rows
        .iter()
        .map(|row| race(row, &howdah, cores, args))
        .collect::<Result<Vec<_>>>()?;

    println!("{cores} cores; {}.", programs::versions());
    if args.scale != 1.0 {
        println!(
            "Inputs are {} times the stated sizes, which the goals are for.",
            args.scale
        );
    }
    println!();
    report::print_times(&outcomes);
    println!();
    report::print_goals(&outcomes);
    let failed = outcomes
        .iter()
        .flat_map(|outcome| &outcome.entries)
        .any(|entry| entry.failed);
    ensure!(
        !failed,
        "a program failed or gave different output; the reason is above the tables"
    );
    Ok(())
}

fn race(row: &'static Row, howdah: &Path, cores: u64, args: &Args) -> Result<Outcome> {
    let medium = if row.on_disk {
        process::target_dir()?
    } else {
        args.tmpfs.canonicalize()?
    };
    let work = TempDir::with_prefix_in("howdah-bench-", medium)?;
    let data = args
        .keep_data
        .as_deref()
        .filter(|_| !row.on_disk)
        .unwrap_or(work.path());
    fs::create_dir_all(data)?;
    let input = row.input.scaled(args.scale);
    let mut input_path = input.provide(&data.canonicalize()?)?;
    if s3::site().is_some() {
        input_path = s3::upload(howdah, &input_path, row)?;
    }
    let race = Race {
        row,
        howdah,
        cores,
        input: &input_path,
        input_bytes: input.bytes(),
        work: work.path(),
    };
    let wanted = |peer: &Program| {
        peer.is_judged() || args.peers.as_ref().is_none_or(|peers| peers.contains(peer))
    };
    let peers = row.peers.iter().copied().filter(wanted);
    let entries = race.run(iter::once(Program::Howdah).chain(peers), args.runs.get());
    Ok(Outcome {
        row,
        input_bytes: input.bytes(),
        entries,
    })
}

fn build_release(executable: &str) -> Result<PathBuf> {
    // Both are always selected, so that what they share has the same features and is built once.
    let packages = ["--package=howdah-cli", "--package=howdah-benches"];
    process::run(
        cargo()
            .args(["build", "--release", "--quiet", "--bin", executable])
            .args(packages),
    )?;
    Ok(process::target_dir()?.join("release").join(executable))
}
