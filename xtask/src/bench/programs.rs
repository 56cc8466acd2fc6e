//! How each program is installed, tuned and started. The peers' own code is in `benches/peers/`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result, bail};

use super::race::Race;
use super::rows::Job;
use super::scripts::Scripts;
use super::settings;
use crate::hadoop;
use crate::process::{python_environment, root};

const DUCKDB: &str = "duckdb==2.0.1";
const POLARS: &str = "polars==2.2.0";
const SPARK: &str = "pyspark==4.3.0";

/// What the `grep` row looks for, in a syntax that all its programs share.
const PATTERN: &str = "qu[a-f][a-z]z";

const ENCRYPT: &str = "-Dmapreduce.job.encrypted-intermediate-data=true";

/// Enough that no Java peer spends its time collecting garbage.
const JAVA_HEAP: &str = "6g";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Program {
    #[value(skip)]
    Howdah,
    #[value(name = "one-core")]
    HowdahOneCore,
    #[value(name = "encrypted")]
    HowdahEncrypted,
    /// A job of `benches/src/bin/jobs.rs`.
    #[value(skip)]
    UserJob(&'static str),
    /// The part of a job that is not the framework's.
    Alone,
    #[value(name = "duckdb")]
    DuckDb,
    Polars,
    Coreutils,
    Ripgrep,
    Spark,
    Hadoop,
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Howdah => "howdah",
            Self::HowdahOneCore => "howdah on one core",
            Self::HowdahEncrypted => "howdah with encrypted spills",
            Self::UserJob(name) => return write!(f, "howdah, {name}"),
            Self::Alone => "the codec or scripts alone",
            Self::Ripgrep => "ripgrep",
            Self::DuckDb => "DuckDB",
            Self::Polars => "Polars",
            Self::Coreutils => "coreutils",
            Self::Spark => "Spark",
            Self::Hadoop => "Hadoop",
        })
    }
}

/// The releases of the peers that are installed here.
pub(super) fn versions() -> String {
    format!("Hadoop {}, {DUCKDB}, {POLARS}, {SPARK}", hadoop::VERSION).replace("==", " ")
}

/// What one run is given.
pub(super) struct Run<'a> {
    pub(super) race: &'a Race<'a>,
    /// A directory that does not exist yet. Its visible files, in name order, are the result.
    pub(super) output: &'a Path,
    /// An empty directory beside the output, and the working directory.
    pub(super) scratch: &'a Path,
}

impl Program {
    /// Whether this is howdah with every core, which the goals are for.
    pub(super) fn is_judged(self) -> bool {
        matches!(self, Self::Howdah | Self::UserJob(_))
    }

    /// Whether a user could pick it instead of howdah.
    pub(super) fn is_peer(self) -> bool {
        !self.is_judged()
            && !matches!(
                self,
                Self::HowdahOneCore | Self::HowdahEncrypted | Self::Alone
            )
    }

    /// Whether the program prints its own time in seconds, because its start-up is not to count.
    pub(super) fn times_itself(self, job: Job) -> bool {
        self == Self::Hadoop && job == Job::Splits
    }

    /// The command for `run`, installing the program first if need be. Its standard output goes
    /// to `printed`, unless that is the result.
    pub(super) fn command(self, run: &Run, printed: File) -> Result<Command> {
        let mut command = match self {
            Self::Howdah if run.race.row.job == Job::Index => user_job("index", run)?,
            Self::UserJob(name) => user_job(name, run)?,
            Self::Howdah => howdah(Command::new(run.race.howdah), run, &[])?,
            Self::HowdahOneCore => howdah(on_one_core(run.race.howdah)?, run, &[])?,
            Self::HowdahEncrypted => howdah(Command::new(run.race.howdah), run, &[ENCRYPT])?,
            Self::Alone => super::alone::command(run)?,
            Self::DuckDb => python(DUCKDB, "duckdb_job.py", run)?,
            Self::Polars => python(POLARS, "polars_job.py", run)?,
            Self::Coreutils | Self::Ripgrep => coreutils(run)?,
            Self::Spark => spark(run)?,
            Self::Hadoop => hadoop(run)?,
        };
        // The developer's own cluster must not be the one that runs the job.
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("HADOOP_") {
                command.env_remove(name);
            }
        }
        command.envs(super::s3::site().map(|site| ("HADOOP_CONF_DIR", site)));
        let prints_result =
            matches!(self, Self::Coreutils | Self::Ripgrep) || run.race.row.job == Job::List;
        command.stdout(if prints_result {
            File::create(run.output_file()?)?
        } else {
            printed
        });
        if command.get_current_dir().is_none() {
            command.current_dir(run.scratch);
        }
        // Containers often set the second, with which a script makes a system call for each word.
        command.env("LC_ALL", "C").env_remove("PYTHONUNBUFFERED");
        Ok(command)
    }
}

