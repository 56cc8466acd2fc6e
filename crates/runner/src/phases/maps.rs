//! The map phase. Large splits are cut into pieces, so that the workers finish together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};

use howdah_history::Step;
use howdah_job::{JobId, TaskKind};
use howdah_shuffle::Shuffle;
use howdah_splits::{Split, SplitFile};
use howdah_task::{MapOutput, MapWorker, Result, TaskContext, TaskJob};

use super::{Crew, Progress};

/// With pieces that are this share of a worker's input, no worker ends more than about 2% of the phase after another.
const PIECES_PER_WORKER: u64 = 48;

/// A smaller piece is not worth a thread.
const MIN_PIECE: u64 = 128 << 10;

enum Work {
    /// Read only when its turn comes, since there may be millions.
    Whole(usize),
    Piece(Arc<SharedTask>, Box<Split>),
}

struct SharedTask {
    context: Arc<TaskContext>,
    pieces: usize,
    unfinished: AtomicUsize,
}

pub(super) fn run(
    job: &Arc<TaskJob>,
    id: &JobId,
    splits: &SplitFile,
    shuffle: &Arc<Shuffle>,
    progress: &Progress,
    crew: Crew,
) -> Result<MapOutput> {
    let context = |index: usize| -> Result<_> {
        let attempt = id.task(TaskKind::Map, index as u32).attempt(0);
        Ok(TaskContext::new(job, attempt, Some(splits.get(index)?)))
    };
    let work = share_out(job, splits, crew.workers.get() as u64, context)?;

    let outputs = crew.run(work, |work| {
        let mut worker = MapWorker::new(job, shuffle);
        for item in work {
            match item {
                Work::Whole(index) => {
                    let task = SharedTask::new(context(index)?, 1);
                    task.map(job, split_of(&task.context), &mut worker, progress)?;
                }
                Work::Piece(task, piece) => task.map(job, &piece, &mut worker, progress)?,
            }
            progress.note_spills(shuffle);
        }
        let _busy = (job.reduces() > 0).then(|| progress.journal.begin(Step::Sort, None, None));
        worker.finish()
    })?;

    let mut all = MapOutput::default();
    for output in outputs {
        all.runs.append(output.runs);
        all.counters.merge(&output.counters);
    }
    Ok(all)
}

fn share_out(
    job: &TaskJob,
    splits: &SplitFile,
    workers: u64,
    context: impl Fn(usize) -> Result<Arc<TaskContext>>,
) -> Result<Vec<Work>> {
    let lengths = (0..splits.len())
        .map(|index| Ok(splits.get(index)?.len()))
        .collect::<Result<Vec<u64>>>()?;
    let mut left: u64 = lengths.iter().sum();
    let last_piece_len = (left / (workers * PIECES_PER_WORKER)).max(MIN_PIECE);
    let mut work = Vec::new();
    for (index, length) in lengths.into_iter().enumerate() {
        // Small pieces matter only near the end, and each costs a combiner a fresh start.
        left -= length;
        let count = (length / last_piece_len.max(left / (2 * workers))) as usize;
        if workers > 1 && count > 1 {
            let context = context(index)?;
            if let Some(pieces) = job
                .divide(split_of(&context), count)?
                .filter(|pieces| pieces.len() > 1)
            {
                let task = Arc::new(SharedTask::new(context, pieces.len()));
                work.extend(
                    pieces
                        .into_iter()
                        .map(|piece| Work::Piece(task.clone(), Box::new(piece))),
                );
                continue;
            }
        }
        work.push(Work::Whole(index));
    }
    Ok(work)
}

fn split_of(context: &TaskContext) -> &Split {
    context.split().expect("a map has a split")
}

impl SharedTask {
    fn new(context: Arc<TaskContext>, pieces: usize) -> SharedTask {
        SharedTask {
            context,
            pieces,
            unfinished: AtomicUsize::new(pieces),
        }
    }

    /// Maps one piece. Whoever finishes the last one commits the task.
    fn map(
        &self,
        job: &TaskJob,
        piece: &Split,
        worker: &mut MapWorker,
        progress: &Progress,
    ) -> Result {
        let task = self.context.attempt().task().index();
        let input = split_of(&self.context).to_string();
        let _busy = progress.journal.begin(Step::Map, Some(task), Some(input));
        progress.start(&self.context);
        worker.run(&self.context, piece, 1.0 / self.pieces as f32)?;
        if self.unfinished.fetch_sub(1, AcqRel) == 1 {
            self.context.commit()?;
            progress.finish(job, &self.context)?;
        }
        Ok(())
    }
}
