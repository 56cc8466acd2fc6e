//! The jobs of `tests/conformance/streaming.json`, as `STREAMING.md` beside it describes them.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_codec::Codec;
use serde_json::{Value, json};

use crate::support::Sandbox;

const VECTORS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/conformance/streaming.json"
);

/// What howdah does in a case where Hadoop's own answer is a hazard.
fn ruling(name: &str, hadoop: &Value) -> Value {
    let gives = |part: &str| json!({"ok": true, "outputs": {"part-00000": part}});
    let fails = |phrases: &[&str]| json!({"ok": false, "outputs": {}, "stderr_contains": phrases});
    let with = |mut expect: Value, counters: Value| {
        expect["counters"] = counters;
        expect
    };
    let groups = |count| json!({"Map-Reduce Framework": {"Reduce input groups": count}});
    match name {
        "lone-cr-in-input" | "script-not-shipped" | "command-with-pipe" => hadoop.clone(),
        "lone-cr-in-mapper-output" => gives("k\tfirst\rsecond\n"),
        "separator-typed-as-backslash-t" => json!({
            "ok": true, "outputs": {"part-00000": "a|1\t\na|2\t\n"}, "counters": groups(1), "compare": "sorted-lines",
        }),
        "partition-field-outside-key" => fails(&[
            "keypartitioner.options=-k2,2",
            "stream.num.map.output.key.fields=2",
        ]),
        "sort-field-outside-key" => fails(&[
            "keycomparator.options=-k2,2nr",
            "stream.num.map.output.key.fields=2",
        ]),
        "sort-exponent-and-plus-sign" => gives("2.5e-4\t.\n3\t.\n+5\t.\n20\t.\n1e3\t.\n"),
        "sort-options-without-comparator" => gives("9\t.\n10\t.\n100\t.\n"),
        "combiner-resplits-compound-key" => {
            let mut expect = with(gives("k\ta\t1\nk\tb\t2\nk\tc\t3\n"), groups(3));
            expect["compare"] = "bytes".into();
            expect
        }
        "aggregate-unknown-function" => fails(&["LongSum:x", "-reducer aggregate", "LongValueSum"]),
        "identity-mapper-text-input" => gives("a\t2\nb\t1\n"),
        "reducer-without-input" => gives("total\t0\n"),
        "cmdenv-with-space" => gives("TITLE\tbig grey animal\n"),
        "command-quoting-unlike-shell" => gives("[--name=a b]\t.\n[]\t.\n[c\\]\t.\n[d]\t.\n"),
        "reporter-malformed-counters" => json!({
            "ok": true, "outputs": hadoop["outputs"], "counters": {"G": {"n": 11}},
            "stderr_contains": ["Ignored `reporter:counter:G,n,100.0`", "Ignored `reporter:counter:G,n,extra,1000`"],
        }),
        "mapper-exits-nonzero" => fails(&[
            "`die.sh` exited with status 3",
            "in/a.txt",
            "stderr:\n    cannot parse row 42",
        ]),
        "failed-job-leaves-part-files" => fails(&["the reducer `second.sh` exited with status 1"]),
        "mapper-stops-early-large-input" => gives("the same line again\t\n"),
        "script-with-crlf-shebang" => fails(&["map.py", "CRLF"]),
        "gzip-input-without-suffix" => fails(&["a.dat", ".gz"]),
        "input-with-subdirectory" => fails(&[
            "day2",
            "mapreduce.input.fileinputformat.input.dir.recursive",
        ]),
        // The hash of `k` is even.
        "generic-option-after-streaming-options" => {
            json!({"ok": true, "outputs": {"part-00000": "k\tv\n", "part-00001": ""}})
        }
        _ => panic!("the hazard {name} has no ruling"),
    }
}

