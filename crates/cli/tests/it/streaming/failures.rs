//! A job that cannot work says why.

use super::{assert_fails, with_input};

#[test]
fn a_script_that_cannot_start_is_explained() {
    let cases = [
        (
            "#!/no/such/python\n",
            "job",
            "the interpreter `/no/such/python`",
        ),
        (
            "#!/usr/bin/env no-such-python\n",
            "job",
            "the interpreter `no-such-python`",
        ),
        ("#!/bin/sh\r\ncat\r\n", "job", "ends in CRLF"),
        ("cat\r\n", "sh job", "ends in CRLF"),
        ("cat |\r\n  cat\r\n", "sh job", "line 1 of job ends in CRLF"),
        (
            "#!/bin/sh\ncat |\r\n  cat\n",
            "job",
            "line 2 of job ends in CRLF",
        ),
        ("\u{feff}cat | cat\n", "sh job", "byte-order mark"),
        ("\u{feff}#!/bin/sh\ncat\n", "job", "byte-order mark"),
        ("", "no-such-program", "ship it with -files"),
        ("", "cat | sort", "sh -c"),
        (
            "import helper\n",
            "python3 job",
            "opens or imports with -files",
        ),
        ("cat words.txt\n", "sh job", "opens or imports with -files"),
        ("kill -s KILL $$\n", "sh job", "SIGKILL"),
    ];
    for (script, command, cause) in cases {
        let sandbox = with_input("x\n");
        sandbox.write("job", script);
        assert_fails(
            &sandbox,
            &["-mapper", command],
            &[&format!("the mapper `{command}`"), cause],
        );
    }
}

#[test]
fn a_job_that_cannot_be_honoured_is_refused() {
    let cases: [(&[&str], &str); 10] = [
        (
            &["-mapper", "com.example.Mapper"],
            "com.example.Mapper: howdah runs no Java",
        ),
        (
            &["-partitioner", "com.example.Mine"],
            "KeyFieldBasedPartitioner",
        ),
        (
            &["-inputformat", "com.example.Format"],
            "com.example.Format",
        ),
        (&["-mapper", "awk '{ print"], "never closed"),
        (&["-io", "json"], "rawbytes"),
        (&["-cmdenv", "ALONE"], "NAME=VALUE"),
        (&["-numReduceTasks", "many"], "-numReduceTasks"),
        (&["-file", "absent.py"], "absent.py"),
        (
            &[
                "-mapper",
                "cat",
                "-Dmapreduce.partition.keycomparator.options=-k1,1f",
            ],
            "-k1,1f",
        ),
        (
            &[
                "-mapper",
                "cat",
                "-combiner",
                "cat",
                "-reducer",
                "aggregate",
            ],
            "remove -combiner",
        ),
    ];
    for (args, phrase) in cases {
        assert_fails(&with_input("x\n"), args, &[phrase]);
    }
}

#[test]
fn a_bad_record_is_quoted() {
    let sandbox = with_input("LongValueSum:n\t1.5\n");
    assert_fails(
        &sandbox,
        &["-mapper", "cat", "-reducer", "aggregate"],
        &["\"1.5\"", "LongValueSum:n", "a.txt"],
    );
    assert_fails(
        &sandbox,
        &["-mapper", "echo plain text", "-io", "rawbytes"],
        &["plain text", "-io"],
    );
    let limit = "howdah.streaming.record.max";
    assert_fails(
        &sandbox,
        &["-mapper", "cat /dev/zero", &format!("-D{limit}=1m")],
        &[limit],
    );
}

#[test]
fn a_failing_combiner_fails_the_job() {
    let args = ["-mapper", "cat", "-combiner", "sh -c 'echo no >&2; exit 4'"];
    assert_fails(
        &with_input("x\n"),
        &args,
        &["the combiner `sh -c", "status 4", "stderr:\n    no"],
    );
}

#[test]
fn the_debug_script_sees_the_failed_task() {
    let sandbox = with_input("x\n");
    sandbox.write(
        "debug.sh",
        "tr a-z A-Z < \"$2\"; grep -q mapreduce.task.id \"$4\" && echo has settings\n",
    );
    let args = [
        "-mapper",
        "cat",
        "-reducer",
        "sh -c 'echo oops >&2; exit 1'",
        "-reducedebug",
        "debug.sh",
    ];
    assert_fails(
        &sandbox,
        &args,
        &["`debug.sh`:\n    OOPS\n    has settings"],
    );
}
