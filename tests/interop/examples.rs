//! The stock jobs beside Hadoop's examples: the same words give the same part files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use howdah_tests::{howdah, oracle, rng, run};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::json;

/// What two outputs must share.
#[derive(Clone, Copy)]
enum Same {
    Files,
    /// The files' bytes, one after another. Each program samples its own ranges, and Hadoop's local
    /// runner generates rows in one map.
    Bytes,
    /// Each file's lines, and the order of their keys. That of one key's values is not specified.
    Keys,
}

const JOIN: &str = "join -r 2 -inFormat org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat \
    -outFormat org.apache.hadoop.mapreduce.lib.output.TextOutputFormat -outKey org.apache.hadoop.io.Text";

/// Commands, split at spaces. `@N` is the output of howdah's run of command `N`.
fn commands() -> Vec<(String, Same)> {
    let command = |words: &str, same| (words.to_owned(), same);
    vec![
        command("teragen -D mapreduce.job.maps=3 5k OUT", Same::Bytes),
        command(
            "terasort -D mapreduce.job.reduces=3 -D mapreduce.terasort.simplepartitioner=true @0 OUT",
            Same::Bytes,
        ),
        command("teravalidate @1 OUT", Same::Files),
        command("teravalidate @0 OUT", Same::Keys),
        command("wordcount -D mapreduce.job.reduces=3 text OUT", Same::Files),
        command(
            "identity -D mapreduce.job.reduces=2 text/0 OUT",
            Same::Files,
        ),
        command(
            "secondarysort -D mapreduce.job.reduces=3 pairs OUT",
            Same::Files,
        ),
        command(r"grep text OUT \w+[.,]\s?", Same::Keys),
        command(r"grep text OUT (?i)a(.\p{Alpha}*) 1", Same::Keys),
        command(&format!("{JOIN} a b OUT"), Same::Keys),
        command(&format!("{JOIN} -joinOp outer a b c OUT"), Same::Keys),
        command(
            &format!("{JOIN} -outValue org.apache.hadoop.io.Text -joinOp override a b c OUT"),
            Same::Keys,
        ),
    ]
}

fn write_inputs(directory: &Path) {
    let random = &mut rng();
    let write = |name: &str, text: String| fs::write(directory.join(name), text).unwrap();
    fs::create_dir(directory.join("text")).unwrap();
    let pieces = [
        "a", "A", "b", "7", "é", "語", ".", ",", " ", " ", "\t", "\x0c", "\u{a0}", "\n", "\r\n",
    ];
    for name in ["text/0", "text/1"] {
        write(
            name,
            (0..20_000)
                .map(|_| *pieces.choose(random).unwrap())
                .collect(),
        );
    }
    let pair = |_| {
        format!(
            "{} {}\n",
            random.random_range(-40..40),
            random.random::<i32>()
        )
    };
    write("pairs", (0..1000).map(pair).collect());
    // Hadoop's join needs sorted inputs.
    for name in ["a", "b", "c"] {
        let row = |row| format!("{}\t{name}{row}\n", random.random_range(100..200));
        let mut rows: Vec<_> = (0..120).map(row).collect();
        rows.sort();
        write(name, rows.concat());
    }
}

fn parts(output: &Path) -> BTreeMap<String, Vec<u8>> {
    let names = fs::read_dir(output)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let parts = names.filter(|name| name.starts_with("part-"));
    parts
        .map(|name| (name.clone(), fs::read(output.join(name)).unwrap()))
        .collect()
}

fn comparable(output: &Path, same: Same) -> Vec<(String, Vec<u8>)> {
    let parts = parts(output);
    assert!(
        parts.values().all(|part| !part.is_empty()),
        "{}",
        output.display()
    );
    let sort_values = |(name, bytes)| {
        let text = String::from_utf8(bytes).unwrap();
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        let groups = lines.chunk_by_mut(|a, b| a.split('\t').next() == b.split('\t').next());
        groups.for_each(<[_]>::sort);
        (name, lines.concat().into_bytes())
    };
    match same {
        Same::Files => parts.into_iter().collect(),
        Same::Bytes => vec![(String::new(), parts.into_values().flatten().collect())],
        Same::Keys => parts.into_iter().map(sort_values).collect(),
    }
}

#[test]
fn stock_jobs_give_what_hadoops_examples_give() {
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path();
    write_inputs(directory);
    let commands = commands();
    let words = |index: usize, program: &str| -> Vec<String> {
        let command = commands[index].0.replace('@', "howdah-");
        let command = command.replace("OUT", &format!("{program}-{index}"));
        command.split(' ').map(str::to_owned).collect()
    };
    let mut questions = Vec::new();
    for index in 0..commands.len() {
        let mut ours = howdah();
        ours.args(["run", "-Dhadoop.tmp.dir=temp"]);
        run(ours.args(words(index, "howdah")).current_dir(directory));
        questions.push(json!({"directory": directory, "words": words(index, "hadoop")}));
    }
    let answers = oracle("ExamplesOracle", &questions);

    let mut differences = Vec::new();
    for (index, ((command, same), status)) in commands.iter().zip(answers).enumerate() {
        assert_eq!(status, 0, "{command}");
        let [ours, hadoops] = ["howdah", "hadoop"]
            .map(|program| comparable(&directory.join(format!("{program}-{index}")), *same));
        if ours != hadoops || ours.is_empty() {
            differences.push(command);
        }
    }
    if !differences.is_empty() {
        panic!("see {} for {differences:#?}", temporary.keep().display());
    }

    let verdict = fs::read_to_string(directory.join("hadoop-2/part-r-00000")).unwrap();
    assert!(
        verdict.starts_with("checksum\t") && verdict.lines().count() == 1,
        "{verdict}"
    );
}
