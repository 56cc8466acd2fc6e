//! From a Streaming job's settings to its code.

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_formats::keys::OLD_INPUT_FORMAT;
use howdah_task::{AnyFold, Combiner, Definition, Partitioning, Types};
use howdah_writable::DataType;

use crate::classes::{self, Step};
use crate::error::{Error, Result};
use crate::keys::{KeyFields, Partitioner};
use crate::layout::Layout;
use crate::mapper::{Mapper, MapperKind};
use crate::process::Command;
use crate::protocol::{Decoder, Encoder};
use crate::reducer::{Reducer, ReducerKind};
use crate::selection::Selection;
use crate::settings::{self, COMBINER, MAP, MAPPER, REDUCE, REDUCER};
use crate::{aggregate, reader};

/// The input formats whose keys are byte offsets.
const KEYED_BY_OFFSET: [&str; 4] = [
    "TextInputFormat",
    "NLineInputFormat",
    "CombineTextInputFormat",
    "FixedLengthInputFormat",
];

/// Builds a Streaming job from the settings that [`Options::configure`](crate::Options::configure)
/// left. Register it under [`NAME`](crate::NAME).
pub fn define(conf: &Configuration) -> howdah_task::Result<Definition> {
    let reducer = match conf.get_i32(howdah_job::keys::REDUCES, 1)? {
        0 => None,
        _ => Some(
            classes::configured(conf, REDUCER.class, classes::REDUCERS)?.unwrap_or(Step::Identity),
        ),
    };
    let kind = mapper(conf, reducer)?;
    let mut definition = match reducer {
        Some(reducer) => with_reducer(conf, kind, reducer)?,
        None => {
            let types = kind.types();
            Definition::new(
                Mapper {
                    kind,
                    layout: Arc::default(),
                },
                types,
            )
        }
    };
    definition.inputs[0].format = reader::configured(conf)?;
    Ok(definition)
}

fn mapper(conf: &Configuration, reducer: Option<Step>) -> Result<MapperKind> {
    let format = settings::text(conf, OLD_INPUT_FORMAT)?;
    let format = format
        .as_deref()
        .map_or("TextInputFormat", classes::simple_name);
    let omit_key = conf.get_bool("stream.map.input.ignoreKey", format == "TextInputFormat")?;
    let decoder = Decoder::new(conf, &MAP)?;
    Ok(
        match classes::configured(conf, MAPPER.class, classes::MAPPERS)? {
            Some(Step::Command) => MapperKind::Command(Command::new(
                conf,
                &MAPPER,
                Encoder::new(conf, &MAP, omit_key)?,
                decoder,
            )?),
            Some(Step::FieldSelection) => MapperKind::Selection {
                selection: Selection::for_map(conf)?,
                omit_key,
            },
            _ => {
                // Hadoop's identity mapper gives offsets as keys, which only the identity reducer takes.
                let passes_through = matches!(reducer, None | Some(Step::Identity));
                let keeps_offsets = passes_through
                    && KEYED_BY_OFFSET.contains(&format)
                    && !conf.contains(MAP.output_protocol);
                let fallback = if keeps_offsets {
                    (DataType::LONG, DataType::TEXT)
                } else {
                    decoder.types()
                };
                let types = declared_types(conf, passes_through, fallback)?;
                match decoder.splitter() {
                    Some(splitter) if omit_key && types == decoder.types() => {
                        MapperKind::Lines(splitter.clone())
                    }
                    _ => MapperKind::Identity(types),
                }
            }
        },
    )
}

/// The map output types that the job names. They are its output types too if it `passes_through`.
fn declared_types(conf: &Configuration, passes_through: bool, fallback: Types) -> Result<Types> {
    let declared = |part: &str, fallback| {
        let mut setting = format!("mapreduce.map.output.{part}.class");
        if passes_through && !conf.contains(&setting) {
            setting = format!("mapreduce.job.output.{part}.class");
        }
        settings::text(conf, &setting)?.map_or(Ok(fallback), |class| {
            DataType::for_class(&class)
                .ok_or_else(|| Error::setting(&setting, &class, "howdah has no such Writable"))
        })
    };
    Ok((declared("key", fallback.0)?, declared("value", fallback.1)?))
}

