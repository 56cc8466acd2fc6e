use std::fs;
use std::path::PathBuf;

use howdah_conf::Configuration;
use howdah_fs::{FileSystemRegistry, Path};
use howdah_job::{ClientContext, Job, ProviderRegistry, RunningJob};
use howdah_runner::LocalProvider;
use howdah_security::User;
use howdah_task::{Define, Registry};

/// A program of one job, whose input is `in`, in a directory of its own.
pub(crate) struct Fixture {
    root: tempfile::TempDir,
    pub(crate) context: ClientContext,
    pub(crate) providers: ProviderRegistry,
}

impl Fixture {
    pub(crate) fn new(define: Define) -> Self {
        let root = tempfile::tempdir().unwrap();
        let mut conf = Configuration::with_defaults();
        conf.set("hadoop.tmp.dir", root.path().join("temp").display());
        conf.set("howdah.history.dir", root.path().join("history").display());
        conf.set(Registry::KEY, "only");
        let context = ClientContext::new(
            conf,
            User::remote("alice").unwrap(),
            FileSystemRegistry::default(),
        );
        let mut providers = ProviderRegistry::default();
        providers.register(LocalProvider::new(Registry::new().with("only", define)));
        Self {
            root,
            context,
            providers,
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path.display().to_string()
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn submit(
        &self,
        output: &str,
        settings: &[(&str, &str)],
    ) -> howdah_job::Result<RunningJob> {
        let mut job = Job::new(&self.context);
        job.add_input(&Path::from_local(self.path("in"))?)?
            .set_output(&Path::from_local(self.path(output))?)?;
        for (key, value) in settings {
            job.set(key, value);
        }
        job.submit(&self.providers)
    }

    /// Runs a job that must fail, leaving no trace, and gives its error.
    #[track_caller]
    pub(crate) fn failure(&self, settings: &[(&str, &str)]) -> howdah_job::Error {
        let error = self
            .submit("out", settings)
            .and_then(|job| job.wait_for_completion())
            .unwrap_err();
        assert!(!self.path("out").exists());
        self.assert_clean();
        error
    }

    #[track_caller]
    pub(crate) fn assert_clean(&self) {
        let names = |directory: &str| {
            let entries = fs::read_dir(self.path(directory)).into_iter().flatten();
            entries
                .map(|entry| entry.unwrap().file_name().into_string().unwrap())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            [names("temp/mapred/staging"), names("temp/mapred/local")].concat(),
            [""; 0]
        );
        assert!(
            !names("").iter().any(|name| name.starts_with('.')),
            "{:?}",
            names("")
        );
    }
}
