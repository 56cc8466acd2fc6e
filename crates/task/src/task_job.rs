//! What all the attempts of one job share, within one process.

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;

use howdah_formats::{Committer, FormatContext, InputFormat, OutputFormat};
use howdah_security::SpillKey;
use howdah_shuffle::{Budget, Layer, Partitioner, Shuffle};
use howdah_splits::Split;
use howdah_writable::hash_partition;

use crate::settings::{MAX_COUNTER_GROUPS, MAX_COUNTERS};
use crate::sorted_values::SortedValues;
use crate::{
    Combiner, Definition, Host, Input, Partitioning, RawPartitioner, Result, Sharing, settings,
    total_order,
};

/// An open file on a store that needs large buffers may keep this fraction of a worker's memory.
const FILE_SHARE: u64 = 8;

/// A job as its tasks see it: its code, rebuilt from its configuration, and a host to run on.
pub struct TaskJob {
    pub(crate) definition: Definition,
    pub(crate) formats: FormatContext,
    pub(crate) input_format: Arc<dyn InputFormat>,
    pub(crate) output_format: Arc<dyn OutputFormat>,
    pub(crate) committer: Arc<dyn Committer>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) sorted_values: Option<SortedValues>,
    max_counters: usize,
    max_counter_groups: usize,
    reduces: u32,
}

impl TaskJob {
    /// `definition` comes from [`Registry::build`](crate::Registry::build), given the same
    /// configuration as `formats` holds.
    pub fn new(
        definition: Definition,
        formats: FormatContext,
        committer: Arc<dyn Committer>,
        host: Arc<dyn Host>,
    ) -> Result<Arc<TaskJob>> {
        let conf = &formats.conf;
        let sorts_values =
            definition.sorts_values && !matches!(definition.combiner, Some(Combiner::Fold(_)));
        let (max_counters, max_counter_groups) = settings::max_counters(conf)?;
        Ok(Arc::new(TaskJob {
            input_format: definition.resolve_input_format(conf)?,
            output_format: definition.resolve_output_format(conf)?,
            sorted_values: sorts_values.then(|| SortedValues::new(definition.map_output.0)),
            max_counters,
            max_counter_groups,
            reduces: settings::reduces(conf)?,
            definition,
            formats,
            committer,
            host,
        }))
    }

    /// The job's configuration and file systems.
    pub fn formats(&self) -> &FormatContext {
        &self.formats
    }

    /// The number of reduce tasks. With none, maps write the output.
    pub fn reduces(&self) -> u32 {
        self.reduces
    }

    /// About `count` pieces of `split` that different workers may map, or `None` if it must stay
    /// whole: a mapper with state sees its whole split, and one that writes a part file does so in order.
    pub fn divide(&self, split: &Split, count: usize) -> Result<Option<Vec<Split>>> {
        match self.reduces {
            0 => Ok(None),
            _ => self.divide_as(self.input_of(split)?.mapper.sharing(), split, count),
        }
    }

    pub(crate) fn divide_as(
        &self,
        sharing: Sharing,
        split: &Split,
        count: usize,
    ) -> Result<Option<Vec<Split>>> {
        Ok(match sharing {
            _ if count < 2 => None,
            Sharing::Never => None,
            Sharing::Stateless => self.input_format.divide(&self.formats, split, count)?,
            Sharing::StatelessOnValues => {
                self.input_format
                    .divide_ignoring_keys(&self.formats, split, count)?
            }
        })
    }

    /// Fails if `counters`, of one task or of several, are more than the job may have.
    #[inline]
    pub fn check_counters(&self, counters: &howdah_job::Counters) -> Result {
        // This runs for every count, and the plain lengths compare no names.
        if counters.len() <= self.max_counters && counters.groups() <= self.max_counter_groups {
            return Ok(());
        }
        let check = |count: usize, what, key, max| match count <= max {
            true => Ok(()),
            false => Err(format!("the job has {count} {what}, and {key} allows {max}").into()),
        };
        let (count, groups) = (counters.limited_len(), counters.limited_groups());
        check(count, "counters", MAX_COUNTERS, self.max_counters).and_then(|()| {
            check(
                groups,
                "groups of counters",
                MAX_COUNTER_GROUPS,
                self.max_counter_groups,
            )
        })
    }

