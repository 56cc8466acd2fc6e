//! The names of the settings that more than one module uses, and how they are read.

use howdah_conf::Configuration;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::error::Result;
use crate::separator::Separator;

/// The settings of the map side or the reduce side.
pub(crate) struct Side {
    pub(crate) input_protocol: &'static str,
    pub(crate) input_separator: &'static str,
    pub(crate) output_protocol: &'static str,
    pub(crate) output_separator: &'static str,
    pub(crate) key_fields: &'static str,
}

pub(crate) const MAP: Side = Side {
    input_protocol: "stream.map.input",
    input_separator: "stream.map.input.field.separator",
    output_protocol: "stream.map.output",
    output_separator: "stream.map.output.field.separator",
    key_fields: "stream.num.map.output.key.fields",
};

pub(crate) const REDUCE: Side = Side {
    input_protocol: "stream.reduce.input",
    input_separator: "stream.reduce.input.field.separator",
    output_protocol: "stream.reduce.output",
    output_separator: "stream.reduce.output.field.separator",
    key_fields: "stream.num.reduce.output.key.fields",
};

/// The settings that say what the mapper, the combiner or the reducer is.
pub(crate) struct Role {
    pub(crate) name: &'static str,
    pub(crate) class: &'static str,
    /// Holds the command URL-encoded, so that `${...}` in it is not taken for a variable.
    pub(crate) command: &'static str,
    pub(crate) debug_script: &'static str,
}

pub(crate) const MAPPER: Role = Role {
    name: "mapper",
    class: "mapred.mapper.class",
    command: "stream.map.streamprocessor",
    debug_script: "mapreduce.map.debug.script",
};

pub(crate) const COMBINER: Role = Role {
    name: "combiner",
    class: "mapred.combiner.class",
    command: "stream.combine.streamprocessor",
    debug_script: MAPPER.debug_script,
};

pub(crate) const REDUCER: Role = Role {
    name: "reducer",
    class: "mapred.reducer.class",
    command: "stream.reduce.streamprocessor",
    debug_script: "mapreduce.reduce.debug.script",
};

pub(crate) const PARTITIONER_CLASS: &str = "mapred.partitioner.class";
pub(crate) const KEY_FIELD_SEPARATOR: &str = "mapreduce.map.output.key.field.separator";
pub(crate) const SELECTION_SEPARATOR: &str = "mapreduce.fieldsel.data.field.separator";
/// Followed by a name, holds the value of one `-cmdenv` variable.
pub(crate) const VARIABLE_PREFIX: &str = "howdah.streaming.env.";
/// Followed by a name, holds one parameter of `-inputreader`.
pub(crate) const READER_PREFIX: &str = "stream.recordreader.";

/// A trimmed value. A blank one counts as unset.
pub(crate) fn text(conf: &Configuration, key: &str) -> Result<Option<String>> {
    let value = conf.get(key)?;
    Ok(value
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty()))
}

/// A separator, which is a tab unless set.
pub(crate) fn separator(conf: &Configuration, key: &str) -> Result<Separator> {
    Ok(Separator::new(conf.get(key)?.as_deref().unwrap_or("\t")))
}

/// Leaves the rest as typed, for people who read the setting and for the search for secrets in it.
pub(crate) fn encode_command(command: &str) -> String {
    const ENCODED: &AsciiSet = &CONTROLS.add(b'%').add(b'+').add(b'$');
    utf8_percent_encode(command, ENCODED).to_string()
}

/// Also reads the `+` that Java writes for a space.
pub(crate) fn decode_command(encoded: &str) -> String {
    percent_decode_str(&encoded.replace('+', " "))
        .decode_utf8_lossy()
        .into_owned()
}