impl Run<'_> {
    /// The job's name in `howdah run` and in the peers' scripts.
    fn stock_job(&self) -> Result<&'static str> {
        match self.race.row.job {
            Job::WordCount => Ok("wordcount"),
            Job::Sort => Ok("sort"),
            Job::TeraSort => Ok("terasort"),
            Job::Join => Ok("join"),
            Job::SecondarySort => Ok("secondarysort"),
            Job::Index => Ok("index"),
            Job::Grep => Ok("grep"),
            job => bail!("this program has no {job:?} job"),
        }
    }

    /// The output of a program that writes one file.
    fn output_file(&self) -> Result<PathBuf> {
        fs::create_dir(self.output)?;
        Ok(self
            .output
            .join(format!("part{}", self.race.row.output_suffix)))
    }

    /// The arguments of a stock job, and of Hadoop's job of that name.
    fn add_operands(&self, command: &mut Command) {
        let (input, job) = (self.race.input, self.race.row.job);
        match job {
            Job::Join => command.args(["users", "orders"].map(|name| input.with_file_name(name))),
            _ => command.arg(input),
        };
        command
            .arg(self.output)
            .args((job == Job::Grep).then_some(PATTERN));
    }

    fn add_streaming_options(&self, scripts: &Scripts, command: &mut Command) {
        scripts.add_options(command, &peers());
        command
            .arg("-input")
            .arg(self.race.input)
            .arg("-output")
            .arg(self.output);
    }
}

pub(super) fn peers() -> PathBuf {
    root().join("benches/peers")
}

/// `options` are for a stock job.
fn howdah(mut command: Command, run: &Run, options: &[&str]) -> Result<Command> {
    match run.race.row.job {
        Job::Streaming(scripts) => run.add_streaming_options(scripts, command.arg("streaming")),
        Job::Splits => {
            command
                .args(["splits", "--write"])
                .args([run.output, run.race.input]);
        }
        Job::List => {
            command.args(["fs", "-ls"]).arg(run.race.input);
        }
        Job::Copy => {
            command
                .args(["fs", "-cp"])
                .arg(run.race.input)
                .arg(run.output_file()?);
        }
        _ => {
            command
                .args(["run", run.stock_job()?])
                .args(options)
                .args(settings::of_row(run.race.row));
            if let Some(budget) = run.race.row.budget_mib {
                command.arg(format!("-Dhowdah.memory={budget}m"));
                command.arg(format!("-Dhadoop.tmp.dir={}", run.scratch.display()));
            }
            run.add_operands(&mut command);
        }
    }
    Ok(command)
}

fn user_job(name: &str, run: &Run) -> Result<Command> {
    let mut command = Command::new(super::build_release("jobs")?);
    run.add_operands(command.arg(name));
    Ok(command)
}

fn on_one_core(program: &Path) -> Result<Command> {
    let status = fs::read_to_string("/proc/self/status").context("the one-core run needs Linux")?;
    let allowed = status
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    let first = allowed.and_then(|list| list.trim().split([',', '-']).next());
    let mut command = Command::new("taskset");
    command
        .args(["--cpu-list", first.context("no core is allowed")?])
        .arg(program);
    Ok(command)
}

