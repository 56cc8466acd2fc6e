//! `cargo xtask fuzz`: runs the targets in `fuzz/` under libFuzzer, on the stable toolchain.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::{self, cargo};

/// A slow input or a large allocation is a finding too.
const LIMITS: [&str; 3] = ["-timeout=10", "-malloc_limit_mb=256", "-max_len=4096"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The targets to run [default: all]
    targets: Vec<String>,
    /// The length of a round
    #[arg(long, default_value_t = 30)]
    seconds: u32,
    /// The most rounds for a target. It stops sooner, after a round that reaches no new code
    #[arg(long, default_value_t = 20)]
    rounds: u32,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let fuzzer = build()?;
    let known = process::output(Command::new(&fuzzer).stderr(Stdio::null()))?;
    let known = Vec::from_iter(known.lines());
    for target in &args.targets {
        ensure!(
            known.contains(&target.as_str()),
            "the targets are {}",
            known.join(", ")
        );
    }
    let is_wanted = |name: &&str| args.targets.is_empty() || args.targets.iter().any(|t| t == name);
    let mut failed = Vec::new();
    println!(
        "{:<18}{:>8}{:>12}{:>8}  In the last round",
        "Target", "Seconds", "Inputs", "Edges"
    );
    for target in known.into_iter().filter(is_wanted) {
        if let Err(error) = explore(&fuzzer, target, args) {
            println!("{target}: {error}");
            failed.push(target);
        }
    }
    ensure!(
        failed.is_empty(),
        "findings in {}; `cargo run -p howdah-fuzz TARGET FILE` repeats one",
        failed.join(", ")
    );
    Ok(())
}

fn build() -> Result<PathBuf> {
    // Naming the target keeps `fuzzing` from build scripts and macros.
    let host = process::output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let mut build = cargo();
    build.args([
        "build",
        "--package=howdah-fuzz",
        "--profile=fuzz",
        "--target",
        host.trim(),
    ]);
    let instrument = process::root().join("fuzz/instrument");
    build.env("RUSTC_WORKSPACE_WRAPPER", instrument);
    process::run(build.env("RUSTFLAGS", "--cfg fuzzing"))?;
    Ok(process::target_dir()?
        .join(host.trim())
        .join("fuzz/howdah-fuzz"))
}

/// The corpus stays in the build directory, so a later run goes on from this one.
fn explore(fuzzer: &Path, target: &str, args: &Args) -> Result<()> {
    let corpus = process::target_dir()?.join("fuzz-corpus").join(target);
    fs::create_dir_all(&corpus)?;
    let mut inputs = 0;
    for round in 1..=args.rounds {
        let output = Command::new(fuzzer)
            .env("HOWDAH_FUZZ_CORPUS", &corpus)
            .arg(&corpus)
            .args(LIMITS)
            .arg(format!("-max_total_time={}", args.seconds))
            .arg(format!("-artifact_prefix={}-", corpus.display()))
            .output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        let is_chatter = |line: &str| {
            ["#", "\t", "INFO", "WARNING"]
                .iter()
                .any(|start| line.starts_with(start))
        };
        let report = log.lines().filter(|line| !is_chatter(line));
        ensure!(
            output.status.success(),
            "{}",
            Vec::from_iter(report).join("\n")
        );

        let ((_, before), (tried, after)) = (progress(&log, "INITED")?, progress(&log, "DONE")?);
        inputs += tried;
        if after <= before || round == args.rounds {
            let (seconds, new) = (round * args.seconds, after.saturating_sub(before));
            println!("{target:<18}{seconds:>8}{inputs:>12}{after:>8}  {new} new");
            break;
        }
    }
    Ok(())
}

/// The inputs tried and edges covered at `event`, from a line such as `#93 DONE cov: 512 ft: ...`.
fn progress(log: &str, event: &str) -> Result<(u64, u64)> {
    let parse = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [count, found, "cov:", edges, ..] if found == event => {
            Some((count.strip_prefix('#')?.parse().ok()?, edges.parse().ok()?))
        }
        _ => None,
    };
    log.lines()
        .find_map(parse)
        .with_context(|| format!("libFuzzer did not print {event}:\n{log}"))
}
