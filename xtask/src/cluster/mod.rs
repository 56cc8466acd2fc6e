//! `cargo xtask cluster`: runs a command beside a real Hadoop cluster.
//!
//! Several of Hadoop's servers listen on every interface and run whatever they are sent, so the
//! cluster and the command share a network namespace that has only loopback.

mod home;
pub(crate) mod namespace;
mod secure;
mod servers;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result};

use home::Home;

/// The command's Hadoop user, who is not the superuser.
const USER: &str = "alice";

/// How long an application master stays after its job, with time to exit.
pub(crate) const MASTER_LINGERS: Duration = Duration::from_secs(7);

/// Which cluster to start.
#[derive(clap::Args)]
pub(crate) struct Options {
    /// The Hadoop release to fetch from Maven
    #[arg(long, value_name = "VERSION", default_value = crate::hadoop::VERSION)]
    pub(crate) hadoop: String,
    /// Use Kerberos, protected RPC and TLS, with the user logged in
    #[arg(long)]
    pub(crate) secure: bool,
}

impl Options {
    /// The arguments that give these options.
    pub(crate) fn to_args(&self) -> Vec<&str> {
        let mut args = vec!["--hadoop", &self.hadoop];
        args.extend(self.secure.then_some("--secure"));
        args
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            hadoop: crate::hadoop::VERSION.to_owned(),
            secure: false,
        }
    }
}

/// Run a command beside a real HDFS and YARN cluster, and exit with its status
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
    /// The prepared installation, when this process is the first in the namespace
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    match args.inside {
        Some(root) => run_inside(&Home::at(root), &args.options, &args.command),
        None => run_command(&args.options, &args.command),
    }
}

/// Starts a cluster, runs `command` beside it and stops it.
pub(crate) fn run_command(options: &Options, command: &[OsString]) -> Result<ExitCode> {
    let (home, _lock) = Home::prepare(options)?;
    let mut inner = Command::new(std::env::current_exe()?);
    inner.args(["cluster", "--inside"]).arg(home.root());
    inner.args(options.to_args());
    namespace::run_isolated(inner.arg("--").args(command))
}

/// The nodes of the cluster in `root` keep finished jobs' files, in memory, for tests to look at.
pub(crate) fn remove_map_output(root: &Path) -> Result<()> {
    for node in [1, 2] {
        let applications = root.join(format!("data/node{node}/usercache/{USER}/appcache"));
        for application in fs::read_dir(applications).into_iter().flatten() {
            let output = application?.path().join("output");
            if output.exists() {
                fs::remove_dir_all(output)?;
            }
        }
    }
    Ok(())
}

fn run_inside(home: &Home, options: &Options, command: &[OsString]) -> Result<ExitCode> {
    namespace::furnish(&home.data())?;
    let (shared, login) = match options.secure {
        true => (
            secure::variables(home),
            ("KRB5CCNAME", secure::start(home, USER)?),
        ),
        false => (Vec::new(), ("HADOOP_USER_NAME", USER.into())),
    };
    servers::start(home, USER, &shared)?;
    let child = Command::new(&command[0])
        .args(&command[1..])
        .envs(shared.into_iter().chain([login]))
        .env("HADOOP_CONF_DIR", home.conf())
        .env("HOWDAH_CLUSTER", home.root())
        .env("HOWDAH_CLUSTER_CONTROL", servers::control_address())
        .spawn()
        .with_context(|| format!("cannot run {}", command[0].display()))?;
    namespace::wait_and_reap(child)
}
