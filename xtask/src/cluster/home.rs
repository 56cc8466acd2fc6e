//! The cluster's directory: jars laid out as Hadoop's default class path expects, site files,
//! logs and data.

use std::env;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::{hadoop, process};

macro_rules! site_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("site/", $name)))),*] };
}

const SITE_FILES: [(&str, &str); 6] = site_files!(
    "capacity-scheduler.xml",
    "core-site.xml",
    "hdfs-site.xml",
    "log4j.properties",
    "mapred-site.xml",
    "yarn-site.xml"
);

pub(super) struct Home {
    root: PathBuf,
}

impl Home {
    pub(super) fn at(root: PathBuf) -> Home {
        Home { root }
    }

    /// Lays out a fresh cluster of Hadoop `version`, which is ours while the returned file is open.
    pub(super) fn prepare(version: &str) -> Result<(Home, File)> {
        let home = Home::at(process::target_dir()?.join("cluster").join(version));
        fs::create_dir_all(&home.root)?;
        let lock = File::create(home.root.join("lock"))?;
        if lock.try_lock().is_err() {
            eprintln!("cluster: waiting for the one in {}", home.root.display());
            lock.lock()?;
        }
        renew(&home.root.join("share"))?;
        home.install(version)?;
        home.write_site_files()?;
        renew(&home.logs())?;
        renew(&home.data())?;
        Ok((home, lock))
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn conf(&self) -> PathBuf {
        self.root.join("etc/hadoop")
    }

    pub(super) fn logs(&self) -> PathBuf {
        self.root.join("logs")
    }

    pub(super) fn data(&self) -> PathBuf {
        self.root.join("data")
    }

    fn jars(&self) -> PathBuf {
        self.root.join("share/hadoop/common")
    }

    fn classes(&self) -> PathBuf {
        self.root.join("share/classes")
    }

    pub(super) fn class_path(&self) -> String {
        let parts = [self.conf(), self.classes(), self.jars().join("*")];
        parts.map(|part| part.display().to_string()).join(":")
    }

    fn install(&self, version: &str) -> Result<()> {
        let jars = hadoop::jars(&[format!("org.apache.hadoop:hadoop-minicluster:{version}")])?;
        renew(&self.jars())?;
        for jar in process::files_in(&jars, "jar")? {
            let name = jar.file_name().unwrap_or_default().to_string_lossy();
            // Test jars hold settings that a real cluster lacks, but HDFS's has its web pages.
            if !name.ends_with("-tests.jar") || name.starts_with("hadoop-hdfs-") {
                symlink(&jar, self.jars().join(&*name))?;
            }
        }
        let sources = process::root().join("xtask/src/cluster/java");
        let compiled = hadoop::compile(&sources, &[jars.join("*")])?;
        let classes = env::split_paths(&compiled).next().unwrap_or_default();
        Ok(symlink(classes, self.classes())?)
    }

    fn write_site_files(&self) -> Result<()> {
        renew(&self.conf())?;
        let root = self.root.to_string_lossy();
        for (name, text) in SITE_FILES {
            fs::write(self.conf().join(name), text.replace("@CLUSTER@", &root))?;
        }
        Ok(())
    }
}

/// Makes `dir` an empty directory.
fn renew(dir: &Path) -> Result<()> {
    if dir.exists() {
        fs::remove_dir_all(dir).with_context(|| format!("cannot clear {}", dir.display()))?;
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))
}
