//! Too little disk, too few descriptors, too little memory, and scripts that misbehave.

use std::process::Command;

use howdah_tests::{howdah_path, run};

use crate::sample::Sample;
use crate::sandbox::{Mount, Sandbox, failed_with, long_lines, peak_memory, stderr, walk};

/// The disk grows by a page or an inode at a time, until the job fits.
#[test]
fn a_full_disk_under_staging_spills_or_output_is_named() {
    let sample = Sample::report("");
    let (work, temp) = (&sample.sandbox.work, &sample.sandbox.temp);
    for place in [
        temp.join("mapred/staging"),
        temp.join("mapred/local"),
        work.join("new"),
    ] {
        for (option, unit) in [("size", 4096), ("nr_inodes", 1)] {
            let fits = |amount: &usize| {
                let disk = Mount::new(&place, &format!("mode=700,{option}={}", amount * unit));
                let output = sample.command("").output().unwrap();
                let context = format!(
                    "{} with {option}={amount}: {}",
                    place.display(),
                    stderr(&output)
                );
                assert_eq!(
                    sample.has_output(&context),
                    output.status.success(),
                    "{context}"
                );
                if !output.status.success() {
                    assert!(failed_with(&output, "No space left on device"), "{context}");
                    assert!(walk(&place).is_empty(), "{context}: {:?}", walk(&place));
                }
                drop(disk);
                sample.reset();
                output.status.success()
            };
            assert!(
                (1..100).find(fits).unwrap() > 1,
                "{} was never full",
                place.display()
            );
        }
    }
}

#[test]
fn too_few_descriptors_are_named() {
    let sample = Sample::report("");
    let fits = |limit: &u32| {
        let output = sample
            .command(&format!("ulimit -n {limit}"))
            .output()
            .unwrap();
        let context = format!("{limit} descriptors: {}", stderr(&output));
        let has_output = sample.has_output(&context);
        assert_eq!(has_output, output.status.success(), "{context}");
        assert!(
            has_output || failed_with(&output, "Too many open files"),
            "{context}"
        );
        // Removing a tree takes descriptors too.
        sample.assert_recovers(&context);
        has_output
    };
    assert!((4..64).find(fits).unwrap() > 4);
}

#[test]
fn a_thousand_reducers_need_few_descriptors() {
    let (sandbox, [shuffled, sorted]) = (Sandbox::new(), long_lines(12));
    sandbox.write("in", shuffled);
    let line = "run sort -Dmapreduce.job.reduces=1000 -Dhowdah.workers=4 -Dhowdah.memory=8m in out";
    run(&mut sandbox.howdah("ulimit -n 64", line));
    assert_eq!(walk(&sandbox.work.join("out")).len(), 1001);
    assert!(sandbox.take_output("out") == sorted);
}

#[test]
fn many_spills_need_few_descriptors() {
    let (sandbox, [shuffled, sorted]) = (Sandbox::new(), long_lines(100));
    sandbox.write("in", shuffled);
    let line = "run sort -Dmapreduce.job.reduces=4 -Dhowdah.workers=4 -Dhowdah.memory=8m in out";
    run(&mut sandbox.howdah("ulimit -n 64", line));
    assert!(sandbox.take_output("out") == sorted);
}

#[test]
fn the_default_budget_heeds_each_kind_of_memory_limit() {
    let (sandbox, [shuffled, sorted]) = (Sandbox::new(), long_lines(160));
    sandbox.write("in", shuffled);
    let line = "run sort -Dhowdah.workers=2 in out";
    for limit in ["ulimit -v 250000", "ulimit -d 100000"] {
        run(&mut sandbox.howdah(limit, line));
        assert!(sandbox.take_output("out") == sorted, "{limit}");
    }

    // The job reads its limit from files that stand in for a control group's, of either version.
    let pretend = "mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir memory; \
        echo 100663296 | tee memory.max >memory/memory.limit_in_bytes; cd \"$OLDPWD\"; exec \"$@\"";
    let mut limited: Command = sandbox.command("", "unshare", "--mount sh -ec");
    limited
        .args([pretend, "sh"])
        .arg(howdah_path())
        .args(line.split(' '));
    let peak = peak_memory(&limited);
    assert!(peak < 96, "{peak} MiB");
    assert!(sandbox.take_output("out") == sorted);
}

#[test]
fn a_script_that_floods_standard_error_takes_no_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "a\n");
    sandbox.write("flood.sh", "head -c 100000000 /dev/zero >&2; cat");
    let mut command = sandbox.howdah(
        "exec 2>/dev/null",
        "streaming -input in -output out -mapper",
    );
    let peak = peak_memory(command.arg("sh flood.sh").env_remove("HADOOP_ROOT_LOGGER"));
    assert!(peak < 64, "{peak} MiB");
    assert_eq!(sandbox.take_output("out"), b"a\t\n");
}
