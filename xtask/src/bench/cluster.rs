//! The row `cluster`: howdah's jobs against Hadoop's example jobs, on the same YARN and HDFS.
//!
//! Each run is timed from the start of its client to the client's exit.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::input::Input;
use super::{Args, measure};
use crate::{cluster, hadoop, process};

pub(super) const ROW: &str = "cluster";
pub(super) const TITLE: &str = "Copies, word count and TeraSort of 1 GB on HDFS and YARN";

const INPUT_BYTES: u64 = 1_000_000_000;
const TIME_GOAL: f64 = 3.0;
const MEMORY_GOAL: f64 = 4.0;
const COPY_GOAL: f64 = 10.0;
/// A program that has had this long is not run again.
const ENOUGH_SECONDS: f64 = 45.0;

/// The nodes share one machine, where a speculative attempt only takes cores from the others.
const SHARED_SETTINGS: [&str; 3] = [
    "-Dmapreduce.job.reduces=2",
    "-Dmapreduce.map.speculative=false",
    "-Dmapreduce.reduce.speculative=false",
];

/// The short waits that howdah has by default, and buffers that spare Java a pass over its data.
const JAVA_SETTINGS: [&str; 8] = [
    "-Dyarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=100",
    "-Dyarn.app.mapreduce.am.command-opts=-Xmx1024m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "-Dmapreduce.client.progressmonitor.pollinterval=100",
    "-Dmapreduce.client.completion.pollinterval=100",
    "-Dmapreduce.task.io.sort.mb=400",
    "-Dmapreduce.map.sort.spill.percent=0.99",
    "-Dmapreduce.task.io.sort.factor=100",
    "-Dio.file.buffer.size=131072",
];

#[derive(Clone, Copy)]
struct Figures {
    seconds: f64,
    /// The size of each task's container times how long it was held.
    gib_seconds: f64,
}

/// Fetches and builds what is needed, then runs this row again beside a cluster.
pub(super) fn run(args: &Args, howdah: &Path) -> Result<()> {
    let work = TempDir::with_prefix_in("howdah-bench-", &args.tmpfs)?;
    let data = args.keep_data.as_deref().unwrap_or(work.path());
    fs::create_dir_all(data)?;
    let text = Input::Text("zipf", INPUT_BYTES).scaled(args.scale);
    let text = (text.provide(&data.canonicalize()?)?, text.bytes());
    let class_path = hadoop::client_class_path()?;
    if let Some(home) = env::var_os("HOWDAH_CLUSTER").map(PathBuf::from) {
        let class_path = env::join_paths([home.join("etc/hadoop")].iter().chain(&class_path))?;
        let (work, runs) = (work.path(), args.runs.get());
        return Race {
            howdah,
            class_path,
            home,
            work,
            runs,
        }
        .run(&text.0, text.1);
    }
    let again = args.command_again(&[ROW], howdah, data, work.path())?;
    let status = cluster::run_command(&cluster::Options::default(), &again)?;
    ensure!(
        status == ExitCode::SUCCESS,
        "the race on the cluster failed"
    );
    Ok(())
}

struct Race<'a> {
    howdah: &'a Path,
    class_path: OsString,
    home: PathBuf,
    work: &'a Path,
    runs: usize,
}

