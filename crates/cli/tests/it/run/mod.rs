//! `howdah run`, through the real executable.

mod bad_input;
mod limits;
mod names;
mod signals;
mod stock;

use crate::support::{Outcome, Sandbox};

/// `howdah run`, with the words of `line`.
fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.run(["run"].into_iter().chain(line.split_whitespace()))
}

/// Nothing is left but these names in the working directory.
#[track_caller]
fn assert_only(sandbox: &Sandbox, names: &[&str]) {
    assert_eq!(sandbox.list("."), names);
    assert_eq!(sandbox.leftovers(), [] as [std::path::PathBuf; 0]);
}
