//! The map phase. Large splits are cut into pieces, so that the workers finish together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};

use howdah_history::Step;
use howdah_job::{JobId, TaskKind};
use howdah_shuffle::Shuffle;
use howdah_splits::{Split, SplitFile};
use howdah_task::{MapOutput, MapWorker, Result, TaskContext, TaskJob};

use super::overflow::Overflow;
use super::{Crew, Progress, machine};

/// With last pieces that are this share of a worker's input, no worker ends more than about 2% of the phase after another.
const PIECES_PER_WORKER: u64 = 48;

/// Half of a smaller piece is not worth a thread.
const MIN_PIECE: u64 = 256 << 10;

enum Work {
    /// Read only when its turn comes, since there may be millions.
    Whole(usize),
    Piece(Arc<SharedTask>, Box<Split>),
}

struct SharedTask {
    context: Arc<TaskContext>,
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
    let lengths = (0..splits.len())
        .map(|index| Ok(splits.get(index)?.len()))
        .collect::<Result<Vec<u64>>>()?;
    let overflow = Overflow::new(machine::installed(), lengths.iter().sum());
    let work = share_out(job, lengths, crew.workers.get() as u64, context)?;

    let outputs = crew.run(work, |work| {
        let mut worker = MapWorker::new(job, shuffle);
        for item in work {
            let (task, piece) = match item {
                Work::Whole(index) => (Arc::new(SharedTask::new(context(index)?, 1)), None),
                Work::Piece(task, piece) => (task, Some(piece)),
            };
            let piece = piece.as_deref().unwrap_or(split_of(&task.context));
            task.map(job, piece, &mut worker, progress)?;
            overflow.relieve(piece, shuffle, &job.formats().file_systems);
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
    lengths: Vec<u64>,
    workers: u64,
    context: impl Fn(usize) -> Result<Arc<TaskContext>>,
) -> Result<Vec<Work>> {
    let mut left: u64 = lengths.iter().sum();
    let cutter = Cutter {
        job,
        workers,
        last_piece_len: (left / (workers * PIECES_PER_WORKER)).max(MIN_PIECE),
    };
    let mut work = Vec::new();
    for (index, length) in lengths.into_iter().enumerate() {
        left -= length;
        if cutter.is_too_long(length, left) {
            let context = context(index)?;
            let pieces = cutter.cut(split_of(&context).clone(), left)?;
            if pieces.len() > 1 {
                let task = Arc::new(SharedTask::new(context, pieces.len()));
                let piece = |piece| Work::Piece(task.clone(), Box::new(piece));
                work.extend(pieces.into_iter().map(piece));
                continue;
            }
        }
        work.push(Work::Whole(index));
    }
    Ok(work)
}

/// Makes pieces smaller as the work runs out. Small ones matter only near the end, and each costs a
/// combiner a fresh start, a store a request, or bzip2 a block.
struct Cutter<'a> {
    job: &'a TaskJob,
    workers: u64,
    last_piece_len: u64,
}

impl Cutter<'_> {
    /// Whether other workers might run out of the `later` bytes while one maps `len`.
    fn is_too_long(&self, len: u64, later: u64) -> bool {
        self.workers > 1 && len > (later / self.workers).max(self.last_piece_len)
    }

    /// Halves `split`, and its halves, for as long as they are too long.
    fn cut(&self, split: Split, later: u64) -> Result<Vec<Split>> {
        let halves = match self.is_too_long(split.len(), later) {
            true => self.job.divide(&split, 2)?,
            false => None,
        };
        let Some(halves) = halves else {
            return Ok(vec![split]);
        };
        let (mut pieces, mut left) = (Vec::new(), later + split.len());
        for half in halves {
            left = left.saturating_sub(half.len());
            match half.len() < split.len() {
                true => pieces.extend(self.cut(half, left)?),
                false => pieces.push(half),
            }
        }
        Ok(pieces)
    }
}

fn split_of(context: &TaskContext) -> &Split {
    context.split().expect("a map has a split")
}

impl SharedTask {
    fn new(context: Arc<TaskContext>, pieces: usize) -> SharedTask {
        SharedTask {
            context,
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
        let share = match split_of(&self.context).len() {
            0 => 1.0,
            whole => piece.len() as f32 / whole as f32,
        };
        worker.run(&self.context, piece, share)?;
        if self.unfinished.fetch_sub(1, AcqRel) == 1 {
            self.context.commit()?;
            progress.finish(job, &self.context)?;
        }
        Ok(())
    }
}
