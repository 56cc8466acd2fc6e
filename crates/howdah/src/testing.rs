//! Running a job on a few records in a unit test.
//!
//! ```
//! use howdah::prelude::*;
//! use howdah::testing::TestJob;
//!
//! fn line_lengths(_: &Configuration) -> Result<Definition> {
//!     Ok(map_lines(|line, out| out.emit(line.len(), 1u64)).sum().sorted())
//! }
//!
//! let job = TestJob::new(line_lengths).input("one\ntwo\nthree\n");
//! assert_eq!(job.collect::<usize, u64>()?, [(3, 2), (5, 1)]);
//! assert_eq!(job.run()?.text(), "3\t2\n5\t1\n");
//! # Result::<()>::Ok(())
//! ```

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_formats::keys::{INPUT_FORMAT, OUTPUT_FORMAT};
use howdah_formats::sequence::{Compression, Header, Writer};
use howdah_fs::{FileSystemExt, FileSystemRegistry, MemoryFileSystem, Path};
use howdah_job::{CacheEntry, ClientContext, Counters, list_tree};
use howdah_security::User;
use howdah_task::{Define, Registry, Result};
use howdah_writable::{Datum, Encode};

use crate::{Driver, Program};

const STORE: &str = "mem://test";
const NAME: &str = "test";

/// A job with its input in memory. It is submitted to the real local runner, and sees none of the
/// machine's Hadoop settings.
#[derive(Clone, Debug)]
#[must_use = "nothing runs until `run` or `collect`"]
pub struct TestJob {
    define: Define,
    conf: Configuration,
    /// By path, relative to the job's working directory.
    files: BTreeMap<String, Vec<u8>>,
    inputs: Vec<String>,
    cached: Vec<String>,
    /// Why the records that were given cannot be written.
    refusal: Option<String>,
}

impl TestJob {
    /// The job that `define` builds, with no input yet.
    pub fn new(define: Define) -> Self {
        Self {
            define,
            conf: Configuration::with_defaults(),
            files: BTreeMap::new(),
            inputs: Vec::new(),
            cached: Vec::new(),
            refusal: None,
        }
    }

    /// Adds an input: a file with these contents.
    pub fn input(mut self, contents: impl AsRef<[u8]>) -> Self {
        let name = format!("input-{}", self.inputs.len() + 1);
        self.inputs.push(name.clone());
        self.file(&name, contents)
    }

    /// Adds an input of typed records, for [`map_records`](crate::map_records) or a
    /// [`Mapper`](crate::Mapper). The input is then read as SequenceFiles.
    pub fn records<K: Encode, V: Encode>(self, records: impl IntoIterator<Item = (K, V)>) -> Self {
        match sequence_file(records) {
            Ok(file) => self
                .input(file)
                .set(INPUT_FORMAT, "SequenceFileInputFormat"),
            Err(error) => Self {
                refusal: Some(format!("cannot write the test's records: {error}")),
                ..self
            },
        }
    }

    /// Adds a file at a relative path, for a job that names its own inputs.
    pub fn file(mut self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.files
            .insert(path.to_owned(), contents.as_ref().to_vec());
        self
    }

    /// Ships a file to the tasks under `name`, as `-files` does.
    pub fn cache_file(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.cached.push(name.to_owned());
        self.file(&format!("cache/{name}"), contents)
    }

    /// Sets one setting, as `-D` does.
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.conf.set(key, value);
        self
    }

    /// Runs the job, and gives its files and counters.
    pub fn run(&self) -> Result<TestOutput> {
        let (driver, output, counters) = self.execute()?;
        let store = driver.context().file_systems.get(&output)?;
        let mut files = BTreeMap::new();
        for (name, status) in list_tree(&*store, &output)? {
            if status.is_file() {
                files.insert(name.display().to_string(), store.read(&status.path)?);
            }
        }
        Ok(TestOutput { files, counters })
    }

    /// Runs the job, and gives the records of its part files in the types that it emitted. A job
    /// that chooses an output format of its own is tested with [`run`](Self::run).
    pub fn collect<K: Datum, V: Datum>(&self) -> Result<Vec<(K, V)>> {
        let typed = self.clone().set(OUTPUT_FORMAT, "SequenceFileOutputFormat");
        let (driver, output, _) = typed.execute()?;
        driver.read_records(&output.child("part-*"))?.collect()
    }

    fn execute(&self) -> Result<(Driver, Path, Counters)> {
        if let Some(refusal) = &self.refusal {
            return Err(refusal.as_str().into());
        }
        let store = MemoryFileSystem::new(&Path::new(STORE)?, NAME);
        let path = |name: &str| store.qualify(&Path::new(name)?);
        for (name, contents) in &self.files {
            store.write(&path(name)?, contents)?;
        }

        // Staging, spills and the cache are always on the local disk.
        let temp = tempfile::tempdir()?;
        let mut conf = self.conf.clone();
        conf.set("hadoop.tmp.dir", temp.path().display());
        conf.set("fs.defaultFS", STORE);
        let mut stores = FileSystemRegistry::default();
        stores.mount(Arc::new(store.clone()));
        let context = ClientContext::new(conf, User::remote(NAME)?, stores);
        let driver = Program::new(Registry::new().with(NAME, self.define)).driver_for(context);

        let mut job = driver.job(NAME);
        job.set_output(&path("out")?)?;
        for input in &self.inputs {
            job.add_input(&path(input)?)?;
        }
        for name in &self.cached {
            job.add_file(&CacheEntry::new(path(&format!("cache/{name}"))?, name)?);
        }
        let counters = driver.run(job)?;
        Ok((driver, path("out")?, counters))
    }
}

fn sequence_file<K: Encode, V: Encode>(
    records: impl IntoIterator<Item = (K, V)>,
) -> Result<Vec<u8>> {
    let (key, value) = (K::Datum::TYPE, V::Datum::TYPE);
    let header = Header::new(key, value, Compression::None);
    let mut writer = Writer::new(Vec::new(), &header).with_types(key, value);
    for (key, value) in records {
        writer.append(&key.to_stored()?, &value.to_stored()?)?;
    }
    Ok(writer.finish()?)
}

/// What a [`TestJob`] left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOutput {
    /// Every file, by its path within the output: `part-r-00000`, `year=1901/part-r-00000`.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Hadoop's counters and the job's own.
    pub counters: Counters,
}

impl TestOutput {
    /// The part files as text, one after another.
    pub fn text(&self) -> String {
        self.text_of("part")
    }

    /// The same for what was given to [`Output::write_to`](crate::Output::write_to) under `name`.
    pub fn text_of(&self, name: &str) -> String {
        let starts = [format!("{name}-m-"), format!("{name}-r-")];
        (self.files.iter())
            .filter(|(file, _)| starts.iter().any(|start| file.starts_with(start)))
            .map(|(_, bytes)| String::from_utf8_lossy(bytes))
            .collect()
    }
}
