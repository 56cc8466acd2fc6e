//! What a running job's tasks have done, for whoever asks.

use std::sync::{Arc, Mutex, MutexGuard};

use howdah_history::Journal;
use howdah_job::{Counters, TaskKind};
use howdah_shuffle::Shuffle;
use howdah_task::{Result, TaskContext, TaskJob};

#[derive(Default)]
pub(crate) struct Progress {
    state: Mutex<State>,
    /// Who did what and when, for the job's record.
    pub(crate) journal: Journal,
}

#[derive(Default)]
struct State {
    /// For maps and for reduces, once the job has begun.
    totals: Option<[usize; 2]>,
    finished: [usize; 2],
    /// How far the tasks that were aborted had come, so that progress never falls.
    aborted: [f32; 2],
    running: Vec<Arc<TaskContext>>,
    /// Of the finished tasks.
    counters: Counters,
}

impl Progress {
    /// How far the maps or the reduces are, from 0 to 1.
    pub(crate) fn of(&self, kind: TaskKind) -> f32 {
        let state = self.state();
        let Some(totals) = state.totals else {
            return 0.0;
        };
        let running = state
            .running
            .iter()
            .filter(|context| context.attempt().task().kind() == kind);
        let done = state.finished[slot(kind)] as f32
            + state.aborted[slot(kind)]
            + running.map(|context| context.progress()).sum::<f32>();
        done / totals[slot(kind)].max(1) as f32
    }

    /// The counters of the tasks that have finished, and so far of those that have not.
    pub(crate) fn counters(&self) -> Counters {
        let state = self.state();
        let mut counters = state.counters.clone();
        state
            .running
            .iter()
            .for_each(|context| counters.merge(&context.report().counters));
        counters
    }

    pub(super) fn begin(&self, maps: usize, reduces: usize) {
        self.state().totals = Some([maps, reduces]);
    }

    /// May be called again for each piece of a split.
    pub(super) fn start(&self, context: &Arc<TaskContext>) {
        let running = &mut self.state().running;
        if !running.iter().any(|other| Arc::ptr_eq(other, context)) {
            running.push(context.clone());
        }
    }

    /// Fails if the task's counters take the job past its limit.
    pub(super) fn finish(&self, job: &TaskJob, context: &Arc<TaskContext>) -> Result {
        let (task, counters) = (context.attempt().task(), context.report().counters);
        let mut state = self.state();
        state.running.retain(|other| !Arc::ptr_eq(other, context));
        state.finished[slot(task.kind())] += 1;
        state.counters.merge(&counters);
        job.check_counters(&state.counters)
    }

    pub(super) fn note_spills(&self, shuffle: &Shuffle) {
        let spilled = shuffle.spilled();
        self.journal.set_spills(spilled.files, spilled.bytes);
    }

    pub(super) fn count(&self, counters: &Counters) {
        self.state().counters.merge(counters);
    }

    /// Closes the files of tasks that never finished, and removes what they wrote.
    pub(super) fn abort_running(&self) {
        let mut state = self.state();
        let running = std::mem::take(&mut state.running);
        for context in &running {
            state.aborted[slot(context.attempt().task().kind())] += context.progress();
        }
        drop(state);
        for context in running {
            context.abort();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state
            .lock()
            .expect("no user code runs under this lock")
    }
}

fn slot(kind: TaskKind) -> usize {
    usize::from(kind == TaskKind::Reduce)
}
