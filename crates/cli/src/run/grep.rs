//! Two chained jobs: one counts matches, and the next ranks them.

use std::cmp::Reverse;
use std::ffi::OsString;

use howdah::formats::keys::{INPUT_FORMAT, RECORD_DELIMITER};
use howdah::formats::{SequenceFileInputFormat, SequenceFileOutputFormat};
use howdah::prelude::*;
use regex::bytes::Regex;

use super::scout::Scout;
use super::{java_regex, usage};

pub(super) const SEARCH: &str = "grep-search";
pub(super) const RANK: &str = "grep-sort";

const PATTERN: &str = "mapreduce.mapper.regex";
const GROUP: &str = "mapreduce.mapper.regexmapper..group";

pub(super) fn search(conf: &Configuration) -> Result<Definition> {
    // Raw, because `${` in a pattern is not a variable.
    let regex = java_regex::compile(conf.get_raw(PATTERN).unwrap_or_default())?;
    let group: usize = conf.get_parsed(GROUP)?.unwrap_or(0);
    if group >= regex.captures_len() {
        return Err(format!("the pattern has no group {group}").into());
    }
    // Other records than lines may hold line feeds.
    let reads_lines = !conf.contains(RECORD_DELIMITER) && !conf.contains(INPUT_FORMAT);
    let matches = match Scout::new(&regex).filter(|_| reads_lines) {
        Some(scout) => map_blocks(move |text, out| {
            scout
                .candidates(text)
                .try_for_each(|line| count_matches(&regex, group, line, out))
        }),
        None => map_lines(move |line, out| count_matches(&regex, group, line, out)),
    };
    Ok(matches.sum().sorted().write_as(SequenceFileOutputFormat))
}

fn count_matches(
    regex: &Regex,
    group: usize,
    line: &[u8],
    out: &mut Output<Vec<u8>, i64>,
) -> Result {
    // Whole matches need no room for groups.
    if group == 0 {
        return regex
            .find_iter(line)
            .try_for_each(|found| out.emit(found.as_bytes(), 1));
    }
    let mut found = regex
        .captures_iter(line)
        .filter_map(|groups| groups.get(group));
    found.try_for_each(|found| out.emit(found.as_bytes(), 1))
}

pub(super) fn rank(_: &Configuration) -> Result<Definition> {
    let by_count =
        map_records::<Vec<u8>, i64, _, _>(|text, count, out| out.emit(Reverse(count), text));
    Ok(by_count
        .read_as(SequenceFileInputFormat::Typed)
        .sort_values()
        .sorted()
        .set("mapreduce.job.reduces", 1))
}

pub(super) fn drive(driver: &Driver, _: &str, words: Vec<OsString>) -> Result {
    let words = howdah::GenericOptions::operands(&words)?;
    let (input, output, pattern, group) = match &words[..] {
        [input, output, pattern] => (input, output, pattern, "0".into()),
        [input, output, pattern, group] => (input, output, pattern, group.to_string_lossy()),
        _ => {
            return Err(usage(
                "expected an input, an output directory and a pattern",
            ));
        }
    };
    let pattern = pattern.to_str().ok_or("the pattern is not UTF-8")?;

    let mut rank = driver.job(RANK);
    rank.set_output(&Path::new(output)?)?;
    // Checked now, so that an existing output does not cost a whole search.
    howdah::formats::output_format(rank.conf())?.check(&rank.context().for_formats())?;

    let scratch = driver.scratch_dir()?;
    let counts = scratch.path().child("counts");
    let mut search = driver.job(SEARCH);
    search
        .set(PATTERN, pattern)
        .set(GROUP, group)
        .add_input(&Path::new(input)?)?
        .set_output(&counts)?;
    driver.run(search)?;

    rank.add_input(&counts.escape_glob())?;
    driver.run(rank)?;
    Ok(())
}
