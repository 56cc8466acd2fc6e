//! The formats behind Hadoop's class names.

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_splits::Api;

use crate::{
    CombineTextInputFormat, Error, FixedLengthInputFormat, InputFormat, KeyValueTextInputFormat,
    LazyOutputFormat, NLineInputFormat, NullOutputFormat, OutputFormat, Result,
    SequenceFileInputFormat, SequenceFileOutputFormat, TextInputFormat, TextOutputFormat, keys,
};

const OLD_PACKAGES: [&str; 2] = ["org.apache.hadoop.mapred.", "org.apache.hadoop.mapred.lib."];
const INPUT_PACKAGE: &str = "org.apache.hadoop.mapreduce.lib.input.";
const OUTPUT_PACKAGE: &str = "org.apache.hadoop.mapreduce.lib.output.";

/// A class's name without its package, and how to make its counterpart.
type Entry<T> = (&'static str, fn() -> Arc<T>);

const INPUT_FORMATS: [Entry<dyn InputFormat>; 8] = [
    ("TextInputFormat", || Arc::new(TextInputFormat)),
    ("KeyValueTextInputFormat", || {
        Arc::new(KeyValueTextInputFormat)
    }),
    ("NLineInputFormat", || Arc::new(NLineInputFormat)),
    ("CombineTextInputFormat", || {
        Arc::new(CombineTextInputFormat)
    }),
    ("FixedLengthInputFormat", || {
        Arc::new(FixedLengthInputFormat)
    }),
    ("SequenceFileInputFormat", || {
        Arc::new(SequenceFileInputFormat::Typed)
    }),
    ("SequenceFileAsTextInputFormat", || {
        Arc::new(SequenceFileInputFormat::AsText)
    }),
    ("SequenceFileAsBinaryInputFormat", || {
        Arc::new(SequenceFileInputFormat::AsBinary)
    }),
];

const OUTPUT_FORMATS: [Entry<dyn OutputFormat>; 3] = [
    ("TextOutputFormat", || Arc::new(TextOutputFormat)),
    ("SequenceFileOutputFormat", || {
        Arc::new(SequenceFileOutputFormat)
    }),
    ("NullOutputFormat", || Arc::new(NullOutputFormat)),
];

/// The input format that `conf` names by a Hadoop class of either API; text if it names none.
/// The package may be left out.
pub fn input_format(conf: &Configuration) -> Result<Arc<dyn InputFormat>> {
    let new_api = Api::of(conf)? == Api::New;
    match configured_class(conf, new_api, [keys::INPUT_FORMAT, keys::OLD_INPUT_FORMAT])? {
        Some(class) => find(&INPUT_FORMATS, INPUT_PACKAGE, "an input format", &class),
        None => Ok(Arc::new(TextInputFormat)),
    }
}

/// The output format that `conf` names by a Hadoop class of either API; text if it names none.
/// The package may be left out.
pub fn output_format(conf: &Configuration) -> Result<Arc<dyn OutputFormat>> {
    let map_only = conf.get_i32("mapreduce.job.reduces", 1)? == 0;
    let new_api = conf.get_bool(
        if map_only {
            "mapred.mapper.new-api"
        } else {
            "mapred.reducer.new-api"
        },
        true,
    )?;
    let named = |class: &str| find(&OUTPUT_FORMATS, OUTPUT_PACKAGE, "an output format", class);
    match configured_class(
        conf,
        new_api,
        [keys::OUTPUT_FORMAT, keys::OLD_OUTPUT_FORMAT],
    )? {
        Some(class) if simple_name(&class, OUTPUT_PACKAGE) == "LazyOutputFormat" => {
            let unset = || {
                Error::setting(
                    keys::LAZY_OUTPUT_FORMAT,
                    "is not set: lazy output needs a format to wrap",
                )
            };
            let wrapped = conf.get(keys::LAZY_OUTPUT_FORMAT)?.ok_or_else(unset)?;
            Ok(Arc::new(LazyOutputFormat::new(named(wrapped.trim())?)))
        }
        Some(class) => named(&class),
        None => Ok(Arc::new(TextOutputFormat)),
    }
}

/// The class under the job's own API's key or, failing that, under the other's.
fn configured_class(
    conf: &Configuration,
    new_api: bool,
    [new, old]: [&str; 2],
) -> Result<Option<String>> {
    let (own, other) = if new_api { (new, old) } else { (old, new) };
    Ok(conf.get_trimmed(own)?.or(conf.get_trimmed(other)?))
}

fn find<T: ?Sized>(
    table: &[Entry<T>],
    package: &str,
    role: &'static str,
    class: &str,
) -> Result<Arc<T>> {
    let wanted = simple_name(class, package);
    table
        .iter()
        .find(|(name, _)| *name == wanted)
        .map(|(_, make)| make())
        .ok_or_else(|| {
            let known = table
                .iter()
                .map(|(name, _)| *name)
                .collect::<Vec<_>>()
                .join(", ");
            Error::UnknownClass {
                class: class.to_owned(),
                role,
                known,
            }
        })
}

/// `class` without its package, if that is one of Hadoop's.
fn simple_name<'a>(class: &'a str, new_package: &str) -> &'a str {
    let (package, name) = class.split_at(class.rfind('.').map_or(0, |dot| dot + 1));
    if package == new_package || OLD_PACKAGES.contains(&package) {
        name
    } else {
        class
    }
}