    pub(crate) fn input_of(&self, split: &Split) -> Result<&Input> {
        let index = howdah_formats::input_index(split)?.unwrap_or(0);
        let input = self.definition.inputs.get(index);
        input.ok_or_else(|| {
            format!("a split belongs to input {index}, which the job's definition lacks").into()
        })
    }

    /// Shares `memory` among `workers`, after setting aside for each what the stores need to read one file
    /// of `splits` and to write one of the output.
    pub fn budget(
        &self,
        memory: u64,
        workers: NonZeroUsize,
        splits: impl IntoIterator<Item = Result<Split>>,
    ) -> Result<Budget> {
        let share = memory / workers.get() as u64;
        let buffers = |path| -> Result<u64> {
            let store = self.formats.file_systems.get(&path)?;
            Ok(store.limit_buffers(share / FILE_SHARE))
        };
        let mut reading = 0;
        for split in splits {
            for file in split?.files() {
                reading = buffers(file.path.clone())?.max(reading);
            }
        }
        let writing = self.formats.output_dir()?.map_or(Ok(0), buffers)?;
        let set_aside = (reading + writing).min(share / 2) * workers.get() as u64;
        Ok(Budget::new(memory - set_aside, workers))
    }

    /// The shuffle that this job's maps write to. `spill_key` is used if the job asks for encrypted
    /// spills; every process that reads or writes its map output needs the same one.
    pub fn shuffle(
        &self,
        budget: Budget,
        spill_key: impl FnOnce() -> Result<SpillKey>,
    ) -> Result<Shuffle> {
        let mut shuffle = self.single_partition(budget, spill_key)?;
        if let Some(partitions) = NonZeroU32::new(self.reduces).filter(|count| count.get() > 1) {
            shuffle.partitions = partitions;
            shuffle.partitioner = self.partitioner()?;
        }
        Ok(shuffle)
    }

    pub(crate) fn single_partition(
        &self,
        budget: Budget,
        spill_key: impl FnOnce() -> Result<SpillKey>,
    ) -> Result<Shuffle> {
        let conf = &self.formats.conf;
        let mut shuffle = Shuffle::new(budget, self.host.spill_dir()?);
        shuffle.layer = Layer {
            codec: settings::map_output_codec(conf)?,
            key: settings::encrypts_spills(conf)?
                .then(spill_key)
                .transpose()?,
        };
        if let Some(Combiner::Fold(fold)) = &self.definition.combiner {
            shuffle.fold = Some(fold.clone());
        }
        // A job with a reducer expects keys to repeat, unless its values are part of them.
        shuffle.packs = self.definition.reducer.is_some() && self.sorted_values.is_none();
        let host = self.host.clone();
        shuffle.heartbeat = Box::new(move || check_cancelled(&*host));
        Ok(shuffle)
    }

    fn partitioner(&self) -> Result<Partitioner> {
        let (reduces, (key_type, _)) = (self.reduces, self.definition.map_output);
        let choose: RawPartitioner = match &self.definition.partitioning {
            Partitioning::Custom(choose) => choose.clone(),
            _ if total_order::is_used(&self.definition, &self.formats.conf)? => {
                total_order::partitioner(&self.formats.conf)?
            }
            _ => Arc::new(move |key, reduces| Ok(hash_partition(key_type.hash_code(key), reduces))),
        };
        Ok(match self.sorted_values {
            None => Box::new(move |key| choose(key, reduces)),
            Some(sorted) => Box::new(move |joined| {
                // This allocates only for a key that holds a zero byte.
                let mut scratch = Vec::new();
                choose(sorted.key(joined, &mut scratch)?.0, reduces)
            }),
        })
    }
}

pub(crate) fn check_cancelled(host: &dyn Host) -> Result {
    if host.is_cancelled() {
        Err("the task was stopped".into())
    } else {
        Ok(())
    }
}
