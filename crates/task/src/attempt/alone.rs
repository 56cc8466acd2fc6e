//! Attempts that have a process to themselves, and meet only through map output files.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;

use howdah_job::TaskCounter;
use howdah_security::SpillKey;
use howdah_shuffle::{Budget, Inbox, Shuffle};

use super::{MapWorker, count_spills, reduce};
use crate::{Result, TaskContext, TaskError};

/// What an attempt that runs alone may use.
#[derive(Clone, Debug)]
pub struct Resources {
    /// Its memory budget, in bytes.
    pub memory: u64,
    /// How many cores it may keep busy.
    pub cores: NonZeroUsize,
    /// The job's key, if it asks for encrypted spills.
    pub spill_key: Option<SpillKey>,
}

impl Resources {
    fn budget(&self, context: &TaskContext) -> Result<Budget> {
        let split = context.split().cloned().map(Ok);
        context.job.budget(self.memory, NonZeroUsize::MIN, split)
    }

    fn key(&self) -> Result<SpillKey> {
        self.spill_key.clone().ok_or_else(|| {
            "the job asks for encrypted spills, but the task was given no key".into()
        })
    }

    /// Lends the shuffle the other cores, and lets its long merges show that the attempt is alive.
    fn equip(&self, mut shuffle: Shuffle, context: &Arc<TaskContext>) -> Arc<Shuffle> {
        let context = context.clone();
        shuffle.heartbeat = Box::new(move || context.keep_alive());
        shuffle.cores.set_idle(self.cores.get() - 1);
        Arc::new(shuffle)
    }
}

/// Runs a whole map attempt, through to its commit. In a job with reducers it leaves `file.out`
/// and `file.out.index` in `output_dir`, readable by the group, as Hadoop's shuffle service needs.
pub fn run_map(
    context: &Arc<TaskContext>,
    resources: &Resources,
    output_dir: &Path,
) -> Result<(), TaskError> {
    let run = || {
        let job = &context.job;
        let (split, shuffle) = context.step(|| {
            let split = context.split().ok_or("a map attempt needs a split")?;
            Ok((
                split,
                resources.equip(
                    job.shuffle(resources.budget(context)?, || resources.key())?,
                    context,
                ),
            ))
        })?;
        let mut worker = MapWorker::new(job, &shuffle);
        worker.run(context, split, 1.0)?;
        if job.reduces() > 0 {
            context.step(|| write_map_output(context, worker, &shuffle, output_dir))?;
        }
        context.commit()
    };
    run().inspect_err(|_| context.abort())
}

fn write_map_output(
    context: &TaskContext,
    worker: MapWorker,
    shuffle: &Arc<Shuffle>,
    dir: &Path,
) -> Result {
    let cannot_write =
        |error: io::Error| format!("cannot write map output to {}: {error}", dir.display());
    let create = |path: &Path| {
        let file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o640)
            .open(path)?;
        file.set_permissions(Permissions::from_mode(0o640))
            .map(|()| file)
    };
    let output = worker.finish()?;
    let path = dir.join("file.out");
    let index = output
        .runs
        .settle(shuffle)?
        .write_segments(&create(&path).map_err(cannot_write)?, &path)?;
    create(&dir.join("file.out.index"))
        .and_then(|mut file| file.write_all(&index.to_bytes()))
        .map_err(cannot_write)?;
    context.update(|report| {
        report.counters.merge(&output.counters);
        report
            .counters
            .increment(TaskCounter::MapOutputMaterializedBytes, index.file_len());
        count_spills(shuffle, &mut report.counters);
    });
    Ok(())
}

/// A reduce attempt that is given its segment of each map's output.
pub struct ReduceAttempt {
    context: Arc<TaskContext>,
    shuffle: Arc<Shuffle>,
    inbox: Inbox,
}

impl ReduceAttempt {
    /// An attempt with no segments yet.
    pub fn new(
        context: &Arc<TaskContext>,
        resources: &Resources,
    ) -> Result<ReduceAttempt, TaskError> {
        let shuffle = context.step(|| {
            context
                .job
                .single_partition(resources.budget(context)?, || resources.key())
        })?;
        let shuffle = resources.equip(shuffle, context);
        Ok(ReduceAttempt {
            context: context.clone(),
            inbox: Inbox::new(&shuffle),
            shuffle,
        })
    }

    /// Takes one map's segment: exactly `stored_len` bytes of `input`. Threads may add side by side.
    ///
    /// After [`howdah_shuffle::Error::Read`] the segment was bad and nothing was kept, so it may be
    /// fetched again. Any other error is this attempt's own.
    pub fn add_segment(
        &self,
        map: &str,
        input: impl Read,
        stored_len: u64,
        raw_len: u64,
    ) -> howdah_shuffle::Result<()> {
        self.inbox.add(map, input, stored_len, raw_len)?;
        self.context.update(|report| {
            report
                .counters
                .increment(TaskCounter::ReduceShuffleBytes, stored_len);
            report.counters.increment(TaskCounter::ShuffledMaps, 1);
            report.counters.increment(TaskCounter::MergedMapOutputs, 1);
        });
        Ok(())
    }

    /// Merges the segments, reduces them and commits.
    pub fn run(self) -> Result<(), TaskError> {
        let context = &self.context;
        let run = || {
            let shuffled = context.step(|| Ok(self.inbox.finish().settle(&self.shuffle)?))?;
            reduce(context, &shuffled, 0)?;
            context.update(|report| count_spills(&self.shuffle, &mut report.counters));
            context.commit()
        };
        run().inspect_err(|_| context.abort())
    }
}
