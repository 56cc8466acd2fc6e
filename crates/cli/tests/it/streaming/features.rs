//! What the recorded jobs leave out.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{assert_fails, output, stream, with_input};
use crate::support::Sandbox;

const SUM: &str = r#"awk -F '\t' '$1 "" != key { if (NR > 1) print key "\t" sum; key = $1 ""; sum = 0 }
    { sum += $2 } END { if (NR) print key "\t" sum }'"#;

#[test]
fn sums_are_the_same_by_every_route_and_budget() {
    let mut random = StdRng::seed_from_u64(4);
    let records: Vec<(i32, i32)> = (0..20_000)
        .map(|_| (random.random_range(-900..900), random.random_range(0..50)))
        .collect();
    let mut sums = BTreeMap::new();
    for (key, value) in &records {
        *sums.entry(key).or_insert(0) += value;
    }
    let input: String = records
        .iter()
        .map(|(key, value)| format!("{key}\t{value}\n"))
        .collect();
    let expected: String = sums
        .iter()
        .rev()
        .map(|(key, sum)| format!("{key}\t{sum}\n"))
        .collect();
    let numeric = "-Dmapreduce.partition.keycomparator.options=-nr";
    let routes: [&[&str]; 3] = [
        &[numeric, "-mapper", "cat", "-reducer", SUM],
        &[numeric, "-combiner", SUM, "-reducer", SUM],
        &[
            "-Dmapreduce.partition.keycomparator.options=-k1.14nr",
            "-mapper",
            "sed s/^/LongValueSum:/",
            "-reducer",
            "aggregate",
        ],
    ];
    for route in routes {
        for budget in ["-Dhowdah.memory=256k", "-Dhowdah.memory=64m"] {
            let args = [route, &[budget, "-Dmapreduce.job.maps=3"]].concat();
            assert!(output(&with_input(&input), &args) == expected, "{args:?}");
        }
    }
}

#[test]
fn a_reducer_is_fed_a_repeated_record_as_often_as_it_was_emitted() {
    let long = "z".repeat(2000);
    let counts = [
        ("a", 1),
        ("b", 2),
        ("c", 7),
        ("d", 255),
        ("e", 700),
        (&long, 300),
    ];
    let lines = counts.map(|(key, count)| format!("{key}\t1\n").repeat(count));
    let sandbox = with_input(String::from_iter(lines.iter().rev().map(String::as_str)));
    assert!(output(&sandbox, &["-mapper", "cat", "-reducer", "cat"]) == lines.concat());
}

#[test]
fn a_combiner_that_changes_keys_splits_no_group() {
    let args = ["-mapper", "cat", "-combiner", "tr A-Z a-z", "-reducer", SUM];
    assert_eq!(
        output(&with_input("A\t1\nB\t2\na\t4\nb\t8\n"), &args),
        "a\t5\nb\t10\n"
    );
}

#[test]
fn every_line_of_output_ends_in_lf_and_has_a_separator() {
    let mut random = StdRng::seed_from_u64(5);
    let mut pick = |choices: &[&'static str], odd| match random.random_bool(odd) {
        true => choices[random.random_range(1..choices.len())],
        false => choices[0],
    };
    let (mut printed, mut expected) = (String::new(), String::new());
    for number in 0..60_000 {
        let odd = if number < 1000 { 0.4 } else { 0.0002 };
        let line = pick(&["key\tvalue", "key", "", "\t", "a\tb\tc\rd"], odd);
        printed += &[line, pick(&["\n", "\r\n"], odd)].concat();
        expected += &[line, if line.contains('\t') { "\n" } else { "\t\n" }].concat();
    }
    printed += "no\tend";
    expected += "no\tend\n";
    let with_commas = String::from_iter(expected.lines().map(|l| l.replacen('\t', ",", 1) + "\n"));
    let comma = "-Dmapreduce.output.textoutputformat.separator=,";
    for (options, expected) in [(&[][..], &expected), (&[comma], &with_commas)] {
        let sandbox = with_input("x\n");
        sandbox.write("printed", &printed);
        let job = [
            "-file",
            "printed",
            "-mapper",
            "cat printed",
            "-reducer",
            "NONE",
        ];
        let outcome = stream(
            &sandbox,
            &[options, &job, &["-Dmapreduce.job.maps=1"]].concat(),
        );
        assert!(
            outcome.stderr.contains("Map output records=60001"),
            "{}",
            outcome.stderr
        );
        assert!(sandbox.read("out/part-00000") == *expected, "{options:?}");
    }
}

