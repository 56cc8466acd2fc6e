//! What a cluster reports about a job.

use std::fmt;
use std::time::SystemTime;

use crate::{AttemptId, Counters, JobId, TaskId};

/// Where a job is in its life. It prints as in Hadoop: `RUNNING`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobState {
    /// Accepted; no task has started.
    Prep,
    /// Running tasks, or committing.
    Running,
    /// Finished, with its output committed.
    Succeeded,
    /// Ended by an error.
    Failed,
    /// Ended on request.
    Killed,
}

impl JobState {
    /// Whether the job has ended, in any way.
    pub fn is_complete(self) -> bool {
        !matches!(self, Self::Prep | Self::Running)
    }
}

impl fmt::Display for JobState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Prep => "PREP",
            Self::Running => "RUNNING",
            Self::Succeeded => "SUCCEEDED",
            Self::Failed => "FAILED",
            Self::Killed => "KILLED",
        })
    }
}

/// A job at one moment. A provider starts from [`JobStatus::new`] and fills in what it knows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JobStatus {
    /// The job's id.
    pub id: JobId,
    /// Where it is in its life.
    pub state: JobState,
    /// `mapreduce.job.name`.
    pub name: String,
    /// The short name of who submitted it.
    pub user: String,
    /// The queue it runs in.
    pub queue: String,
    /// Its priority, such as `DEFAULT` or `HIGH`.
    pub priority: String,
    /// How many map tasks it has.
    pub maps: u32,
    /// How many reduce tasks it has.
    pub reduces: u32,
    /// How far the maps are, from 0 to 1.
    pub map_progress: f32,
    /// How far the reduces are, from 0 to 1.
    pub reduce_progress: f32,
    /// When it was accepted.
    pub started: Option<SystemTime>,
    /// When it ended.
    pub finished: Option<SystemTime>,
    /// Where its `job.xml` is.
    pub job_file: String,
    /// A web page about it, if there is one.
    pub tracking_url: Option<String>,
    /// What it holds of a cluster's resources, if that is known.
    pub usage: Option<ResourceUsage>,
    /// Why it is not running yet.
    pub waiting: Option<String>,
    /// Why it failed or was killed.
    pub failure: Option<String>,
    /// The attempt whose failure ended the job, if one did.
    pub failed_attempt: Option<AttemptId>,
}

impl JobStatus {
    /// A job about which nothing else is known.
    pub fn new(id: JobId, state: JobState) -> Self {
        Self {
            id,
            state,
            name: String::new(),
            user: String::new(),
            queue: "default".to_owned(),
            priority: "DEFAULT".to_owned(),
            maps: 0,
            reduces: 0,
            map_progress: 0.0,
            reduce_progress: 0.0,
            started: None,
            finished: None,
            job_file: String::new(),
            tracking_url: None,
            usage: None,
            waiting: None,
            failure: None,
            failed_attempt: None,
        }
    }
}

/// The containers and memory that a job holds or waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ResourceUsage {
    /// Containers in use.
    pub used_containers: u32,
    /// Containers set aside for it.
    pub reserved_containers: u32,
    /// Memory in use, in MiB.
    pub used_memory: u64,
    /// Memory set aside for it, in MiB.
    pub reserved_memory: u64,
    /// Memory that it needs, in MiB.
    pub needed_memory: u64,
}

/// One task of a job. A provider starts from [`TaskReport::new`] and fills in what it knows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TaskReport {
    /// The task.
    pub id: TaskId,
    /// Where it is in its life, which has the stages of a job's.
    pub state: JobState,
    /// When its first attempt began.
    pub started: Option<SystemTime>,
    /// When it ended.
    pub finished: Option<SystemTime>,
    /// The counters of its best attempt.
    pub counters: Counters,
}

impl TaskReport {
    /// A task about which nothing else is known.
    pub fn new(id: TaskId, state: JobState) -> Self {
        Self {
            id,
            state,
            started: None,
            finished: None,
            counters: Counters::new(),
        }
    }
}

/// An attempt that failed. On a cluster the job may go on and try the task again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskFailure {
    /// The attempt.
    pub attempt: AttemptId,
    /// What it, or its container, reported.
    pub diagnostics: String,
}
