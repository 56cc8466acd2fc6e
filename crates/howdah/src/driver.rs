//! Makes jobs from a program's definitions, submits them and reports on them.

use std::ffi::OsStr;

use howdah_fs::Path;
use howdah_job::{
    ClientContext, Cluster, Counters, Error, GenericOptions, Job, Result, RunningJob, keys,
};
use howdah_task::{Registry, catch_panic};

use crate::report::Reporter;
use crate::{Program, ScratchDir};

/// Runs a [`Program`]'s jobs as one user, starting from one configuration.
#[derive(Clone, Debug)]
pub struct Driver {
    program: Program,
    context: ClientContext,
    allows_bar: bool,
}

impl Driver {
    pub(crate) fn new(program: Program, context: ClientContext) -> Self {
        Self {
            program,
            context,
            allows_bar: true,
        }
    }

    /// Logs progress as lines even on a terminal, for a caller whose output is read by a program.
    #[must_use]
    pub fn without_progress_bar(mut self) -> Self {
        self.allows_bar = false;
        self
    }

    /// The settings, user and file systems that jobs start from.
    pub fn context(&self) -> &ClientContext {
        &self.context
    }

    /// Connects to where jobs run, to list them or reach one by its id.
    pub fn cluster(&self) -> Result<Cluster> {
        Cluster::connect(&self.program.providers, &self.context)
    }

    /// A job whose code is the definition called `name`. It has no input or output yet.
    pub fn job(&self, name: &str) -> Job {
        let mut job = Job::new(&self.context);
        job.set(Registry::KEY, name)
            .conf_mut()
            .set_if_unset(keys::NAME, name);
        job
    }

    /// A [`job`](Self::job) on the paths of a command line: `IN... OUT`. A word that starts with
    /// a dash is refused as an unknown option, unless it follows `--`.
    pub fn job_on(&self, name: &str, paths: &[impl AsRef<OsStr>]) -> Result<Job> {
        let words = GenericOptions::operands(paths)?;
        let Some((output, inputs @ [_, ..])) = words.split_last() else {
            return Err(Error::Usage(
                "expected at least one input, and then the output directory".to_owned(),
            ));
        };
        let mut job = self.job(name);
        let inputs = inputs.iter().map(Path::new);
        job.add_inputs(&inputs.collect::<Result<Vec<_>, _>>()?)?
            .set_output(&Path::new(output)?)?;
        Ok(job)
    }

    /// A new temporary directory, for output that only a later job of the same program reads.
    pub fn scratch_dir(&self) -> Result<ScratchDir> {
        let busy = self.program.console.interrupts.defer()?;
        // A signal that came first is about to end the process, and will not wait.
        busy.check()?;
        ScratchDir::create(&self.context, busy)
    }

    /// Submits a job and waits for it, logging as Hadoop does. Gives its counters if it succeeded.
    pub fn run(&self, job: Job) -> Result<Counters> {
        let _busy = self.program.console.interrupts.defer()?;
        self.watch(&self.submit(job)?)
    }

    /// Prepares and submits a job, and does not wait. A local job ends with the process.
    pub fn submit(&self, mut job: Job) -> Result<RunningJob> {
        let busy = self.program.console.interrupts.defer()?;
        // A job that names no definition is a Java job, which only a cluster can judge.
        if job.conf().contains(Registry::KEY) {
            catch_panic(|| self.prepare(&mut job)).map_err(Error::Definition)?;
        }
        busy.check()?;
        job.submit(&self.program.providers)
    }

    /// Waits for a job as [`run`](Self::run) does.
    pub fn watch(&self, job: &RunningJob) -> Result<Counters> {
        let console = &self.program.console;
        let mut busy = console.interrupts.defer()?;
        busy.kill_on_signal(job);
        let bar = if self.allows_bar {
            console.progress_bar()
        } else {
            None
        };
        let mut reporter = Reporter::new(job, bar);
        job.wait_with_progress(|status| reporter.report(status))
    }

    fn prepare(&self, job: &mut Job) -> howdah_task::Result {
        let registry = &self.program.registry;
        *job.conf_mut() = registry
            .build(job.conf())?
            .prepare(&job.context().for_formats())?;
        // The tasks will build the definition from the prepared settings, so its formats come from them too.
        let definition = registry.build(job.conf())?;
        job.set_input_format(definition.resolve_input_format(job.conf())?);
        job.set_output_format(definition.resolve_output_format(job.conf())?);
        Ok(())
    }
}
