//! Each stock job. `tests/interop/examples.rs` compares them with Hadoop's.

use std::fs;

use super::{assert_only, run};
use crate::support::Sandbox;

/// The part files of `directory`, one after another.
fn parts(sandbox: &Sandbox, directory: &str) -> Vec<u8> {
    let names = sandbox.list(directory);
    assert_eq!(names[0], "_SUCCESS");
    let read = |name| fs::read(sandbox.path(directory).join(name)).unwrap();
    names[1..].iter().flat_map(read).collect()
}

/// What the job prints into `out`, which is then removed.
#[track_caller]
fn output(sandbox: &Sandbox, line: &str) -> String {
    run(sandbox, line).success();
    let text = String::from_utf8(parts(sandbox, "out")).unwrap();
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    text
}

#[test]
fn wordcount_reads_files_directories_and_globs() {
    let sandbox = Sandbox::new();
    sandbox
        .write("one", b"caf\xe9 b\tb\x0cB\r\n")
        .write("dir/a", "b\u{a0}c")
        .write("dir/_hidden", "no")
        .write("x1.txt", "B")
        .write("x2.log", "no");
    let outcome = run(&sandbox, "wordcount one dir x?.txt out").success();
    assert_eq!(
        parts(&sandbox, "out"),
        b"B\t2\nb\t2\nb\xc2\xa0c\t1\ncaf\xe9\t1\n"
    );
    assert_eq!(outcome.stdout, "");
    for line in [
        "Total input files to process : 3",
        "Running job: job_",
        " map 100% reduce 100%",
        "completed successfully",
        "Counters: ",
        "\t\tMap output records=6\n",
    ] {
        assert_eq!(
            outcome.stderr.matches(line).count(),
            1,
            "{line}: {}",
            outcome.stderr
        );
    }
    assert_only(&sandbox, &["dir", "one", "out", "x1.txt", "x2.log"]);
}

#[test]
fn sort_keeps_duplicates_and_orders_its_parts() {
    let sandbox = Sandbox::new();
    let mut lines: Vec<_> = (0..900).map(|n| format!("{}\tx", n * n % 307)).collect();
    lines.extend(["", "é", "1"].map(String::from));
    sandbox.write("in", lines.join("\n"));
    lines.sort();
    run(&sandbox, "sort -D mapreduce.job.reduces=3 in out").success();
    assert_eq!(parts(&sandbox, "out"), (lines.join("\n") + "\n").as_bytes());
    assert!((0..3).all(|part| !sandbox.read(format!("out/part-r-0000{part}")).is_empty()));
}

#[test]
fn identity_gives_the_input_formats_records() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in", "b\t1\r\na\n")
        .write("empty/_SUCCESS", "");
    assert_eq!(output(&sandbox, "identity in out"), "0\tb\t1\n5\ta\n");
    assert_eq!(output(&sandbox, "identity empty out"), "");
    let by_key = "-Dmapreduce.job.inputformat.class=KeyValueTextInputFormat";
    assert_eq!(
        output(&sandbox, &format!("identity {by_key} in out")),
        "a\t\nb\t1\n"
    );
    let unsorted = format!("identity {by_key} -Dmapreduce.job.reduces=0 in out");
    assert_eq!(output(&sandbox, &unsorted), "b\t1\na\t\n");
}

#[test]
fn grep_ranks_matches_as_java_finds_them() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "id=7 id=12 id=7\nid=٣ -x ${user.name} <a>\n");
    for (pattern, expected) in [
        (r"id=\d+", "2\tid=7\n1\tid=12\n"),
        (r"id=(\S)(\d)? 1", "2\t7\n1\t1\n1\t٣\n"),
        (r"id=\d(\d)? 1", "1\t2\n"),
        (r"\Q${user.name}\E|\<a", "1\t${user.name}\n1\t<a\n"),
        ("-- -x", "1\t-x\n"),
        ("nothing", ""),
    ] {
        assert_eq!(
            output(&sandbox, &format!("grep in out {pattern}")),
            expected
        );
    }
    sandbox.run(["run", "grep", "in", "out", " i"]).success();
    assert_eq!(sandbox.read("out/part-r-00000"), "2\t i\n");
    assert_only(&sandbox, &["in", "out"]);
}

#[test]
fn join_has_hadoops_three_operations() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", "2\tb\n1\ta\n2\tB\n")
        .write("b", "3\tz\n2\ty\n2\tx\n");
    let both = "2\t[B,x]\n2\t[b,x]\n2\t[B,y]\n2\t[b,y]\n";
    assert_eq!(output(&sandbox, "join a b out"), both);
    let outer = format!("1\t[a,]\n{both}3\t[,z]\n");
    assert_eq!(output(&sandbox, "join -joinOp outer a b out"), outer);
    let last = "1\ta\n2\tx\n2\ty\n3\tz\n";
    assert_eq!(output(&sandbox, "join a b -joinOp override out"), last);
}

#[test]
fn secondarysort_orders_each_group() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "5 10\n-1 3\n\n5 -2\n5\n5 9 ignored\n");
    let rule = "-".repeat(48);
    let expected = format!("{rule}\n-1\t3\n{rule}\n5\t-2\n5\t0\n5\t9\n5\t10\n");
    assert_eq!(output(&sandbox, "secondarysort in out"), expected);
}

#[test]
fn terasort_sorts_what_teragen_makes_and_teravalidate_tells() {
    let sandbox = Sandbox::new();
    run(&sandbox, "teragen -Dmapreduce.job.maps=3 1k rows").success();
    run(&sandbox, "teragen -Dmapreduce.job.maps=1 1000 same").success();
    run(&sandbox, "terasort -Dmapreduce.job.reduces=3 rows sorted").success();
    let bytes = parts(&sandbox, "rows");
    assert!(bytes.len() == 100_000 && bytes == parts(&sandbox, "same"));
    let mut rows: Vec<_> = bytes.chunks(100).collect();
    rows.sort();
    assert!(parts(&sandbox, "sorted") == rows.concat());

    let sum: u64 = rows.iter().map(|row| u64::from(crc32fast::hash(row))).sum();
    let checksum = format!("checksum\t{sum:x}\n");
    assert_eq!(output(&sandbox, "teravalidate sorted out"), checksum);
    let report = output(&sandbox, "teravalidate rows out");
    assert!(report.starts_with(&checksum) && report.contains("error\tmisorder in part-m-00000"));
    sandbox
        .write("swapped/a", rows[1])
        .write("swapped/b", rows[0]);
    assert!(output(&sandbox, "teravalidate swapped out").contains("bad key partitioning"));
}

#[test]
fn help_lists_the_jobs_and_describes_each() {
    let sandbox = Sandbox::new();
    let overview = run(&sandbox, "--help").success().stdout;
    let jobs = overview
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    assert_eq!(jobs.clone().count(), 9);
    for job in jobs {
        let help = run(&sandbox, &format!("{job} --help")).success().stdout;
        assert!(help.contains(&format!("Usage: howdah run {job} ")) && help.contains("-files"));
    }
}
