//! Hadoop's default job, whose types are those of its input.

use howdah_conf::Configuration;
use howdah_formats::FormatContext;
use howdah_writable::DataType;

use crate::{Definition, Emitter, MapInput, RawMapper, Result, Sharing, TaskContext, Types};

const KEY_CLASS: &str = "mapreduce.job.output.key.class";
const VALUE_CLASS: &str = "mapreduce.job.output.value.class";

/// The job that sorts the records of the configured input format by key, and changes nothing.
///
/// It takes its types from the first split, when it is submitted.
pub fn identity(conf: &Configuration) -> Result<Definition> {
    let configured = |key: &str, default: DataType| -> Result<DataType> {
        let Some(class) = conf.get_trimmed(key)? else {
            return Ok(default);
        };
        Ok(DataType::for_class(&class)
            .ok_or_else(|| conf.invalid(key, "one of Hadoop's basic Writable classes"))?)
    };
    let types = (
        configured(KEY_CLASS, DataType::LONG)?,
        configured(VALUE_CLASS, DataType::TEXT)?,
    );
    let mut definition = Definition::new(Identity(types), types);
    definition.preparations.push(Box::new(record_input_types));
    Ok(definition)
}

fn record_input_types(context: &FormatContext, conf: &mut Configuration) -> Result {
    let format = howdah_formats::input_format(conf)?;
    if let Some((split, _)) = format.plan(context)?.get(0) {
        let (key, value) = format.open(context, &split)?.types();
        conf.set(KEY_CLASS, key.class_name());
        conf.set(VALUE_CLASS, value.class_name());
    }
    Ok(())
}

struct Identity(Types);

impl RawMapper for Identity {
    fn run(&self, _: &TaskContext, input: &mut MapInput, output: &mut Emitter) -> Result {
        if input.types() != self.0 {
            let (file, (key, value), (job_key, job_value)) =
                (input.position().path, input.types(), self.0);
            return Err(format!("{file} holds {key} and {value}, but the job's first input holds {job_key} and {job_value}").into());
        }
        while let Some((key, value)) = input.next()? {
            output.emit(key, value)?;
        }
        Ok(())
    }

    fn sharing(&self) -> Sharing {
        Sharing::Stateless
    }
}
