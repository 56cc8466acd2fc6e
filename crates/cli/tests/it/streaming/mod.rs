//! `howdah streaming`, `howdah jar` and `howdah version`.

mod failures;
mod features;
mod processes;
mod vectors;

use crate::support::{Outcome, Sandbox};

/// Runs a job from `in` to `out`.
fn stream(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    sandbox.run([&["streaming", "-input", "in", "-output", "out"], args].concat())
}

fn with_input(text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", text);
    sandbox
}

/// The first part file of a job that must succeed.
#[track_caller]
fn output(sandbox: &Sandbox, args: &[&str]) -> String {
    stream(sandbox, args).success();
    sandbox.read("out/part-00000")
}

/// Runs a job that must fail, leave no output and say each of `phrases`.
#[track_caller]
fn assert_fails(sandbox: &Sandbox, args: &[&str], phrases: &[&str]) {
    let outcome = stream(sandbox, args);
    assert_ne!(outcome.code, 0, "{}", outcome.stderr);
    assert!(!sandbox.path("out").exists() && sandbox.leftovers().is_empty());
    for phrase in phrases {
        assert!(
            outcome.stderr.contains(phrase),
            "no {phrase:?} in:\n{}",
            outcome.stderr
        );
    }
}
