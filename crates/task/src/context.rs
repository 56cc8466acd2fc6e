//! One task attempt, as its code and its host see it.

use std::path::{Path as LocalPath, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use howdah_conf::Configuration;
use howdah_fs::{FileSystems, Path};
use howdah_job::{AttemptId, Counters, TaskKind};
use howdah_splits::Split;

use crate::attempt::Outputs;
use crate::task_job::check_cancelled;
use crate::{Result, TaskJob};

/// One attempt at a map or a reduce task. Workers that share a split share its context.
pub struct TaskContext {
    pub(crate) job: Arc<TaskJob>,
    attempt: AttemptId,
    split: Option<Split>,
    pub(crate) outputs: Outputs,
    conf: OnceLock<Configuration>,
    dir: Mutex<Option<PathBuf>>,
    report: Mutex<Report>,
    activity: AtomicU64,
}

/// How an attempt is getting on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// How much of its input it has read, from 0 to 1.
    pub progress: f32,
    /// What its code last gave to [`TaskContext::set_status`].
    pub status: String,
    /// Complete once the attempt has ended.
    pub counters: Counters,
}

impl TaskContext {
    /// An attempt that has not started. A map has a split and a reduce has none.
    pub fn new(job: &Arc<TaskJob>, attempt: AttemptId, split: Option<Split>) -> Arc<TaskContext> {
        Arc::new(TaskContext {
            job: job.clone(),
            attempt,
            split,
            outputs: Outputs::default(),
            conf: OnceLock::new(),
            dir: Mutex::default(),
            report: Mutex::default(),
            activity: AtomicU64::new(0),
        })
    }

    /// The attempt's id, which holds those of its task and job.
    pub fn attempt(&self) -> &AttemptId {
        &self.attempt
    }

    /// A map task's split.
    pub fn split(&self) -> Option<&Split> {
        self.split.as_ref()
    }

    /// The job's file systems, opened as the job's user.
    pub fn file_systems(&self) -> &FileSystems {
        &self.job.formats.file_systems
    }

    /// The job's configuration, with the keys that Hadoop sets for each task, such as
    /// `mapreduce.task.partition` and `mapreduce.map.input.file`.
    pub fn conf(&self) -> &Configuration {
        self.conf.get_or_init(|| {
            let mut conf = self.job.formats.conf.clone();
            let task = self.attempt.task();
            conf.set("mapreduce.job.id", task.job().to_string());
            conf.set("mapreduce.task.id", task.to_string());
            conf.set("mapreduce.task.attempt.id", self.attempt.to_string());
            conf.set(
                "mapreduce.task.ismap",
                (task.kind() == TaskKind::Map).to_string(),
            );
            conf.set("mapreduce.task.partition", task.index().to_string());
            if let Some(dir) = self.job.committer.work_dir(&self.attempt.to_string()) {
                conf.set("mapreduce.task.output.dir", dir.to_string());
            }
            if let Some(file) = self.split.as_ref().and_then(howdah_formats::file_split) {
                conf.set("mapreduce.map.input.file", file.path.to_string());
                conf.set("mapreduce.map.input.start", file.start.to_string());
                conf.set("mapreduce.map.input.length", file.len.to_string());
            }
            conf
        })
    }

    /// The attempt's own local directory, which holds a link to each entry of the distributed cache.
    pub fn dir(&self) -> Result<PathBuf> {
        let mut dir = lock(&self.dir);
        match &*dir {
            Some(dir) => Ok(dir.clone()),
            None => Ok(dir.insert(self.job.host.task_dir(&self.attempt)?).clone()),
        }
    }

    /// The local copy of what `-files` or `-archives` shipped under `name`: the file's own name, or
    /// what followed its `#`.
    pub fn cache_file(&self, name: impl AsRef<LocalPath>) -> Result<PathBuf> {
        let name = name.as_ref();
        let path = self.dir()?.join(name);
        match path.try_exists()? {
            true => Ok(path),
            false => Err(format!(
                "`{}` is not in the job's cache; ship it with -files",
                name.display()
            )
            .into()),
        }
    }

    /// A directory, made on the first call, whose files join the job's output if this attempt commits.
    pub fn output_dir(&self) -> Result<Path> {
        self.outputs.dir(self)
    }

    /// Adds to a counter. For a count per record, [`Output::count`](crate::Output::count) is faster.
    pub fn count(&self, group: &str, name: &str, amount: i64) {
        self.update(|report| report.counters.add(group, name, amount));
    }

    /// Sets the line that a cluster shows for this attempt.
    pub fn set_status(&self, status: impl Into<String>) {
        self.update(|report| report.status = status.into());
    }

    /// Adds a line to the attempt's log. It goes to `tracing`, with the target `stderr`, and is
    /// kept for the job's page and for `howdah job -logs`.
    pub fn log(&self, line: &str) {
        tracing::info!(target: "stderr", "{line}");
        self.job.host.log(&self.attempt, line);
    }

    /// Shows that the attempt is alive, and fails if it should stop. Reading and emitting records
    /// do this already; call it during long work that does neither.
    pub fn keep_alive(&self) -> Result {
        self.activity.fetch_add(1, Relaxed);
        check_cancelled(&*self.job.host)
    }

    /// Whether the attempt should stop.
    pub fn is_cancelled(&self) -> bool {
        self.job.host.is_cancelled()
    }

    /// A number that changes for as long as the attempt is alive.
    pub fn activity(&self) -> u64 {
        self.activity.load(Relaxed)
    }

    /// The attempt's state now.
    pub fn report(&self) -> Report {
        lock(&self.report).clone()
    }

    /// [`Report::progress`] alone.
    pub fn progress(&self) -> f32 {
        lock(&self.report).progress
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Report) -> T) -> T {
        self.activity.fetch_add(1, Relaxed);
        change(&mut lock(&self.report))
    }
}

/// A panic under one of a task's locks fails the task, after which the data is only read or dropped.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
