//! The record of a job that ran elsewhere.

use std::time::SystemTime;

use howdah_job::{Counters, JobState, JobStatus, TaskCounter, TaskReport};

use crate::record::{JobRecord, Reducer, Work, total};
use crate::timeline::{Span, Step};

impl JobRecord {
    /// A job as a cluster reports it. Like a [journal's](crate::Journal::record) record, it must
    /// go through [`with_settings`](Self::with_settings).
    ///
    /// A cluster's tasks share no workers, so each is put in the first row that is free by then.
    pub fn of_cluster_job(status: &JobStatus, counters: &Counters, tasks: &[TaskReport]) -> Self {
        let end = status.finished.unwrap_or_else(SystemTime::now);
        let since_start = |time: SystemTime| {
            let elapsed = time.duration_since(status.started.unwrap_or(end));
            elapsed.unwrap_or_default().as_micros() as u64
        };
        let elapsed = since_start(end);

        let mut work = Work::default();
        let mut spans = Vec::new();
        for report in tasks {
            let (step, task) = (Step::of(&report.id), report.id.index());
            if step == Step::Reduce && report.state == JobState::Succeeded {
                let bytes = total(&report.counters, TaskCounter::ReduceShuffleBytes);
                work.reducers
                    .push(Reducer::new(task, &report.counters, bytes));
            }
            spans.extend(report.started.map(|started| Span {
                end: report.finished.map_or(elapsed, since_start),
                ..Span::at(since_start(started), step, Some(task))
            }));
        }
        work.reducers.sort_by_key(|reducer| reducer.task);
        spans.sort_by_key(|span| span.start);
        work.timeline.phases = phases(&spans, status.state, elapsed);

        let mut free_at = Vec::new();
        for span in spans {
            let free = free_at.iter().position(|&time| time <= span.start);
            let row = free.unwrap_or(free_at.len());
            free_at.resize(free_at.len().max(row + 1), 0);
            free_at[row] = span.end;
            work.timeline.add(row, span);
        }
        JobRecord::new(status, counters, elapsed, work)
    }
}

/// Reducers start fetching early, so their phase is taken to begin when the last map ends.
fn phases(spans: &[Span], state: JobState, elapsed: u64) -> Vec<Span> {
    let last_end = |step| {
        let of_step = spans.iter().filter(|span| span.step == step);
        of_step.map(|span| span.end).max()
    };
    let first_start = spans.first().map_or(elapsed, |span| span.start);
    let ends = [
        (Step::Setup, Some(first_start)),
        (Step::Map, last_end(Step::Map)),
        (Step::Reduce, last_end(Step::Reduce)),
        (
            Step::Commit,
            (state == JobState::Succeeded).then_some(elapsed),
        ),
    ];
    let mut phases: Vec<Span> = Vec::new();
    for (step, end) in ends {
        let start = phases.last().map_or(0, |phase| phase.end);
        if let Some(end) = end.filter(|&end| end > start) {
            phases.push(Span {
                end,
                ..Span::at(start, step, None)
            });
        }
    }
    phases
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use howdah_job::{JobId, TaskKind};

    use super::*;

    #[test]
    fn tasks_that_overlap_get_rows_of_their_own() {
        let id = JobId::new("1", 1);
        let time = |seconds: u64| Some(UNIX_EPOCH + Duration::from_secs(100 + seconds));
        let mut status = JobStatus::new(id.clone(), JobState::Succeeded);
        (status.started, status.finished) = (time(0), time(10));
        let tasks = [
            (TaskKind::Reduce, 0, 5, 9),
            (TaskKind::Map, 0, 2, 6),
            (TaskKind::Map, 1, 3, 4),
        ];
        let tasks = tasks.map(|(kind, index, start, end)| {
            let mut report = TaskReport::new(id.task(kind, index), JobState::Succeeded);
            (report.started, report.finished) = (time(start), time(end));
            report
        });

        let work = JobRecord::of_cluster_job(&status, &Counters::new(), &tasks).work;
        let ends = |spans: &[Span]| -> Vec<_> {
            let end = |span: &Span| (span.step, span.end / 1_000_000);
            spans.iter().map(end).collect()
        };
        use Step::{Commit, Map, Reduce, Setup};
        assert_eq!(ends(&work.timeline.workers[0]), [(Map, 6)]);
        assert_eq!(ends(&work.timeline.workers[1]), [(Map, 4), (Reduce, 9)]);
        assert_eq!(
            ends(&work.timeline.phases),
            [(Setup, 2), (Map, 6), (Reduce, 9), (Commit, 10)]
        );
        assert_eq!(work.reducers.len(), 1);
    }
}
