//! The remedies that a job's figures point to.

use howdah_job::{Counters, InputCounter, JobState, TaskCounter};

use crate::record::{JobRecord, Reducer, total};
use crate::timeline::Step;
use crate::units::{self, count, counted};

/// Below this many records, no remedy would save time that anyone notices.
const MANY_RECORDS: u64 = 100_000;
/// A reducer is skewed if it has this many times the mean of the others.
const SKEW: f64 = 3.0;
/// A combiner is worth its cost once keys have this many records each.
const RECORDS_PER_KEY: u64 = 10;
const MANY_MAPS: u64 = 200;
const SMALL_SPLIT: u64 = 1 << 20;
const LARGE_SPLIT: u64 = 128 << 20;

pub(crate) struct Advice {
    pub(crate) title: &'static str,
    pub(crate) text: String,
    /// What to add to the command.
    pub(crate) option: Option<String>,
}

pub(crate) fn for_job(record: &JobRecord, counters: &Counters) -> Vec<Advice> {
    let mut advice = Vec::from_iter(raise_budget(record, counters));
    // The others compare totals, which mislead until every task has reported.
    if record.summary.state == JobState::Succeeded {
        advice.extend(even_out(&record.work.reducers));
        advice.extend(add_combiner(counters));
        advice.extend(combine_files(record, counters));
        advice.extend(split_input(record, counters));
    }
    advice
}

/// The sum of one figure over `reducers`.
pub(crate) fn sum(reducers: &[Reducer], figure: fn(&Reducer) -> u64) -> u64 {
    reducers.iter().map(figure).fold(0, u64::saturating_add)
}

/// How many times the mean of the others a reducer's records are, if that counts as skew.
pub(crate) fn skew(reducer: &Reducer, reducers: usize, all_records: u64) -> Option<f64> {
    let others = reducers.checked_sub(1).filter(|&others| others > 0)?;
    let mean = (all_records - reducer.records) as f64 / others as f64;
    let ratio = reducer.records as f64 / mean.max(1.0);
    (ratio >= SKEW && reducer.records >= MANY_RECORDS / 10).then_some(ratio)
}

/// A size that a line of prose does not break.
fn bytes(value: u64) -> String {
    units::bytes(value).replace(' ', "\u{a0}")
}

fn even_out(reducers: &[Reducer]) -> Option<Advice> {
    let all_records = sum(reducers, |reducer| reducer.records);
    let largest = reducers.iter().max_by_key(|reducer| reducer.records)?;
    let ratio = skew(largest, reducers.len(), all_records)?;
    let mean_keys = sum(reducers, |reducer| reducer.keys) / reducers.len() as u64;
    let remedy = match largest.keys / 2 > mean_keys {
        true => "It was given too many of the keys, so partition by more of the key.",
        false => {
            "A few keys hold most of them, so combine those in the maps, or split them up by adding a field."
        }
    };
    Some(Advice {
        title: "Even out the reducers",
        text: format!(
            "Reducer {} had {} records, {ratio:.0} times the mean of the others. {remedy}",
            largest.task,
            count(largest.records)
        ),
        option: None,
    })
}

fn add_combiner(counters: &Counters) -> Option<Advice> {
    let records = total(counters, TaskCounter::ReduceInputRecords);
    let keys = total(counters, TaskCounter::ReduceInputGroups);
    // A reducer that writes many records for a key, as a sort or a join does, cannot combine.
    let sums_up = total(counters, TaskCounter::ReduceOutputRecords) <= keys;
    let has_one = total(counters, TaskCounter::CombineInputRecords) > 0;
    let repeats = records >= MANY_RECORDS && records / RECORDS_PER_KEY >= keys;
    (sums_up && repeats && !has_one).then(|| Advice {
        title: "Add a combiner",
        text: format!(
            "{} records were sorted for only {}. If the reducer sums, counts or takes a maximum, \
             a combiner can do most of that in the maps.",
            count(records),
            counted(keys, "key")
        ),
        option: None,
    })
}

fn raise_budget(record: &JobRecord, counters: &Counters) -> Option<Advice> {
    /// What the sort keeps beside each record.
    const INDEX_BYTES: u64 = 16;
    let memory = record.work.memory.filter(|memory| memory.spills > 0)?;
    let index = total(counters, TaskCounter::ReduceInputRecords).saturating_mul(INDEX_BYTES);
    let needed = total(counters, TaskCounter::MapOutputMaterializedBytes).saturating_add(index);
    // A quarter of the budget is for I/O, and the workers' shares fill unevenly.
    let enough = needed.max(memory.budget).saturating_mul(2);
    Some(Advice {
        title: "Raise the memory budget",
        text: format!(
            "The map output did not fit in {}, so {} went to disk and back. \
             If the machine has the memory, more of it saves that.",
            bytes(memory.budget),
            bytes(memory.spilled_bytes)
        ),
        option: (record.summary.state == JobState::Succeeded).then(|| {
            let mebibytes = enough.div_ceil(1 << 20).next_power_of_two();
            match mebibytes {
                ..1024 => format!("-D howdah.memory={mebibytes}m"),
                _ => format!("-D howdah.memory={}g", mebibytes >> 10),
            }
        }),
    })
}

