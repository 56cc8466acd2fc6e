//! Where emitted records go.

use std::sync::Arc;

use howdah_formats::RecordWriter;
use howdah_job::Counters;
use howdah_shuffle::{Collector, Records, Stage};

use crate::pace::Pace;
use crate::sorted_values::SortedValues;
use crate::total_order::MAX_SAMPLED_LEN;
use crate::{RawReducer, ReduceInput, Result, TaskContext, Types};

/// What a [`RawMapper`](crate::RawMapper) or [`RawReducer`] writes to.
pub struct Emitter {
    context: Arc<TaskContext>,
    sink: Sink,
    types: Types,
    /// Set if records must be joined into one key on their way to a shuffle.
    sorted_values: Option<SortedValues>,
    joined: Vec<u8>,
    tally: Tally,
    /// The user's counts, kept here so that counting takes no lock.
    counters: Counters,
    pace: Pace,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) records: u64,
    /// As Writables, which is how Hadoop counts them.
    pub(crate) bytes: u64,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, types: &Types, key: &[u8], value: &[u8]) {
        self.records += 1;
        self.bytes += (types.0.writable_len(key) + types.1.writable_len(value)) as u64;
    }
}

#[allow(
    clippy::large_enum_variant,
    reason = "the collector is the hot case, and is moved once per split"
)]
pub(crate) enum Sink {
    Collector(Collector),
    Combining(Box<Combining>),
    Writer(Box<dyn RecordWriter>),
    /// Keeps keys only.
    Sample(Vec<Vec<u8>>),
    /// Records were lost. Code that ignored the error must not pass for having succeeded.
    Failed(String),
}

impl Emitter {
    pub(crate) fn new(context: &Arc<TaskContext>, sink: Sink, types: Types) -> Emitter {
        let shuffles = matches!(sink, Sink::Collector(_) | Sink::Combining(_));
        Emitter {
            context: context.clone(),
            sink,
            types,
            sorted_values: context.job.sorted_values.filter(|_| shuffles),
            joined: Vec::new(),
            tally: Tally::default(),
            counters: Counters::new(),
            pace: Pace::new(),
        }
    }

    /// Emits a key and a value, in the stored forms of the types that the definition declares.
    #[inline]
    pub fn emit(&mut self, key: &[u8], value: &[u8]) -> Result {
        self.tally.add(&self.types, key, value);
        self.pass_on(key, value)
    }

    /// Typed callers pass constant types, which makes counting bytes nearly free.
    #[inline(always)]
    pub(crate) fn emit_as(&mut self, types: Types, key: &[u8], value: &[u8]) -> Result {
        self.tally.add(&types, key, value);
        self.pass_on(key, value)
    }

    #[inline(always)]
    fn pass_on(&mut self, key: &[u8], value: &[u8]) -> Result {
        match &mut self.sink {
            Sink::Collector(collector) if self.sorted_values.is_none() => collector
                .collect(key, value)
                .map_err(|error| self.fail(error.into())),
            _ => self
                .emit_elsewhere(key, value)
                .map_err(|error| self.fail(error)),
        }
    }

    #[inline(never)]
    fn emit_elsewhere(&mut self, key: &[u8], value: &[u8]) -> Result {
        if self.pace.is_due() {
            self.context.keep_alive()?;
        }
        let (key, value) = match self.sorted_values {
            Some(sorted) => (sorted.join(key, value, &mut self.joined), &[][..]),
            None => (key, value),
        };
        match &mut self.sink {
            Sink::Collector(collector) => Ok(collector.collect(key, value)?),
            Sink::Combining(combining) => combining.push(key, value),
            Sink::Writer(writer) => Ok(writer.write(key, value)?),
            Sink::Sample(keys) => {
                keys.push(key[..key.len().min(MAX_SAMPLED_LEN)].to_vec());
                Ok(())
            }
            Sink::Failed(cause) => Err(cause.as_str().into()),
        }
    }