#[test]
fn side_files_join_the_output() {
    let sandbox = with_input("x\n");
    let mapper =
        "sh -c 'tee \"${mapreduce_task_output_dir#file:}/side-$mapreduce_task_partition\"'";
    output(&sandbox, &["-mapper", mapper, "-Dmapreduce.job.maps=1"]);
    assert_eq!(sandbox.read("out/side-0"), "x\n");
}

#[test]
fn an_oversized_setting_is_left_out_and_named() {
    let sandbox = with_input("x\n");
    let property = format!(
        "<property><name>big.list</name><value>{}</value></property>",
        "x".repeat(200_000)
    );
    sandbox.write(
        "big.xml",
        format!("<configuration>{property}</configuration>"),
    );
    let outcome = stream(
        &sandbox,
        &[
            "-conf",
            "big.xml",
            "-mapper",
            "sh -c 'test -z \"$big_list\"'",
        ],
    );
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    assert!(outcome.stderr.contains("left out: big_list"));
}

#[test]
fn files_named_by_relative_paths_are_shipped_and_left_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write("work/in", "x\n");
    sandbox.write("work/my job/map.sh", "sh -c \"$1\"; cat \"$2\"\n");
    sandbox.write("work/inner,1.txt", "inner\n");
    sandbox.write("above.txt", "above\n");
    let mapper = "'./my job/map.sh' cat ../above.txt";
    let reducer = "sh -c 'cat - inner,1.txt | sort'";
    let mut command = sandbox.command([
        "streaming",
        "-input",
        "in",
        "-output",
        "out",
        "-mapper",
        mapper,
        "-reducer",
        reducer,
    ]);
    let outcome = command.current_dir(sandbox.path("work")).output().unwrap();
    assert!(outcome.status.success(), "{outcome:?}");
    assert_eq!(
        sandbox.read("work/out/part-00000"),
        "above\t\ninner\t\nx\t\n"
    );
    assert_eq!(
        fs::metadata(sandbox.path("work/my job/map.sh"))
            .unwrap()
            .permissions()
            .mode()
            & 0o111,
        0
    );
}

#[test]
fn a_command_that_is_a_file_name_is_one_word() {
    let script = "Bob's job/first step.sh";
    for shipping in [&[][..], &["-file", script]] {
        let sandbox = with_input("x\n");
        sandbox.write(script, "tr x y\n");
        assert_eq!(
            output(&sandbox, &[shipping, &["-mapper", script]].concat()),
            "y\t\n"
        );
    }
}

#[test]
fn a_python_script_imports_what_was_shipped_with_it() {
    let sandbox = with_input("x\n");
    sandbox.write("helper.py", "NAME = 'module'\n");
    sandbox.write("package/__init__.py", "NAME = 'package'\n");
    sandbox.write(
        "map.py",
        "import helper, package\nprint(helper.NAME, package.NAME)\n",
    );
    let args = [
        "-files",
        "map.py,helper.py,package",
        "-mapper",
        "python3 map.py",
    ];
    assert_eq!(output(&sandbox, &args), "module package\t\n");
}

#[test]
fn old_option_names_work() {
    let sandbox = with_input("x\n");
    sandbox.write("table.txt", "row\n");
    let args = [
        "-jobconf",
        "my.key=value",
        "-cacheFile",
        "table.txt#t",
        "-mapper",
        "sh -c 'cat t; echo $my_key'",
        "-dfs",
        "file:///",
    ];
    assert_eq!(output(&sandbox, &args), "row\t\nvalue\t\n");
}

#[test]
fn a_control_character_can_be_typed_as_a_separator() {
    let args = [
        r"-Dstream.map.output.field.separator=\001",
        "-mapper",
        "cat",
    ];
    assert_eq!(
        output(&with_input("b\u{1}1\na\u{1}2\n"), &args),
        "a\t2\nb\t1\n"
    );
}

