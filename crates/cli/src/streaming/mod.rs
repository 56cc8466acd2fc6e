//! `howdah streaming`, and the two commands by which scripts written for `hadoop` reach it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use howdah_job::GenericOptions;
use howdah_streaming::Options;

use crate::usage::asks_for_help;

const USAGE: &str = "\
Runs a MapReduce job whose mapper and reducer are programs that read stdin and write stdout.

Usage: howdah streaming -input PATH -output DIR [OPTION]...
       howdah streaming dumptb GLOB    Print text or SequenceFiles as typed bytes
       howdah streaming loadtb PATH    Store typed bytes from stdin in a SequenceFile

Example:
  howdah streaming -input logs -output hits -mapper 'cut -f 1' -reducer 'uniq -c'
";

const JAR_USAGE: &str =
    "Usage: howdah jar hadoop-streaming.jar OPTION...; see `howdah streaming -help`

Example:
  howdah jar hadoop-streaming.jar -input logs -output hits -mapper 'cut -f 1'";

const VERSION_USAGE: &str = "\
Prints the release of Hadoop that howdah stands in for, then its own.

Example:
  howdah version";

/// The release of Hadoop whose behaviour howdah follows.
const HADOOP_VERSION: &str = "3.5.0";

/// `mapred streaming`.
pub(crate) fn main(args: Vec<OsString>) -> Result<ExitCode> {
    run(args, true)
}

/// `hadoop jar`, for the Streaming jar alone. The file is never opened.
pub(crate) fn jar(args: Vec<OsString>) -> Result<ExitCode> {
    let Some((jar, options)) = args.split_first() else {
        bail!(JAR_USAGE)
    };
    if asks_for_help(&args[..1]) {
        writeln!(io::stdout(), "{JAR_USAGE}")?;
        return Ok(ExitCode::SUCCESS);
    }
    if !Path::new(jar)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .contains("streaming")
    {
        bail!(
            "Not a valid JAR: {}: howdah runs no Java, and stands in only for hadoop-streaming*.jar; \
             Hadoop's example jobs are under `howdah run`",
            jar.display()
        );
    }
    // mrjob reads the log through a pseudo-terminal.
    run(options.to_vec(), false)
}

/// `hadoop version`. mrjob takes the first number that it sees for Hadoop's.
pub(crate) fn version(args: Vec<OsString>) -> Result<ExitCode> {
    if asks_for_help(&args) {
        writeln!(io::stdout(), "{VERSION_USAGE}")?;
        return Ok(ExitCode::SUCCESS);
    } else if !args.is_empty() {
        bail!("Usage: howdah version");
    }
    let own = env!("CARGO_PKG_VERSION");
    writeln!(
        io::stdout(),
        "Hadoop {HADOOP_VERSION}\nhowdah {own}, which stands in for that release"
    )?;
    Ok(ExitCode::SUCCESS)
}

fn run(mut args: Vec<OsString>, progress_bar: bool) -> Result<ExitCode> {
    match args
        .first()
        .map(|word| word.to_string_lossy().to_lowercase())
        .as_deref()
    {
        None => bail!("-input and -output are required; see `howdah streaming -help`"),
        Some(tool @ ("dumptb" | "loadtb")) => return typed_bytes(tool, args.split_off(1)),
        Some("streamjob") => _ = args.remove(0),
        Some(_) => {}
    }
    let options = Options::parse(args)?;
    if options.wants_help() {
        write!(
            io::stdout(),
            "{USAGE}\n{}\n{}",
            Options::help(),
            GenericOptions::help()
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut driver = crate::driver(options.generic())?;
    if !progress_bar {
        driver = driver.without_progress_bar();
    }
    let mut job = driver.job(howdah_streaming::NAME);
    options.configure(&mut job)?;
    if options.is_verbose() {
        let (redactor, mut stdout) = (job.conf().redactor(), io::stdout().lock());
        for (key, value) in job.conf().iter() {
            writeln!(stdout, "STREAM: {key}={}", redactor.mask(key, value))?;
        }
    }
    // A local job would end with this process.
    if options.in_background() && !crate::is_local(job.conf())? {
        let job = driver.submit(job)?;
        eprintln!("{} is running in the background.", job.id());
    } else {
        driver.run(job)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn typed_bytes(tool: &str, args: Vec<OsString>) -> Result<ExitCode> {
    let (options, paths) = GenericOptions::parse(args)?;
    let [path] = &paths[..] else {
        bail!("Usage: howdah streaming {tool} PATH")
    };
    if path.as_encoded_bytes().starts_with(b"-") {
        // Help, or a complaint about the option; never a file of that name.
        return run(paths, false);
    }
    let (context, path) = (
        crate::context(&options)?.for_formats(),
        howdah_fs::Path::new(path)?,
    );
    match tool {
        "dumptb" => howdah_streaming::dump_typed_bytes(&context, &path, io::stdout().lock())?,
        _ => howdah_streaming::load_typed_bytes(&context, &path, io::stdin().lock())?,
    }
    Ok(ExitCode::SUCCESS)
}
