//! Breaks a job at its first file operation, then at its second, and so on to its last.

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Output;

use crate::sample::{OUTPUT, Sample, WITH_RECORD};
use crate::sandbox::{stderr, tree};
use crate::tracer::{Step, Verdict, trace, trace_one};

const IO_ERROR: &str = "Input/output error";

/// The steps of an undisturbed run, whose output is left in place.
fn steps_of(sample: &Sample) -> Vec<Step> {
    let mut steps = Vec::new();
    let output = trace(&mut sample.command(""), &sample.sandbox.root, |step| {
        steps.push(step.clone());
        Verdict::Allow
    });
    assert!(output.status.success() && sample.has_output("undisturbed") && steps.len() > 100);
    steps
}

/// Gives each step that `is_chosen` the verdict in turn, and has `check` judge the outcome.
fn at_steps(
    sample: &Sample,
    is_chosen: impl Fn(usize, &[Step]) -> bool,
    verdict: Verdict,
    check: impl Fn(&Output, &Step, &str),
) {
    let steps = steps_of(sample);
    sample.reset();
    let chosen: Vec<_> = (0..steps.len())
        .filter(|&index| is_chosen(index, &steps))
        .collect();
    println!("{verdict:?} at {} of {} steps", chosen.len(), steps.len());
    let holds = |&index: &usize| {
        let (output, step) = trace_one(
            &mut sample.command(""),
            &sample.sandbox.root,
            index,
            verdict,
        );
        let step = step.expect("every run takes the same steps");
        let context = format!("{verdict:?} at step {index}, {step}");
        check(&output, &step, &context);
        sample.assert_recovers(&context);
    };
    // Every broken step is reported, since they often share a cause.
    let is_broken = |index: &&usize| {
        let outcome = catch_unwind(AssertUnwindSafe(|| holds(index)));
        outcome.inspect_err(|_| sample.reset()).is_err()
    };
    assert_eq!(chosen.iter().filter(is_broken).count(), 0);
}

fn fail_steps(sample: &Sample, is_chosen: impl Fn(usize, &[Step]) -> bool) {
    at_steps(
        sample,
        is_chosen,
        Verdict::Fail(libc::EIO),
        |output, step, context| {
            // `create_dir_all` reports a directory that it cannot examine as being in the way.
            let is_in_the_way = step.call == "stat" && stderr(output).contains("File exists");
            let cause = if is_in_the_way {
                "File exists"
            } else {
                IO_ERROR
            };
            sample.assert_right_or_refused(output, cause, context);
        },
    );
}

/// A kill after a step that only looks leaves what a kill before it leaves.
fn kill_after_every_change(sample: &Sample) {
    let follows_change =
        |index: usize, steps: &[Step]| index == 0 || steps[index - 1].may_change_files;
    at_steps(
        sample,
        follows_change,
        Verdict::Signal(libc::SIGKILL),
        |output, _, context| {
            assert_eq!(output.status.signal(), Some(libc::SIGKILL), "{context}");
            sample.has_output(context);
        },
    );
}

#[test]
fn any_step_of_a_job_may_fail() {
    fail_steps(&Sample::report(""), |_, _| true);
}

#[test]
fn any_change_by_a_chain_may_fail() {
    fail_steps(&Sample::chain(), |index, steps| {
        steps[index].may_change_files
    });
}

#[test]
fn a_job_may_be_killed_at_any_step() {
    kill_after_every_change(&Sample::report(""));
}

#[test]
fn a_chain_may_be_killed_at_any_step() {
    kill_after_every_change(&Sample::chain());
}

#[test]
fn any_step_of_a_jobs_record_may_fail_without_harm() {
    let sample = Sample::report(WITH_RECORD);
    let home = sample.sandbox.root.join("home");
    for index in 0.. {
        let (output, step) = trace_one(
            &mut sample.command(""),
            &home,
            index,
            Verdict::Fail(libc::EIO),
        );
        let context = format!("{step:?}: {}", stderr(&output));
        assert!(
            output.status.success() && sample.has_output(&context),
            "{context}"
        );
        sample.reset();
        if step.is_none() {
            return assert!(index > 10);
        }
    }
}

