//! Mappers, reducers and the running of one task attempt.
//!
//! A job's code is a [`Definition`]. [`map_lines`], [`map_text`], [`map_records`] or [`map_with`]
//! starts one, and the methods of [`Mapped`] add a fold, a partitioner or a reducer:
//!
//! ```
//! use howdah_conf::Configuration;
//! use howdah_task::{Definition, Registry, Result, map_lines, words};
//!
//! fn word_count(_: &Configuration) -> Result<Definition> {
//!     let words = map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1i64)));
//!     Ok(words.sum().sorted())
//! }
//!
//! let registry = Registry::new().with("wordcount", word_count);
//! let mut conf = Configuration::new();
//! conf.set(Registry::KEY, "wordcount");
//! assert!(registry.build(&conf)?.combiner.is_some());
//! # Result::<()>::Ok(())
//! ```
//!
//! A runner rebuilds the definition from a [`Registry`], joins it to a [`Host`] in a [`TaskJob`], and
//! makes a [`TaskContext`] for each attempt. An attempt with a process to itself is [`run_map`] or a
//! [`ReduceAttempt`]. A runner that keeps map output in memory uses their parts: [`MapWorker`] and
//! [`reduce`]. Nothing here knows which.

mod attempt;
mod cache_text;
mod context;
mod definition;
mod emitter;
mod error;
mod host;
mod identity;
mod map_input;
mod pace;
mod raw;
mod reduce_input;
mod registry;
mod settings;
mod sorted_values;
mod task_job;
mod total_order;
mod typed;
mod whole_files;
mod words;

pub use attempt::{MapOutput, MapWorker, ReduceAttempt, Resources, count_spills, reduce, run_map};
pub use context::{Report, TaskContext};
pub use definition::{
    Combiner, Definition, Input, Partitioning, Preparation, RawPartitioner, Types,
};
pub use emitter::Emitter;
pub use error::{Error, Result, TaskError, catch_panic};
pub use host::Host;
pub use howdah_shuffle::{AnyFold, Fold};
pub use identity::identity;
pub use map_input::MapInput;
pub use raw::{RawMapper, RawReducer, Sharing};
pub use reduce_input::ReduceInput;
pub use registry::{Define, Registry};
pub use settings::configured_memory;
pub use task_job::TaskJob;
pub use typed::{
    Mapped, Mapper, Output, Reducer, Sum, TextReader, Values, View, map_blocks, map_files,
    map_lines, map_records, map_splits, map_text, map_with,
};
pub use words::{Words, words};
