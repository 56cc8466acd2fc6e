//! `howdah splits`, through the real executable.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use howdah_conf::Configuration;
use howdah_fs::{LocalFileSystem, Path};
use howdah_splits::SplitFile;
use serde_json::{Value, json};

use crate::support::Sandbox;

const BLOCKS_OF_100: &str = "-Dfs.local.block.size=100";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("in/a", [b'a'; 130])
        .write("in/b.gz", [b'b'; 250])
        .write("in/empty", "")
        .write("in/_SUCCESS", "");
    sandbox
}

fn uri(sandbox: &Sandbox, name: &str) -> String {
    format!("file:{}", sandbox.path(name).display())
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn prints_json_biggest_first() {
    let sandbox = sandbox();
    let printed = sandbox
        .run(["splits", "--json", BLOCKS_OF_100, "in"])
        .success()
        .stdout;
    let [a, b, empty] = ["in/a", "in/b.gz", "in/empty"].map(|name| uri(&sandbox, name));
    let expected = [
        json!({"path": b, "start": 0, "length": 250, "hosts": ["localhost"]}),
        json!({"path": a, "start": 0, "length": 100, "hosts": ["localhost"]}),
        json!({"path": a, "start": 100, "length": 30, "hosts": ["localhost"]}),
        json!({"path": empty, "start": 0, "length": 0, "hosts": []}),
    ];
    assert_eq!(json_lines(&printed), expected);
}

#[test]
fn prints_a_table() {
    let sandbox = sandbox();
    let printed = sandbox
        .run(["splits", BLOCKS_OF_100, "in/a"])
        .success()
        .stdout;
    let rows = Vec::from_iter(
        printed
            .lines()
            .map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
    );
    let a = uri(&sandbox, "in/a");
    assert_eq!(
        rows,
        [
            "SPLIT START LENGTH HOSTS PATH",
            &format!("0 0 100 localhost {a}"),
            &format!("1 100 30 localhost {a}"),
            "2 splits, 130 bytes"
        ]
    );
}

#[test]
fn plans_with_the_configured_input_format() {
    let sandbox = sandbox();
    let printed = sandbox
        .run([
            "splits",
            "--json",
            "-Dmapreduce.job.inputformat.class=CombineTextInputFormat",
            "in/{a,b.gz}",
        ])
        .success()
        .stdout;
    let parts = [("in/a", 130), ("in/b.gz", 250)]
        .map(|(name, length)| json!({"path": uri(&sandbox, name), "start": 0, "length": length}));
    assert_eq!(
        json_lines(&printed),
        [json!({"parts": parts, "length": 380, "hosts": []})]
    );
}

#[test]
fn writes_both_files_and_prints_only_a_summary() {
    let sandbox = sandbox();
    assert_eq!(
        sandbox
            .run(["splits", "--write", "out", BLOCKS_OF_100, "in"])
            .success()
            .stdout,
        "4 splits, 380 bytes\n"
    );
    assert_eq!(
        sandbox
            .run(["splits", "--json", "--write", "out", "in"])
            .success()
            .stdout,
        "{\"splits\":3,\"bytes\":380}\n"
    );

    assert_eq!(sandbox.list("out"), ["job.split", "job.splitmetainfo"]);
    let local = LocalFileSystem::new(&Configuration::new()).unwrap();
    let splits = SplitFile::open(&local, &Path::from_local(sandbox.path("out")).unwrap()).unwrap();
    assert_eq!(splits.len(), 3);
    assert_eq!(
        splits.get(1).unwrap().to_string(),
        uri(&sandbox, "in/a:0+130")
    );
}

#[test]
fn takes_any_file_name_from_any_directory() {
    let sandbox = Sandbox::new();
    for name in [
        &b"caf\xe9"[..],
        b"12:30",
        b"a, b",
        b"100%",
        b"report[1]",
        b"a{b",
        br"a\b",
    ] {
        let name = OsStr::from_bytes(name);
        let file = sandbox.path("run[2],{x}").join(name);
        sandbox.write(&file, "text").write("run2,x/decoy", "");
        let argument = std::path::Path::new(".").join(name);
        let output = sandbox
            .command(["splits".as_ref(), argument.as_os_str()])
            .current_dir(file.parent().unwrap())
            .output()
            .unwrap();
        let ending = [
            b" file:",
            file.as_os_str().as_bytes(),
            b"\n1 split, 4 bytes\n",
        ]
        .concat();
        assert!(output.stdout.ends_with(&ending), "{name:?}: {output:?}");
    }
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let sandbox = sandbox();
    sandbox.write("nested/sub/file", "text");
    for (arguments, cause) in [
        (
            &["missing"][..],
            format!("Input path does not exist: {}", uri(&sandbox, "missing")),
        ),
        (&["nested"], "input.dir.recursive=true".into()),
        (&["in/_SUCCESS"], "is hidden".into()),
        (
            &["-Dmapreduce.input.fileinputformat.split.maxsize=-1", "in"],
            "split.maxsize".into(),
        ),
    ] {
        let outcome = sandbox.run(["splits", "--write", "out"].iter().chain(arguments));
        assert!(
            outcome.code != 0 && outcome.stdout.is_empty() && outcome.stderr.contains(&cause),
            "{outcome:?}"
        );
        assert!(!sandbox.path("out").exists());
    }
}
