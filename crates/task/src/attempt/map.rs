//! Mapping splits into a shuffle, or straight into part files.

use std::sync::Arc;

use howdah_job::{Counters, TaskCounter};
use howdah_shuffle::{Collector, Runs, Shuffle, Stage};
use howdah_splits::Split;

use crate::emitter::{Combining, Sink, Tally};
use crate::error::catch_panic;
use crate::{Combiner, Emitter, MapInput, Result, TaskContext, TaskError, TaskJob};

/// One thread's map side. Its fold table or sort buffer outlives the splits that it is given, so
/// after a failure it holds part of a failed task's output and must be dropped.
pub struct MapWorker {
    job: Arc<TaskJob>,
    shuffle: Arc<Shuffle>,
    /// Between splits, once one has run.
    parts: Option<(Option<Stage>, Collector)>,
    emitted: u64,
}

/// What a [`MapWorker`] leaves.
#[derive(Default)]
pub struct MapOutput {
    /// Its records, sorted.
    pub runs: Runs,
    /// What was counted across its splits rather than for one of them.
    pub counters: Counters,
}

impl MapWorker {
    /// `shuffle` comes from [`TaskJob::shuffle`].
    pub fn new(job: &Arc<TaskJob>, shuffle: &Arc<Shuffle>) -> MapWorker {
        MapWorker {
            job: job.clone(),
            shuffle: shuffle.clone(),
            parts: None,
            emitted: 0,
        }
    }

    /// Maps `piece`: the context's split, or a piece from [`TaskJob::divide`] that is `share` of it.
    /// After its last piece, the attempt must still be committed.
    pub fn run(
        &mut self,
        context: &Arc<TaskContext>,
        piece: &Split,
        share: f32,
    ) -> Result<(), TaskError> {
        context.step(|| {
            let input = MapInput::open(context, piece, share)?;
            let (sink, tally) = map(context, piece, input, self.lend_sink(context)?)?;
            self.emitted += tally.records;
            context.update(|report| {
                report
                    .counters
                    .increment(TaskCounter::MapOutputRecords, tally.records);
                if self.job.reduces() > 0 {
                    report
                        .counters
                        .increment(TaskCounter::MapOutputBytes, tally.bytes);
                }
            });
            self.take_back(context, None, sink)
        })
    }

    fn lend_sink(&mut self, context: &Arc<TaskContext>) -> Result<Sink> {
        let definition = &self.job.definition;
        if self.job.reduces() == 0 {
            return Ok(Sink::Writer(
                context
                    .outputs
                    .create_part(context, definition.map_output)?,
            ));
        }
        let Some(Combiner::Reducer(combiner)) = &definition.combiner else {
            let collector = self.parts.take().map(|(_, collector)| collector);
            return Ok(Sink::Collector(
                collector.unwrap_or_else(|| Collector::new(&self.shuffle)),
            ));
        };
        let (stage, collector) = match self.parts.take() {
            Some((Some(stage), collector)) => (stage, collector),
            _ => Collector::with_stage(&self.shuffle)?,
        };
        Ok(Sink::Combining(Box::new(Combining::new(
            context,
            combiner.clone(),
            stage,
            collector,
        ))))
    }

    fn take_back(&mut self, context: &TaskContext, stage: Option<Stage>, sink: Sink) -> Result {
        match sink {
            Sink::Collector(collector) => self.parts = Some((stage, collector)),
            Sink::Combining(combining) => {
                let (stage, sink, records_in, records_out) = combining.finish()?;
                context
                    .update(|report| count_combined(&mut report.counters, records_in, records_out));
                self.take_back(context, Some(stage), sink)?;
            }
            Sink::Writer(writer) => context.outputs.close(context, writer)?,
            Sink::Sample(_) | Sink::Failed(_) => unreachable!("a worker lends neither"),
        }
        Ok(())
    }

    /// Sorts what the worker still holds.
    pub fn finish(self) -> Result<MapOutput> {
        let Some((_, collector)) = self.parts else {
            return Ok(MapOutput::default());
        };
        let runs = catch_panic(|| Ok(collector.finish()?))?;
        let mut counters = Counters::new();
        match self.job.definition.combiner {
            Some(Combiner::Fold(_)) => count_combined(&mut counters, self.emitted, runs.records()),
            _ => count_combined(&mut counters, 0, 0),
        }
        Ok(MapOutput { runs, counters })
    }
}

fn count_combined(counters: &mut Counters, records_in: u64, records_out: u64) {
    counters.increment(TaskCounter::CombineInputRecords, records_in);
    counters.increment(TaskCounter::CombineOutputRecords, records_out);
}

/// Runs the mapper of `piece` from `input` into `sink`.
pub(crate) fn map(
    context: &Arc<TaskContext>,
    piece: &Split,
    mut input: MapInput,
    sink: Sink,
) -> Result<(Sink, Tally)> {
    let mapper = &context.job.input_of(piece)?.mapper;
    let mut output = Emitter::new(context, sink, context.job.definition.map_output);
    let result = catch_panic(|| mapper.run(context, &mut input, &mut output));
    input.finish(result)?;
    output.finish()
}
