//! Tests of the public interface.

mod files;
mod listing;
mod vectors;

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_fs::{FileSystemRegistry, FileSystems, MemoryFileSystem, Path};
use howdah_security::User;
use serde_json::Value;

const CONFORMANCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance");

fn conformance_json(name: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(format!("{CONFORMANCE}/{name}")).unwrap()).unwrap()
}

fn path(text: &str) -> Path {
    Path::new(text).unwrap()
}

/// An empty default file system, `mem://fs`, beside the local one.
fn memory() -> (MemoryFileSystem, FileSystems) {
    let store = MemoryFileSystem::new(&path("mem://fs"), "alice");
    let mut registry = FileSystemRegistry::default();
    registry.mount(Arc::new(store.clone()));
    let mut conf = Configuration::new();
    conf.set("fs.defaultFS", "mem://fs");
    (
        store,
        FileSystems::new(registry, conf, User::remote("alice").unwrap()),
    )
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn texts(array: &Value) -> impl Iterator<Item = &str> {
    items(array).map(|item| item.as_str().unwrap())
}