    /// What stands between key and value, if records go straight into a file as lines of text.
    pub fn line_separator(&self) -> Option<&[u8]> {
        match &self.sink {
            Sink::Writer(writer) => writer.line_separator(),
            _ => None,
        }
    }

    /// Emits `count` records that are already lines: each a key, the
    /// [separator](Self::line_separator), a value and an LF.
    pub fn emit_lines(&mut self, lines: &[u8], count: u64) -> Result {
        self.tally.records += count;
        let written = match &mut self.sink {
            Sink::Writer(writer) => writer.write_lines(lines).map_err(Into::into),
            Sink::Failed(cause) => Err(cause.as_str().into()),
            _ => Err("only a text file takes lines".into()),
        };
        written.map_err(|error| self.fail(error))
    }

    /// Makes every later call fail, and the task with them.
    #[cold]
    pub(crate) fn fail(&mut self, error: crate::Error) -> crate::Error {
        self.sink = Sink::Failed(error.to_string());
        error
    }

    /// Writes a record to the named output `name`, bypassing any shuffle.
    pub(crate) fn write_to(
        &mut self,
        name: &str,
        types: Types,
        key: &[u8],
        value: &[u8],
    ) -> Result {
        if matches!(self.sink, Sink::Sample(_)) {
            return Ok(());
        }
        let written = self
            .context
            .outputs
            .write_named(&self.context, name, types, key, value);
        written.map_err(|error| self.fail(error))
    }

    #[inline]
    pub(crate) fn count(&mut self, group: &str, name: &str, amount: i64) {
        // Names that come from the data must not fill the memory before the task ends.
        if !matches!(self.sink, Sink::Failed(_)) {
            self.counters.add(group, name, amount);
            if let Err(error) = self.context.job.check_counters(&self.counters) {
                self.fail(error);
            }
        }
    }

    pub(crate) fn context(&self) -> &TaskContext {
        &self.context
    }

    /// Gives back the sink, unless it has lost records.
    pub(crate) fn finish(self) -> Result<(Sink, Tally)> {
        self.context
            .update(|report| report.counters.merge(&self.counters));
        match self.sink {
            Sink::Failed(cause) => Err(cause.into()),
            sink => Ok((sink, self.tally)),
        }
    }
}

/// Map output on its way through a general combiner.
pub(crate) struct Combining {
    stage: Stage,
    combiner: Arc<dyn RawReducer>,
    /// Into the collector.
    output: Emitter,
    combined: u64,
}

impl Combining {
    pub(crate) fn new(
        context: &Arc<TaskContext>,
        combiner: Arc<dyn RawReducer>,
        stage: Stage,
        collector: Collector,
    ) -> Self {
        let output = Emitter::new(
            context,
            Sink::Collector(collector),
            context.job.definition.map_output,
        );
        Combining {
            stage,
            combiner,
            output,
            combined: 0,
        }
    }

    #[inline(always)]
    fn push(&mut self, key: &[u8], value: &[u8]) -> Result {
        self.combined += 1;
        let combine = |records: Records<'_>| combine(&*self.combiner, records, &mut self.output);
        Ok(self.stage.push(key, value, combine)?)
    }

    /// Combines what is left. Gives back the parts, with the numbers of records in and out.
    pub(crate) fn finish(mut self) -> Result<(Stage, Sink, u64, u64)> {
        self.stage
            .drain(|records: Records<'_>| combine(&*self.combiner, records, &mut self.output))?;
        let (sink, tally) = self.output.finish()?;
        Ok((self.stage, sink, self.combined, tally.records))
    }
}

fn combine(combiner: &dyn RawReducer, records: Records<'_>, output: &mut Emitter) -> Result {
    let context = output.context.clone();
    let combined = combiner.run(
        &context,
        &mut ReduceInput::new(records, &context, false),
        output,
    );
    combined.map_err(|error| format!("in the combiner: {error}").into())
}
