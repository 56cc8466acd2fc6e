//! The native task: what this executable does when a node starts it in the place of a JVM.

mod fetch;
mod host;
mod setup;
pub(crate) mod umbilical;
mod usage;

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use howdah_conf::{Configuration, TimeUnit};
use howdah_formats::{Committer, FileOutputCommitter, FormatContext, NullCommitter};
use howdah_fs::{FileSystemRegistry, FileSystems, Path};
use howdah_job::AttemptId;
use howdah_security::{ShuffleKey, Token, User};
use howdah_splits::Split;
use howdah_task::{ReduceAttempt, Registry, Result, TaskContext, TaskError, TaskJob};

use self::host::ContainerHost;
use self::umbilical::{Assignment, Umbilical, Work};
use crate::handover::{FAKE_JAVA_HOME, REAL_JAVA_HOME};

/// The Java class that the application master thinks it is starting.
const JAVA_TASK_CLASS: &str = "org.apache.hadoop.mapred.YarnChild";
const MASTER_PATIENCE: Duration = Duration::from_secs(5);
const REPORT_INTERVAL: Duration = Duration::from_secs(3);

/// The YARN container that this process was started in, to run one task attempt.
///
/// A program that submits jobs through [`YarnProvider`](crate::YarnProvider) is also each of their
/// tasks, so it must call [`Container::detect`] before it does anything else.
#[derive(Debug)]
pub struct Container {
    /// The master's address and port, the attempt and the container's number.
    arguments: [String; 4],
}

impl Container {
    /// The container, if a node started this process as a task.
    pub fn detect() -> Option<Self> {
        env::var_os("CONTAINER_ID")?;
        let mut arguments = env::args_os().skip_while(|argument| argument != JAVA_TASK_CLASS);
        arguments.next()?;
        let arguments: Vec<String> = arguments
            .map(OsString::into_string)
            .collect::<Result<_, _>>()
            .ok()?;
        Some(Self {
            arguments: arguments.try_into().ok()?,
        })
    }

    /// Runs the attempt, with the job's code from `registry`, and tells the master how it ended.
    ///
    /// It may first replace this process with a fresh copy of itself, to set its environment.
    pub fn run(self, registry: &Registry, file_systems: FileSystemRegistry) -> Result {
        self.restore_java_home()?;
        // The master asks a task that has timed out for a thread dump; the default is to dump core.
        signal_hook::flag::register(signal_hook::consts::SIGQUIT, Arc::default())?;

        let [master_host, port, attempt, number] = &self.arguments;
        let attempt: AttemptId = attempt.parse()?;
        let (conf, user) = setup::load_job()?;
        let token = user
            .credentials()
            .token("JobToken")
            .ok_or("the container has no job token")?;
        let master = match master_host.contains(':') {
            true => format!("[{master_host}]:{port}"),
            false => format!("{master_host}:{port}"),
        };
        let rpc = howdah_rpc::Client::new(&conf, &user, umbilical::PROTOCOL, [master])?;
        let rpc = rpc.with_token(token.clone()).with_patience(MASTER_PATIENCE);
        let mut umbilical = Umbilical::new(rpc, attempt.clone());
        let Some(assignment) = umbilical.assignment(number.parse()?)? else {
            return Ok(());
        };

        let max_counters = conf.get_i32("mapreduce.job.counters.max", 120)?.max(0) as usize;
        let host = Arc::new(ContainerHost::new(
            umbilical,
            attempt,
            env::current_dir()?,
            max_counters,
        ));
        let shuffle_key = shuffle_key(&user, token);
        let file_systems = FileSystems::new(file_systems, conf.clone(), user.clone());
        let formats = FormatContext { conf, file_systems };
        match run_attempt(&host, &assignment, registry, formats, &shuffle_key) {
            Ok(()) => host.umbilical().done(),
            Err(error) => {
                // The master knows which attempt this is.
                let cause = error
                    .downcast_ref::<TaskError>()
                    .map_or(&error, |error| &error.cause);
                if let Err(unreported) = host.umbilical().fail(&cause.to_string()) {
                    tracing::warn!("{unreported}");
                }
                Err(error)
            }
        }
    }

    /// Programs that the task starts must not take this executable for Java. Changing a running
    /// process's environment is unsound if it has threads, so it starts again instead.
    fn restore_java_home(&self) -> Result {
        if env::var_os("JAVA_HOME").is_none_or(|home| home != FAKE_JAVA_HOME) {
            return Ok(());
        }
        let mut again = Command::new(env::current_exe()?);
        again
            .arg(JAVA_TASK_CLASS)
            .args(&self.arguments)
            .env_remove("JAVA_HOME");
        let real =
            env::var_os(REAL_JAVA_HOME).filter(|home| !home.is_empty() && home != FAKE_JAVA_HOME);
        Err(again
            .envs(real.map(|home| ("JAVA_HOME", home)))
            .exec()
            .into())
    }
}

/// A master that was given no shuffle secret uses the job token's password.
fn shuffle_key(user: &User, job_token: &Token) -> ShuffleKey {
    let own = user.credentials().shuffle_key();
    own.unwrap_or_else(|| ShuffleKey::from_bytes(job_token.password()))
}

fn run_attempt(
    host: &Arc<ContainerHost>,
    assignment: &Assignment,
    registry: &Registry,
    formats: FormatContext,
    shuffle_key: &ShuffleKey,
) -> Result {
    let conf = formats.conf.clone();
    let resources = setup::resources(&conf, assignment)?;
    let split = match &assignment.work {
        Work::Map { split_file, offset } => {
            let path = Path::new(split_file)?;
            Some(Split::read(
                &*formats.file_systems.get(&path)?,
                &path,
                *offset,
            )?)
        }
        Work::Reduce { .. } => None,
    };
    let committer: Arc<dyn Committer> = match formats.output_dir()? {
        Some(_) => Arc::new(FileOutputCommitter::new(&formats)?),
        None => Arc::new(NullCommitter),
    };
    let job = TaskJob::new(registry.build(&conf)?, formats, committer, host.clone())?;
    let context = TaskContext::new(&job, assignment.attempt.clone(), split);
    host.watch(&context, report_interval(&conf)?, || {
        match assignment.work {
            Work::Map { .. } => {
                let output_dir = setup::map_output_dir(&assignment.attempt)?;
                Ok(howdah_task::run_map(&context, &resources, &output_dir)?)
            }
            Work::Reduce { maps } => {
                let reduce = ReduceAttempt::new(&context, &resources)?;
                fetch::fetch_all(&conf, host, shuffle_key, &reduce, maps)?;
                host.finish_fetching();
                Ok(reduce.run()?)
            }
        }
    })
}

/// Several reports must fit in a short `mapreduce.task.timeout`.
fn report_interval(conf: &Configuration) -> Result<Duration> {
    let timeout = conf.get_i64("mapreduce.task.timeout", 0)?;
    let default = match u64::try_from(timeout / 4) {
        Ok(millis @ 1..) => REPORT_INTERVAL.min(Duration::from_millis(millis)),
        _ => REPORT_INTERVAL,
    };
    Ok(conf.get_duration(
        "mapreduce.task.progress-report.interval",
        default,
        TimeUnit::Milliseconds,
    )?)
}
