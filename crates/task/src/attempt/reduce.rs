//! Reducing one partition into one part file.

use std::sync::Arc;

use howdah_formats::{ChunkEncoder, RecordWriter};
use howdah_job::TaskCounter;
use howdah_shuffle::{Encoder, MergeCounts, Shuffled};

use crate::emitter::Sink;
use crate::{Emitter, RawReducer, ReduceInput, Result, TaskContext, TaskError, Types};

/// Runs the context's reduce task on `partition` of `shuffled`. It must still be committed.
/// Gives the [size](MergeCounts::bytes) of the records that it received.
pub fn reduce(
    context: &Arc<TaskContext>,
    shuffled: &Shuffled,
    partition: u32,
) -> Result<u64, TaskError> {
    context.step(|| {
        let definition = &context.job.definition;
        let (reducer, types) = match &definition.reducer {
            Some((reducer, types)) => (Some(&**reducer), *types),
            None => (None, definition.map_output),
        };
        let writer = context.outputs.create_part(context, types)?;
        let in_ranges = reducer.is_none() && context.job.sorted_values.is_none();
        let (writer, input, written) = match writer.chunk_encoder().filter(|_| in_ranges) {
            Some(_) => copy_ranges(context, shuffled, partition, writer)?,
            None => run_reducer(
                context,
                shuffled,
                partition,
                reducer.unwrap_or(&PassThrough),
                writer,
                types,
            )?,
        };
        context.update(|report| {
            report
                .counters
                .increment(TaskCounter::ReduceInputGroups, input.keys);
            report
                .counters
                .increment(TaskCounter::ReduceInputRecords, input.records);
            report
                .counters
                .increment(TaskCounter::ReduceOutputRecords, written);
        });
        context.outputs.close(context, writer)?;
        Ok(input.bytes)
    })
}

/// The writer, what was read, and how many records were written.
type Reduced = (Box<dyn RecordWriter>, MergeCounts, u64);

/// A reducer may hold state, so it sees every key, in order, on this thread.
fn run_reducer(
    context: &Arc<TaskContext>,
    shuffled: &Shuffled,
    partition: u32,
    reducer: &dyn RawReducer,
    writer: Box<dyn RecordWriter>,
    types: Types,
) -> Result<Reduced> {
    let mut output = Emitter::new(context, Sink::Writer(writer), types);
    let mut groups = None;
    let counts = shuffled.read(partition, |records| {
        let mut input = ReduceInput::new(records, context, true);
        reducer
            .run(context, &mut input, &mut output)
            .map(|()| groups = input.groups())
    })?;
    let (Sink::Writer(writer), tally) = output.finish()? else {
        unreachable!("the sink was a writer")
    };
    Ok((
        writer,
        MergeCounts {
            keys: groups.unwrap_or(counts.keys),
            ..counts
        },
        tally.records,
    ))
}

/// With no reducer, key ranges are merged and formatted side by side.
fn copy_ranges(
    context: &TaskContext,
    shuffled: &Shuffled,
    partition: u32,
    writer: Box<dyn RecordWriter>,
) -> Result<Reduced> {
    let writer = std::sync::Mutex::new(writer);
    let new_encoder = || {
        Formatter(
            crate::context::lock(&writer)
                .chunk_encoder()
                .expect("this writer has chunk encoders"),
        )
    };
    let counts = shuffled.encode(partition, new_encoder, |chunk, progress| {
        context.update(|report| report.progress = progress);
        Ok(crate::context::lock(&writer).write_chunk(chunk)?)
    })?;
    Ok((
        writer
            .into_inner()
            .map_err(|_| "the output writer panicked")?,
        counts,
        counts.records,
    ))
}

struct Formatter(Box<dyn ChunkEncoder>);

impl Encoder for Formatter {
    #[inline(always)]
    fn record(&mut self, key: &[u8], value: &[u8], chunk: &mut Vec<u8>) -> Result {
        Ok(self.0.record(key, value, chunk)?)
    }

    fn finish(&mut self, chunk: &mut Vec<u8>) -> Result {
        Ok(self.0.finish(chunk)?)
    }
}

struct PassThrough;

impl RawReducer for PassThrough {
    fn run(&self, _: &TaskContext, input: &mut ReduceInput<'_>, output: &mut Emitter) -> Result {
        let mut key = Vec::new();
        while input.next_group(&mut key)? {
            while let Some(value) = input.next_value()? {
                output.emit(&key, value)?;
            }
        }
        Ok(())
    }
}
