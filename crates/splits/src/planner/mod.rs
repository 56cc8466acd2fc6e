//! From a job's inputs to its splits.

mod combine;
mod cut;
mod files;
mod hosts;
mod java_order;
mod listing;

use std::num::NonZero;

use howdah_conf::Configuration;
use howdah_fs::{BlockLocation, FileStatus, FileSystems, Path};

use crate::settings::{LISTING_THREADS, MAX_SPLITS, non_negative};
use crate::{Api, Error, Result, SplitPlan, parallel};
use files::Files;

const DEFAULT_MAX_SPLITS: i64 = 50_000_000;

type PathTest<'a> = Box<dyn Fn(&Path) -> bool + Sync + 'a>;

/// Lists a job's input and cuts it into splits, as Hadoop's `FileInputFormat` does.
///
/// Everything not set here comes from the configuration. Names that start with `_` or `.` are skipped.
pub struct Planner<'a> {
    conf: &'a Configuration,
    file_systems: &'a FileSystems,
    api: Option<Api>,
    inputs: Option<Vec<Path>>,
    filter: Option<PathTest<'a>>,
    splittable: PathTest<'a>,
    min_split_size: u64,
    directory_member: Option<&'a str>,
}

impl<'a> Planner<'a> {
    /// A planner for the job that `conf` describes, that takes every file to be splittable.
    pub fn new(conf: &'a Configuration, file_systems: &'a FileSystems) -> Self {
        Self {
            conf,
            file_systems,
            api: None,
            inputs: None,
            filter: None,
            splittable: Box::new(|_| true),
            min_split_size: 1,
            directory_member: None,
        }
    }

    /// Acts as `api`, not as [`Api::of`] the configuration.
    pub fn api(mut self, api: Api) -> Self {
        self.api = Some(api);
        self
    }

    /// Reads these files, directories and globs, not the configuration's [`input_paths`](crate::input_paths).
    pub fn inputs(mut self, inputs: Vec<Path>) -> Self {
        self.inputs = Some(inputs);
        self
    }

    /// Skips the files and directories that `accept` refuses, as Hadoop's `PathFilter` does. An input
    /// that is itself a directory has to pass too.
    pub fn filter(mut self, accept: impl Fn(&Path) -> bool + Sync + 'a) -> Self {
        self.filter = Some(Box::new(accept));
        self
    }

    /// Keeps whole the files that `is_splittable` refuses, such as gzip files.
    pub fn splittable(mut self, is_splittable: impl Fn(&Path) -> bool + Sync + 'a) -> Self {
        self.splittable = Box::new(is_splittable);
        self
    }

    /// Sets the format's own floor under the configured split size.
    pub fn min_split_size(mut self, bytes: u64) -> Self {
        self.min_split_size = bytes.max(1);
        self
    }

    /// Lets a subdirectory that is not entered stand for its file `name`, as a MapFile does for `data`.
    pub fn directory_member(mut self, name: &'a str) -> Self {
        self.directory_member = Some(name);
        self
    }

    /// The input files: input by input, and in name order within each.
    pub fn list(&self) -> Result<Vec<FileStatus>> {
        Ok(listing::list(self)?.files.into_vec())
    }

    /// Cuts each file into splits of about a block, in the order of [`list`](Self::list).
    pub fn plan(&self) -> Result<SplitPlan> {
        self.plan_with(cut::plan)
    }

    /// Packs blocks into combined splits by host and rack, as `CombineFileInputFormat` does.
    pub fn plan_combined(&self) -> Result<SplitPlan> {
        self.plan_with(|planner, files, plan| combine::plan(planner, files.into_vec(), plan))
    }

    fn plan_with(&self, fill: fn(&Self, Files, &mut SplitPlan) -> Result<()>) -> Result<SplitPlan> {
        let mut plan = SplitPlan::new(self.api.map_or_else(|| Api::of(self.conf), Ok)?);
        let listing = listing::list(self)?;
        plan.input_files = Some(listing.files.len() + listing.skipped_directories);
        fill(self, listing.files, &mut plan)?;
        Ok(plan)
    }

    /// One for each core, unless the user chose. Hadoop's default is one, but its order of files depends
    /// on the count, and ours does not.
    fn threads(&self) -> Result<usize> {
        Ok(match self.conf.origin(LISTING_THREADS) {
            Some(origin) if !origin.is_default() => {
                non_negative(self.conf, LISTING_THREADS, 1)? as usize
            }
            _ => std::thread::available_parallelism().map_or(1, NonZero::get),
        })
    }

    /// The blocks of each file.
    fn locate(&self, files: &[FileStatus]) -> Result<Vec<Vec<BlockLocation>>> {
        let mut blocks = Vec::with_capacity(files.len());
        for run in files.chunk_by(|a, b| a.path.is_on_same_store(&b.path)) {
            let file_system = self.file_systems.get(&run[0].path)?;
            let locate = |file: &FileStatus| {
                let blocks = if file.len == 0 {
                    Vec::new()
                } else {
                    file_system.block_locations(file)?
                };
                let covered = blocks.iter().try_fold(0, |end, block| {
                    (block.offset == end).then(|| end + block.len)
                });
                if covered.is_none_or(|end| end < file.len) {
                    return Err(Error::Unreadable {
                        path: file.path.clone(),
                        reason: "its blocks no longer cover it; it may have been replaced",
                    });
                }
                Ok(blocks)
            };
            // Threads pay only for hiding a server's delay.
            let is_local = run[0].path.to_local().is_some();
            let threads = if is_local { 1 } else { self.threads()? };
            blocks.append(&mut parallel::try_map(run, threads, locate)?);
        }
        Ok(blocks)
    }

    /// Refuses a plan of `count` splits if that is more than `howdah.splits.max`. For formats that cut
    /// the [listed](Self::list) files themselves.
    pub fn check_split_count(&self, count: u64) -> Result<()> {
        let limit = non_negative(self.conf, MAX_SPLITS, DEFAULT_MAX_SPLITS)?.min(i32::MAX as u64);
        if count > limit {
            Err(Error::TooManySplits { limit })
        } else {
            Ok(())
        }
    }
}
