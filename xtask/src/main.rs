//! Repository tasks: `cargo xtask --help`.

mod bench;
mod cluster;
mod faults;
mod fuzz;
mod hadoop;
mod package;
mod process;
mod s3;
mod settings;
mod suite;
mod tidy;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// howdah's repository tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare howdah with real Hadoop: the tests in tests/interop
    Interop(suite::Args),
    Cluster(cluster::Args),
    /// Run the tests in tests/cluster, or with --secure those in tests/secure, beside a real cluster
    ClusterTests {
        #[command(flatten)]
        options: cluster::Options,
        #[command(flatten)]
        args: suite::Args,
    },
    /// Break jobs in every way, as root: the tests in tests/faults
    Faults(faults::Args),
    S3(s3::Args),
    /// Run the tests in tests/s3 beside a real S3 server
    S3Tests(suite::Args),
    /// Race howdah against its peers, and run the Criterion benchmarks
    Bench(bench::Args),
    /// Fuzz every parser, guided by coverage
    Fuzz(fuzz::Args),
    /// Test the job page in headless Chromium
    Page,
    /// Install the last commit from Git and the tree from its packages, and use single crates
    Package,
    /// Write docs/settings.md from the code
    Settings,
    /// Check the dependencies between crates, and that every test and benchmark is declared
    Tidy,
}

fn main() -> Result<ExitCode> {
    match Task::parse() {
        Task::Interop(args) => suite::interop(&args)?,
        Task::Cluster(args) => return cluster::run(args),
        Task::ClusterTests { options, args } => suite::cluster(&args, &options)?,
        Task::Faults(args) => faults::run(&args)?,
        Task::S3(args) => return s3::run(&args),
        Task::S3Tests(args) => suite::s3(&args)?,
        Task::Bench(args) => bench::run(&args)?,
        Task::Fuzz(args) => fuzz::run(&args)?,
        Task::Page => suite::page()?,
        Task::Package => package::run()?,
        Task::Settings => settings::run()?,
        Task::Tidy => tidy::run()?,
    }
    Ok(ExitCode::SUCCESS)
}
