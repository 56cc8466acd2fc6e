//! What can stand in for `-reducer` and `-combiner`.

use std::sync::Arc;

use howdah_task::{Emitter, RawReducer, ReduceInput, TaskContext, Types};
use howdah_writable::DataType;

use crate::aggregate::{Partial, Report};
use crate::layout::Layout;
use crate::process::Command;
use crate::selection::{FieldList, Selected, Selection};

/// Repeats of a longer record are encoded one by one, so that they cannot swell the buffer.
const LONGEST_REPEATED: usize = 1 << 10;

pub(crate) struct Reducer {
    pub(crate) kind: ReducerKind,
    /// The types of map output.
    pub(crate) input: Types,
    pub(crate) layout: Arc<Layout>,
}

pub(crate) enum ReducerKind {
    Command(Box<Command>),
    /// A command whose output goes back into the shuffle.
    Combiner(Box<Command>),
    Identity,
    Selection(Selection),
    Aggregate,
}

impl Reducer {
    pub(crate) fn output_types(&self) -> Types {
        let text_unless_empty = |list: &FieldList| {
            if list.is_empty() {
                DataType::NULL
            } else {
                DataType::TEXT
            }
        };
        match &self.kind {
            ReducerKind::Command(command) => command.decoder.types(),
            ReducerKind::Combiner(_) | ReducerKind::Identity => self.input,
            ReducerKind::Selection(selection) => (
                text_unless_empty(&selection.key),
                text_unless_empty(&selection.value),
            ),
            ReducerKind::Aggregate => (DataType::TEXT, DataType::TEXT),
        }
    }
}

impl RawReducer for Reducer {
    fn run(
        &self,
        context: &TaskContext,
        input: &mut ReduceInput<'_>,
        output: &mut Emitter,
    ) -> howdah_task::Result {
        let mut scratch = Vec::new();
        match &self.kind {
            ReducerKind::Command(command) | ReducerKind::Combiner(command) => {
                let encoder = command.encoder.of(self.input);
                let mut feed = |buffer: &mut Vec<u8>, wanted| {
                    let mut records = 0;
                    while buffer.len() < wanted
                        && let Some((key, value)) = input.next()?
                    {
                        let (key, _) = self.layout.unpack(key, &mut scratch)?;
                        let start = buffer.len();
                        encoder.write(key, value, buffer)?;
                        let is_short = buffer.len() - start <= LONGEST_REPEATED;
                        let count = 1 + if is_short { input.skip_repeats() } else { 0 };
                        repeat_end(buffer, start, count);
                        records += count as u64;
                    }
                    Ok(records)
                };
                let layout = match self.kind {
                    ReducerKind::Combiner(_) => &*self.layout,
                    _ => &Layout::default(),
                };
                command.run(context, &mut feed, &mut layout.packer(output))?;
            }
            ReducerKind::Identity => {
                while let Some((key, value)) = input.next()? {
                    output.emit(self.layout.unpack(key, &mut scratch)?.0, value)?;
                }
            }
            ReducerKind::Selection(selection) => {
                let (mut line, mut selected) = (Vec::new(), Selected::default());
                while let Some((key, value)) = input.next()? {
                    line.clear();
                    self.input
                        .0
                        .write_text(self.layout.unpack(key, &mut scratch)?.0, &mut line)?;
                    line.extend_from_slice(selection.separator.bytes());
                    self.input.1.write_text(value, &mut line)?;
                    selection.apply(&line, &mut selected);
                    output.emit(&selected.key, &selected.value)?;
                }
            }
            ReducerKind::Aggregate => {
                let mut report = Report::default();
                while let Some((key, value)) = input.next()? {
                    let (key, item) = self.layout.unpack(key, &mut scratch)?;
                    if report.ends_before(key) {
                        report.finish(output)?;
                    }
                    report.add(key, item, Partial::from_bytes(value)?)?;
                }
                report.finish(output)?;
            }
        }
        Ok(())
    }
}

/// Makes what `buffer` holds from `start` on stand there `count` times.
#[inline(always)]
fn repeat_end(buffer: &mut Vec<u8>, start: usize, count: usize) {
    let end = start + (buffer.len() - start) * count;
    while buffer.len() < end {
        buffer.extend_from_within(start..buffer.len().min(start + end - buffer.len()));
    }
}