#[test]
fn a_file_system_without_locks_will_do() {
    let sample = Sample::report("");
    for error in [libc::ENOLCK, libc::ENOSYS, libc::EOPNOTSUPP] {
        let output = trace(
            &mut sample.command(""),
            &sample.sandbox.root,
            |step| match step.call {
                "lock" => Verdict::Fail(error),
                _ => Verdict::Allow,
            },
        );
        assert!(
            output.status.success() && sample.has_output("no locks"),
            "{}",
            stderr(&output)
        );
        sample.sandbox.assert_tidy();
        sample.reset();
    }
}

#[test]
fn an_interrupt_at_any_stage_leaves_nothing_behind() {
    for (sample, signal) in [
        (Sample::report(""), libc::SIGTERM),
        (Sample::chain(), libc::SIGINT),
    ] {
        at_steps(
            &sample,
            |index, _| index % 13 == 0,
            Verdict::Signal(signal),
            |output, _, context| {
                let context = format!("{context}: {}: {}", output.status, stderr(output));
                let has_output = sample.has_output(&context);
                match output.status.code() {
                    Some(0) => assert!(has_output, "{context}"),
                    Some(status) => assert!(status == 128 + signal && !has_output, "{context}"),
                    // Before the first job and after the last there is nothing to clean up.
                    None => assert_eq!(output.status.signal(), Some(signal), "{context}"),
                }
                let left = sample.sandbox.leftovers();
                assert!(
                    left.is_empty() && sample.sandbox.work.join("new").exists() == has_output,
                    "{context}: {left:?}"
                );
            },
        );
    }
}

/// Here the clean-up fails too.
#[test]
fn the_disk_may_die_at_any_stage() {
    let sample = Sample::report("");
    for first in (0..).step_by(13) {
        let mut steps = 0;
        let output = trace(&mut sample.command(""), &sample.sandbox.root, |_| {
            steps += 1;
            if steps > first {
                Verdict::Fail(libc::EIO)
            } else {
                Verdict::Allow
            }
        });
        let context = format!("failing from step {first}: {}", stderr(&output));
        let has_output = sample.has_output(&context);
        assert!(
            crate::sandbox::failed_with(&output, IO_ERROR) || output.status.success() && has_output,
            "{context}"
        );
        sample.assert_recovers(&context);
        if steps <= first {
            return assert!(first > 100);
        }
    }
}

#[test]
fn files_and_entries_are_flushed_before_the_output_appears() {
    let sample = Sample::report("");
    let (work, steps) = (&sample.sandbox.work, steps_of(&sample));
    let published = work.join(OUTPUT);
    let is_publishing = |step: &Step| step.call == "rename" && step.paths[1] == published;
    let (before, after) = steps.split_at(steps.iter().position(is_publishing).unwrap());
    let draft = &after[0].paths[0];
    let changes = |step: &Step| {
        step.may_change_files && step.paths.iter().any(|path| path.starts_with(draft))
    };
    let flushed = |steps: &[Step]| -> BTreeSet<_> {
        let flushes = steps.iter().filter(|step| step.call == "sync");
        flushes.map(|step| step.paths[0].clone()).collect()
    };
    let last_change = before.iter().rposition(changes).unwrap();
    let entries = tree(&published).into_keys().map(|name| draft.join(name));
    assert_eq!(
        flushed(&before[last_change..]),
        entries.chain([draft.clone()]).collect()
    );
    // A directory is flushed after all that is in it, `_SUCCESS` included.
    let last_flush = before.iter().rfind(|step| step.call == "sync").unwrap();
    assert_eq!(&last_flush.paths[0], draft);
    assert!(flushed(after).is_superset(&[work.join("new"), work.clone()].into()));

    for kind in ["spill-", "/cache/", "job.split", "job.xml"] {
        let writes = steps.iter().filter(|step| step.call == "write");
        let files: BTreeSet<_> = writes
            .map(|step| &step.paths[0])
            .filter(|path| path.to_string_lossy().contains(kind))
            .collect();
        assert!(
            files.len() >= if kind == "spill-" { 4 } else { 1 },
            "the sample wrote only {files:?}"
        );
    }
}
