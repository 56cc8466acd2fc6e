//! Runs a localised job's maps, and then its reduces, on a crew of worker threads.
//!
//! The first failure fails the job, as in Hadoop's local runner. Nothing is ever retried, so a
//! worker's map output need not be kept apart by task, and stays in memory while it fits.

mod crew;
mod machine;
mod maps;
mod overflow;
mod progress;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use howdah_conf::Configuration;
use howdah_history::Step;
use howdah_job::{JobId, TaskCounter, TaskKind};
use howdah_security::SpillKey;
use howdah_shuffle::Shuffled;
use howdah_splits::SplitFile;
use howdah_task::{Error, Result, TaskContext, TaskJob};

use crew::Crew;
pub(crate) use progress::Progress;

const WORKERS: &str = "howdah.workers";

/// Runs every task of `job`. `stop` is what its host's `is_cancelled` reads: it is set here when a
/// task fails, and by the caller to kill the job. A failed task's error is a `TaskError`.
pub(crate) fn run(
    job: &Arc<TaskJob>,
    id: &JobId,
    splits: &SplitFile,
    progress: &Progress,
    stop: &AtomicBool,
) -> Result {
    run_tasks(job, id, splits, progress, stop).inspect_err(|_| progress.abort_running())
}

fn run_tasks(
    job: &Arc<TaskJob>,
    id: &JobId,
    splits: &SplitFile,
    progress: &Progress,
    stop: &AtomicBool,
) -> Result {
    let conf = &job.formats().conf;
    let cores = count(conf, WORKERS)?.unwrap_or_else(machine::cores);
    let mappers = count(conf, "mapreduce.local.map.tasks.maximum")?.unwrap_or(cores);
    let reducers = count(conf, "mapreduce.local.reduce.tasks.maximum")?.unwrap_or(cores);
    let memory = howdah_task::configured_memory(conf)?.unwrap_or_else(|| machine::memory() / 2);
    let each_split = (0..splits.len()).map(|index| Ok(splits.get(index)?));
    let budget = job.budget(memory, cores.max(mappers).max(reducers), each_split)?;
    let shuffle = Arc::new(job.shuffle(budget, || Ok(SpillKey::generate()?))?);
    let crew = |workers| Crew {
        workers,
        cores,
        idle: &shuffle.cores,
        stop,
    };

    progress.begin(splits.len(), job.reduces() as usize);
    progress.journal.set_budget(memory);
    progress.journal.enter(Step::Map);
    let output = maps::run(job, id, splits, &shuffle, progress, crew(mappers))?;
    let mut counters = output.counters;
    if job.reduces() > 0 {
        let segments = splits.len() as u64 * u64::from(job.reduces());
        counters.increment(TaskCounter::MapOutputMaterializedBytes, output.runs.bytes());
        counters.increment(TaskCounter::ReduceShuffleBytes, output.runs.bytes());
        counters.increment(TaskCounter::ShuffledMaps, segments);
        counters.increment(TaskCounter::MergedMapOutputs, segments);

        progress.journal.enter(Step::Sort);
        shuffle.cores.set_idle(cores.get() - 1);
        let shuffled = howdah_task::catch_panic(|| Ok(output.runs.settle(&shuffle)?))?;
        progress.note_spills(&shuffle);
        progress.journal.enter(Step::Reduce);
        run_reduces(job, id, &shuffled, progress, crew(reducers))?;
    }
    counters.increment(TaskCounter::FailedShuffle, 0);
    howdah_task::count_spills(&shuffle, &mut counters);
    progress.count(&counters);
    progress.journal.enter(Step::Commit);
    Ok(())
}

fn run_reduces(
    job: &Arc<TaskJob>,
    id: &JobId,
    shuffled: &Shuffled,
    progress: &Progress,
    crew: Crew,
) -> Result {
    let finished = crew.run(0..job.reduces(), |partitions| {
        for partition in partitions {
            let context =
                TaskContext::new(job, id.task(TaskKind::Reduce, partition).attempt(0), None);
            let _busy = progress.journal.begin(Step::Reduce, Some(partition), None);
            progress.start(&context);
            let bytes = howdah_task::reduce(&context, shuffled, partition)?;
            context.commit()?;
            let counters = context.report().counters;
            progress.journal.reduced(partition, &counters, bytes);
            progress.finish(job, &context)?;
        }
        Ok(())
    });
    finished.map(drop)
}

fn count(conf: &Configuration, key: &str) -> Result<Option<NonZeroUsize>> {
    conf.get_parsed(key)
        .map_err(|_| Error::from(conf.invalid(key, "a number of threads, 1 or more")))
}
