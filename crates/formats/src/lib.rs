//! Hadoop's record readers, record writers and output committers.
//!
//! An [`InputFormat`] cuts a job's input into splits and gives a [`RecordReader`] for each. An
//! [`OutputFormat`] gives a [`RecordWriter`] for a file in a task's work directory, and a
//! [`Committer`] turns those directories into the job's output. All are given a [`FormatContext`].
//! [`input_format`] and [`output_format`] choose by Hadoop's class names, and [`sequence`] reads and
//! writes SequenceFiles with no job at all.
//!
//! Keys and values are bytes in the stored form of their `howdah_writable::DataType`, borrowed from
//! the reader's buffer.
//!
//! ```
//! use howdah_conf::Configuration;
//! use howdah_formats::{FormatContext, InputFormat, OutputFormat, TextInputFormat, TextOutputFormat};
//! use howdah_formats::{keys, local_committer};
//! use howdah_fs::{FileSystemRegistry, FileSystems, Path};
//! use howdah_security::User;
//!
//! let dir = tempfile::tempdir()?;
//! std::fs::write(dir.path().join("in"), "one\r\ntwo\r\n")?;
//!
//! let mut conf = Configuration::new();
//! let file_systems = FileSystems::new(FileSystemRegistry::default(), conf.clone(), User::remote("alice")?);
//! howdah_splits::add_input_path(&mut conf, &file_systems, &Path::from_local(dir.path().join("in"))?)?;
//! conf.set(keys::OUTPUT_DIR, Path::from_local(dir.path().join("out"))?);
//! let context = FormatContext { conf, file_systems };
//!
//! let committer = local_committer(&context)?;
//! committer.setup_job()?;
//! for (task, (split, _hosts)) in TextInputFormat.plan(&context)?.iter().enumerate() {
//!     let attempt = format!("attempt_local1_0001_m_{task:06}_0");
//!     let part = committer.work_dir(&attempt).unwrap().child(format!("part-m-{task:05}"));
//!     let mut reader = TextInputFormat.open(&context, &split)?;
//!     let (key_type, value_type) = reader.types();
//!     let mut writer = TextOutputFormat.create(&context, &part, key_type, value_type)?;
//!     while let Some((offset, line)) = reader.next()? {
//!         writer.write(offset, line)?;
//!     }
//!     writer.close()?;
//!     committer.commit_task(&attempt)?;
//! }
//! committer.commit_job()?;
//!
//! assert_eq!(std::fs::read_to_string(dir.path().join("out/part-m-00000"))?, "0\tone\n5\ttwo\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! `zstd` adds that codec, which needs a C compiler.

mod classes;
mod commit;
mod context;
mod error;
mod input;
pub mod keys;
mod output;
mod separator;
pub mod sequence;
mod window;

pub use classes::{input_format, output_format};
pub use commit::{
    AtomicCommitter, Committer, FileOutputCommitter, NullCommitter, UploadCommitter,
    local_committer, lock_if_possible, remove_remains,
};
pub use context::FormatContext;
pub use error::{Error, Result};
pub use input::{
    CombineTextInputFormat, FixedLengthInputFormat, InputFormat, KeyValueTextInputFormat,
    MultipleInputs, NLineInputFormat, Position, RecordReader, SequenceFileInputFormat,
    TextInputFormat, VerbatimTextInputFormat, file_split, input_index,
};
pub use output::{
    ChunkEncoder, LazyOutputFormat, NullOutputFormat, OutputFormat, RecordWriter,
    SequenceFileOutputFormat, TextOutputFormat,
};
pub use {
    howdah_codec as codec, howdah_conf as conf, howdah_fs as fs, howdah_splits as splits,
    howdah_writable as writable,
};

/// A key and its value, borrowed from a reader.
pub type RawRecord<'a> = (&'a [u8], &'a [u8]);
