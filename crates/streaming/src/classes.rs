//! The Java classes that a Streaming job may name, and what stands in for each.

use howdah_conf::Configuration;

use crate::error::{Error, Result};
use crate::settings;

const HADOOP: &str = "org.apache.hadoop.";

/// Class names, less Hadoop's package prefix.
pub(crate) type Table<T> = &'static [(&'static str, T)];

/// What plays the part of a mapper, combiner or reducer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Command,
    Identity,
    FieldSelection,
    Aggregate,
}

pub(crate) const MAPPERS: Table<Step> = &[
    ("streaming.PipeMapper", Step::Command),
    ("mapred.lib.IdentityMapper", Step::Identity),
    ("mapred.lib.FieldSelectionMapReduce", Step::FieldSelection),
];

pub(crate) const COMBINERS: Table<Step> = &[
    ("streaming.PipeCombiner", Step::Command),
    ("mapred.lib.IdentityReducer", Step::Identity),
    (
        "mapred.lib.aggregate.ValueAggregatorCombiner",
        Step::Aggregate,
    ),
];

pub(crate) const REDUCERS: Table<Step> = &[
    ("streaming.PipeReducer", Step::Command),
    ("mapred.lib.IdentityReducer", Step::Identity),
    ("mapred.lib.FieldSelectionMapReduce", Step::FieldSelection),
    (
        "mapred.lib.aggregate.ValueAggregatorReducer",
        Step::Aggregate,
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comparator {
    Bytes,
    KeyFields,
}

pub(crate) const COMPARATORS: Table<Comparator> = &[
    ("mapred.lib.KeyFieldBasedComparator", Comparator::KeyFields),
    (
        "mapreduce.lib.partition.KeyFieldBasedComparator",
        Comparator::KeyFields,
    ),
    ("io.Text$Comparator", Comparator::Bytes),
    ("io.BytesWritable$Comparator", Comparator::Bytes),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Partitioner {
    Hash,
    KeyFields,
    Binary,
    TotalOrder,
}

pub(crate) const PARTITIONERS: Table<Partitioner> = &[
    ("mapred.lib.HashPartitioner", Partitioner::Hash),
    ("mapreduce.lib.partition.HashPartitioner", Partitioner::Hash),
    (
        "mapred.lib.KeyFieldBasedPartitioner",
        Partitioner::KeyFields,
    ),
    (
        "mapreduce.lib.partition.KeyFieldBasedPartitioner",
        Partitioner::KeyFields,
    ),
    ("mapred.lib.BinaryPartitioner", Partitioner::Binary),
    (
        "mapreduce.lib.partition.BinaryPartitioner",
        Partitioner::Binary,
    ),
    ("mapred.lib.TotalOrderPartitioner", Partitioner::TotalOrder),
    (
        "mapreduce.lib.partition.TotalOrderPartitioner",
        Partitioner::TotalOrder,
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reader {
    Lines,
    Marked,
}

pub(crate) const READERS: Table<Reader> = &[
    ("mapred.LineRecordReader", Reader::Lines),
    ("mapred.KeyValueLineRecordReader", Reader::Lines),
    ("streaming.StreamXmlRecordReader", Reader::Marked),
    // The name that Hadoop's manual gives.
    ("streaming.StreamXmlRecord", Reader::Marked),
];

/// What a class stands for. It may be named with or without its package.
pub(crate) fn find<T: Copy>(table: Table<T>, class: &str) -> Option<T> {
    let is_named = |known| class.strip_prefix(HADOOP) == Some(known) || class == simple_name(known);
    table
        .iter()
        .find(|(known, _)| is_named(*known))
        .map(|&(_, meaning)| meaning)
}

/// What the class in `setting` stands for. One that is not in `table` is refused.
pub(crate) fn configured<T: Copy>(
    conf: &Configuration,
    setting: &str,
    table: Table<T>,
) -> Result<Option<T>> {
    let Some(class) = settings::text(conf, setting)? else {
        return Ok(None);
    };
    match find(table, &class) {
        Some(meaning) => Ok(Some(meaning)),
        None => {
            let mut known: Vec<_> = table.iter().map(|(known, _)| simple_name(known)).collect();
            known.dedup();
            let problem = format!(
                "howdah runs no Java; the classes built in here are {}",
                known.join(", ")
            );
            Err(Error::setting(setting, class, problem))
        }
    }
}

/// The full name of the class that plays `step`.
pub(crate) fn name(table: Table<Step>, step: Step) -> Option<String> {
    let (class, _) = table.iter().find(|(_, meaning)| *meaning == step)?;
    Some(format!("{HADOOP}{class}"))
}

pub(crate) fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// Whether `word` looks like `com.example.MyMapper`, and not like `mapper.py` or `step.one.R`.
pub(crate) fn looks_like_class(word: &str) -> bool {
    let name = simple_name(word);
    word.matches('.').count() >= 2
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._$".contains(c))
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.len() > 1
}
