//! Files that change under a running job.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::sample::Sample;
use crate::sandbox::{Sandbox, failed_with, stderr, walk};
use crate::tracer::{Verdict, trace};

const WORD_COUNT: &str =
    "run wordcount -Dhowdah.workers=1 -Dmapreduce.input.fileinputformat.split.maxsize=8 in out";
const TEXT: &str = "aa\naa\naa\naa\naa\naa\naa\naa\n";

fn append(path: &Path) {
    File::options()
        .append(true)
        .open(path)
        .unwrap()
        .write_all(b"bb\nbb\nbb\n")
        .unwrap();
}

/// Runs `command`, and calls `change` just before its operation on `file` of this number.
fn change_at(
    sandbox: &Sandbox,
    line: &str,
    number: usize,
    change: fn(&Path),
) -> Option<std::process::Output> {
    let (input, mut steps) = (sandbox.work.join("in"), 0);
    sandbox.write("in", TEXT);
    // So that a change shows in the time, however coarse the file system's clock.
    File::open(&input)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    let output = trace(&mut sandbox.howdah("", line), &input, |_| {
        if steps == number {
            change(&input);
        }
        steps += 1;
        Verdict::Allow
    });
    (steps > number).then_some(output)
}

#[test]
fn an_input_that_changes_gives_an_error_and_never_a_mixture() {
    type Change = (&'static str, fn(&Path), &'static str);
    let changes: [Change; 4] = [
        (
            "shrinks",
            |path| fs::write(path, &TEXT[..9]).unwrap(),
            "aa\t3\n",
        ),
        ("grows", append, "aa\t8\nbb\t3\n"),
        (
            "is rewritten",
            |path| fs::write(path, TEXT.replace('a', "c")).unwrap(),
            "cc\t8\n",
        ),
        (
            "vanishes",
            |path| fs::remove_file(path).unwrap(),
            "no count is right",
        ),
    ];
    for (name, change, new_count) in changes {
        let (sandbox, mut refusals) = (Sandbox::new(), 0);
        for number in 0.. {
            let Some(output) = change_at(&sandbox, WORD_COUNT, number, change) else {
                break;
            };
            let context = format!("the input {name} at its step {number}: {}", stderr(&output));
            if output.status.success() {
                // It changed before anything had been read.
                assert_eq!(
                    sandbox.take_output("out"),
                    new_count.as_bytes(),
                    "{context}"
                );
            } else {
                assert!(
                    failed_with(&output, "/in") && !sandbox.work.join("out").exists(),
                    "{context}"
                );
                refusals += 1;
            }
            sandbox.assert_tidy();
        }
        assert!(refusals > 5, "{name}");
    }
}

#[test]
fn a_growing_log_can_be_read_on_request() {
    let sandbox = Sandbox::new();
    let output = change_at(
        &sandbox,
        &format!("{WORD_COUNT} -Dhowdah.input.verify=false"),
        6,
        append,
    )
    .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    assert!(sandbox.take_output("out").starts_with(b"aa\t8\n"));
}

/// Each spill in turn is damaged at several places, after it was written and before it is read.
#[test]
fn a_flipped_bit_in_a_spill_fails_the_job() {
    for options in [
        "",
        "-Dmapreduce.map.output.compress=true",
        "-Dmapreduce.job.encrypted-intermediate-data=true",
    ] {
        let sample = Sample::report(options);
        let is_spill = |path: &Path| path.to_string_lossy().contains("/spill-");
        for case in 0.. {
            let (spill, place) = (case / 5, case % 5);
            let mut written = Vec::new();
            let output = trace(&mut sample.command(""), &sample.sandbox.root, |step| {
                let path = &step.paths[0];
                if step.call == "close" && is_spill(path) && !written.contains(path) {
                    if written.len() == spill {
                        flip(path, place as u64);
                    }
                    written.push(path.clone());
                }
                Verdict::Allow
            });
            if written.len() <= spill {
                assert!(spill >= 4 && output.status.success());
                break;
            }
            let context = format!("{options} spill {spill}, place {place}");
            assert!(
                !sample.assert_right_or_refused(&output, "/spill-", &context),
                "{context}"
            );
            assert!(!walk(&sample.sandbox.temp).iter().any(|path| is_spill(path)));
        }
    }
}

/// Flips a bit this many quarters of the way through the file.
fn flip(path: &Path, quarters: u64) {
    let file = File::options().read(true).write(true).open(path).unwrap();
    let (offset, mut byte) = ((file.metadata().unwrap().len() - 1) * quarters / 4, [0]);
    file.read_exact_at(&mut byte, offset).unwrap();
    file.write_all_at(&[byte[0] ^ 1 << quarters], offset)
        .unwrap();
}

/// As a cleaner of temporary files might, or a job on a machine that cannot see this one's locks.
#[test]
fn unfinished_output_that_is_taken_away_is_never_published_in_part() {
    let sample = Sample::report("");
    let (parent, away) = (
        sample.sandbox.work.join("new"),
        sample.sandbox.root.join("away"),
    );
    for number in 0.. {
        let mut steps = 0;
        let output = trace(&mut sample.command(""), &parent, |step| {
            let sibling = walk(&parent)
                .into_iter()
                .find(|path| path.ends_with("lock"));
            if let Some(lock) = sibling.filter(|_| step.may_change_files) {
                if steps == number {
                    fs::rename(lock.parent().unwrap(), &away).unwrap();
                }
                steps += 1;
            }
            Verdict::Allow
        });
        let context = format!("step {number}: {}", stderr(&output));
        assert_eq!(
            sample.has_output(&context),
            output.status.success(),
            "{context}"
        );
        if fs::remove_dir_all(&away).is_err() {
            return assert!(number > 20);
        }
        sample.reset();
    }
}