fn coreutils(run: &Run) -> Result<Command> {
    let buffer = run
        .race
        .row
        .budget_mib
        .map_or("40%".to_owned(), |budget| format!("{budget}M"));
    let sort = format!(r#"sort -S {buffer} --parallel={} -T "$2""#, run.race.cores);
    let pipeline = match run.race.row.job {
        Job::Grep => format!(
            r#"rg -o "{PATTERN}" "$1" | {sort} | uniq -c | sort -rn | awk '{{ print $1 "\t" $2 }}'"#
        ),
        Job::Sort | Job::TeraSort => format!(r#"exec {sort} "$1""#),
        Job::WordCount => {
            format!(r#"tr ' ' '\n' <"$1" | {sort} | uniq -c | awk '{{ print $2 "\t" $1 }}'"#)
        }
        Job::Streaming(scripts) => scripts.pipeline(&sort),
        Job::Copy => r#"exec cat "$1""#.to_owned(),
        job => bail!("coreutils has no {job:?} job"),
    };
    let mut command = Command::new("sh");
    command
        .args(["-c", &pipeline, "sh"])
        .args([run.race.input, run.scratch])
        .current_dir(peers());
    Ok(command)
}

fn python(requirement: &str, script: &str, run: &Run) -> Result<Command> {
    let mut command = Command::new(python_environment(&[requirement])?.join("python"));
    command
        .arg(peers().join(script))
        .arg(run.stock_job()?)
        .arg(run.race.input)
        .arg(run.output_file()?);
    command.args(run.race.row.budget_mib.map(|budget| format!("{budget}MiB")));
    Ok(command)
}

fn spark(run: &Run) -> Result<Command> {
    let bin = python_environment(&[SPARK])?;
    let mut command = Command::new(bin.join("spark-submit"));
    command
        .env("PYSPARK_PYTHON", bin.join("python"))
        .env("PYSPARK_DRIVER_PYTHON", bin.join("python"));
    command
        .env("SPARK_LOCAL_IP", "127.0.0.1")
        .env("SPARK_LOCAL_DIRS", run.scratch);
    command.arg(format!("--master=local[{}]", run.race.cores));
    command.args([
        "--driver-memory",
        JAVA_HEAP,
        "--driver-java-options",
        "-XX:+UseParallelGC",
    ]);
    for setting in [
        &format!("spark.sql.shuffle.partitions={}", run.race.cores),
        "spark.shuffle.compress=false",
        "spark.ui.enabled=false",
    ] {
        command.args(["--conf", setting]);
    }
    command
        .arg(peers().join("spark_job.py"))
        .arg(run.stock_job()?)
        .args([run.race.input, run.output]);
    Ok(command)
}

fn hadoop(run: &Run) -> Result<Command> {
    let mut command = Command::new("java");
    command
        .arg(format!("-Xmx{JAVA_HEAP}"))
        .arg("-XX:+UseParallelGC");
    let class_path = hadoop::compile(&peers(), &hadoop::client_class_path()?)?;
    let mut class_path = Vec::from_iter(env::split_paths(&class_path));
    if let Some(site) = super::s3::site() {
        class_path.insert(0, site);
        class_path.push(super::s3::jars()?);
    }
    command.arg("-cp").arg(env::join_paths(class_path)?);
    match run.race.row.job {
        Job::WordCount | Job::Sort | Job::Join | Job::Index => {
            command.arg("HadoopJob").args(settings::for_hadoop(run));
            run.add_operands(command.arg(run.stock_job()?));
        }
        job @ (Job::SecondarySort | Job::Grep | Job::TeraSort) => {
            let class = if job == Job::TeraSort {
                "terasort.TeraSort".to_owned()
            } else {
                format!("{job:?}")
            };
            command.arg(format!("org.apache.hadoop.examples.{class}"));
            run.add_operands(command.args(settings::for_hadoop(run)));
        }
        Job::Streaming(scripts) => {
            command
                .arg("org.apache.hadoop.streaming.HadoopStreaming")
                .args(settings::for_hadoop(run));
            run.add_streaming_options(scripts, &mut command);
        }
        Job::Splits => {
            command
                .arg("HadoopSplits")
                .arg(run.race.cores.to_string())
                .args([run.race.input, run.output]);
        }
        Job::List => {
            command
                .args(["org.apache.hadoop.fs.FsShell", "-ls"])
                .arg(run.race.input);
        }
        Job::Copy => {
            command
                .args([
                    "org.apache.hadoop.fs.FsShell",
                    "-Dio.file.buffer.size=131072",
                ])
                .args(["-Dfs.file.impl=FastLocalFileSystem", "-cp"])
                .arg(run.race.input)
                .arg(run.output_file()?);
        }
    }
    Ok(command)
}
