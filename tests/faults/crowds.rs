//! Many jobs at once, and many in a row.

use howdah_tests::run;

use crate::sandbox::{PROGRAM, Sandbox, failed_with, stderr};

/// Fifty jobs' outputs: thirty of their own, and twenty that race for four.
fn outputs() -> impl Iterator<Item = String> {
    (0..50).map(|job| format!("out{}", if job < 30 { job } else { 30 + job % 4 }))
}

fn with_input() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in", "b\na\nb\n");
    sandbox
}

fn assert_each_output_is_whole(sandbox: &Sandbox) {
    for output in 0..34 {
        assert_eq!(
            sandbox.take_output(&format!("out{output}")),
            b"a\t1\nb\t2\n"
        );
    }
    sandbox.assert_tidy();
}

#[test]
fn of_fifty_processes_one_wins_each_output() {
    let sandbox = with_input();
    // Each waits for the end of the pipe, so that all start together.
    let (gate, opener) = std::io::pipe().unwrap();
    let start = |output| {
        let mut command = sandbox.howdah(
            "read nothing || true",
            &format!("run wordcount in {output}"),
        );
        command.stdin(gate.try_clone().unwrap()).spawn().unwrap()
    };
    let jobs: Vec<_> = outputs().map(start).collect();
    drop(opener);
    let outcomes = jobs.into_iter().map(|job| job.wait_with_output().unwrap());
    let losers: Vec<_> = outcomes
        .filter(|outcome| !outcome.status.success())
        .collect();
    for loser in &losers {
        assert!(failed_with(loser, "already exists"), "{}", stderr(loser));
    }
    assert_eq!(losers.len(), 16);
    assert_each_output_is_whole(&sandbox);
}

#[test]
fn of_fifty_jobs_in_one_process_one_wins_each_output() {
    let sandbox = with_input();
    let report = run(sandbox.command("", PROGRAM, "together in").args(outputs()));
    let report = String::from_utf8(report).unwrap();
    let counts = ["won\n", "already exists"].map(|outcome| report.matches(outcome).count());
    assert_eq!(counts, [34, 16], "{report}");
    assert_each_output_is_whole(&sandbox);
}

#[test]
fn a_thousand_jobs_leave_no_threads_descriptors_or_memory() {
    let sandbox = with_input();
    let line = "repeat -Dhowdah.workers=2 -Dhowdah.history.jobs=2 in out";
    // Each of the allocator's arenas keeps some freed memory, and chance decides how many there are.
    let report = run(sandbox
        .command("", PROGRAM, line)
        .env("MALLOC_ARENA_MAX", "1"));
    let report = String::from_utf8(report).unwrap();
    println!("descriptors and KiB:\n{report}");
    let numbers: Vec<u64> = report
        .split_whitespace()
        .map(|number| number.parse().unwrap())
        .collect();
    let (first, last) = numbers.split_at(2);
    assert_eq!(first[0], last[0]);
    assert!(last[1] < first[1] + 1024, "more than 1 KiB a job");
    sandbox.assert_tidy();
}
