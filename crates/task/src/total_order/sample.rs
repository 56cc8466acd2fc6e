//! Finds what keys a job will have by mapping a little of its input from many places.

use std::path::PathBuf;
use std::sync::Arc;

use howdah_formats::{FormatContext, NullCommitter};
use howdah_job::{AttemptId, JobId, TaskKind};

use crate::attempt::map;
use crate::emitter::Sink;
use crate::{Definition, Host, MapInput, Result, Sharing, TaskContext, TaskJob};

/// The input is read at about this many places, or more with many reducers, since in sorted input
/// each place yields only one point.
const PLACES: usize = 64;
const PLACES_PER_REDUCER: usize = 4;
const MAX_PLACES: usize = 2048;

/// This many keys for each reducer keep the ranges within about a tenth of even.
const KEYS_PER_REDUCER: usize = 200;
const KEYS: std::ops::RangeInclusive<usize> = 4_000..=400_000;

/// Dividing input any finer only reads the same bytes again.
const MIN_PIECE: u64 = 16 << 10;

/// Any bytes in order will do as points, so long keys are cut to keep memory and `job.xml` small.
pub(crate) const MAX_KEY_LEN: usize = 512;

pub(super) fn keys(
    definition: Definition,
    context: FormatContext,
    reduces: usize,
) -> Result<Vec<Vec<u8>>> {
    let job = TaskJob::new(
        definition,
        context,
        Arc::new(NullCommitter),
        Arc::new(Submitter),
    )?;
    let plan = job.input_format.plan(&job.formats)?;
    let total = plan.total_bytes();
    let places = (reduces * PLACES_PER_REDUCER).clamp(PLACES, MAX_PLACES);
    let spacing = (total / places as u64).max(MIN_PIECE);
    let records = (reduces * KEYS_PER_REDUCER).clamp(*KEYS.start(), *KEYS.end()) as u64;
    let records_per_place = records.div_ceil(total / spacing + 1);

    let mut sink = Sink::Sample(Vec::new());
    let mut start = 0;
    for (index, (split, _)) in plan.iter().enumerate() {
        // The places lie at every multiple of `spacing` in the splits laid end to end.
        let end = start + split.len();
        let count = end.div_ceil(spacing) - std::mem::replace(&mut start, end).div_ceil(spacing);
        if count == 0 {
            continue;
        }
        let attempt = JobId::new("sample", 0)
            .task(TaskKind::Map, index as u32)
            .attempt(0);
        let context = TaskContext::new(&job, attempt, Some(split.clone()));
        let pieces = job
            .divide_as(Sharing::StatelessOnValues, &split, count as usize)?
            .unwrap_or_else(|| vec![split]);
        for piece in &pieces {
            let mut input = MapInput::open(&context, piece, 0.0)?;
            input.limit(records_per_place * count / pieces.len() as u64);
            (sink, _) = map(&context, piece, input, sink)
                .map_err(|error| format!("while sampling keys: {error}"))?;
        }
    }
    let Sink::Sample(keys) = sink else {
        unreachable!("the sink was a sample")
    };
    Ok(keys)
}

/// The sample runs before the job has a cache, an output or anywhere to spill.
struct Submitter;

impl Host for Submitter {
    fn is_cancelled(&self) -> bool {
        false
    }

    fn spill_dir(&self) -> Result<PathBuf> {
        Err("a sample is not shuffled".into())
    }

    fn task_dir(&self, _: &AttemptId) -> Result<PathBuf> {
        Err("cache files are not there yet; name a partition file in mapreduce.totalorderpartitioner.path instead".into())
    }

    fn await_commit_permission(&self, _: &AttemptId) -> Result {
        Err("a sample is not committed".into())
    }
}
