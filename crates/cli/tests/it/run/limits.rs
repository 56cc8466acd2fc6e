//! Past each limit a job is refused, and the message names the limit.

use super::{assert_only, run};
use crate::support::Sandbox;

#[test]
fn each_limit_is_named_and_can_be_raised() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "x".repeat(2000));
    let mut tar = std::process::Command::new("tar");
    assert!(
        tar.args(["cf", "in.tar", "in"])
            .current_dir(sandbox.path("."))
            .status()
            .unwrap()
            .success()
    );
    let small_splits = "-Dmapreduce.input.fileinputformat.split.maxsize=500";
    for (key, too_low, enough, options) in [
        ("howdah.input.record.max", "1999", "2000", ""),
        ("howdah.splits.max", "3", "4", small_splits),
        ("mapreduce.job.max.map", "3", "4", small_splits),
        // The map counts bytes read and the reduce bytes written, so only the job has two.
        ("mapreduce.job.counters.max", "1", "2", ""),
        ("mapreduce.job.counters.groups.max", "1", "2", ""),
        (
            "howdah.cache.archive.max-bytes",
            "1999",
            "20k",
            "-archives in.tar",
        ),
        (
            "howdah.cache.archive.max-entries",
            "0",
            "1",
            "-archives in.tar",
        ),
    ] {
        let refused = run(
            &sandbox,
            &format!("wordcount {options} -D{key}={too_low} in out"),
        );
        assert!(
            refused.code == 1 && refused.stderr.contains(key),
            "{refused:?}"
        );
        assert_only(&sandbox, &["in", "in.tar"]);
        run(
            &sandbox,
            &format!("wordcount {options} -D{key}={enough} in out"),
        )
        .success();
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
    }
}

/// Each would otherwise take all of the machine's memory before it failed.
#[test]
fn an_absurd_number_of_tasks_is_refused_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "x");
    for (line, key) in [
        (
            "sort -Dmapreduce.job.reduces=2000000000 in out",
            "howdah.reduces.max",
        ),
        (
            "teragen -Dmapreduce.job.maps=2000000000 1 out",
            "howdah.splits.max",
        ),
    ] {
        let refused = run(&sandbox, line);
        assert!(
            refused.code == 1 && refused.stderr.contains(key),
            "{refused:?}"
        );
    }
}

#[test]
fn xml_that_nests_or_expands_without_end_is_refused() {
    let sandbox = Sandbox::new();
    let entities: String = (1..30)
        .map(|n| format!("<!ENTITY e{n} \"&e{0};&e{0};\">", n - 1))
        .collect();
    let property = "<property><name>a</name><value>&e29;</value></property>";
    let swelling = format!(
        "<!DOCTYPE c [<!ENTITY e0 \"x\">{entities}]><configuration>{property}</configuration>"
    );
    let deep = format!("<configuration>{}", "<a>".repeat(5000));
    for (xml, limit) in [(swelling, "100000"), (deep, "1000")] {
        sandbox.write("site.xml", xml);
        let refused = run(&sandbox, "wordcount -conf site.xml site.xml out");
        assert!(
            refused.code == 1 && refused.stderr.contains(limit),
            "{refused:?}"
        );
    }
}
