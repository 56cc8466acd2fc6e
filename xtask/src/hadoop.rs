//! Hadoop's jars, fetched by Maven, and our Java programs that use them.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{self, cached, fingerprint};

/// The release that howdah is compared with.
pub(crate) const VERSION: &str = "3.5.0";

/// The release of the Streaming and examples jars, which run on the libraries of [`VERSION`].
const TOOLS_VERSION: &str = "3.4.2";

/// Hadoop's LZ4 codec needs this, but leaves it to the user to provide.
const LZ4: &str = "at.yawk.lz4:lz4-java:1.10.4";

/// A directory holding the jars of `artifacts`, each `group:artifact:version`, and all they need.
pub(crate) fn jars(artifacts: &[String]) -> Result<PathBuf> {
    fetch(artifacts, "")
}

/// The class path of Hadoop's client libraries, Streaming and the example jobs.
pub(crate) fn client_class_path() -> Result<Vec<PathBuf>> {
    let hadoop = |name, version| format!("org.apache.hadoop:hadoop-{name}:{version}");
    let libraries = [
        hadoop("client", VERSION),
        hadoop("common", VERSION),
        LZ4.to_owned(),
    ];
    let tools = ["streaming", "mapreduce-examples"].map(|name| hadoop(name, TOOLS_VERSION));
    let alone = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";
    Ok(vec![
        jars(&libraries)?.join("*"),
        fetch(&tools, alone)?.join("*"),
    ])
}

/// Compiles the Java files in `dir` against `class_path`, and returns a class path that has them too.
/// `dir` is on it as well, for resources such as `log4j.properties`.
pub(crate) fn compile(dir: &Path, class_path: &[PathBuf]) -> Result<OsString> {
    let sources = process::files_in(dir, "java")?;
    let texts = sources
        .iter()
        .map(fs::read)
        .collect::<Result<Vec<_>, _>>()?;
    let classes = cached(
        &format!("classes-{}", fingerprint((texts, class_path))),
        |classes| {
            let mut javac = Command::new("javac");
            javac.args(["-encoding", "UTF-8", "-proc:none", "-nowarn", "-cp"]);
            javac.arg(std::env::join_paths(class_path)?);
            process::run(javac.arg("-d").arg(classes).args(&sources))
        },
    )?;
    let ours = [classes, dir.to_owned()];
    Ok(std::env::join_paths(ours.iter().chain(class_path))?)
}

fn fetch(artifacts: &[String], exclusions: &str) -> Result<PathBuf> {
    let mut dependencies = String::new();
    for artifact in artifacts {
        let parts = <[&str; 3]>::try_from(artifact.split(':').collect::<Vec<_>>()).ok();
        let [group, name, version] =
            parts.with_context(|| format!("{artifact} is not group:artifact:version"))?;
        dependencies += &format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>\
             <version>{version}</version>{exclusions}</dependency>"
        );
    }
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>howdah</groupId>\
         <artifactId>jars</artifactId><version>0</version>\
         <dependencies>{dependencies}</dependencies></project>"
    );
    cached(&format!("jars-{}", fingerprint(&pom)), |dir| {
        eprintln!("Fetching {} from Maven", artifacts.join(", "));
        fs::write(dir.join("pom.xml"), &pom)?;
        let mut maven = Command::new("mvn");
        // Without the second option, Maven remembers a download that failed and will not repeat it.
        maven.current_dir(dir).args([
            "--batch-mode",
            "--update-snapshots",
            "--quiet",
            "dependency:copy-dependencies",
            "-DincludeScope=runtime",
            "-DoutputDirectory=.",
        ]);
        // It is some hundreds of downloads, of which any may fail once.
        let mut attempt = || process::run(&mut maven);
        attempt().or_else(|_| attempt()).or_else(|_| attempt())
    })
}
