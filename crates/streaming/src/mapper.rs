//! What can stand in for `-mapper`.

use std::sync::Arc;

use howdah_task::{Emitter, MapInput, RawMapper, Sharing, TaskContext, Types};
use howdah_writable::{DataType, typed_bytes};

use crate::error::Result;
use crate::layout::{Layout, Packer};
use crate::process::Command;
use crate::protocol::Splitter;
use crate::selection::{Selected, Selection};

pub(crate) struct Mapper {
    pub(crate) kind: MapperKind,
    pub(crate) layout: Arc<Layout>,
}

pub(crate) enum MapperKind {
    Command(Box<Command>),
    /// Passes records through, as these types.
    Identity(Types),
    /// Passes lines of text through, cut as the output of `cat` would be.
    Lines(Splitter),
    Selection {
        selection: Selection,
        omit_key: bool,
    },
}

impl MapperKind {
    pub(crate) fn types(&self) -> Types {
        match self {
            MapperKind::Command(command) => command.decoder.types(),
            MapperKind::Identity(types) => *types,
            MapperKind::Lines(_) | MapperKind::Selection { .. } => (DataType::TEXT, DataType::TEXT),
        }
    }

    /// What makes the keys, if they are cut from lines.
    pub(crate) fn splitter(&self) -> Option<&Splitter> {
        match self {
            MapperKind::Command(command) => command.decoder.splitter(),
            MapperKind::Lines(splitter) => Some(splitter),
            MapperKind::Identity(_) | MapperKind::Selection { .. } => None,
        }
    }
}

impl RawMapper for Mapper {
    fn run(
        &self,
        context: &TaskContext,
        input: &mut MapInput,
        output: &mut Emitter,
    ) -> howdah_task::Result {
        let output = &mut self.layout.packer(output);
        let types = input.types();
        match &self.kind {
            MapperKind::Command(command) => {
                let encoder = command.encoder.of(types);
                let mut feed = |buffer: &mut Vec<u8>, wanted| {
                    let before = input.records();
                    while buffer.len() < wanted
                        && let Some((key, value)) = input.next()?
                    {
                        encoder.write(key, value, buffer)?;
                        if command.encoder.passes_lines()
                            && let Some(lines) = input.next_lines()
                        {
                            buffer.extend_from_slice(lines);
                            buffer.push(b'\n');
                        }
                    }
                    Ok(input.records() - before)
                };
                command.run(context, &mut feed, output)?;
            }
            MapperKind::Identity(wanted) => {
                let (mut keys, mut values) = (Vec::new(), Vec::new());
                while let Some((key, value)) = input.next()? {
                    let key = convert(types.0, wanted.0, key, &mut keys)?;
                    output.emit(key, convert(types.1, wanted.1, value, &mut values)?)?;
                }
            }
            MapperKind::Lines(splitter) => {
                let mut scratch = Vec::new();
                while let Some((_, line)) = input.next()? {
                    let (key, value) =
                        splitter.split(convert(types.1, DataType::TEXT, line, &mut scratch)?);
                    output.emit(key, value)?;
                }
            }
            MapperKind::Selection {
                selection,
                omit_key,
            } => select(selection, *omit_key, input, output)?,
        }
        Ok(())
    }

    fn sharing(&self) -> Sharing {
        match self.kind {
            MapperKind::Command(_) => Sharing::Never,
            MapperKind::Lines(_) | MapperKind::Selection { omit_key: true, .. } => {
                Sharing::StatelessOnValues
            }
            MapperKind::Identity(_) | MapperKind::Selection { .. } => Sharing::Stateless,
        }
    }
}

fn select(
    selection: &Selection,
    omit_key: bool,
    input: &mut MapInput,
    output: &mut Packer,
) -> Result<()> {
    let types = input.types();
    let (mut line, mut selected) = (Vec::new(), Selected::default());
    while let Some((key, value)) = input.next()? {
        line.clear();
        // Hadoop puts no separator between the two, and jobs number their fields accordingly.
        if !omit_key {
            types.0.write_text(key, &mut line)?;
        }
        types.1.write_text(value, &mut line)?;
        selection.apply(&line, &mut selected);
        output.emit(&selected.key, &selected.value)?;
    }
    Ok(())
}

/// Anything can become text or typed bytes. Other types must match.
#[inline]
fn convert<'a>(
    found: DataType,
    wanted: DataType,
    stored: &'a [u8],
    scratch: &'a mut Vec<u8>,
) -> Result<&'a [u8]> {
    if found == wanted {
        return Ok(stored);
    }
    scratch.clear();
    if wanted == DataType::TEXT {
        found.write_text(stored, scratch)?;
    } else if wanted == DataType::TYPED_BYTES {
        typed_bytes::write(found, stored, scratch)?;
    } else {
        wanted.check_reads(found)?;
        return Ok(wanted.convert(found, stored, scratch)?);
    }
    Ok(scratch)
}
