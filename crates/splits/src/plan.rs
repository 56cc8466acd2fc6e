//! All the splits of a job.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use howdah_fs::Path;

use crate::{Api, FileSplit, Split};

/// The splits of a job, each with its hosts.
///
/// A file split takes 24 bytes: paths and lists of hosts are kept once and shared.
#[derive(Clone, Debug)]
pub struct SplitPlan {
    pub(crate) api: Api,
    pub(crate) entries: Vec<Entry>,
    pub(crate) sources: Vec<Source>,
    pub(crate) host_lists: Vec<Arc<[String]>>,
    host_list_ids: HashMap<Arc<[String]>, u32>,
    pub(crate) input_files: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) start: u64,
    pub(crate) len: u64,
    pub(crate) source: u32,
    pub(crate) hosts: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// The file that any number of entries are stretches of.
    File(Path),
    Other(Box<Split>),
}

impl SplitPlan {
    /// An empty plan, whose splits will be written under the class names of `api`.
    pub fn new(api: Api) -> Self {
        Self {
            api,
            entries: Vec::new(),
            sources: Vec::new(),
            host_lists: Vec::new(),
            host_list_ids: HashMap::new(),
            input_files: None,
        }
    }

    /// Adds a split, to be run for preference on one of `hosts`.
    pub fn push(&mut self, split: impl Into<Split>, hosts: &[String]) {
        let hosts = self.host_list_id(hosts);
        let split = split.into();
        let len = split.len();
        let (source, start) = match split {
            Split::File(file) => (self.file_id(file.path), file.start),
            other => (self.add_source(Source::Other(Box::new(other))), 0),
        };
        self.entries.push(Entry {
            start,
            len,
            source,
            hosts,
        });
    }

    /// The interface whose class names the splits are written under.
    pub fn api(&self) -> Api {
        self.api
    }

    /// The number of splits, and so of map tasks.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no splits.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The sum of the splits' lengths.
    pub fn total_bytes(&self) -> u64 {
        self.entries
            .iter()
            .fold(0, |sum, entry| sum.saturating_add(entry.len))
    }

    /// What Hadoop records as `mapreduce.input.fileinputformat.numinputfiles`, if a
    /// [`Planner`](crate::Planner) made the plan.
    pub fn input_files(&self) -> Option<usize> {
        self.input_files
    }

    /// The split at `index`, and its hosts.
    pub fn get(&self, index: usize) -> Option<(Split, &[String])> {
        self.entries.get(index).map(|entry| self.expand(entry))
    }

    /// Each split with its hosts: in the order they were added, until the plan is sorted or written.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Split, &[String])> {
        self.entries.iter().map(|entry| self.expand(entry))
    }

    /// Puts the splits in the order they are run in: biggest first, and ties as they were.
    pub fn sort(&mut self) {
        self.entries.sort_by_key(|entry| Reverse(entry.len));
    }

    pub(crate) fn file_id(&mut self, path: Path) -> u32 {
        match self.sources.last() {
            Some(Source::File(last)) if *last == path => id(self.sources.len() - 1),
            _ => self.add_source(Source::File(path)),
        }
    }

    pub(crate) fn host_list_id(&mut self, hosts: &[String]) -> u32 {
        if let Some(&known) = self.host_list_ids.get(hosts) {
            return known;
        }
        let (new, hosts) = (id(self.host_lists.len()), Arc::from(hosts));
        self.host_lists.push(Arc::clone(&hosts));
        self.host_list_ids.insert(hosts, new);
        new
    }

    fn add_source(&mut self, source: Source) -> u32 {
        self.sources.push(source);
        id(self.sources.len() - 1)
    }

    fn expand(&self, entry: &Entry) -> (Split, &[String]) {
        let split = match &self.sources[entry.source as usize] {
            Source::File(path) => Split::File(FileSplit {
                path: path.clone(),
                start: entry.start,
                len: entry.len,
            }),
            Source::Other(split) => Split::clone(split),
        };
        (split, &self.host_lists[entry.hosts as usize])
    }
}

fn id(index: usize) -> u32 {
    u32::try_from(index).expect("a plan holds fewer than 2^32 splits")
}
