//! Runs MapReduce jobs on this machine's cores.
//!
//! [`LocalProvider`] is the client protocol provider called `local`. Each job that is submitted
//! to it gets a thread, which starts from the staged `job.xml` and split files, makes a private
//! copy of the distributed cache, rebuilds the job's code from a [`Registry`](howdah_task::Registry),
//! runs the maps and then the reduces on worker threads, and commits all of the output or none.
//!
//! ```
//! use howdah_conf::Environment;
//! use howdah_fs::{FileSystemRegistry, Path};
//! use howdah_job::{GenericOptions, Job, ProviderRegistry};
//! use howdah_runner::LocalProvider;
//! use howdah_task::{Registry, map_lines, words};
//!
//! let registry = Registry::new().with("count", |_| {
//!     Ok(map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1i64))).sum().sorted())
//! });
//! let mut providers = ProviderRegistry::default();
//! providers.register(LocalProvider::new(registry));
//!
//! let directory = tempfile::tempdir()?;
//! let (input, output) = (directory.path().join("in"), directory.path().join("out"));
//! std::fs::write(&input, "to be or not to be")?;
//!
//! let context = GenericOptions::default().load(&Environment::new(), FileSystemRegistry::default())?;
//! let mut job = Job::new(&context);
//! job.set(Registry::KEY, "count").set("hadoop.tmp.dir", directory.path().display());
//! job.add_input(&Path::from_local(&input)?)?.set_output(&Path::from_local(&output)?)?;
//! job.submit(&providers)?.wait_for_completion()?;
//!
//! assert_eq!(std::fs::read_to_string(output.join("part-r-00000"))?, "be\t2\nnot\t1\nor\t1\nto\t2\n");
//! # Ok::<(), howdah_task::Error>(())
//! ```

mod cache;
mod error;
mod execution;
mod host;
mod inputs;
mod locations;
mod phases;
mod private;
mod provider;
mod remains;
mod state;

pub use private::PrivateDir;
pub use provider::LocalProvider;
pub use remains::Remains;
