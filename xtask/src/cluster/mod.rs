//! `cargo xtask cluster`: runs a command beside a real Hadoop cluster.
//!
//! Several of Hadoop's servers listen on every interface and run whatever they are sent, so the
//! cluster and the command share a network namespace that has only loopback.

mod home;
mod namespace;
mod servers;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use home::Home;

/// The command's Hadoop user, who is not the superuser.
const USER: &str = "alice";

/// Run a command beside a real HDFS and YARN cluster, and exit with its status
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Hadoop release to fetch from Maven
    #[arg(long, value_name = "VERSION", default_value = crate::hadoop::VERSION)]
    hadoop: String,
    /// The prepared installation, when this process is the first in the namespace
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    match args.inside {
        Some(root) => run_inside(&Home::at(root), &args.command),
        None => run_command(&args.hadoop, &args.command),
    }
}

/// Starts a cluster of Hadoop `version`, runs `command` beside it and stops it.
pub(crate) fn run_command(version: &str, command: &[OsString]) -> Result<ExitCode> {
    let (home, _lock) = Home::prepare(version)?;
    let mut inner = Command::new(std::env::current_exe()?);
    inner.args(["cluster", "--inside"]).arg(home.root());
    namespace::run_isolated(inner.arg("--").args(command))
}

fn run_inside(home: &Home, command: &[OsString]) -> Result<ExitCode> {
    namespace::furnish(&home.data())?;
    servers::start(home, USER)?;
    let child = Command::new(&command[0])
        .args(&command[1..])
        .env("HADOOP_CONF_DIR", home.conf())
        .env("HADOOP_USER_NAME", USER)
        .env("HOWDAH_CLUSTER", home.root())
        .env("HOWDAH_CLUSTER_CONTROL", servers::control_address())
        .spawn()
        .with_context(|| format!("cannot run {}", command[0].display()))?;
    namespace::wait_and_reap(child)
}
