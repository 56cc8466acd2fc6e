//! All that is kept of one job.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::time::SystemTime;

use howdah_conf::Configuration;
use howdah_job::{AttemptId, Counters, JobStatus, TaskCounter, TaskId};
use serde::{Deserialize, Serialize};

use crate::mask::Mask;
use crate::summary::{Summary, millis};
use crate::timeline::{Step, Timeline};

/// Raised whenever a reader of the old form would misread the new.
pub(crate) const FORMAT: u32 = 1;
/// How much of the end of the tasks' output is kept.
const MAX_LOG_BYTES: usize = 128 << 10;

/// A job at one moment: its state, its tasks, its counters and its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobRecord {
    format: u32,
    /// Its status and counters.
    pub summary: Summary,
    /// When the record was made, in milliseconds since 1970.
    pub(crate) updated: u64,
    /// How long the job had run by then, in microseconds.
    pub(crate) elapsed: u64,
    pub(crate) work: Work,
    pub(crate) settings: Vec<Setting>,
}

/// What a job's tasks did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub(crate) timeline: Timeline,
    /// Those that have finished.
    pub(crate) reducers: Vec<Reducer>,
    /// Only a local job has one budget.
    pub(crate) memory: Option<Memory>,
    pub(crate) log: Log,
}

/// A job's memory budget, and what did not fit in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub(crate) budget: u64,
    pub(crate) spills: u64,
    pub(crate) spilled_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reducer {
    pub(crate) task: u32,
    pub(crate) records: u64,
    pub(crate) keys: u64,
    /// What it received.
    pub(crate) bytes: u64,
}

impl Reducer {
    pub(crate) fn new(task: u32, counters: &Counters, bytes: u64) -> Self {
        Self {
            task,
            records: total(counters, TaskCounter::ReduceInputRecords),
            keys: total(counters, TaskCounter::ReduceInputGroups),
            bytes,
        }
    }
}

/// One of Hadoop's counters, none of which goes down.
pub(crate) fn total(counters: &Counters, counter: impl howdah_job::Counter) -> u64 {
    counters.value(counter).try_into().unwrap_or(0)
}

/// A setting that is not at its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub(crate) key: String,
    pub(crate) value: String,
    /// `None` if the program set it.
    pub(crate) origin: Option<String>,
}

/// The last lines that tasks logged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Log {
    pub(crate) lines: VecDeque<LogLine>,
    /// How many lines came before these.
    pub(crate) dropped: u64,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LogLine {
    pub(crate) step: Step,
    pub(crate) task: u32,
    pub(crate) text: String,
}

impl LogLine {
    fn size(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }

    pub(crate) fn source(&self) -> String {
        format!("{} {}", self.step.label(), self.task)
    }
}

impl Log {
    pub(crate) fn push(&mut self, task: &TaskId, text: &str) {
        let line = LogLine {
            step: Step::of(task),
            task: task.index(),
            text: text.to_owned(),
        };
        self.bytes += line.size();
        self.lines.push_back(line);
        while let Some(oldest) = self.lines.pop_front_if(|_| self.bytes > MAX_LOG_BYTES) {
            self.bytes -= oldest.size();
            self.dropped += 1;
        }
    }
}

impl JobRecord {
    pub(crate) fn new(status: &JobStatus, counters: &Counters, elapsed: u64, work: Work) -> Self {
        Self {
            format: FORMAT,
            summary: Summary::new(status, Some(counters)),
            updated: millis(SystemTime::now()),
            elapsed,
            work,
            settings: Vec::new(),
        }
    }

    /// Adds the settings that are not at their defaults, and masks secrets throughout the record.
    #[must_use]
    pub fn with_settings(self, conf: &Configuration) -> Self {
        Mask::new(conf).apply(self)
    }

    /// Writes the lines that are kept of one attempt, or else those of all and the job's ending.
    pub fn write_log(&self, attempt: Option<&AttemptId>, out: &mut dyn Write) -> io::Result<()> {
        let Log { lines, dropped, .. } = &self.work.log;
        if *dropped > 0 {
            writeln!(out, "(the job's first {dropped} lines are not kept)")?;
        }
        let wanted = attempt.map(|attempt| (Step::of(attempt.task()), attempt.task().index()));
        for line in lines {
            match wanted {
                None => writeln!(out, "{}: {}", line.source(), line.text)?,
                Some(task) if task == (line.step, line.task) => writeln!(out, "{}", line.text)?,
                Some(_) => {}
            }
        }
        let job = &self.summary;
        if attempt.is_none() {
            writeln!(out, "{}: {}", job.id, job.state)?;
        }
        match &job.failure {
            Some(failure) if attempt.is_none() || attempt == job.failed_attempt().as_ref() => {
                writeln!(out, "{failure}")
            }
            _ => Ok(()),
        }
    }
}
