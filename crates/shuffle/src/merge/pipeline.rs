//! Hands batches to idle cores and their chunks, in order, to the calling thread.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::thread::{self, Scope};

use crossbeam::channel::{Receiver, Sender, bounded, unbounded};

use super::batch::{Batch, Encoder, Framer, MergeCounts};
use super::cutter::Cutter;
use super::records::Records;
use crate::fold::Accumulator;
use crate::run::Run;
use crate::{Budget, Error, Result, Shuffle};

/// With two buffers, a thread can start a chunk while its last one waits to be consumed. Work
/// starts only with a buffer in hand, so their number bounds the memory in use.
const BUFFERS_PER_THREAD: usize = 2;

/// The output of a merge, a chunk at a time.
pub(crate) trait Chunks {
    /// Takes back `spent`, the last chunk, and gives the next.
    fn next(&mut self, spent: Option<Vec<u8>>) -> Result<Option<Vec<u8>>>;

    /// About how much of the merge has been given out, from 0 to 1.
    fn progress(&self) -> f32;

    /// Gives every remaining chunk to `write`, with the progress that it makes.
    fn for_each(&mut self, write: &mut dyn FnMut(&[u8], f32) -> Result<()>) -> Result<()> {
        let mut spent = None;
        while let Some(chunk) = self.next(spent)? {
            write(&chunk, self.progress())?;
            spent = Some(chunk);
        }
        Ok(())
    }
}

/// A chunk, or why there is none: an error, or a panic in the caller's fold or encoder.
type Outcome = thread::Result<Result<Merged>>;

struct Merged {
    chunk: Vec<u8>,
    counts: MergeCounts,
    progress: f32,
}

/// Merges one partition of `runs` and lets `consume` read the chunks on this thread.
pub(crate) fn merge<E: Encoder, T>(
    shuffle: &Shuffle,
    budget: Budget,
    runs: &[Run],
    partition: usize,
    new_encoder: &(dyn Fn() -> E + Sync),
    consume: impl FnOnce(&mut dyn Chunks) -> T,
) -> Result<(T, MergeCounts)> {
    let cutter = Cutter::new(shuffle, budget, runs, partition)?;
    let (order_in, order) = unbounded();
    let work = Work {
        shuffle,
        new_encoder,
        queue: Mutex::new(Some(Queue {
            cutter,
            order: order_in,
        })),
    };
    Ok(thread::scope(|scope| {
        let (free_in, free) = unbounded();
        let mut pipeline = Pipeline {
            scope,
            work: &work,
            merger: work.merger(),
            order,
            awaited: None,
            free_in,
            free,
            counts: MergeCounts::default(),
            progress: 0.0,
            failed: false,
        };
        pipeline.add_buffers();
        (consume(&mut pipeline), pipeline.counts)
    }))
}

/// Merges one partition of `runs` and lets `consume` read the records on this thread.
pub(crate) fn read<E: From<Error>>(
    shuffle: &Shuffle,
    budget: Budget,
    runs: &[Run],
    partition: usize,
    packed: bool,
    consume: impl FnOnce(Records) -> Result<(), E>,
) -> Result<MergeCounts, E> {
    let (result, counts) = merge(shuffle, budget, runs, partition, &|| Framer, |chunks| {
        consume(Records::new(chunks, packed))?;
        // What the caller left is read too, so that counts are whole and every checksum is checked.
        Ok(chunks.for_each(&mut |_, _| Ok(()))?)
    })?;
    result.map(|()| counts)
}

/// What the threads of one merge share.
struct Work<'a, E> {
    shuffle: &'a Shuffle,
    new_encoder: &'a (dyn Fn() -> E + Sync),
    /// Gone after the last batch or an error, which is how the consumer sees the end.
    queue: Mutex<Option<Queue<'a>>>,
}

struct Queue<'a> {
    cutter: Cutter<'a>,
    /// For each batch, in the order they were cut, where its chunk will arrive.
    order: Sender<Receiver<Outcome>>,
}

/// A batch that one thread has taken on.
struct Claim {
    batch: Result<Batch>,
    deliver: Sender<Outcome>,
    is_last: bool,
}

