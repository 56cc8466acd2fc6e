//! An executable that holds jobs: its definitions, its back ends and its `main`.

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;

use howdah_conf::Environment;
use howdah_fs::FileSystemRegistry;
use howdah_job::{ClientContext, ClientProtocolProvider, GenericOptions, ProviderRegistry};
use howdah_task::{Define, Registry, Result, catch_panic};

use crate::console::Console;
use crate::{Driver, back_ends};

/// The one definition of a one-job program. A cluster renames executables, so it is not theirs.
const ONLY_JOB: &str = "main";

/// Makes a program of one job, run as `PROGRAM [generic options] IN... OUT`.
///
/// It logs to standard error, stops the job on Ctrl-C, and ends the process with status 0 if the
/// job succeeded.
///
/// ```no_run
/// use howdah::prelude::*;
///
/// fn main() {
///     howdah::main(|_| {
///         let words = map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1i64)));
///         Ok(words.sum().sorted())
///     })
/// }
/// ```
pub fn main(define: Define) -> ! {
    Program::new(Registry::new().with(ONLY_JOB, define)).start(|program, args| {
        let name = program_name();
        let usage = format!("Usage: {name} [generic options] IN... OUT");
        let (options, args) = GenericOptions::parse(args)?;
        let mut flags = args.iter().take_while(|arg| *arg != "--");
        if flags.any(|arg| arg == "--help" || arg == "-help" || arg == "-h") {
            let paths =
                "IN is a file, a directory or a glob. OUT is a directory that does not exist yet.";
            return Ok(write!(
                std::io::stdout(),
                "{usage}\n\n{paths}\n\n{}",
                GenericOptions::help()
            )?);
        }
        let driver = program.driver(&options)?;
        let mut job = driver
            .job_on(ONLY_JOB, &args)
            .map_err(|error| format!("{error}\n{usage}"))?;
        if !driver.context().conf.contains(howdah_job::keys::NAME) {
            job.set_name(&name);
        }
        driver.run(job)?;
        Ok(())
    });
    std::process::exit(0)
}

/// Makes a program of several jobs, or of one with arguments of its own.
///
/// `drive` is given the arguments that are not generic options. It runs only in the process that
/// the user started, never in a task, so what a job's code needs from it goes in the job's
/// configuration.
///
/// ```no_run
/// use howdah::prelude::*;
///
/// # fn count(_: &Configuration) -> Result<Definition> { Ok(map_lines(|line, out| out.emit(line, 1i64)).sum().sorted()) }
/// # let rank = count;
/// let jobs = Registry::new().with("count", count).with("rank", rank);
/// howdah::main_with(jobs, |driver, args| {
///     let [input, counts, output] = &args[..] else {
///         return Err("usage: top IN COUNTS OUT".into());
///     };
///     driver.run(driver.job_on("count", &[input, counts])?)?;
///     driver.run(driver.job_on("rank", &[counts, output])?)?;
///     Ok(())
/// })
/// ```
pub fn main_with(registry: Registry, drive: impl FnOnce(&Driver, Vec<OsString>) -> Result) -> ! {
    Program::new(registry).main(drive)
}

/// A program's jobs, with the file systems and the ways to run jobs that it has.
///
/// [`main`] and [`main_with`] make one. Make it yourself to add a back end, or to run jobs from
/// a test or a server through [`driver`](Self::driver), which leaves the process's logging,
/// panics and signals alone.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) registry: Registry,
    pub(crate) file_systems: FileSystemRegistry,
    pub(crate) providers: ProviderRegistry,
    pub(crate) console: Arc<Console>,
}

impl Program {
    /// The jobs in `registry`, local files, the local runner, and whatever this crate's features add.
    pub fn new(registry: Registry) -> Self {
        Self {
            file_systems: back_ends::file_systems(),
            providers: back_ends::providers(&registry),
            console: Arc::default(),
            registry,
        }
    }

    /// The kinds of store that paths may name, to add one.
    pub fn file_systems_mut(&mut self) -> &mut FileSystemRegistry {
        &mut self.file_systems
    }

    /// Adds a way to run jobs, chosen by `mapreduce.framework.name`.
    pub fn add_provider(&mut self, provider: impl ClientProtocolProvider + 'static) {
        self.providers.register(provider);
    }

    /// The site's configuration with `options` applied, the login user, and this program's file systems.
    pub fn context(&self, options: &GenericOptions) -> howdah_job::Result<ClientContext> {
        options.load(&Environment::from_process(), self.file_systems.clone())
    }

    /// A driver for the [`context`](Self::context) that `options` give.
    pub fn driver(&self, options: &GenericOptions) -> howdah_job::Result<Driver> {
        Ok(self.driver_for(self.context(options)?))
    }

    /// A driver for the settings, user and file systems of `context`.
    pub fn driver_for(&self, context: ClientContext) -> Driver {
        Driver::new(self.clone(), context)
    }

    /// As [`main_with`].
    pub fn main(&self, drive: impl FnOnce(&Driver, Vec<OsString>) -> Result) -> ! {
        self.start(|program, args| {
            let (options, args) = GenericOptions::parse(args)?;
            drive(&program.driver(&options)?, args)
        });
        std::process::exit(0)
    }

    /// Takes over the process, for a program that parses its whole command line itself.
    ///
    /// From here on logs go to standard error, and SIGINT, SIGTERM and SIGHUP kill the jobs that this
    /// program's drivers are running. `body` is given the arguments after the program's name. If
    /// it fails or panics, one message is printed and the process ends with status 1, or with 128
    /// plus the number of the signal that stopped it. A closed standard output ends it quietly.
    ///
    /// A process that a cluster started as a task runs that task in place of `body`, and ends.
    pub fn start<T>(&self, body: impl FnOnce(&Self, Vec<OsString>) -> Result<T>) -> T {
        let args = std::env::args_os().skip(1).collect();
        crate::address_space::limit_arenas();
        self.console.install();
        let outcome = catch_panic(|| match back_ends::run_as_task(self) {
            Some(outcome) => outcome.map(|()| None),
            None => body(self, args).map(Some),
        });
        match self.console.conclude(&program_name(), outcome) {
            Ok(Some(value)) => value,
            Ok(None) => std::process::exit(0),
            Err(status) => std::process::exit(status),
        }
    }
}

fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_name().unwrap_or_default().display().to_string()
}
