//! All the splits of a job.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use howdah_fs::Path;

use crate::parallel::{self, MANY_SPLITS};
use crate::{Api, FileSplit, Split};

/// The splits of a job, each with its hosts.
///
/// A file split takes at most 32 bytes: paths and lists of hosts are kept once and shared, and so
/// are neighbouring splits of one length and the same hosts, as most of a large local file's are.
#[derive(Clone, Debug)]
pub struct SplitPlan {
    pub(crate) api: Api,
    pub(crate) runs: Vec<Run>,
    pub(crate) sources: Vec<Source>,
    pub(crate) host_lists: Vec<Arc<[String]>>,
    host_list_ids: HashMap<Arc<[String]>, u32>,
    pub(crate) input_files: Option<usize>,
}

/// Splits of one length and the same hosts, each starting where the last one ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) start: u64,
    pub(crate) len: u64,
    pub(crate) source: u32,
    pub(crate) hosts: u32,
    pub(crate) count: u32,
    /// The index in the plan of the first.
    first: u32,
}

impl Run {
    pub(crate) fn start_of(&self, nth: u32) -> u64 {
        self.start + u64::from(nth) * self.len
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// The file that any number of splits are stretches of.
    File(Path),
    Other(Box<Split>),
}

impl SplitPlan {
    /// An empty plan, whose splits will be written under the class names of `api`.
    pub fn new(api: Api) -> Self {
        Self {
            api,
            runs: Vec::new(),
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
        self.push_stretch(source, start, len, hosts);
    }

    #[inline]
    pub(crate) fn push_stretch(&mut self, source: u32, start: u64, len: u64, hosts: u32) {
        let first = id(self.len());
        match self.runs.last_mut() {
            Some(run)
                if (run.source, run.len, run.hosts) == (source, len, hosts)
                    && run.start_of(run.count - 1).checked_add(len) == Some(start) =>
            {
                run.count += 1
            }
            _ => self.runs.push(Run {
                start,
                len,
                source,
                hosts,
                count: 1,
                first,
            }),
        }
    }

    /// The interface whose class names the splits are written under.
    pub fn api(&self) -> Api {
        self.api
    }

    /// The number of splits, and so of map tasks.
    pub fn len(&self) -> usize {
        let last = self.runs.last();
        last.map_or(0, |run| run.first as usize + run.count as usize)
    }

    /// Whether there are no splits.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The sum of the splits' lengths.
    pub fn total_bytes(&self) -> u64 {
        let runs = self.runs.iter();
        runs.map(|run| run.len.saturating_mul(run.count.into()))
            .fold(0, u64::saturating_add)
    }

    /// What Hadoop records as `mapreduce.input.fileinputformat.numinputfiles`, if a
    /// [`Planner`](crate::Planner) made the plan.
    pub fn input_files(&self) -> Option<usize> {
        self.input_files
    }

    /// The split at `index`, and its hosts.
    pub fn get(&self, index: usize) -> Option<(Split, &[String])> {
        let after = self.runs.partition_point(|run| run.first as usize <= index);
        (index < self.len()).then(|| self.expand(&self.runs[after - 1], index))
    }

    /// Each split with its hosts: in the order they were added, until the plan is sorted or written.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Split, &[String])> {
        let mut next_run = 0;
        (0..self.len()).map(move |index| {
            let starts_here = |run: &Run| run.first as usize == index;
            next_run += usize::from(self.runs.get(next_run).is_some_and(starts_here));
            self.expand(&self.runs[next_run - 1], index)
        })
    }

    /// Puts the splits in the order they are run in: biggest first, and ties as they were.
    pub fn sort(&mut self) {
        let sort = |runs: &mut [Run]| runs.sort_by_key(|run| Reverse(run.len));
        if self.runs.len() >= MANY_SPLITS {
            // The last sort then only has to merge the halves.
            let middle = self.runs.len() / 2;
            let (left, right) = self.runs.split_at_mut(middle);
            parallel::both(true, || sort(left), || sort(right));
        }
        sort(&mut self.runs);
        let mut next = 0;
        for run in &mut self.runs {
            (run.first, next) = (next, next + run.count);
        }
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

    fn expand(&self, run: &Run, index: usize) -> (Split, &[String]) {
        let split = match &self.sources[run.source as usize] {
            Source::File(path) => Split::File(FileSplit {
                path: path.clone(),
                start: run.start_of(index as u32 - run.first),
                len: run.len,
            }),
            Source::Other(split) => Split::clone(split),
        };
        (split, &self.host_lists[run.hosts as usize])
    }
}

fn id(index: usize) -> u32 {
    u32::try_from(index).expect("a plan holds fewer than 2^32 splits")
}
