//! Job, task and attempt ids, in Hadoop's text and Writable forms.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use howdah_writable::{ErrorKind, vint};

/// Text that is not an id of the expected kind.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a {kind} id; one looks like {example}")]
pub struct ParseIdError {
    text: String,
    kind: &'static str,
    example: &'static str,
}

/// Names a job: `job_1700000000000_0001`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId {
    identifier: Arc<str>,
    number: u32,
}

impl JobId {
    /// Job `number` of the cluster called `identifier`, which on YARN is the
    /// ResourceManager's start time. An identifier holds no underscore.
    pub fn new(identifier: impl Into<Arc<str>>, number: u32) -> Self {
        Self {
            identifier: identifier.into(),
            number,
        }
    }

    /// What tells this job's cluster from others.
    pub fn identifier(&self) -> &str {
        &self.identifier
    }

    /// The job's number within its cluster.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The id of one of this job's tasks.
    pub fn task(&self, kind: TaskKind, index: u32) -> TaskId {
        TaskId {
            job: self.clone(),
            kind,
            index,
        }
    }

    /// Appends what Hadoop's `JobID.write` writes.
    pub fn write_writable(&self, out: &mut Vec<u8>) {
        out.extend(self.number.to_be_bytes());
        vint::write_text(out, &*self.identifier);
    }

    /// Reads what [`write_writable`](Self::write_writable) wrote, and advances `input` past it.
    pub fn read_writable(input: &mut &[u8]) -> howdah_writable::Result<Self> {
        let number = read_number(input)?;
        Ok(Self::new(vint::read_str(input)?, number))
    }

    fn from_fields(fields: &str) -> Option<Self> {
        let (identifier, number) = fields.split_once('_')?;
        Some(Self::new(identifier, parse_number(number)?))
    }

    fn write_fields(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{:04}", self.identifier, self.number)
    }
}

/// What a task does. Only maps and reduces run; the other kinds appear in old job histories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TaskKind {
    /// Maps one split.
    Map,
    /// Reduces one partition.
    Reduce,
    /// Prepares a job's output.
    JobSetup,
    /// Commits or aborts a job's output.
    JobCleanup,
    /// Removes a failed attempt's output.
    TaskCleanup,
}

impl TaskKind {
    const ALL: [Self; 5] = [
        Self::Map,
        Self::Reduce,
        Self::JobSetup,
        Self::JobCleanup,
        Self::TaskCleanup,
    ];

    /// The letter in ids and part file names: `m` or `r`.
    pub fn letter(self) -> char {
        match self {
            Self::Map => 'm',
            Self::Reduce => 'r',
            Self::JobSetup => 's',
            Self::JobCleanup => 'c',
            Self::TaskCleanup => 't',
        }
    }

    /// The name of the constant in Hadoop's `TaskType`: `MAP` or `REDUCE`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "MAP",
            Self::Reduce => "REDUCE",
            Self::JobSetup => "JOB_SETUP",
            Self::JobCleanup => "JOB_CLEANUP",
            Self::TaskCleanup => "TASK_CLEANUP",
        }
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// Names a task: `task_1700000000000_0001_m_000000`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId {
    job: JobId,
    kind: TaskKind,
    index: u32,
}

impl TaskId {
    /// The job that the task is part of.
    pub fn job(&self) -> &JobId {
        &self.job
    }

    /// Whether it maps or reduces.
    pub fn kind(&self) -> TaskKind {
        self.kind
    }

    /// A map's split, or a reduce's partition.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// The id of one attempt at this task. The first is number 0.
    pub fn attempt(&self, number: u32) -> AttemptId {
        AttemptId {
            task: self.clone(),
            number,
        }
    }

    fn from_fields(fields: &str) -> Option<Self> {
        let (rest, index) = fields.rsplit_once('_')?;
        let (job, letter) = rest.rsplit_once('_')?;
        let letter: char = letter.parse().ok()?;
        let kind = TaskKind::ALL
            .into_iter()
            .find(|kind| kind.letter() == letter)?;
        Some(JobId::from_fields(job)?.task(kind, parse_number(index)?))
    }

    fn write_fields(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.job.write_fields(f)?;
        write!(f, "_{}_{:06}", self.kind.letter(), self.index)
    }
}

/// Names one attempt at a task: `attempt_1700000000000_0001_m_000000_0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId {
    task: TaskId,
    number: u32,
}

impl AttemptId {
    /// The task attempted.
    pub fn task(&self) -> &TaskId {
        &self.task
    }

    /// The job that the task is part of.
    pub fn job(&self) -> &JobId {
        &self.task.job
    }

    /// Which attempt this is, from 0.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Appends what Hadoop's `TaskAttemptID.write` writes.
    pub fn write_writable(&self, out: &mut Vec<u8>) {
        out.extend(self.number.to_be_bytes());
        out.extend(self.task.index.to_be_bytes());
        self.task.job.write_writable(out);
        vint::write_text(out, self.task.kind.name());
    }

    /// Reads what [`write_writable`](Self::write_writable) wrote, and advances `input` past it.
    pub fn read_writable(input: &mut &[u8]) -> howdah_writable::Result<Self> {
        let (number, index) = (read_number(input)?, read_number(input)?);
        let job = JobId::read_writable(input)?;
        let kind = TaskKind::from_name(vint::read_str(input)?);
        Ok(job
            .task(kind.ok_or(ErrorKind::Malformed("task type"))?, index)
            .attempt(number))
    }

    fn from_fields(fields: &str) -> Option<Self> {
        let (task, number) = fields.rsplit_once('_')?;
        Some(TaskId::from_fields(task)?.attempt(parse_number(number)?))
    }

    fn write_fields(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.task.write_fields(f)?;
        write!(f, "_{}", self.number)
    }
}

/// Every number in an id is a Java `int` that is not negative.
fn parse_number(text: &str) -> Option<u32> {
    text.parse::<i32>().ok()?.try_into().ok()
}

fn read_number(input: &mut &[u8]) -> howdah_writable::Result<u32> {
    let (number, rest) = input.split_first_chunk().ok_or(ErrorKind::Truncated)?;
    *input = rest;
    Ok(i32::from_be_bytes(*number)
        .try_into()
        .map_err(|_| ErrorKind::Malformed("id"))?)
}

macro_rules! text_form {
    ($id:ty, $kind:literal, $example:literal) => {
        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(concat!($kind, "_"))?;
                self.write_fields(f)
            }
        }

        impl FromStr for $id {
            type Err = ParseIdError;

            fn from_str(text: &str) -> Result<Self, ParseIdError> {
                let fields = text.strip_prefix(concat!($kind, "_"));
                fields
                    .and_then(Self::from_fields)
                    .ok_or_else(|| ParseIdError {
                        text: text.to_owned(),
                        kind: $kind,
                        example: $example,
                    })
            }
        }
    };
}

text_form!(JobId, "job", "job_1700000000000_0001");
text_form!(TaskId, "task", "task_1700000000000_0001_m_000000");
text_form!(
    AttemptId,
    "attempt",
    "attempt_1700000000000_0001_m_000000_0"
);
