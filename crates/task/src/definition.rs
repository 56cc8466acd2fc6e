//! What a job does, apart from where its files are and where it runs.

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_formats::{FormatContext, InputFormat, OutputFormat};
use howdah_fs::Path;
use howdah_shuffle::AnyFold;
use howdah_writable::DataType;

use crate::whole_files::WholeFiles;
use crate::{RawMapper, RawReducer, Result, settings, total_order};

/// The types of a record's key and value.
pub type Types = (DataType, DataType);

/// Chooses a reducer from a stored key and the number of reducers.
pub type RawPartitioner = Arc<dyn Fn(&[u8], u32) -> Result<u32> + Send + Sync>;

/// Runs once in the submitter, and leaves what it finds in the configuration for the tasks.
pub type Preparation = Box<dyn Fn(&FormatContext, &mut Configuration) -> Result + Send + Sync>;

/// A job's code and formats. [`map_lines`](crate::map_lines) and its siblings build one with the
/// types checked; [`Definition::new`] starts one from byte-level parts.
#[non_exhaustive]
pub struct Definition {
    /// The inputs, each with its mapper. There is at least one.
    pub inputs: Vec<Input>,
    /// What the mappers emit.
    pub map_output: Types,
    /// Applied to map output on its way to the reducers.
    pub combiner: Option<Combiner>,
    /// Which reducer gets each key.
    pub partitioning: Partitioning,
    /// Whether the values of a key reach the reducer in order. Moot under a fold, which leaves one.
    pub sorts_values: bool,
    /// The reducer and what it emits. `None` passes records through.
    pub reducer: Option<(Arc<dyn RawReducer>, Types)>,
    /// `None` takes the format that the configuration names.
    pub output_format: Option<Arc<dyn OutputFormat>>,
    /// Run in order by [`Definition::prepare`].
    pub preparations: Vec<Preparation>,
}

/// Some input and the mapper that reads it.
#[non_exhaustive]
pub struct Input {
    /// `None` takes the job's input paths.
    pub paths: Option<Vec<Path>>,
    /// `None` takes the format that the configuration names.
    pub format: Option<Arc<dyn InputFormat>>,
    /// Whether each file is one split, however large.
    pub whole_files: bool,
    /// The mapper.
    pub mapper: Arc<dyn RawMapper>,
}

/// A way to make map output smaller before it is shuffled.
pub enum Combiner {
    /// Applied in a hash table as records are emitted, and again in every merge. The reducer sees
    /// one value for each key.
    Fold(AnyFold),
    /// Applied to sorted stretches of map output. It emits the same types as the mapper.
    Reducer(Arc<dyn RawReducer>),
}

/// Which reducer gets each key.
pub enum Partitioning {
    /// Hadoop's `HashPartitioner`, unless the configuration names `TotalOrderPartitioner`.
    Hash,
    /// Ranges of keys, so that the part files are in order. The ranges come from the file that
    /// `mapreduce.totalorderpartitioner.path` names, or else from mapping a sample of the input.
    TotalOrder,
    /// The job's own rule.
    Custom(RawPartitioner),
}

impl Definition {
    /// A job that runs `mapper` on the job's input, sorts what it emits and writes that out.
    pub fn new(mapper: impl RawMapper + 'static, map_output: Types) -> Definition {
        Definition {
            inputs: vec![Input {
                paths: None,
                format: None,
                whole_files: false,
                mapper: Arc::new(mapper),
            }],
            map_output,
            combiner: None,
            partitioning: Partitioning::Hash,
            sorts_values: false,
            reducer: None,
            output_format: None,
            preparations: Vec::new(),
        }
    }

    /// Writes the output in `format`, whatever the configuration names.
    #[must_use]
    pub fn write_as(mut self, format: impl OutputFormat + 'static) -> Definition {
        self.output_format = Some(Arc::new(format));
        self
    }

    /// Sets a key in the job's configuration when it is submitted.
    #[must_use]
    pub fn set(mut self, key: &'static str, value: impl ToString) -> Definition {
        let value = value.to_string();
        self.preparations.push(Box::new(move |_, conf| {
            conf.set(key, &value);
            Ok(())
        }));
        self
    }

    /// The format that plans and reads all of the inputs.
    pub fn resolve_input_format(&self, conf: &Configuration) -> Result<Arc<dyn InputFormat>> {
        let format = |input: &Input| {
            let format =
                (input.format.clone()).map_or_else(|| howdah_formats::input_format(conf), Ok);
            format.map(|format| match input.whole_files {
                true => Arc::new(WholeFiles(format)),
                false => format,
            })
        };
        if let [only @ Input { paths: None, .. }] = &self.inputs[..] {
            return Ok(format(only)?);
        }
        let mut inputs = howdah_formats::MultipleInputs::new();
        for input in &self.inputs {
            let paths = input
                .paths
                .clone()
                .map_or_else(|| howdah_splits::input_paths(conf), Ok)?;
            inputs.add(paths, format(input)?);
        }
        Ok(Arc::new(inputs))
    }

    /// The format of the part files.
    pub fn resolve_output_format(&self, conf: &Configuration) -> Result<Arc<dyn OutputFormat>> {
        Ok(self
            .output_format
            .clone()
            .map_or_else(|| howdah_formats::output_format(conf), Ok)?)
    }

    /// Does what must happen once, before the job is submitted, and gives the configuration to
    /// submit. It refuses settings that the tasks could not honour.
    pub fn prepare(self, context: &FormatContext) -> Result<Configuration> {
        let mut context = context.clone();
        for preparation in &self.preparations {
            let mut conf = context.conf.clone();
            preparation(&context, &mut conf)?;
            context.conf = conf;
        }
        settings::check(&context.conf)?;
        total_order::choose_ranges(self, context)
    }
}
