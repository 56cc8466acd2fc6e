//! The crate through its public interface.

mod conformance;
mod keys;
mod token_files;
mod users;

use std::path::{Path, PathBuf};

use serde_json::Value;

fn vector(name: &str) -> PathBuf {
    Path::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/conformance"
    ))
    .join(name)
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(vector(name)).unwrap()).unwrap()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: howdah_security::Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
