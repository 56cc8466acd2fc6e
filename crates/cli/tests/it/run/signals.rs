//! Jobs that are interrupted, killed or cut off from their terminal.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::Arc;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::flag::register_conditional_default;

use super::{assert_only, run};
use crate::support::{Sandbox, eventually};

/// A job that would take days, once it has begun to write. Dropping it ends it.
struct Endless(Child);

impl Endless {
    fn start(sandbox: &Sandbox) -> Endless {
        let mut command = sandbox.command(["run", "teragen", "-Dhowdah.workers=1", "1t", "out"]);
        let mut job = Endless(command.stderr(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(job.0.stderr.as_mut().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains("Running job")));
        let is_writing = |name: &String| {
            sandbox
                .list(name)
                .iter()
                .any(|entry| entry.starts_with("attempt"))
        };
        eventually(|| {
            assert!(job.0.try_wait().unwrap().is_none());
            sandbox.list(".").iter().any(is_writing)
        });
        job
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Endless {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn an_interrupted_job_cleans_up() {
    // Children inherit an ignored signal, as under `nohup`, but not a handled one.
    register_conditional_default(Signal::HUP.as_raw(), Arc::new(true.into())).unwrap();
    for (signal, status) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        let sandbox = Sandbox::new();
        let mut job = Endless::start(&sandbox);
        job.signal(signal);
        assert_eq!(job.0.wait().unwrap().code(), Some(status));
        assert_only(&sandbox, &[]);
    }
}

#[test]
fn what_a_job_leaves_is_removed_once_it_is_dead_and_not_before() {
    let sandbox = Sandbox::new();
    let job = Endless::start(&sandbox);
    job.signal(Signal::STOP);
    let sorted_leftovers = || std::collections::BTreeSet::from_iter(sandbox.leftovers());
    let held = (sandbox.list("."), sorted_leftovers());
    assert!(!held.1.is_empty());

    run(&sandbox, "teragen 1 out").success();
    std::fs::remove_dir_all(sandbox.path("out")).unwrap();
    assert_eq!((sandbox.list("."), sorted_leftovers()), held);

    drop(job);
    run(&sandbox, "teragen 1 elsewhere").success();
    assert_only(&sandbox, &["elsewhere"]);
}

#[test]
fn a_job_needs_neither_standard_output_nor_standard_error() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "a a");
    let closed = || std::io::pipe().unwrap().1;
    let status = |args: &[&str]| {
        let mut command = sandbox.command(args);
        command
            .stdout(closed())
            .stderr(closed())
            .status()
            .unwrap()
            .code()
    };
    assert_eq!(status(&["run", "wordcount", "in", "out"]), Some(0));
    assert_eq!(sandbox.read("out/part-r-00000"), "a\t2\n");
    assert!(matches!(status(&["run", "--help"]), Some(0 | 141)));
}
