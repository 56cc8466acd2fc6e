//! The cluster's directory: jars laid out as Hadoop's default class path expects, site files,
//! logs and data.

use std::env;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Options;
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

const SECURE_FILES: [(&str, &str); 4] = site_files!(
    "krb5.conf",
    "secure.xml",
    "ssl-client.xml",
    "ssl-server.xml"
);

const INCLUDE_SECURE: &str = r#"  <xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="@CLUSTER@/etc/hadoop/secure.xml"/>
</configuration>"#;

pub(super) struct Home {
    root: PathBuf,
}

impl Home {
    pub(super) fn at(root: PathBuf) -> Home {
        Home { root }
    }

    /// Lays out a fresh cluster, which is ours while the returned file is open.
    pub(super) fn prepare(options: &Options) -> Result<(Home, File)> {
        let name = options.hadoop.clone() + if options.secure { "-secure" } else { "" };
        let home = Home::at(process::target_dir()?.join("cluster").join(name));
        fs::create_dir_all(&home.root)?;
        let lock = File::create(home.root.join("lock"))?;
        if lock.try_lock().is_err() {
            eprintln!("cluster: waiting for the one in {}", home.root.display());
            lock.lock()?;
        }
        renew(&home.root.join("share"))?;
        home.install(options)?;
        home.write_site_files(options.secure)?;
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

    /// Classes that the daemons use in place of Hadoop's own, if any.
    fn stand_ins(&self) -> PathBuf {
        self.root.join("share/stand-ins")
    }

    pub(super) fn class_path(&self) -> String {
        let parts = [
            self.conf(),
            self.classes(),
            self.stand_ins(),
            self.jars().join("*"),
        ];
        parts.map(|part| part.display().to_string()).join(":")
    }

    fn install(&self, options: &Options) -> Result<()> {
        let version = &options.hadoop;
        let jars = hadoop::jars(&[format!("org.apache.hadoop:hadoop-minicluster:{version}")])?;
        renew(&self.jars())?;
        for jar in process::files_in(&jars, "jar")? {
            let name = jar.file_name().unwrap_or_default().to_string_lossy();
            // Test jars hold settings that a real cluster lacks, but HDFS's has its web pages.
            if !name.ends_with("-tests.jar") || name.starts_with("hadoop-hdfs-") {
                symlink(&jar, self.jars().join(&*name))?;
            }
        }
        let mut programs = vec![("java", self.classes())];
        programs.extend(
            options
                .secure
                .then(|| ("without_libhadoop", self.stand_ins())),
        );
        for (name, link) in programs {
            let sources = process::root().join("xtask/src/cluster").join(name);
            let compiled = hadoop::compile(&sources, &[jars.join("*")])?;
            symlink(env::split_paths(&compiled).next().unwrap_or_default(), link)?;
        }
        Ok(())
    }

    fn write_site_files(&self, secure: bool) -> Result<()> {
        renew(&self.conf())?;
        let root = self.root.to_string_lossy();
        for (name, text) in SITE_FILES
            .iter()
            .chain(SECURE_FILES.iter().filter(|_| secure))
        {
            let text = match secure && name.ends_with("-site.xml") {
                true => &text.replace("</configuration>", INCLUDE_SECURE),
                false => *text,
            };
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
