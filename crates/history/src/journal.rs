//! What a runner's threads note while a job runs.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Instant;

use howdah_job::{Counters, JobStatus, TaskId};

use crate::record::{JobRecord, Reducer, Work};
use crate::timeline::{Span, Step};

/// The course of one job, from the moment that the journal is made. It starts in [`Step::Setup`].
#[derive(Debug)]
pub struct Journal {
    began: Instant,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    work: Work,
    /// The threads that have worked in this phase, and what each is doing now.
    workers: Vec<(ThreadId, Option<Span>)>,
}

impl Default for Journal {
    fn default() -> Self {
        let mut state = State::default();
        state.work.timeline.phases = vec![Span::at(0, Step::Setup, None)];
        Self {
            began: Instant::now(),
            state: Mutex::new(state),
        }
    }
}

impl Journal {
    /// Ends the job's phase and starts the next. Its workers are numbered afresh.
    pub fn enter(&self, phase: Step) {
        let state = &mut *self.state();
        let timeline = &mut state.work.timeline;
        // Each worker sorts as soon as it runs out of maps, so that phase began with the last map's end.
        let maps = timeline.spans().filter(|span| span.step == Step::Map);
        let start = match maps.map(|span| span.end).max() {
            Some(last_map) if phase == Step::Sort => last_map,
            _ => self.now(),
        };
        end_last(&mut timeline.phases, start);
        timeline.phases.push(Span::at(start, phase, None));
        state.workers.clear();
    }

    /// Notes that the calling thread is at work, on `task` if any, until the value is dropped.
    pub fn begin(&self, step: Step, task: Option<u32>, input: Option<String>) -> Busy<'_> {
        let (workers, thread) = (&mut self.state().workers, thread::current().id());
        let known = workers.iter().position(|(known, _)| *known == thread);
        let worker = known.unwrap_or_else(|| {
            workers.push((thread, None));
            workers.len() - 1
        });
        workers[worker].1 = Some(Span {
            input,
            ..Span::at(self.now(), step, task)
        });
        Busy {
            journal: self,
            worker,
        }
    }

    /// Notes what a reduce task that has finished counted, and how many bytes it received.
    pub fn reduced(&self, task: u32, counters: &Counters, bytes: u64) {
        let reducer = Reducer::new(task, counters, bytes);
        self.state().work.reducers.push(reducer);
    }

    /// Notes the job's memory budget, in bytes.
    pub fn set_budget(&self, budget: u64) {
        self.state().work.memory.get_or_insert_default().budget = budget;
    }

    /// Notes how many spills and merge passes have been written so far, and their size in all.
    pub fn set_spills(&self, spills: u64, bytes: u64) {
        let work = &mut self.state().work;
        let memory = work.memory.get_or_insert_default();
        (memory.spills, memory.spilled_bytes) = (spills, bytes);
    }

    /// Notes a line that a task logged. Only the last lines of a job are kept.
    pub fn log(&self, task: &TaskId, line: &str) {
        self.state().work.log.push(task, line);
    }

    /// The job so far. It is not fit to be shown until it has been through
    /// [`with_settings`](JobRecord::with_settings), which masks its secrets.
    pub fn record(&self, status: &JobStatus, counters: &Counters) -> JobRecord {
        let (state, now) = (self.state(), self.now());
        let (mut work, workers) = (state.work.clone(), state.workers.clone());
        drop(state);
        end_last(&mut work.timeline.phases, now);
        for (worker, (_, span)) in workers.into_iter().enumerate() {
            if let Some(span) = span {
                work.timeline.add(worker, Span { end: now, ..span });
            }
        }
        work.reducers.sort_by_key(|reducer| reducer.task);
        JobRecord::new(status, counters, now, work)
    }

    fn now(&self) -> u64 {
        self.began.elapsed().as_micros() as u64
    }

    /// The state is whole between any two operations on it.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn end_last(phases: &mut [Span], now: u64) {
    if let Some(last) = phases.last_mut() {
        last.end = now;
    }
}

/// A worker's time on one thing, from [`Journal::begin`]. It ends on drop.
#[derive(Debug)]
#[must_use]
pub struct Busy<'a> {
    journal: &'a Journal,
    worker: usize,
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        let (state, end) = (&mut *self.journal.state(), self.journal.now());
        let worker = state.workers.get_mut(self.worker);
        if let Some(span) = worker.and_then(|(_, span)| span.take()) {
            state.work.timeline.add(self.worker, Span { end, ..span });
        }
    }
}
