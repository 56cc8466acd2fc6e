//! mrjob's bundled examples, unchanged, give the same results through howdah as inline.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use howdah_tests::{howdah, howdah_path, python_with_mrjob, run};

static EXAMPLES: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = "import mrjob.examples as e; print(e.__path__[0], end='')";
    String::from_utf8(run(Command::new(python_with_mrjob()).args(["-c", program])))
        .unwrap()
        .into()
});

fn poems() -> [PathBuf; 2] {
    ["happiness-milne.txt", "to_thee_old_cause-whitman.txt"]
        .map(|name| EXAMPLES.join("docs-to-classify").join(name))
}

/// The command that runs an example with one of mrjob's runners, keeping its files in `scratch`.
fn example(name: &str, runner: &str, scratch: &Path) -> Command {
    let python = python_with_mrjob();
    let mut command = Command::new(&python);
    for (variable, _) in howdah().get_envs() {
        command.env_remove(variable);
    }
    command
        .arg(EXAMPLES.join(name))
        .args(["--no-conf", "-r", runner])
        .env("TMPDIR", scratch);
    command
        .arg("--python-bin")
        .arg(python)
        .arg("--no-bootstrap-mrjob");
    if runner == "hadoop" {
        command.arg("--hadoop-bin").arg(howdah_path());
        command.args([
            "--hadoop-streaming-jar",
            "hadoop-streaming.jar",
            "--hadoop-tmp-dir",
        ]);
        command.arg(format!("file://{}/hadoop", scratch.display()));
    }
    command
}

/// A sum of fractions depends, in its last digits, on the order of a key's values, which is undefined.
fn rounded(line: &str) -> String {
    let is_boundary = |c: char| !c.is_ascii_digit() && c != '.';
    let round = |piece: &str| {
        let number = piece.trim_end_matches(is_boundary);
        match number.parse::<f64>() {
            Ok(value) if number.contains('.') => format!("{value:.9}{}", &piece[number.len()..]),
            _ => piece.to_owned(),
        }
    };
    line.split_inclusive(is_boundary).map(round).collect()
}

#[track_caller]
fn compare(name: &str, reference: &str, args: &[&str], inputs: &[PathBuf]) {
    let lines = |runner| {
        let scratch = tempfile::tempdir().unwrap();
        let printed = run(example(name, runner, scratch.path())
            .args(args)
            .args(inputs));
        let left = fs::read_dir(scratch.path().join("hadoop"))
            .into_iter()
            .flatten()
            .count();
        assert_eq!(left, 0, "{name} left its files");
        let mut lines: Vec<_> = String::from_utf8(printed)
            .unwrap()
            .lines()
            .map(|line| rounded(line.trim_end()))
            .collect();
        lines.sort();
        lines
    };
    let expected = lines(reference);
    assert!(!expected.is_empty());
    assert_eq!(lines("hadoop"), expected, "{name}");
}

#[test]
fn one_step_jobs() {
    for name in [
        "mr_word_freq_count.py",
        "mr_wc.py",
        "mr_count_lines_right.py",
    ] {
        compare(name, "inline", &[], &poems());
    }
}

#[test]
fn two_steps_and_a_shipped_file() {
    compare("mr_most_used_word.py", "inline", &[], &poems());
}

#[test]
fn sorted_values() {
    compare("mr_next_word_stats.py", "inline", &[], &poems());
}

#[test]
fn whole_files_as_input() {
    let names = [
        "happiness-milne.txt",
        "to_a_historian-whitman.txt",
        "puppy_and_i-milne-animals.txt",
    ];
    let inputs = names.map(|name| EXAMPLES.join("docs-to-classify").join(name));
    compare(
        "mr_text_classifier.py",
        "inline",
        &["--min-df", "1"],
        &inputs,
    );
}

/// The inline runner cannot run commands, so these are compared with mrjob's local one.
#[test]
fn shell_commands_as_steps() {
    compare("mr_grep.py", "local", &["-e", "the c"], &poems());
    compare(
        "mr_words_containing_u_freq_count.py",
        "local",
        &[],
        &poems(),
    );
}

#[test]
fn mrjob_finds_the_cause_of_a_failure() {
    let scratch = tempfile::tempdir().unwrap();
    let outcome = example("mr_boom.py", "hadoop", scratch.path())
        .args(poems())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    assert!(!outcome.status.success());
    let cause = stderr
        .split_once("Probable cause of failure")
        .map(|(_, cause)| cause);
    assert!(
        cause.is_some_and(|cause| cause.contains("Exception: BOOM")),
        "{stderr}"
    );
}
