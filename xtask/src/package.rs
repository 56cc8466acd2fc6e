//! `cargo xtask package`: builds howdah as its users get it, outside the checkout, and runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::{self, cargo, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const TEXT: &str = "to be or not to be\n";
const COUNTS: &str = "be\t2\nnot\t1\nor\t1\nto\t2\n";
const WORD_COUNT: &str = "use howdah::prelude::*;
    fn main() {
        howdah::main(|_| {
            let ones = map_lines(|line, out| words(line).try_for_each(|word| out.emit(word, 1i64)));
            Ok(ones.sum().sorted())
        })
    }";
const CORE_SITE: &str = "<configuration><property>\
    <name>fs.default.name</name><value>file:///</value></property></configuration>";

/// A directory outside the checkout, with an input file and a site file.
struct Outside {
    dir: PathBuf,
    /// Every build shares the workspace's, so that other people's crates are compiled once.
    target: PathBuf,
}

pub(crate) fn run() -> Result<()> {
    let temporary = tempfile::tempdir()?;
    let outside = Outside {
        dir: temporary.path().canonicalize()?,
        target: process::target_dir()?,
    };
    fs::write(outside.dir.join("text"), TEXT)?;
    fs::write(outside.dir.join("core-site.xml"), CORE_SITE)?;

    let url = format!("file://{}", root().display());
    outside.install("git", &["--git", &url, "howdah-cli"])?;
    outside.unpack()?;
    outside.install(
        "packages",
        &["--path", &format!("packages/howdah-cli-{VERSION}")],
    )?;

    let manual = fs::read_to_string(root().join("docs/crates.md"))?;
    let mut program = outside.depend_on("howdah", WORD_COUNT)?;
    outside.counts_words(&mut program, "library")?;
    for (name, expected) in [
        ("howdah-conf", "core-site.xml:1\nreducers: 1\n"),
        ("howdah-splits", "/text:0+19 on localhost\n"),
    ] {
        let mut program = outside.depend_on(name, example(&manual, name)?)?;
        let printed = process::output(program.arg("text"))?;
        ensure!(
            printed.ends_with(expected),
            "the example of {name} printed {printed:?}"
        );
    }
    eprintln!("howdah installs from Git and from its packages, and single crates work alone.");
    Ok(())
}

impl Outside {
    /// Installs the executable and runs a job with it.
    fn install(&self, name: &str, source: &[&str]) -> Result<()> {
        let prefix = self.dir.join(format!("from-{name}"));
        process::run(
            self.cargo("install")
                .arg("--debug")
                .args(source)
                .arg("--root")
                .arg(&prefix),
        )?;
        let mut howdah = self.command(&prefix.join("bin/howdah"));
        // Only a build of the executable alone shows whether it asks for the features it needs.
        howdah.args([
            "run",
            "wordcount",
            "-Dmapreduce.map.output.compress=true",
            "-Dmapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.ZStandardCodec",
        ]);
        self.counts_words(&mut howdah, name)
    }

    /// Packages the workspace, and lets the packages stand in for a registry from now on.
    fn unpack(&self) -> Result<()> {
        // Verifying would build each crate by itself, and they are all built below.
        let mut package = cargo();
        package.args([
            "package",
            "--workspace",
            "--no-verify",
            "--allow-dirty",
            "--quiet",
        ]);
        process::run(package.arg("--target-dir").arg(self.dir.join("archives")))?;

        let (packages, mut patches) = (self.dir.join("packages"), "[patch.crates-io]\n".to_owned());
        fs::create_dir(&packages)?;
        for archive in process::files_in(&self.dir.join("archives/package"), "crate")? {
            process::run(
                Command::new("tar")
                    .arg("xzf")
                    .arg(&archive)
                    .current_dir(&packages),
            )?;
            let stem = archive.file_stem().unwrap_or_default().to_string_lossy();
            let name = stem.trim_end_matches(&format!("-{VERSION}"));
            patches += &format!("{name}.path = 'packages/{stem}'\n");
        }
        fs::create_dir(self.dir.join(".cargo"))?;
        Ok(fs::write(self.dir.join(".cargo/config.toml"), patches)?)
    }

    /// Builds `source` as a new crate whose one dependency is `name`.
    fn depend_on(&self, name: &str, source: &str) -> Result<Command> {
        let project = format!("uses-{name}");
        let dir = self.dir.join(&project);
        fs::create_dir_all(dir.join("src"))?;
        fs::write(dir.join("src/main.rs"), source)?;
        let manifest = format!(
            "package = {{ name = '{project}', edition = '2024' }}\ndependencies.{name} = '{VERSION}'\n"
        );
        fs::write(dir.join("Cargo.toml"), manifest)?;
        process::run(self.cargo("build").current_dir(dir))?;
        Ok(self.command(&self.target.join("debug").join(project)))
    }

    fn counts_words(&self, program: &mut Command, name: &str) -> Result<()> {
        let output = self.dir.join(format!("counts-{name}"));
        process::run(program.arg("text").arg(&output))?;
        let counts = fs::read_to_string(output.join("part-r-00000"))?;
        ensure!(counts == COUNTS, "howdah from {name} counted {counts:?}");
        Ok(())
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = cargo();
        cargo
            .args([subcommand, "--quiet", "--target-dir"])
            .arg(&self.target);
        cargo.current_dir(&self.dir).env("CARGO_INCREMENTAL", "0");
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    /// `program`, seeing nothing of the developer's own Hadoop.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.dir)
            .env_clear()
            .env("HOME", &self.dir);
        command
            .env("HADOOP_CONF_DIR", &self.dir)
            .env("HADOOP_LOGLEVEL", "WARN");
        command
    }
}

/// The manual's first program that uses the crate `name`.
fn example<'a>(manual: &'a str, name: &str) -> Result<&'a str> {
    let start = format!("use {}::", name.replace('-', "_"));
    let mut blocks = manual
        .split("```")
        .filter_map(|block| Some(block.split_once('\n')?.1));
    let found = blocks.find(|code| code.starts_with(&start));
    found.with_context(|| format!("docs/crates.md has no example of {name}"))
}
