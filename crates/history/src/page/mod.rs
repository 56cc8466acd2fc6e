//! The job page. This module works out what to show, and `templates/page.html` shows it.
//!
//! The template escapes every value. Only this crate's own style and script go in as they are.

mod reducers;
mod timeline;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_job::{Counters, InputCounter, JobState, OutputCounter, TaskCounter};
use ring::digest::{SHA256, digest};

use crate::advice::{self, Advice};
use crate::record::{JobRecord, LogLine, Setting, total};
use crate::summary::Summary;
use crate::timeline::Step;
use crate::units::{bytes, count, counted, duration, percent};
use reducers::Reducers;
use timeline::Chart;

const STYLE: &str = include_str!("../../templates/page.css");
const SCRIPT: &str = include_str!("../../templates/refresh.js");
const LOG_LINES: usize = 100;

impl JobRecord {
    /// The job's page: one HTML document that loads nothing.
    pub fn page(&self) -> String {
        Page::new(self, false).to_string()
    }

    /// The same page, which reloads itself for as long as the job is running.
    pub(crate) fn live_page(&self) -> String {
        Page::new(self, !self.summary.state.is_complete()).to_string()
    }
}

#[derive(Template)]
#[template(path = "page.html", whitespace = "minimize")]
struct Page<'a> {
    job: &'a Summary,
    title: String,
    state: &'static str,
    started: Option<String>,
    updated: u64,
    style: &'static str,
    /// The script, and the digest by which the page's policy allows it and no other.
    script: Option<(&'static str, String)>,
    figures: Vec<Figure>,
    progress: Vec<Progress>,
    failure_title: String,
    advice: Vec<Advice>,
    chart: Chart,
    reducers: Option<Reducers>,
    memory: Option<MemoryUse>,
    counters: Vec<CounterGroup>,
    chosen_settings: Vec<&'a Setting>,
    program_settings: Vec<&'a Setting>,
    log: Vec<&'a LogLine>,
    log_note: String,
}

struct Figure {
    label: &'static str,
    value: String,
    note: String,
}

struct Progress {
    label: &'static str,
    tasks: String,
    percent: u8,
}

struct MemoryUse {
    spilled: bool,
    headline: String,
    /// The ends of the two bars, in percent of the longer.
    output_width: f64,
    budget_width: f64,
    output: String,
    budget: String,
}

struct CounterGroup {
    label: String,
    rows: Vec<(String, String)>,
}

impl<'a> Page<'a> {
    fn new(record: &'a JobRecord, refreshes: bool) -> Self {
        let (job, log) = (&record.summary, &record.work.log);
        let counters = job.counters();
        let (chosen_settings, program_settings) =
            (record.settings.iter()).partition(|setting| setting.origin.is_some());
        let hidden_lines = log.lines.len().saturating_sub(LOG_LINES);
        let all_lines = counted(log.dropped.saturating_add(log.lines.len() as u64), "line");
        Page {
            job,
            title: match job.name.trim() {
                "" => job.id.to_string(),
                name => name.to_owned(),
            },
            state: state_label(job.state),
            started: job.started.and_then(local_time),
            updated: record.updated,
            style: STYLE,
            script: refreshes.then(|| {
                (
                    SCRIPT,
                    BASE64_STANDARD.encode(digest(&SHA256, SCRIPT.as_bytes())),
                )
            }),
            figures: figures(record, &counters),
            progress: progress(job),
            failure_title: failure_title(job),
            advice: advice::for_job(record, &counters),
            chart: Chart::new(record),
            reducers: Reducers::new(record),
            memory: memory_use(record, &counters),
            counters: counter_groups(&counters),
            chosen_settings,
            program_settings,
            log: log.lines.range(hidden_lines..).collect(),
            log_note: match (log.dropped, hidden_lines) {
                (0, 0) => all_lines,
                _ => format!("The end of {all_lines}"),
            },
        }
    }
}

fn state_label(state: JobState) -> &'static str {
    match state {
        JobState::Prep => "Starting",
        JobState::Running => "Running",
        JobState::Succeeded => "Succeeded",
        JobState::Failed => "Failed",
        JobState::Killed => "Killed",
    }
}

fn local_time(millis: u64) -> Option<String> {
    let time = jiff::Timestamp::from_millisecond(millis.try_into().ok()?).ok()?;
    let time = time.to_zoned(jiff::tz::TimeZone::system());
    Some(time.strftime("%-d %b %Y, %H:%M:%S %Z").to_string())
}