#[test]
fn marked_records_do_not_depend_on_the_splits() {
    let xml = "<all>\n<r>b\n1</r> junk <r>a</r><r>c</r>\n</all>\n";
    let reader = ["-inputreader", "StreamXmlRecordReader,begin=<r>,end=</r>"];
    for maps in [1, 2, 5, 11, xml.len()] {
        let maps = format!("-Dmapreduce.job.maps={maps}");
        let found = output(&with_input(xml), &[&reader[..], &[&maps]].concat());
        assert_eq!(found, "<r>a</r>\t\n<r>b\n1</r>\t\n<r>c</r>\t\n", "{maps}");
    }
    assert_fails(
        &with_input("<r>a</r><r>cut"),
        &reader,
        &["a.txt", "no `</r>`"],
    );
}

#[test]
fn typed_bytes_survive_a_sequence_file() {
    let sandbox = with_input("one\ntwo\n");
    let typed = [
        "-io",
        "typedbytes",
        "-mapper",
        "cat",
        "-Dmapreduce.job.maps=1",
    ];
    let first = stream(
        &sandbox,
        &[&typed[..], &["-outputformat", "SequenceFileOutputFormat"]].concat(),
    );
    assert_eq!(first.code, 0, "{}", first.stderr);
    fs::remove_dir_all(sandbox.path("in")).unwrap();
    fs::rename(sandbox.path("out"), sandbox.path("in")).unwrap();
    let found = output(
        &sandbox,
        &[&typed[..], &["-inputformat", "SequenceFileInputFormat"]].concat(),
    );
    assert_eq!(found, "0\tone\n4\ttwo\n");
}

#[test]
fn typed_bytes_are_dumped_and_loaded() {
    let sandbox = Sandbox::new();
    sandbox.write("text", "SEQUEL\n");
    let dump = |path| {
        sandbox
            .command(["streaming", "dumptb", path])
            .output()
            .unwrap()
            .stdout
    };
    let load = |bytes: &[u8]| {
        sandbox.write("stdin", bytes);
        let mut command = sandbox.command(["streaming", "loadtb", "in"]);
        command
            .stdin(fs::File::open(sandbox.path("stdin")).unwrap())
            .output()
            .unwrap()
            .status
            .success()
    };
    let typed = b"\x04\0\0\0\0\0\0\0\0\x07\0\0\0\x06SEQUEL";
    assert_eq!(dump("text"), typed);
    assert!(!load(&typed[..12]) && !sandbox.path("in").exists());
    assert!(load(typed));
    assert!(!load(b""), "an existing file is kept");
    assert_eq!(dump("in"), typed);
    assert_eq!(
        output(
            &sandbox,
            &[
                "-inputformat",
                "AutoInputFormat",
                "-io",
                "typedbytes",
                "-mapper",
                "cat"
            ]
        ),
        "0\tSEQUEL\n"
    );
}

#[test]
fn jar_stands_in_for_the_streaming_jar_alone() {
    let sandbox = with_input("b\na\n");
    let outcome = sandbox.run([
        "jar",
        "lib/hadoop-streaming-3.5.0.jar",
        "-input",
        "in",
        "-output",
        "out",
        "-mapper",
        "cat",
    ]);
    let job_id = regex::Regex::new(r"(?m)^\S+ \S+ INFO \S+: Running job: job_\d+_\d{4}$").unwrap();
    assert!(job_id.is_match(&outcome.stderr), "{}", outcome.stderr);
    assert_eq!(sandbox.read("out/part-00000"), "a\t\nb\t\n");

    let other = sandbox.run(["jar", "wordcount.jar", "in", "out2"]);
    assert!(other.code != 0 && other.stderr.contains("Not a valid JAR: wordcount.jar"));
    assert!(
        sandbox
            .run(["version"])
            .stdout
            .starts_with("Hadoop 3.5.0\nhowdah ")
    );
}

#[test]
fn verbose_output_masks_secrets() {
    let outcome = stream(
        &with_input("x\n"),
        &["-verbose", "-Dmy.password=hunter2", "-Dmy.colour=grey"],
    );
    assert!(
        outcome.stdout.contains("STREAM: my.colour=grey") && !outcome.stdout.contains("hunter2")
    );
}
