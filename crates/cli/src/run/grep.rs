//! Two chained jobs: one counts matches, and the next ranks them.

use std::cmp::Reverse;
use std::ffi::OsString;

use howdah::formats::{SequenceFileInputFormat, SequenceFileOutputFormat};
use howdah::prelude::*;

use super::{Usage, java_regex};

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
    let matches = map_lines(move |line, out| {
        if group == 0 {
            return regex
                .find_iter(line)
                .try_for_each(|found| out.emit(found.as_bytes(), 1i64));
        }
        // Most lines do not match, and asking that needs no room for groups.
        if regex.is_match(line) {
            for found in regex
                .captures_iter(line)
                .filter_map(|groups| groups.get(group))
            {
                out.emit(found.as_bytes(), 1)?;
            }
        }
        Ok(())
    });
    Ok(matches.sum().sorted().write_as(SequenceFileOutputFormat))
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
    let (paths, pattern, group) = match &words[..] {
        [_, _, pattern] => (&words[..2], pattern, "0".into()),
        [_, _, pattern, group] => (&words[..2], pattern, group.to_string_lossy()),
        _ => return Err(Usage("give an input, an output directory and a pattern".into()).into()),
    };
    let (inputs, output) = super::paths(paths)?;
    let pattern = pattern.to_str().ok_or("the pattern is not UTF-8")?;

    let mut rank = driver.job(RANK);
    rank.set_output(&output)?;
    // Checked now, so that an existing output does not cost a whole search.
    howdah::formats::output_format(rank.conf())?.check(&rank.context().for_formats())?;

    let scratch = driver.scratch_dir()?;
    let counts = scratch.path().child("counts");
    let mut search = driver.job(SEARCH);
    search
        .set(PATTERN, pattern)
        .set(GROUP, group)
        .add_input(&inputs[0])?
        .set_output(&counts)?;
    driver.run(search)?;

    rank.add_input(&counts)?;
    driver.run(rank)?;
    Ok(())
}
