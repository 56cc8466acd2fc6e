//! Who did what and when, in bounded space however many tasks there are.

use howdah_job::{TaskId, TaskKind};
use serde::{Deserialize, Serialize};

/// About as many as a screen can tell apart. Past this, short neighbours are joined.
const MAX_SPANS: usize = 1000;

/// A phase of a job, or what one worker is doing in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// Everything before the first task, such as copying the distributed cache.
    Setup,
    /// Mapping.
    Map,
    /// Sorting map output, or merging its spills.
    Sort,
    /// Reducing.
    Reduce,
    /// Publishing the output and cleaning up.
    Commit,
}

impl Step {
    pub(crate) fn of(task: &TaskId) -> Step {
        match task.kind() {
            TaskKind::Reduce => Step::Reduce,
            _ => Step::Map,
        }
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Step::Setup => "Setup",
            Step::Map => "Map",
            Step::Sort => "Sort",
            Step::Reduce => "Reduce",
            Step::Commit => "Commit",
        }
    }
}

/// A stretch of one worker's time. Times are microseconds since the job began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub(crate) step: Step,
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// The number of its last task, if it is part of any.
    pub(crate) task: Option<u32>,
    /// How many tasks it stands for.
    pub(crate) tasks: u32,
    /// What its one task read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) input: Option<String>,
}

impl Span {
    /// A span that has only just started.
    pub(crate) fn at(start: u64, step: Step, task: Option<u32>) -> Span {
        Span {
            step,
            start,
            end: start,
            task,
            tasks: task.map_or(0, |_| 1),
            input: None,
        }
    }

    pub(crate) fn len(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// Takes in `next` if it is more of the same task, or if the two fit in `grain`.
    fn absorb(&mut self, next: &Span, grain: u64) -> bool {
        let continues = self.task == next.task && self.tasks.max(next.tasks) <= 1;
        if self.step != next.step || !(continues || next.end.saturating_sub(self.start) < grain) {
            return false;
        }
        if !continues {
            self.tasks += next.tasks;
            (self.task, self.input) = (next.task, None);
        }
        self.end = next.end;
        true
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timeline {
    pub(crate) phases: Vec<Span>,
    /// Each worker's spans, in order.
    pub(crate) workers: Vec<Vec<Span>>,
    #[serde(skip)]
    added_since_joining: usize,
}

impl Timeline {
    /// Adds a span that follows the worker's others.
    pub(crate) fn add(&mut self, worker: usize, span: Span) {
        if self.workers.len() <= worker {
            self.workers.resize_with(worker + 1, Vec::new);
        }
        let (spans, now) = (&mut self.workers[worker], span.end);
        if !spans.last_mut().is_some_and(|last| last.absorb(&span, 0)) {
            spans.push(span);
            self.added_since_joining += 1;
        }
        if self.added_since_joining == MAX_SPANS {
            self.join_short_spans(now);
        }
    }

    /// Afterwards any two neighbours together last a grain or more, which bounds their number.
    fn join_short_spans(&mut self, now: u64) {
        let grain = now * 2 * self.workers.len() as u64 / MAX_SPANS as u64 + 1;
        for spans in &mut self.workers {
            spans.dedup_by(|next, previous| previous.absorb(next, grain));
        }
        self.added_since_joining = 0;
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = &Span> {
        self.workers.iter().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(task: u32, start: u64, end: u64) -> Span {
        Span {
            end,
            ..Span::at(start, Step::Map, Some(task))
        }
    }

    #[test]
    fn any_number_of_tasks_fits_and_a_slow_one_stands_alone() {
        let mut timeline = Timeline::default();
        let mut clocks = [0; 4];
        for task in 0..200_000 {
            let worker = (0..clocks.len()).min_by_key(|&w| clocks[w]).unwrap();
            let start = clocks[worker];
            clocks[worker] += if task == 777 { 100_000 } else { 10 };
            timeline.add(worker, map(task, start, clocks[worker]));
        }
        assert!(timeline.spans().count() <= 2 * MAX_SPANS);
        assert_eq!(timeline.spans().map(|s| s.tasks).sum::<u32>(), 200_000);
        let longest = timeline.spans().max_by_key(|span| span.len()).unwrap();
        assert_eq!((longest.task, longest.tasks), (Some(777), 1));
    }

    #[test]
    fn the_pieces_of_one_task_are_one_span() {
        let mut timeline = Timeline::default();
        for span in [map(0, 0, 5), map(0, 6, 9), map(1, 9, 12)] {
            timeline.add(0, span);
        }
        assert_eq!(timeline.workers, [[map(0, 0, 9), map(1, 9, 12)]]);
    }
}
