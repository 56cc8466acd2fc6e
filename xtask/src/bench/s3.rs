//! The rows `s3`: input from a real S3 server on this machine, against Hadoop's S3A.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Args;
use super::input::Input::Files;
use super::programs::Program::Hadoop;
use super::rows::Goal::FasterThan;
use super::rows::{Job, MB, Row, WORD_COUNT};
use crate::{hadoop, process, s3};

pub(super) const NAME: &str = "s3";

pub(super) const ROWS: &[Row] = &[
    Row {
        name: "s3-splits",
        title: "Split planning: 20,000 objects on S3",
        job: Job::Splits,
        input: Files {
            kind: "zipf",
            bytes: 4 * MB,
            files: 20_000,
            suffix: "",
        },
        peers: &[Hadoop],
        goals: &[FasterThan(Hadoop, 3.0)],
        ..WORD_COUNT
    },
    Row {
        name: "s3-wordcount",
        title: "Word count: 512 MB in 4 objects on S3",
        input: Files {
            kind: "zipf",
            bytes: 512 * MB,
            files: 4,
            suffix: "",
        },
        peers: &[Hadoop],
        goals: &[FasterThan(Hadoop, 10.0)],
        ..WORD_COUNT
    },
];

/// The directory of the server's site file, if this process runs beside one.
pub(super) fn site() -> Option<PathBuf> {
    env::var_os(s3::ADDRESS_VARIABLE)?;
    env::var_os("HADOOP_CONF_DIR").map(PathBuf::from)
}

/// S3A and its SDK.
pub(super) fn jars() -> Result<PathBuf> {
    let artifact = format!("org.apache.hadoop:hadoop-aws:{}", hadoop::VERSION);
    Ok(hadoop::jars(&[artifact])?.join("*"))
}

/// Fetches and makes what `rows` need, then runs them again beside a server.
pub(super) fn run(rows: &[&Row], args: &Args, howdah: &Path) -> Result<()> {
    let work = TempDir::with_prefix_in("howdah-bench-", &args.tmpfs)?;
    let data = args.keep_data.as_deref().unwrap_or(work.path());
    std::fs::create_dir_all(data)?;
    for row in rows {
        row.input
            .scaled(args.scale)
            .provide(&data.canonicalize()?)?;
    }
    hadoop::client_class_path()?;
    jars()?;
    let names = Vec::from_iter(rows.iter().map(|row| row.name));
    let again = args.command_again(&names, howdah, data, work.path())?;
    ensure!(
        s3::run_command(&again)? == ExitCode::SUCCESS,
        "the race on S3 failed"
    );
    Ok(())
}

/// Copies the files that `glob` names to the server, and gives the URI of their directory there.
pub(super) fn upload(howdah: &Path, glob: &Path, row: &Row) -> Result<PathBuf> {
    let uri = format!("s3a://{}/{}", s3::BUCKET, row.name);
    let directory = glob.parent().context("the input is not a directory")?;
    process::run(
        Command::new(howdah)
            .args(["fs", "-put", "-t", "8"])
            .arg(directory)
            .arg(&uri),
    )?;
    Ok(uri.into())
}
