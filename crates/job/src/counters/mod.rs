//! Named totals, summed over a job's tasks.

mod builtin;

use std::collections::BTreeMap;
use std::fmt;

pub use builtin::{
    Counter, FileSystemCounter, InputCounter, JobCounter, OutputCounter, TaskCounter,
};

/// Hadoop lists these groups before all others, and does not limit them.
const FRAMEWORK_GROUPS: [&str; 3] = [
    FileSystemCounter::GROUP,
    JobCounter::GROUP,
    TaskCounter::GROUP,
];

/// A task's or a job's counters. They print as Hadoop's `Counters: N` block.
///
/// Each update is a look-up by name, so code that counts records keeps a plain integer and adds
/// it here now and then.
///
/// ```
/// use howdah_job::{Counters, TaskCounter};
///
/// let mut counters = Counters::new();
/// counters.add("Weather", "Bad readings", 2);
/// counters.increment(TaskCounter::MapInputRecords, 7);
/// assert_eq!(
///     counters.to_string(),
///     "Counters: 2\n\tMap-Reduce Framework\n\t\tMap input records=7\n\tWeather\n\t\tBad readings=2"
/// );
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    groups: BTreeMap<String, BTreeMap<String, i64>>,
}

impl Counters {
    /// No counters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `amount` to a counter, which starts at zero. A peak, such as
    /// [`TaskCounter::MapPhysicalMemoryBytesMax`], keeps the larger value instead.
    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        match self
            .groups
            .get_mut(group)
            .and_then(|counters| counters.get_mut(name))
        {
            Some(peak) if group == TaskCounter::GROUP && name.ends_with("_MAX") => {
                *peak = amount.max(*peak);
            }
            Some(total) => *total = total.saturating_add(amount),
            None => {
                self.groups
                    .entry(group.to_owned())
                    .or_default()
                    .insert(name.to_owned(), amount);
            }
        }
    }

    /// A counter's value, or `None` if nothing was ever added to it.
    pub fn get(&self, group: &str, name: &str) -> Option<i64> {
        self.groups.get(group)?.get(name).copied()
    }

    /// Adds `amount` to a counter with a fixed name.
    pub fn increment<C: Counter>(&mut self, counter: C, amount: u64) {
        self.add(
            C::GROUP,
            counter.name(),
            amount.try_into().unwrap_or(i64::MAX),
        );
    }

    /// The value of a counter with a fixed name; zero if nothing was added to it.
    pub fn value<C: Counter>(&self, counter: C) -> i64 {
        self.get(C::GROUP, counter.name()).unwrap_or(0)
    }

    /// Adds `amount` to a counter of the file system with the given scheme.
    pub fn increment_file_system(&mut self, scheme: &str, counter: FileSystemCounter, amount: u64) {
        let name = format!("{}_{}", scheme.to_ascii_uppercase(), counter.name());
        self.add(
            FileSystemCounter::GROUP,
            &name,
            amount.try_into().unwrap_or(i64::MAX),
        );
    }

    /// Adds every counter of `other`.
    pub fn merge(&mut self, other: &Counters) {
        for (group, name, value) in other.iter() {
            self.add(group, name, value);
        }
    }

    /// What Hadoop prints for a group: its name, unless it is built in.
    pub fn group_label(group: &str) -> &str {
        builtin::find(group).map_or(group, |builtin| builtin.label)
    }

    /// What Hadoop prints for a counter: its name, unless it is built in.
    pub fn label(group: &str, name: &str) -> String {
        Row::new(builtin::find(group), name).to_string()
    }

    /// How many counters there are.
    pub fn len(&self) -> usize {
        self.groups.values().map(BTreeMap::len).sum()
    }

    /// How many of them `mapreduce.job.counters.max` limits: all but Hadoop's task, job and file
    /// system counters.
    pub fn limited_len(&self) -> usize {
        self.limited_group_lens().sum()
    }

    /// How many groups those are in, which `mapreduce.job.counters.groups.max` limits.
    pub fn limited_groups(&self) -> usize {
        self.limited_group_lens().count()
    }

    fn limited_group_lens(&self) -> impl Iterator<Item = usize> {
        let groups = self.groups.iter();
        let limited = groups.filter(|(group, _)| !FRAMEWORK_GROUPS.contains(&group.as_str()));
        limited.map(|(_, counters)| counters.len())
    }

    /// The number of groups.
    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Every counter as group, name and value, sorted by group and then name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        self.groups.iter().flat_map(|(group, counters)| {
            counters
                .iter()
                .map(move |(name, value)| (group.as_str(), name.as_str(), *value))
        })
    }
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Counters: {}", self.len())?;
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|(group, _)| !FRAMEWORK_GROUPS.contains(&group.as_str()));
        for (group, counters) in groups {
            let builtin = builtin::find(group);
            write!(f, "\n\t{}", Self::group_label(group))?;
            let mut rows: Vec<_> = counters
                .iter()
                .map(|(name, value)| (Row::new(builtin, name), value))
                .collect();
            rows.sort();
            for (row, value) in rows {
                write!(f, "\n\t\t{row}={value}")?;
            }
        }
        Ok(())
    }
}

/// A counter's printed name. The fields are in the order that rows sort by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row<'a> {
    scheme: Option<&'a str>,
    ordinal: usize,
    label: &'a str,
}

impl<'a> Row<'a> {
    fn new(group: Option<&builtin::Group>, name: &'a str) -> Self {
        let known = group.and_then(|group| {
            let (scheme, name) = match name.split_once('_') {
                Some((scheme, name)) if group.name == FileSystemCounter::GROUP => {
                    (Some(scheme), name)
                }
                _ => (None, name),
            };
            let ordinal = group
                .counters
                .iter()
                .position(|(known, _)| *known == name)?;
            Some(Row {
                scheme,
                ordinal,
                label: group.counters[ordinal].1,
            })
        });
        known.unwrap_or(Row {
            scheme: None,
            ordinal: usize::MAX,
            label: name,
        })
    }
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scheme {
            Some(scheme) => write!(f, "{scheme}: {}", self.label),
            None => f.write_str(self.label),
        }
    }
}
