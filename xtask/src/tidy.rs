//! `cargo xtask tidy`: holds the workspace to the shape that ARCHITECTURE.md describes.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::{self, cargo, root};

/// The crates from the bottom up. Each may use only those before it.
const LAYERS: &[&str] = &[
    "howdah-writable",
    "howdah-conf",
    "howdah-security",
    "howdah-fs",
    "howdah-codec",
    "howdah-splits",
    "howdah-formats",
    "howdah-shuffle",
    "howdah-job",
    "howdah-history",
    "howdah-task",
    "howdah-runner",
    "howdah-streaming",
    "howdah-rpc",
    "howdah-hdfs",
    "howdah-cloud",
    "howdah-yarn",
    "howdah",
    "howdah-cli",
];

/// Crates below it that a crate must still not use.
const MUST_NOT_USE: &[(&str, &str)] = &[
    ("howdah-codec", "howdah-writable"),
    ("howdah-splits", "howdah-codec"),
    ("howdah-shuffle", "howdah-conf"),
];

/// What a crate must not bring in, even by way of another, with its default features.
const MUST_NOT_BRING: &[(&str, &[&str])] = &[
    ("howdah-job", &["howdah-shuffle"]),
    ("howdah-history", &["howdah-shuffle"]),
    ("howdah-streaming", &["howdah-runner"]),
    ("howdah-rpc", &["howdah-shuffle"]),
    ("howdah-hdfs", &["howdah-shuffle"]),
    (
        "howdah-cloud",
        &["howdah-formats", "howdah-rpc", "aws-lc-sys"],
    ),
    ("howdah-yarn", &["howdah-runner"]),
    (
        "howdah",
        &["howdah-rpc", "howdah-cloud", "howdah-hdfs", "howdah-yarn"],
    ),
];

/// The only crates whose default features may bring in an async runtime or TLS.
const NETWORKED: &[&str] = &[
    "howdah-cloud",
    "howdah-rpc",
    "howdah-hdfs",
    "howdah-yarn",
    "howdah-cli",
];

const RUNTIMES_AND_TLS: &[&str] = &[
    "tokio",
    "async-std",
    "smol",
    "rustls",
    "native-tls",
    "openssl",
];

/// Directories whose files Cargo does not find, or would build wrongly, unless they are declared.
const DECLARED_DIRS: &[&str] = &[
    "tests/interop",
    "tests/cluster",
    "tests/secure",
    "tests/s3",
    "benches/benches",
];

pub(crate) fn run() -> Result<()> {
    let metadata = process::output(cargo().args(["metadata", "--format-version=1", "--no-deps"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut problems = Vec::new();
    let mut declared = BTreeSet::new();
    for package in items(&metadata["packages"]) {
        let targets = items(&package["targets"])
            .filter(|target| target["test"] == false || target["required-features"].is_array());
        declared.extend(
            targets
                .filter_map(|target| target["src_path"].as_str())
                .map(Path::new),
        );
        if package["publish"].is_null() {
            let name = package["name"].as_str().context("a package has no name")?;
            let direct =
                items(&package["dependencies"]).filter(|dependency| dependency["kind"] != "dev");
            let direct: Vec<_> = direct
                .filter_map(|dependency| dependency["name"].as_str())
                .collect();
            let tree = default_dependencies(name)?;
            let all: Vec<_> = tree
                .lines()
                .filter_map(|line| line.split(' ').next())
                .collect();
            problems.extend(check_edges(name, &direct, &all));
        }
    }
    for dir in DECLARED_DIRS
        .iter()
        .map(|dir| root().join(dir))
        .filter(|dir| dir.exists())
    {
        let files = process::files_in(&dir, "rs")?;
        let undeclared = files
            .iter()
            .filter(|file| !declared.contains(file.as_path()));
        problems.extend(
            undeclared.map(|file| format!("{} is not a target in its Cargo.toml", file.display())),
        );
    }
    ensure!(
        problems.is_empty(),
        "the workspace is untidy:\n{}",
        problems.join("\n")
    );
    Ok(())
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// A line for each package that a user of `name` alone would build.
fn default_dependencies(name: &str) -> Result<String> {
    process::output(cargo().args(["tree", "--edges=normal", "--prefix=none", "--package", name]))
}

/// What is wrong with crate `name`, which declares `direct` and by default brings in `all`.
fn check_edges(name: &str, direct: &[&str], all: &[&str]) -> Vec<String> {
    let Some(layer) = LAYERS.iter().position(|&known| known == name) else {
        return vec![format!(
            "{name} has no place among the layers in {}",
            file!()
        )];
    };
    let is_forbidden =
        |used: &&&str| LAYERS[layer..].contains(used) || MUST_NOT_USE.contains(&(name, used));
    let used = direct
        .iter()
        .filter(is_forbidden)
        .map(|used| format!("{name} must not use {used}"));

    let rules = MUST_NOT_BRING
        .iter()
        .filter(|(subject, _)| *subject == name);
    let heavy = if NETWORKED.contains(&name) {
        &[]
    } else {
        RUNTIMES_AND_TLS
    };
    let banned = rules.flat_map(|(_, banned)| *banned).chain(heavy);
    let brought = banned.filter(|banned| all.contains(banned));
    let brought = brought
        .map(|banned| format!("{name} brings in {banned}: see `cargo tree -p {name} -i {banned}`"));
    used.chain(brought).collect()
}

#[cfg(test)]
mod tests {
    use super::check_edges;

    #[test]
    fn each_kind_of_bad_edge_is_reported() {
        let count = |name, direct, all| check_edges(name, direct, all).len();
        assert_eq!(
            count("howdah-fs", &["howdah-conf"], &["howdah-conf", "serde"]),
            0
        );
        assert_eq!(count("howdah-hdfs", &["tokio"], &["tokio"]), 0);
        assert_eq!(count("howdah-conf", &["howdah-fs"], &[]), 1);
        assert_eq!(
            count("howdah-fs", &["some-client"], &["some-client", "tokio"]),
            1
        );
        assert_eq!(
            count("howdah-job", &["howdah-formats"], &["howdah-shuffle"]),
            1
        );
        assert_eq!(count("howdah-splits", &["howdah-codec"], &[]), 1);
        assert_eq!(count("howdah-new", &[], &[]), 1);
    }
}