fn combine_files(record: &JobRecord, counters: &Counters) -> Option<Advice> {
    let setting = |key| record.settings.iter().find(|setting| setting.key == key);
    let files = setting("mapreduce.input.fileinputformat.numinputfiles")?;
    let maps = u64::from(record.summary.maps);
    let each = total(counters, InputCounter::BytesRead) / maps.max(1);
    let is_map_per_file = files.value.parse() == Ok(maps);
    let is_text = [
        "mapred.input.format.class",
        "mapreduce.job.inputformat.class",
    ]
    .into_iter()
    .filter_map(setting)
    .all(|format| format.value.rsplit('.').next() == Some("TextInputFormat"));
    let option = match setting("mapred.mapper.new-api") {
        Some(api) if api.value == "false" => {
            "-inputformat CombineTextInputFormat -D stream.map.input.ignoreKey=true"
        }
        _ => "-D mapreduce.job.inputformat.class=CombineTextInputFormat",
    };
    (is_map_per_file && maps >= MANY_MAPS && each < SMALL_SPLIT).then(|| Advice {
        title: "Combine the small files",
        text: format!(
            "Each of {} files, of {} on average, had a map task of its own. \
             One task can read many of them.",
            count(maps),
            bytes(each)
        ),
        option: is_text
            .then(|| format!("{option} -D mapreduce.input.fileinputformat.split.maxsize=33554432")),
    })
}

fn split_input(record: &JobRecord, counters: &Counters) -> Option<Advice> {
    let read = total(counters, InputCounter::BytesRead);
    let spans = record.work.timeline.spans();
    let is_unshared = spans.filter(|span| span.step == Step::Map).count() == 1;
    (record.summary.maps == 1 && is_unshared && read > LARGE_SPLIT).then(|| Advice {
        title: "Make the input splittable",
        text: format!(
            "One task read all {} alone. A gzip file cannot be split; \
             use several files, bzip2, or no compression.",
            bytes(read)
        ),
        option: None,
    })
}

#[cfg(test)]
mod tests {
    use howdah_conf::Configuration;
    use howdah_job::{JobId, JobStatus};

    use super::*;
    use crate::Journal;

    /// The titles of the advice for a healthy job, once `change` has had its way with it.
    fn titles(change: impl FnOnce(&Journal, &mut Counters, &mut JobStatus)) -> Vec<&'static str> {
        let (journal, mut counters) = (Journal::default(), Counters::new());
        let mut status = JobStatus::new(JobId::new("1", 1), JobState::Succeeded);
        status.maps = 4;
        drop(journal.begin(Step::Map, Some(0), None));
        counters.increment(InputCounter::BytesRead, 200 << 20);
        change(&journal, &mut counters, &mut status);
        let mut conf = Configuration::new();
        conf.set("mapreduce.input.fileinputformat.numinputfiles", 1000);
        let record = journal.record(&status, &counters).with_settings(&conf);
        for_job(&record, &counters)
            .iter()
            .map(|a| a.title)
            .collect()
    }

    #[test]
    fn each_remedy_follows_from_its_own_figures() {
        assert!(titles(|_, _, _| ()).is_empty());
        assert_eq!(
            titles(|_, _, job| job.maps = 1),
            ["Make the input splittable"]
        );
        assert_eq!(
            titles(|_, _, job| job.maps = 1000),
            ["Combine the small files"]
        );
        assert!(titles(|_, _, job| job.maps = 999).is_empty());
        let spills = |spills| titles(|journal, _, _| journal.set_spills(spills, 1));
        assert_eq!(spills(2), ["Raise the memory budget"]);
        assert!(spills(0).is_empty());
    }

    #[test]
    fn a_combiner_is_for_repeated_keys_that_are_summed_up() {
        let with = |keys, written, combined| {
            titles(|_, counters, _| {
                counters.increment(TaskCounter::ReduceInputRecords, 1_000_000);
                counters.increment(TaskCounter::ReduceInputGroups, keys);
                counters.increment(TaskCounter::ReduceOutputRecords, written);
                counters.increment(TaskCounter::CombineInputRecords, combined);
            })
        };
        assert_eq!(with(50, 50, 0), ["Add a combiner"]);
        assert!(with(500_000, 50, 0).is_empty());
        assert!(with(50, 1_000_000, 0).is_empty());
        assert!(with(50, 50, 9_000_000).is_empty());
    }

    #[test]
    fn skew_needs_a_large_reducer_beside_small_ones() {
        let with = |sizes: &[u64]| {
            titles(|journal, _, _| {
                for (task, &records) in (0..).zip(sizes) {
                    let mut counters = Counters::new();
                    counters.increment(TaskCounter::ReduceInputRecords, records);
                    journal.reduced(task, &counters, 0);
                }
            })
        };
        assert_eq!(with(&[20_000, 90_000]), ["Even out the reducers"]);
        for even in [&[90_000][..], &[50_000, 90_000], &[1, 90]] {
            assert!(with(even).is_empty(), "{even:?}");
        }
    }
}
