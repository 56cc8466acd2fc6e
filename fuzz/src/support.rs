//! Seeds, and a store for the parsers that read files.

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_fs::{FileSystemExt, FileSystemRegistry, FileSystems, MemoryFileSystem, Path};
use howdah_security::User;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/conformance/files");

/// The files that Hadoop wrote into a directory of fixtures, if their names end so.
pub(crate) fn fixtures(directory: &str, ending: &str) -> Vec<Vec<u8>> {
    let entries = std::fs::read_dir(format!("{FIXTURES}/{directory}")).unwrap();
    let files = entries.map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.to_string_lossy().ends_with(ending));
    files.map(|file| std::fs::read(file).unwrap()).collect()
}

pub(crate) fn texts(texts: &[impl AsRef<[u8]>]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_ref().to_vec()).collect()
}

pub(crate) fn path(text: &str) -> Path {
    Path::new(text).unwrap()
}

/// `mem://fs`, holding `files`.
pub(crate) fn store(files: &[(&str, &[u8])]) -> (MemoryFileSystem, FileSystems) {
    let store = MemoryFileSystem::new(&path("mem://fs"), "alice");
    for (name, bytes) in files {
        store.write(&path(name), bytes).unwrap();
    }
    let mut registry = FileSystemRegistry::default();
    registry.mount(Arc::new(store.clone()));
    let user = User::remote("alice").unwrap();
    (
        store,
        FileSystems::new(registry, Configuration::new(), user),
    )
}
