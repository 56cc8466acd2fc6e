//! The suites in `tests/` that need Hadoop or a browser. Each file `tests/SUITE/AREA.rs` is the target `SUITE_AREA`.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{self, cargo, root};
use crate::{cluster, hadoop};

/// mrjob imports `distutils` and `pipes`, which newer Pythons lack.
const MRJOB: [&str; 3] = [
    "mrjob==0.7.4",
    "setuptools",
    "standard-pipes; python_version >= '3.13'",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The files to run, by name without `.rs` [default: all]
    areas: Vec<String>,
    /// Test this executable instead of building one
    #[arg(long, value_name = "PATH")]
    howdah: Option<PathBuf>,
    /// Draw other random cases than the usual ones
    #[arg(long)]
    seed: Option<u64>,
    /// Draw this many times the usual number of random cases
    #[arg(long, default_value_t = 1)]
    scale: usize,
    /// Passed to the tests, such as a name to select
    #[arg(last = true)]
    test_args: Vec<String>,
}

pub(crate) fn interop(args: &Args) -> Result<()> {
    process::run(&mut build("interop", args)?)
}

pub(crate) fn cluster(args: &Args, options: &cluster::Options) -> Result<()> {
    let tests = build(if options.secure { "secure" } else { "cluster" }, args)?;
    let mut task = Command::new(env::current_exe()?);
    // The cluster has room for two jobs whose tasks wait for each other.
    task.env("RUST_TEST_THREADS", "2");
    task.arg("cluster").args(options.to_args());
    if tests.get_args().any(|arg| arg == "--test=cluster_s3") {
        // There is no network inside.
        crate::s3::install()?;
        task.arg("--").arg(env::current_exe()?).arg("s3");
    }
    run_beside(&mut task, &tests)
}

pub(crate) fn s3(args: &Args) -> Result<()> {
    run_beside(
        Command::new(env::current_exe()?).arg("s3"),
        &build("s3", args)?,
    )
}

/// Runs `tests` as the command of `task`, which starts some servers.
fn run_beside(task: &mut Command, tests: &Command) -> Result<()> {
    task.current_dir(root()).arg("--");
    task.arg(tests.get_program()).args(tests.get_args());
    for (name, value) in tests.get_envs() {
        match value {
            Some(value) => task.env(name, value),
            None => task.env_remove(name),
        };
    }
    process::run(task)
}

pub(crate) fn page() -> Result<()> {
    let target = [
        "--workspace",
        "--features=howdah-tests/browser",
        "--test=page_browser",
    ];
    process::run(cargo().arg("build").args(target).arg("--bin=howdah"))?;
    let howdah = process::target_dir()?.join("debug/howdah");
    process::run(
        cargo()
            .arg("test")
            .args(target)
            .env("HOWDAH_TEST_EXECUTABLE", howdah),
    )
}

/// Fetches and builds all that the tests need, and returns a command that runs them with no network.
fn build(suite: &str, args: &Args) -> Result<Command> {
    let files = process::files_in(&root().join("tests").join(suite), "rs")?;
    let known: Vec<_> = files
        .iter()
        .filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned()))
        .collect();
    // The whole workspace is selected so that dependencies keep the features of `cargo test --workspace`.
    let mut targets = ["--workspace", "--features", "howdah-tests/hadoop"]
        .map(String::from)
        .to_vec();
    for area in if args.areas.is_empty() {
        &known
    } else {
        &args.areas
    } {
        ensure!(
            known.contains(area),
            "tests/{suite} has no {area}.rs; it has {}",
            known.join(", ")
        );
        targets.push(format!("--test={suite}_{area}"));
    }

    let class_path = hadoop::compile(
        &root().join("tests/interop/java"),
        &hadoop::client_class_path()?,
    )?;
    let mut build = cargo();
    build.arg("build").args(&targets);
    let howdah = match &args.howdah {
        Some(path) => path.canonicalize()?,
        None => {
            build.arg("--bin=howdah");
            process::target_dir()?.join("debug/howdah")
        }
    };
    process::run(&mut build)?;

    let mut tests = cargo();
    tests
        .args(["test", "--offline", "--no-fail-fast"])
        .args(&targets);
    tests.arg("--").args(&args.test_args);
    tests
        .env("HOWDAH_TEST_SCALE", args.scale.to_string())
        .env("HOWDAH_TEST_CLASSPATH", class_path)
        .env("HOWDAH_TEST_EXECUTABLE", howdah);
    if targets.iter().any(|target| target.ends_with("_mrjob")) {
        let python = process::python_environment(&MRJOB)?.join("python");
        tests.env("HOWDAH_TEST_PYTHON", python);
    }
    tests.envs(args.seed.map(|seed| ("HOWDAH_TEST_SEED", seed.to_string())));
    Ok(tests)
}
