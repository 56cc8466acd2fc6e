//! `cargo xtask faults`: the tests that mount small file systems and act as other users.

use std::path::PathBuf;

use anyhow::Result;

use crate::process::{self, cargo};

/// The whole workspace is selected so that dependencies keep the features of `cargo test --workspace`.
const TARGETS: [&str; 3] = [
    "--workspace",
    "--features=howdah-tests/faults",
    "--test=faults",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Test this executable instead of building one
    #[arg(long, value_name = "PATH")]
    howdah: Option<PathBuf>,
    /// Run only the tests whose names hold one of these
    names: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let howdah = match &args.howdah {
        Some(path) => path.canonicalize()?,
        None => {
            process::run(cargo().arg("build").args(TARGETS).arg("--bin=howdah"))?;
            process::target_dir()?.join("debug/howdah")
        }
    };
    // Only the tests run as root, and what they mount is gone when they end.
    let is_root = process::output(std::process::Command::new("id").arg("-u"))?.trim() == "0";
    let sudo = if is_root {
        ""
    } else {
        "'sudo', '--preserve-env', "
    };
    let runner = format!("target.'cfg(unix)'.runner = [{sudo}'unshare', '--mount']");

    let mut tests = cargo();
    tests.args(["test", "--config", &runner]).args(TARGETS);
    tests.arg("--").args(&args.names);
    process::run(tests.env("HOWDAH_TEST_EXECUTABLE", howdah))
}