impl<'a, E: Encoder> Work<'a, E> {
    fn merger(&self) -> Merger<'a, E> {
        Merger {
            encoder: (self.new_encoder)(),
            packed: self.shuffle.is_packed(),
            accumulator: self.shuffle.fold.as_ref().map(|fold| fold.accumulator()),
        }
    }

    fn claim(&self) -> Option<Claim> {
        let mut slot = self
            .queue
            .lock()
            .expect("cutting runs none of the caller's code");
        let mut queue = slot.take()?;
        let batch = queue.cutter.next().transpose()?;
        let (deliver, arrival) = bounded(1);
        queue.order.send(arrival).ok()?;
        *slot = (batch.is_ok() && queue.cutter.has_more()).then_some(queue);
        Some(Claim {
            batch,
            deliver,
            is_last: slot.is_none(),
        })
    }

    /// A helper thread's life. It ends with the batches, or when the consumer hangs up.
    fn help(&self, free: &Receiver<Vec<u8>>) {
        let mut merger = self.merger();
        while let Ok(buffer) = free.recv()
            && let Some(claim) = self.claim()
        {
            merger.complete(claim, buffer);
        }
    }
}

struct Merger<'a, E> {
    encoder: E,
    packed: bool,
    accumulator: Option<Box<dyn Accumulator + 'a>>,
}

impl<E: Encoder> Merger<'_, E> {
    fn complete(&mut self, claim: Claim, mut chunk: Vec<u8>) {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let batch = claim.batch?;
            let counts = batch.merge(
                self.accumulator.as_deref_mut(),
                self.packed,
                &mut self.encoder,
                &mut chunk,
            )?;
            Ok(Merged {
                chunk,
                counts,
                progress: batch.progress,
            })
        }));
        // A consumer that has stopped early wants no more.
        let _ = claim.deliver.send(outcome);
    }
}

/// The consumer's end.
struct Pipeline<'scope, 'env, 'a, E> {
    scope: &'scope Scope<'scope, 'env>,
    work: &'env Work<'a, E>,
    merger: Merger<'a, E>,
    order: Receiver<Receiver<Outcome>>,
    /// Where the next chunk will arrive.
    awaited: Option<Receiver<Outcome>>,
    free_in: Sender<Vec<u8>>,
    free: Receiver<Vec<u8>>,
    counts: MergeCounts,
    progress: f32,
    /// A consumer that ignores an error must not go on with the records after the lost ones.
    failed: bool,
}

impl<E: Encoder> Pipeline<'_, '_, '_, E> {
    fn release(&self, buffer: Vec<u8>) {
        self.free_in
            .send(buffer)
            .expect("the pipeline holds a receiver");
    }

    fn add_buffers(&self) {
        (0..BUFFERS_PER_THREAD).for_each(|_| self.release(Vec::new()));
    }

    fn recruit_idle_cores(&self) {
        while let Some(core) = self.work.shuffle.cores.borrow() {
            let (work, free) = (self.work, self.free.clone());
            self.add_buffers();
            self.scope.spawn(move || {
                work.help(&free);
                drop(core);
            });
        }
    }

    /// Merges a batch on this thread, if there are both a batch and a buffer for it.
    fn work_once(&mut self) -> bool {
        let Ok(buffer) = self.free.try_recv() else {
            return false;
        };
        let Some(claim) = self.work.claim() else {
            return false;
        };
        if !claim.is_last {
            self.recruit_idle_cores();
        }
        self.merger.complete(claim, buffer);
        true
    }

    fn next_outcome(&mut self) -> Option<Outcome> {
        loop {
            self.awaited = self.awaited.take().or_else(|| self.order.try_recv().ok());
            let ready = self
                .awaited
                .as_ref()
                .is_some_and(|arrival| !arrival.is_empty());
            if ready || !self.work_once() {
                let arrival = self.awaited.take().or_else(|| self.order.recv().ok())?;
                return Some(arrival.recv().expect("every claim is delivered"));
            }
        }
    }
}

impl<E: Encoder> Chunks for Pipeline<'_, '_, '_, E> {
    fn next(&mut self, spent: Option<Vec<u8>>) -> Result<Option<Vec<u8>>> {
        if std::mem::replace(&mut self.failed, true) {
            return Err(Error::Caller(
                "an earlier read of the merged records failed".into(),
            ));
        }
        (self.work.shuffle.heartbeat)()?;
        spent.into_iter().for_each(|buffer| self.release(buffer));
        let outcome = self
            .next_outcome()
            .transpose()
            .unwrap_or_else(|panic| panic::resume_unwind(panic));
        let merged = outcome.transpose()?;
        self.failed = false;
        Ok(merged.map(|merged| {
            self.counts += merged.counts;
            self.progress = merged.progress;
            merged.chunk
        }))
    }

    fn progress(&self) -> f32 {
        self.progress
    }
}