fn with_reducer(conf: &Configuration, mapper: MapperKind, step: Step) -> Result<Definition> {
    let types = mapper.types();
    let partitioner = Partitioner::new(conf, types.0, mapper.splitter())?;
    let layout = Arc::new(Layout {
        order: KeyFields::for_sorting(conf, mapper.splitter())?,
        aggregates: step == Step::Aggregate,
    });
    if types.0 != DataType::TEXT
        && (!layout.is_plain() || partitioner.as_ref().is_some_and(Partitioner::needs_text))
    {
        return Err(Error::Usage(format!(
            "key-field options and `-reducer aggregate` need text keys, but the mapper's are {}; \
             use a command such as `-mapper cat`, with text output",
            types.0
        )));
    }
    let reducer = |kind| Reducer {
        kind,
        input: types,
        layout: layout.clone(),
    };
    let command =
        |role, decoder| Command::new(conf, role, Encoder::new(conf, &REDUCE, false)?, decoder);

    let mut definition = Definition::new(
        Mapper {
            kind: mapper,
            layout: layout.clone(),
        },
        types,
    );
    definition.partitioning = partitioning(conf, partitioner, &layout)?;
    definition.combiner = match (
        classes::configured(conf, COMBINER.class, classes::COMBINERS)?,
        step,
    ) {
        (None | Some(Step::Identity | Step::Aggregate), Step::Aggregate) => {
            Some(Combiner::Fold(AnyFold::new(aggregate::Merge)))
        }
        (None | Some(Step::Identity), _) => None,
        (Some(Step::Aggregate), _) | (_, Step::Aggregate) => {
            return Err(Error::Usage("`-reducer aggregate` and its own combiner go only with each other; remove -combiner".to_owned()));
        }
        (Some(_), _) => {
            let decoder = Decoder::for_combiner(conf)?;
            if decoder.types() != types {
                let problem = format!(
                    "the combiner must write what the mapper emits, {} and {}",
                    types.0, types.1
                );
                return Err(Error::Usage(problem));
            }
            Some(Combiner::Reducer(Arc::new(reducer(ReducerKind::Combiner(
                command(&COMBINER, decoder)?,
            )))))
        }
    };
    let reducer = reducer(match step {
        // With no reducer at all, the engine writes key ranges side by side.
        Step::Identity if layout.is_plain() => return Ok(definition),
        Step::Identity => ReducerKind::Identity,
        Step::Command => ReducerKind::Command(command(&REDUCER, Decoder::new(conf, &REDUCE)?)?),
        Step::FieldSelection => ReducerKind::Selection(Selection::for_reduce(conf)?),
        Step::Aggregate => ReducerKind::Aggregate,
    });
    let output_types = reducer.output_types();
    definition.reducer = Some((Arc::new(reducer), output_types));
    Ok(definition)
}

fn partitioning(
    conf: &Configuration,
    partitioner: Option<Partitioner>,
    layout: &Arc<Layout>,
) -> Result<Partitioning> {
    let Some(partitioner) = partitioner else {
        // Without the file, the engine would sample keys by running the mapper in the submitter.
        conf.require("mapreduce.totalorderpartitioner.path")?;
        let problem =
            "TotalOrderPartitioner goes with neither comparator options nor `-reducer aggregate`";
        return layout
            .is_plain()
            .then_some(Partitioning::TotalOrder)
            .ok_or_else(|| Error::Usage(problem.to_owned()));
    };
    let layout = layout.clone();
    Ok(Partitioning::Custom(Arc::new(move |packed, partitions| {
        Ok(partitioner.partition(layout.unpack(packed, &mut Vec::new())?.0, partitions))
    })))
}