impl Race<'_> {
    fn run(&self, text: &Path, bytes: u64) -> Result<()> {
        process::run(self.howdah(&["fs", "-put"]).arg(text).arg("text"))?;
        let mut lines = self.copy_both_ways(text)?;
        // On the cluster, so that no timed run meets servers that have never run a job.
        let mut generate = self.howdah(&["run", "teragen", &(bytes / 100).to_string(), "rows"]);
        measure::time(&mut generate, &self.work.join("log"), None)?;

        for (title, job, class, input) in [
            ("Word count", "wordcount", "WordCount", "text"),
            ("TeraSort", "terasort", "terasort.TeraSort", "rows"),
        ] {
            let mut ours = self.howdah(&["run", job]);
            let ours = self.time("howdah", &mut ours, input)?;
            let theirs = self.time("Hadoop", &mut self.java(class), input)?;
            measure::compare(&self.work.join("Hadoop"), &self.work.join("howdah"))
                .with_context(|| format!("{title}, compared with Hadoop"))?;
            lines.extend([
                line(
                    title,
                    "Median time",
                    "s",
                    [ours.seconds, theirs.seconds],
                    TIME_GOAL,
                ),
                line(
                    title,
                    "Task memory",
                    "GiB·s",
                    [ours.gib_seconds, theirs.gib_seconds],
                    MEMORY_GOAL,
                ),
            ]);
        }
        println!(
            "{} MB on YARN and HDFS {}, with two nodes on this machine.\n",
            bytes / 1_000_000,
            hadoop::VERSION
        );
        println!(
            "| Job | Figure | howdah | Hadoop | Ratio | Goal | |\n|---|---|--:|--:|--:|--:|---|"
        );
        println!("{}\n", lines.join("\n"));
        Ok(())
    }

    /// Races the two shells at writing `text` to HDFS and at reading it back.
    fn copy_both_ways(&self, text: &Path) -> Result<Vec<String>> {
        let [log, back] = ["log", "back"].map(|name| self.work.join(name));
        let shells: [&dyn Fn() -> Command; 2] = [&|| self.howdah(&["fs"]), &|| self.java_shell()];
        let (mut writes, mut reads) = ([0.0; 2], [0.0; 2]);
        for (index, shell) in shells.into_iter().enumerate() {
            let time = |command: &mut Command| {
                measure::warm_memory(fs::metadata(text)?.len())?;
                anyhow::Ok(measure::time(command, &log, None)?.seconds)
            };
            writes[index] = time(shell().arg("-put").arg(text).arg("copy"))?;
            reads[index] = time(shell().args(["-get", "copy"]).arg(&back))?;
            process::run(Command::new("cmp").args([text, &back]))?;
            fs::remove_file(&back)?;
            process::output(&mut self.howdah(&["fs", "-rm", "-skipTrash", "copy"]))?;
        }
        Ok(vec![
            line("`fs -put`", "Time", "s", writes, COPY_GOAL),
            line("`fs -get`", "Time", "s", reads, COPY_GOAL),
        ])
    }

    /// The figures of the run with the median time. The last output is left locally under `name`.
    fn time(&self, name: &str, command: &mut Command, input: &str) -> Result<Figures> {
        let (log, copy) = (self.work.join("log"), self.work.join(name));
        command
            .args(SHARED_SETTINGS)
            .args([input, "out"])
            .stdout(Stdio::null());
        let mut runs: Vec<Figures> = Vec::new();
        while runs.len() < self.runs
            && runs.iter().map(|run| run.seconds).sum::<f64>() < ENOUGH_SECONDS
        {
            self.clear()?;
            let seconds = measure::time(command, &log, None)?.seconds;
            let gib_seconds = task_gib_seconds(&fs::read_to_string(&log)?)?;
            eprintln!("{ROW}: {name} took {seconds:.1} s and {gib_seconds:.1} GiB·s on {input}");
            runs.push(Figures {
                seconds,
                gib_seconds,
            });
        }
        if copy.exists() {
            fs::remove_dir_all(&copy)?;
        }
        process::run(self.howdah(&["fs", "-get", "out"]).arg(copy))?;
        runs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        Ok(runs[runs.len() / 2])
    }

    /// Waits for the last job's master to leave, and frees the memory that holds that job's files.
    fn clear(&self) -> Result<()> {
        std::thread::sleep(cluster::MASTER_LINGERS);
        process::output(&mut self.howdah(&["fs", "-rm", "-r", "-f", "-skipTrash", "out"]))?;
        cluster::remove_map_output(&self.home)
    }

    fn howdah(&self, args: &[&str]) -> Command {
        let mut command = Command::new(self.howdah);
        command.args(args);
        command
    }

    fn java_shell(&self) -> Command {
        let mut java = Command::new("java");
        java.arg("-cp").arg(&self.class_path);
        java.args([
            "org.apache.hadoop.fs.FsShell",
            "-Dio.file.buffer.size=131072",
        ]);
        java
    }

    fn java(&self, example: &str) -> Command {
        let mut java = Command::new("java");
        java.args(["-XX:TieredStopAtLevel=1", "-cp"])
            .arg(&self.class_path);
        java.arg(format!("org.apache.hadoop.examples.{example}"))
            .args(JAVA_SETTINGS);
        java
    }
}

/// A line of the table, from howdah's figure and Hadoop's.
fn line(title: &str, what: &str, unit: &str, [ours, theirs]: [f64; 2], goal: f64) -> String {
    let ratio = theirs / ours;
    let verdict = if ratio >= goal { "met" } else { "**missed**" };
    format!(
        "| {title} | {what} | {ours:.1} {unit} | {theirs:.1} {unit} | {ratio:.2}x | {goal}x | {verdict} |"
    )
}

/// From the counters that the application master keeps, as a client prints them.
fn task_gib_seconds(log: &str) -> Result<f64> {
    let mut total = 0.0;
    for kind in ["map", "reduce"] {
        let label = format!("Total megabyte-milliseconds taken by all {kind} tasks=");
        let value = log
            .lines()
            .find_map(|line| line.trim().strip_prefix(&label));
        total += value
            .with_context(|| format!("the job did not print {label}"))?
            .parse::<f64>()?;
    }
    Ok(total / 1024.0 / 1000.0)
}