fn content(value: &Value) -> Vec<u8> {
    match value["base64"].as_str() {
        Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
        None => value.as_str().or(value["text"].as_str()).unwrap().into(),
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The visible files in `out`, decompressed.
fn outputs(sandbox: &Sandbox) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(sandbox.path("out"))
        .into_iter()
        .flatten()
        .map(Result::unwrap);
    let files = files.map(|file| (file.file_name().into_string().unwrap(), file.path()));
    let read = |(name, path): (String, _)| {
        let mut bytes = fs::read(path).unwrap();
        if let Some(codec) = Codec::for_path(&name) {
            codec
                .decompress(&std::mem::take(&mut bytes), &mut bytes, usize::MAX)
                .unwrap();
        }
        (name, bytes)
    };
    files
        .filter(|(name, _)| !name.starts_with(['.', '_']))
        .map(read)
        .collect()
}

fn counter(stderr: &str, group: &str, name: &str) -> Option<i64> {
    let lines = stderr.rsplit_once("Counters: ")?.1.lines();
    let lines = lines
        .skip_while(|line| line.strip_prefix('\t') != Some(group))
        .skip(1);
    let mut counters = lines.map_while(|line| line.strip_prefix("\t\t")?.rsplit_once('='));
    counters.find(|(found, _)| *found == name)?.1.parse().ok()
}

/// How howdah's run of `case` differs from what is expected.
fn check(case: &Value) -> Vec<String> {
    let name = case["name"].as_str().unwrap();
    let expect = if case["hazard"] == true {
        ruling(name, &case["expect"])
    } else {
        case["expect"].clone()
    };
    let sandbox = Sandbox::new();
    for (path, file) in entries(&case["files"]) {
        sandbox.write(path, content(file));
        let mode = u32::from_str_radix(file["mode"].as_str().unwrap_or("644"), 8).unwrap();
        fs::set_permissions(sandbox.path(path), Permissions::from_mode(mode)).unwrap();
    }
    let args = case["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(|arg| arg.as_str().unwrap());
    let outcome = sandbox.run(["streaming"].into_iter().chain(args));

    let mut faults = Vec::new();
    if expect["ok"] != (outcome.code == 0) || expect["ok"] != sandbox.path("out/_SUCCESS").exists()
    {
        faults.push(format!("exit status {}", outcome.code));
    }
    let unordered = expect.get("compare").unwrap_or(&case["compare"]) == "sorted-lines";
    let lines = |(name, bytes): (String, Vec<u8>)| {
        let mut lines: Vec<_> = bytes
            .split(|&byte| byte == b'\n')
            .map(|line| line.escape_ascii().to_string())
            .collect();
        if unordered {
            lines.sort();
        }
        (name, lines)
    };
    let wanted: BTreeMap<_, _> = entries(&expect["outputs"])
        .map(|(name, file)| lines((name.clone(), content(file))))
        .collect();
    let found: BTreeMap<_, _> = outputs(&sandbox).into_iter().map(lines).collect();
    if found != wanted {
        faults.push(format!("output {found:?}, not {wanted:?}"));
    }
    for (group, counters) in entries(&expect["counters"]) {
        for (name, wanted) in entries(counters) {
            if counter(&outcome.stderr, group, name) != wanted.as_i64() {
                faults.push(format!("{name} is not {wanted}"));
            }
        }
    }
    let phrases = &expect["stderr_contains"];
    let phrases = phrases
        .as_array()
        .into_iter()
        .flatten()
        .chain([phrases])
        .filter_map(Value::as_str);
    faults.extend(
        phrases
            .filter(|phrase| !outcome.stderr.contains(phrase))
            .map(|phrase| format!("no {phrase:?}")),
    );
    faults
        .iter()
        .map(|fault| format!("{name}: {fault}\n{}", outcome.stderr))
        .collect()
}

#[test]
fn every_recorded_job_gives_its_result() {
    let cases: Vec<Value> = serde_json::from_slice(&fs::read(VECTORS).unwrap()).unwrap();
    assert!(!cases.is_empty());
    let faults: Vec<_> = cases.iter().flat_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
