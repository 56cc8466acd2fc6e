//! Somewhere for a test's jobs to run.

use std::collections::BTreeMap;
use std::sync::Arc;

use howdah::fs::{FileSystem, FileSystemExt, FileSystemRegistry, MemoryFileSystem};
use howdah::job::ClientContext;
use howdah::prelude::*;
use howdah::security::User;
use howdah::task::Define;
use howdah::{Counters, Job, Program};

use crate::processes::Processes;

pub(crate) const REDUCES: &str = "mapreduce.job.reduces";
pub(crate) const SPLIT_SIZE: &str = "mapreduce.input.fileinputformat.split.maxsize";

/// A program of one job, and a directory for its files.
pub(crate) struct Site {
    pub(crate) driver: Driver,
    files: Arc<dyn FileSystem>,
    home: Path,
    temp: tempfile::TempDir,
}

impl Site {
    /// Inputs and outputs are in memory.
    pub(crate) fn new(define: Define) -> Site {
        Site::of(Registry::new().with("job", define))
    }

    pub(crate) fn of(registry: Registry) -> Site {
        let temp = tempfile::tempdir().unwrap();
        Site::at(Path::new("mem://site/").unwrap(), registry, temp)
    }

    /// Inputs and outputs are where other processes can reach them.
    pub(crate) fn on_disk(registry: Registry) -> Site {
        let temp = tempfile::tempdir().unwrap();
        Site::at(Path::from_local(temp.path()).unwrap(), registry, temp)
    }

    fn at(home: Path, registry: Registry, temp: tempfile::TempDir) -> Site {
        let mut conf = Configuration::with_defaults();
        conf.set("hadoop.tmp.dir", temp.path().join("temp").display());
        let mut stores = FileSystemRegistry::default();
        let memory = MemoryFileSystem::new(&Path::new("mem://site/").unwrap(), "alice");
        stores.mount(Arc::new(memory));
        let context = ClientContext::new(conf, User::remote("alice").unwrap(), stores);
        let mut program = Program::new(registry);
        program.add_provider(Processes);
        Site {
            files: context.file_systems.get(&home).unwrap(),
            driver: program.driver_for(context),
            home,
            temp,
        }
    }

    pub(crate) fn path(&self, name: &str) -> Path {
        self.home.child(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Site {
        self.files.write(&self.path(name), bytes.as_ref()).unwrap();
        self
    }

    /// The definition `name`, from `in` to a fresh `out`.
    pub(crate) fn job(&self, name: &str, settings: &[(&str, &str)]) -> Job {
        self.files.delete(&self.path("out"), true).unwrap();
        let mut job = self.driver.job(name);
        job.add_input(&self.path("in")).unwrap();
        job.set_output(&self.path("out")).unwrap();
        for (key, value) in settings {
            job.set(key, value);
        }
        job
    }

    #[track_caller]
    pub(crate) fn run(&self, settings: &[(&str, &str)]) -> Counters {
        let outcome = self.driver.run(self.job("job", settings));
        self.assert_clean();
        outcome.unwrap_or_else(|error| panic!("{error}"))
    }

    /// Runs a job that must fail with each of `causes` in its message, and leave no trace.
    #[track_caller]
    pub(crate) fn assert_fails(&self, settings: &[(&str, &str)], causes: &[&str]) {
        let error = self.driver.run(self.job("job", settings)).unwrap_err();
        let message = error.to_string();
        assert!(
            causes.iter().all(|cause| message.contains(cause)),
            "{message}"
        );
        let names = self.files.list(&self.home).unwrap().into_iter();
        let left: Vec<_> = names
            .filter(|entry| entry.path.name() == b"out" || entry.path.name().starts_with(b"."))
            .collect();
        assert!(left.is_empty(), "{left:?}");
        self.assert_clean();
    }

    #[track_caller]
    fn assert_clean(&self) {
        for root in ["staging", "local"] {
            let entries = std::fs::read_dir(self.temp.path().join("temp/mapred").join(root));
            assert_eq!(entries.into_iter().flatten().count(), 0, "{root}");
        }
    }

    /// Every file of the finished output but `_SUCCESS`, by its path within it.
    #[track_caller]
    pub(crate) fn output(&self) -> BTreeMap<String, String> {
        let tree = howdah::job::list_tree(&*self.files, &self.path("out")).unwrap();
        let mut files: BTreeMap<_, _> = (tree.into_iter())
            .filter(|(_, status)| status.is_file())
            .map(|(name, status)| {
                let text = String::from_utf8(self.files.read(&status.path).unwrap());
                (name.display().to_string(), text.unwrap())
            })
            .collect();
        assert_eq!(files.remove("_SUCCESS").as_deref(), Some(""));
        files
    }

    /// The output's files, one after another.
    #[track_caller]
    pub(crate) fn text(&self) -> String {
        self.output().into_values().collect()
    }
}
