//! Worker threads that take items from one queue until it is empty or one of them fails.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crossbeam::channel::unbounded;
use howdah_shuffle::Cores;
use howdah_task::{Result, catch_panic};

/// What a main thread has, so that code which works in a plain program works in a task.
const STACK: usize = 8 << 20;

pub(super) struct Crew<'a> {
    pub(super) workers: NonZeroUsize,
    pub(super) cores: NonZeroUsize,
    /// Gets the cores that have no worker, and each worker's core when it is done.
    pub(super) idle: &'a Cores,
    pub(super) stop: &'a AtomicBool,
}

impl Crew<'_> {
    /// Runs `work` on each worker, with the items it is to take. Gives what each returned, or the
    /// first failure: the later ones are only its echoes.
    pub(super) fn run<I: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(&mut dyn Iterator<Item = I>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (enqueue, queue) = unbounded();
        items
            .into_iter()
            .for_each(|item| enqueue.send(item).expect("the queue is open"));
        let workers = self.workers.get().min(queue.len());
        self.idle.set_idle(self.cores.get().saturating_sub(workers));

        let (report, results) = unbounded();
        let finish = |result: Result<T>| {
            let failed = result.is_err();
            report.send(result).expect("the results are kept");
            self.stop.fetch_or(failed, Relaxed);
        };
        let worker = || {
            finish(catch_panic(|| {
                work(&mut queue.try_iter().take_while(|_| !self.stop.load(Relaxed)))
            }));
            self.idle.lend();
        };
        thread::scope(|scope| {
            for number in 0..workers {
                let thread = thread::Builder::new()
                    .name(format!("howdah-worker-{number}"))
                    .stack_size(STACK);
                if let Err(error) = thread.spawn_scoped(scope, worker) {
                    finish(Err(format!(
                        "cannot start a worker thread: {error}; lower howdah.workers"
                    )
                    .into()));
                }
            }
        });
        let results = results.try_iter().collect::<Result<_>>()?;
        if self.stop.load(Relaxed) {
            Err("the job was stopped".into())
        } else {
            Ok(results)
        }
    }
}
