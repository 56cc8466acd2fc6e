//! Commands that hang, flood or fork.

use std::fs::File;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{assert_fails, output, stream, with_input};
use crate::support::{Sandbox, eventually};

/// Writes `forks.sh`, which leaves a grandchild holding a lock for as long as it lives, and then
/// does `rest`. Gives a test of whether that grandchild has ended.
fn forking_script(sandbox: &Sandbox, rest: &str) -> impl Fn() -> bool {
    let (lock, started) = (sandbox.path("lock"), sandbox.path("started"));
    let script = format!(
        "python3 -c 'import fcntl, sys, time\nlock = open(sys.argv[1], \"w\")\nfcntl.flock(lock, fcntl.LOCK_EX)\n\
         open(sys.argv[2], \"w\")\ntime.sleep(900)' {lock:?} {started:?} >/dev/null 2>&1 &\n\
         until [ -e {started:?} ]; do echo reporter:status:waiting >&2; sleep 0.02; done\n{rest}\n"
    );
    sandbox.write("forks.sh", script);
    move || File::open(&lock).unwrap().try_lock().is_ok()
}

#[test]
fn no_grandchild_outlives_a_finished_job() {
    let sandbox = with_input("x\n");
    let has_ended = forking_script(&sandbox, "cat");
    assert_eq!(output(&sandbox, &["-mapper", "sh forks.sh"]), "x\t\n");
    eventually(has_ended);
}

#[test]
fn no_grandchild_outlives_a_killed_job() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let sandbox = with_input("x\n");
        let has_ended = forking_script(&sandbox, "wait");
        let mut command = sandbox.command([
            "streaming",
            "-input",
            "in",
            "-output",
            "out",
            "-mapper",
            "sh forks.sh",
        ]);
        let mut howdah = command.stderr(Stdio::null()).spawn().unwrap();
        eventually(|| sandbox.path("started").exists());
        assert!(!has_ended());
        kill_process(Pid::from_child(&howdah), signal).unwrap();
        assert!(!howdah.wait().unwrap().success());
        eventually(has_ended);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_silent_command_times_out() {
    let timeout = "-Dmapreduce.task.timeout=200";
    let phrases = ["timed out", "mapreduce.task.timeout"];
    assert_fails(
        &with_input("x\n"),
        &[timeout, "-mapper", "sleep 900"],
        &phrases,
    );
    assert_fails(
        &with_input("x\n"),
        &[timeout, "-mapper", "sh -c 'exec >&- 2>&-; sleep 900'"],
        &phrases,
    );
    assert_fails(
        &with_input("x\n"),
        &[timeout, "-mapper", "sh -c 'sleep 900 &'"],
        &["timed out"],
    );
}

/// The command always outlasts the timeout. A machine that stalls for as long is given a longer one.
#[test]
fn reports_keep_a_slow_command_alive() {
    let survives = |tenths: u32| {
        let timeout = format!("-Dmapreduce.task.timeout={}", tenths * 100);
        let reports = tenths + 5;
        let slow = format!(
            "sh -c 'for n in $(seq {reports}); do echo reporter:status:$n >&2; sleep 0.1; done'"
        );
        let outcome = stream(&with_input("x\n"), &[&timeout, "-mapper", &slow]);
        assert!(outcome.code == 0 || outcome.stderr.contains("timed out"));
        outcome.code == 0
    };
    assert!([10, 50, 250, 1250].into_iter().any(survives));
}

#[test]
fn output_written_after_the_command_exits_is_kept() {
    let late = "sh -c '(sleep 0.2; echo late) &'";
    assert_eq!(output(&with_input("x\n"), &["-mapper", late]), "late\t\n");
}

#[test]
fn full_pipes_do_not_deadlock() {
    // Each stream carries more than its pipe holds, in lines longer than any buffer, and the
    // command writes before it reads.
    let line = format!("k\t{}\n", "v".repeat(700_000));
    let sandbox = with_input(line.repeat(3));
    sandbox.write(
        "flood.sh",
        "seq 40000 >&2; seq 100000; cat; echo reporter:counter:G,done,1 >&2\n",
    );
    let outcome = stream(&sandbox, &["-mapper", "sh flood.sh", "-reducer", "grep ^k"]);
    assert!(outcome.stderr.contains("\n40000\n") && outcome.stderr.contains("done=1"));
    assert!(outcome.stderr.contains("Map output records=100003"));
    assert!(sandbox.read("out/part-00000") == line.repeat(3));
}

#[test]
fn a_reducer_may_stop_reading() {
    let args = ["-mapper", "seq 200000", "-reducer", "head -n 2"];
    assert_eq!(output(&with_input("x\n"), &args), "1\t\n10\t\n");
}
