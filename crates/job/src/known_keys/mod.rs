//! The keys that Hadoop and howdah read, for telling a typo from a user's own key.

use std::collections::BTreeSet;

use howdah_conf::{Configuration, NoticeKind};

use crate::spelling::{did_you_mean, is_slip};

/// The keys named in Hadoop 3.5.0's default files and code, one to a line. A line that ends in a
/// dot is the start of a family of keys.
const HADOOP_KEYS: &str = include_str!("hadoop-keys.txt");
/// The settings that howdah honours, under `# headings`: key, default if it is not Hadoop's, and
/// meaning. A family ends in `.*`. `cargo xtask settings` makes the manual's page of them.
const SETTINGS: &str = include_str!("settings.tsv");

const OWN_PREFIX: &str = "howdah.";

/// The keys that Hadoop and howdah read.
///
/// ```
/// let known = howdah_job::KnownKeys::new();
/// assert_eq!(known.advice("mapreduce.job.reducers"), "; did you mean mapreduce.job.reduces?");
/// assert_eq!(known.complaint("my.own.setting"), None);
/// ```
#[derive(Clone, Debug)]
pub struct KnownKeys(BTreeSet<&'static str>);

impl KnownKeys {
    /// Hadoop 3.5.0's keys and howdah's own.
    pub fn new() -> Self {
        let rows = SETTINGS.lines().filter_map(|row| row.split_once('\t'));
        let settings = rows.map(|(key, _)| key.trim_end_matches('*'));
        Self(HADOOP_KEYS.lines().chain(settings).collect())
    }

    /// Every whole key, in order.
    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().copied().filter(|key| !key.ends_with('.'))
    }

    /// A clause to end a message about `key`, naming the key that was probably meant. Empty if there
    /// is none.
    pub fn advice(&self, key: &str) -> String {
        if self.contains(key) {
            String::new()
        } else if key.starts_with(OWN_PREFIX) {
            did_you_mean(
                key,
                self.iter().filter(|known| known.starts_with(OWN_PREFIX)),
            )
        } else {
            // Any other key may be the user's own, so only a slip of the finger counts.
            did_you_mean(key, self.iter().filter(|known| is_slip(key, known)))
        }
    }

    /// What to tell a user who set `key`, if it looks like a mistake.
    pub fn complaint(&self, key: &str) -> Option<String> {
        let advice = self.advice(key);
        (!advice.is_empty() || key.starts_with(OWN_PREFIX) && !self.contains(key))
            .then(|| format!("{key} is not a known key{advice}"))
    }

    /// Whether `key` is known, or extends a known key as HDFS's per-name-service keys do.
    fn contains(&self, key: &str) -> bool {
        let extends = |(dot, _)| {
            self.0.contains(&key[..=dot]) || key.starts_with("dfs.") && self.0.contains(&key[..dot])
        };
        // Any scheme may name its class.
        let names_class = key.starts_with("fs.") && key.ends_with(".impl");
        self.0.contains(key) || names_class || key.match_indices('.').any(extends)
    }
}

impl Default for KnownKeys {
    fn default() -> Self {
        Self::new()
    }
}

/// Logs the deprecated and the misspelt keys of a job that is being submitted.
pub(crate) fn log_mistakes(conf: &Configuration) {
    let notices = conf.notices().iter();
    for notice in notices.filter(|notice| notice.kind == NoticeKind::Deprecated) {
        tracing::info!(target: "Configuration.deprecation", "{notice}");
    }
    let known = KnownKeys::new();
    for (key, _) in conf.iter() {
        if let Some(origin) = conf.origin(key).filter(|origin| !origin.is_default())
            && let Some(complaint) = known.complaint(key)
        {
            tracing::warn!(target: "conf.Configuration", "{origin}: {complaint}");
        }
    }
}
