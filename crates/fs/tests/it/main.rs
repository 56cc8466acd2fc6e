//! Tests of the public interface.

mod globs;
mod local;
mod paths;
mod registry;

use howdah_fs::{MemoryFileSystem, Path, conformance};
use serde_json::Value;

fn path(text: &str) -> Path {
    Path::new(text).unwrap()
}

fn memory() -> MemoryFileSystem {
    MemoryFileSystem::new(&path("mem://fs"), "alice")
}

/// Hadoop's answers for one operation.
fn vectors(op: &str) -> Vec<Value> {
    let text = include_str!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/conformance/paths.json"
    ));
    let mut cases: Vec<Value> = serde_json::from_str(text).unwrap();
    cases.retain(|case| case["op"] == op);
    assert!(!cases.is_empty());
    cases
}

#[test]
fn the_memory_store_conforms() {
    conformance::run(&memory(), &path("scratch"));
}