fn failure_title(job: &Summary) -> String {
    match (job.state, job.failed_attempt()) {
        (JobState::Killed, _) => "The job was killed".to_owned(),
        (_, Some(attempt)) => {
            let task = attempt.task();
            format!("{} {} failed", Step::of(task).label(), task.index())
        }
        (_, None) => "The job failed".to_owned(),
    }
}

fn figures(record: &JobRecord, counters: &Counters) -> Vec<Figure> {
    let flow = |label, size, records| Figure {
        label,
        value: bytes(size),
        note: counted(total(counters, records), "record"),
    };
    let read = total(counters, InputCounter::BytesRead);
    let written = total(counters, OutputCounter::BytesWritten);
    let per_second = read as f64 * 1e6 / record.elapsed.max(1) as f64;
    let mut figures = vec![
        Figure {
            label: "Elapsed",
            value: duration(record.elapsed),
            note: format!("{}/s of input", bytes(per_second as u64)),
        },
        flow("Read", read, TaskCounter::MapInputRecords),
    ];
    if record.summary.reduces == 0 {
        figures.push(flow("Written", written, TaskCounter::MapOutputRecords));
    } else {
        let mapped = total(counters, TaskCounter::MapOutputBytes);
        figures.push(flow("Map output", mapped, TaskCounter::MapOutputRecords));
        figures.push(flow("Written", written, TaskCounter::ReduceOutputRecords));
    }
    figures
}

fn progress(job: &Summary) -> Vec<Progress> {
    let sides = [
        (Step::Map, job.maps, job.map_progress),
        (Step::Reduce, job.reduces, job.reduce_progress),
    ];
    (sides.into_iter().filter(|(_, tasks, _)| *tasks > 0))
        .map(|(step, tasks, done)| Progress {
            label: step.label(),
            tasks: counted(tasks, "task"),
            percent: (done * 100.0) as u8,
        })
        .collect()
}

fn memory_use(record: &JobRecord, counters: &Counters) -> Option<MemoryUse> {
    let memory = record.work.memory.filter(|_| record.summary.reduces > 0)?;
    // What is left after combining is known only once the maps are done.
    let output = match total(counters, TaskCounter::MapOutputMaterializedBytes) {
        0 => total(counters, TaskCounter::MapOutputBytes),
        combined => combined,
    };
    let longer = output.max(memory.budget);
    (output > 0 || memory.spills > 0).then(|| MemoryUse {
        spilled: memory.spills > 0,
        headline: match memory.spills {
            0 => "Nothing spilled to disk".to_owned(),
            spills => format!(
                "{}, {} in all",
                counted(spills, "spill"),
                bytes(memory.spilled_bytes)
            ),
        },
        output_width: percent(output, longer),
        budget_width: percent(memory.budget, longer),
        output: bytes(output),
        budget: bytes(memory.budget),
    })
}

/// The job's own groups come before Hadoop's.
fn counter_groups(counters: &Counters) -> Vec<CounterGroup> {
    let mut all: Vec<_> = counters.iter().collect();
    all.sort_by_key(|&(group, ..)| Counters::group_label(group) != group);
    all.chunk_by(|a, b| a.0 == b.0)
        .map(|members| CounterGroup {
            label: Counters::group_label(members[0].0).to_owned(),
            rows: (members.iter())
                .map(|&(group, name, value)| (Counters::label(group, name), count(value)))
                .collect(),
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use howdah_job::{JobId, JobStatus};

    use super::*;
    use crate::Journal;

    /// A task can give any counter any value, and a record may be damaged.
    #[test]
    fn the_largest_figures_can_be_shown() {
        let (journal, mut counters) = (Journal::default(), Counters::new());
        counters.increment(TaskCounter::ReduceInputRecords, u64::MAX);
        counters.increment(TaskCounter::ReduceInputGroups, u64::MAX);
        journal.set_spills(1, u64::MAX);
        (0..3).for_each(|task| journal.reduced(task, &counters, u64::MAX));
        let status = JobStatus::new(JobId::new("1", 1), JobState::Succeeded);
        let mut record = journal.record(&status, &counters);
        record
            .work
            .log
            .push(&status.id.task(howdah_job::TaskKind::Map, 0), "x");
        record.work.log.dropped = u64::MAX;
        assert!(record.page().contains("9,223,372,036,854,775,807"));
    }
}
