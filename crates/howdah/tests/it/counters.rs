//! The files and counters of a WordCount that Hadoop ran.

use std::fs;

use howdah::job::OutputCounter;
use howdah::prelude::*;
use serde_json::Value;

use crate::processes::IN_PROCESSES;
use crate::site::{REDUCES, Site};

const VECTORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/files");

/// Map output is folded in merges too, is spilled only if it must be, and holds keys without their
/// lengths. Hadoop's bytes written include its checksum files.
const OUR_OWN: [&str; 5] = [
    "REDUCE_INPUT_RECORDS",
    "SPILLED_RECORDS",
    "MAP_OUTPUT_MATERIALIZED_BYTES",
    "REDUCE_SHUFFLE_BYTES",
    "BYTES_WRITTEN",
];

/// As Hadoop's, with `IntWritable` counts.
pub(crate) fn word_count(_: &Configuration) -> Result<Definition> {
    let words = map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1i32)));
    Ok(words
        .sum()
        .reduce(|word, counts, out| out.emit(word, counts.sum::<i32>())))
}

/// Runs that job, and compares every counter whose value Hadoop fixes, but for those in `free`.
fn compare(framework: (&str, &str), free: &[&str]) {
    let free = [&OUR_OWN, free].concat();
    let read = |name: &str| fs::read_to_string(format!("{VECTORS}/{name}")).unwrap();
    let site = Site::on_disk(Registry::new().with("wordcount", word_count));
    for name in ["a.txt", "b.txt", "c.txt"] {
        site.write(
            &format!("in/{name}"),
            read(&format!("wordcount/input/{name}")),
        );
    }
    let job = site.job("wordcount", &[framework, (REDUCES, "2")]);
    let counters = site.driver.run(job).unwrap();

    let parts = ["part-r-00000", "part-r-00001"];
    let parts = parts.map(|name| (name.to_owned(), read(&format!("wordcount/output/{name}"))));
    assert_eq!(site.output(), parts.into());
    assert_eq!(
        counters.value(OutputCounter::BytesWritten),
        site.text().len() as i64
    );

    let manifest: Vec<Value> = serde_json::from_str(&read("manifest.json")).unwrap();
    let groups = manifest
        .iter()
        .find_map(|entry| entry["counters"].as_object());
    let mut compared = 0;
    for (group, expected) in groups.unwrap() {
        for (name, expected) in expected["counters"].as_object().unwrap() {
            if let Some(expected) = expected["value"]
                .as_i64()
                .filter(|_| !free.contains(&&**name))
            {
                assert_eq!(counters.get(group, name).unwrap_or(0), expected, "{name}");
                compared += 1;
            }
        }
    }
    assert_eq!(compared + free.len(), 22);
}

#[test]
fn the_local_runner_counts_as_hadoop_does() {
    // Its workers fold across splits.
    compare(
        ("mapreduce.framework.name", "local"),
        &["COMBINE_OUTPUT_RECORDS"],
    );
}

#[test]
fn separate_attempts_count_as_hadoop_does() {
    compare(IN_PROCESSES, &[]);
}
