//! Hadoop MapReduce for Rust, with no JVM.
//!
//! A job's code is a [`Definition`], which [`map_lines`] and its siblings start. [`main`] makes a
//! whole program of one:
//!
//! ```no_run
//! use howdah::prelude::*;
//!
//! fn word_count(_: &Configuration) -> Result<Definition> {
//!     let words = map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1i64)));
//!     Ok(words.sum().sorted())
//! }
//!
//! fn main() {
//!     howdah::main(word_count)
//! }
//! ```
//!
//! That program runs as `wordcount [generic options] IN... OUT`, on this machine's cores unless
//! `mapreduce.framework.name` says otherwise. A program with several jobs names them in a
//! [`Registry`] and calls [`main_with`], whose [`Driver`] runs them. A [`Program`] does the same
//! with back ends of your own, or from inside a test or a server.
//!
//! The [`guide`] goes on from here, and [`testing`] runs a job in a unit test.
//!
//! Each other module is a crate that can also be used alone: [`conf`] is `howdah-conf`, and so on.

#![allow(clippy::needless_doctest_main)]

mod address_space;
mod back_ends;
mod console;
mod driver;
mod inputs;
mod program;
mod read;
mod report;
mod scratch;
pub mod testing;

pub use driver::Driver;
#[cfg(feature = "s3")]
pub use howdah_cloud as cloud;
pub use howdah_conf::Configuration;
pub use howdah_fs::Path;
#[cfg(feature = "hdfs")]
pub use howdah_hdfs as hdfs;
pub use howdah_job::{Counters, GenericOptions, Job, RunningJob};
pub use howdah_task::{
    Definition, Error, Fold, Mapped, Mapper, Output, Reducer, Registry, Result, TaskContext,
    TextReader, Values, View, map_blocks, map_files, map_lines, map_records, map_splits, map_text,
    map_with, words,
};
pub use howdah_writable::{Bytes, Record};
#[cfg(feature = "yarn")]
pub use howdah_yarn as yarn;
pub use inputs::input_paths;
pub use program::{Program, main, main_with};
pub use read::Records;
pub use scratch::ScratchDir;
pub use {
    howdah_codec as codec, howdah_conf as conf, howdah_formats as formats, howdah_fs as fs,
    howdah_job as job, howdah_runner as runner, howdah_security as security,
    howdah_splits as splits, howdah_task as task, howdah_writable as writable,
};

#[doc = include_str!("../guide.md")]
pub mod guide {}

/// What most jobs need: `use howdah::prelude::*`.
pub mod prelude {
    pub use crate::{
        Bytes, Configuration, Definition, Driver, Error, Fold, Mapped, Mapper, Output, Path,
        Record, Reducer, Registry, Result, TaskContext, TextReader, Values, View, input_paths,
        map_blocks, map_files, map_lines, map_records, map_splits, map_text, map_with, words,
    };
}
