//! The keys that Hadoop and howdah read, for telling a typo from a user's own key.

use std::collections::BTreeSet;

/// The keys named in Hadoop 3.5.0's default files and code, one to a line. A line that ends in a
/// dot is the start of a family of keys.
const HADOOP_KEYS: &str = include_str!("hadoop-keys.txt");
/// howdah's own, in the same form.
const HOWDAH_KEYS: &str = include_str!("howdah-keys.txt");

pub(super) struct KnownKeys(BTreeSet<&'static str>);

impl KnownKeys {
    pub(super) fn new() -> Self {
        Self(HADOOP_KEYS.lines().chain(HOWDAH_KEYS.lines()).collect())
    }

    /// Whether `key` is known, or extends a known key as HDFS's per-name-service keys do.
    pub(super) fn contains(&self, key: &str) -> bool {
        let extends = |(dot, _)| {
            self.0.contains(&key[..=dot]) || key.starts_with("dfs.") && self.0.contains(&key[..dot])
        };
        // Any scheme may name its class.
        let names_class = key.starts_with("fs.") && key.ends_with(".impl");
        self.0.contains(key) || names_class || key.match_indices('.').any(extends)
    }

    /// The known key that an unknown one was probably meant to be.
    pub(super) fn suggestion(&self, key: &str) -> Option<&'static str> {
        if self.contains(key) {
            return None;
        }
        let key = key.to_lowercase();
        let allowed_edits = if key.len() < 16 { 1 } else { 2 };
        (self.0.iter())
            .filter(|known| {
                !known.ends_with('.') && known.len().abs_diff(key.len()) <= allowed_edits
            })
            .map(|known| (strsim::osa_distance(&key, &known.to_lowercase()), *known))
            .filter(|(edits, _)| *edits <= allowed_edits)
            .min()
            .map(|(_, known)| known)
    }

    /// A clause to add to a message about `key`; empty if there is no suggestion.
    pub(super) fn advice(&self, key: &str) -> String {
        self.suggestion(key)
            .map(|known| format!("; did you mean {known}?"))
            .unwrap_or_default()
    }
}
