//! Finding one's way: help, completions, and what a slip of the finger is told.

use std::process::Command;

use crate::support::Sandbox;

/// What may follow the words of `line`, whose last is being typed.
fn complete(line: &str) -> Vec<String> {
    let words = ["completions", "--"].into_iter().chain(line.split(' '));
    let printed = Sandbox::new().run(words).success().stdout;
    printed.lines().map(String::from).collect()
}

#[test]
fn every_command_has_help_with_an_example() {
    let mut commands = complete("");
    for (parent, start) in [("conf", ""), ("run", ""), ("tokens", ""), ("fs", "-")] {
        let children = complete(&format!("{parent} {start}"));
        commands.extend(children.iter().map(|child| format!("{parent} {child}")));
    }
    let generic = complete("-");
    commands.retain(|command| !generic.iter().any(|option| command.ends_with(option)));
    assert!(commands.len() > 40, "{commands:?}");
    for command in commands {
        let help = Sandbox::new().run(command.split(' ').chain(["--help"]));
        let help = help.success().stdout;
        let examples = help.split_once("Example").map_or("", |(_, rest)| rest);
        // A second name shares the example of the first.
        let name = command.split(" -copy").next().unwrap();
        assert!(
            examples.contains(&format!("howdah {name}")),
            "{command}:\n{help}"
        );
    }
}

#[test]
fn commands_options_and_keys_complete() {
    for (line, expected) in [
        ("s", &["splits", "streaming"][..]),
        ("run tera", &["teragen", "terasort", "teravalidate"]),
        ("run sort -fi", &["-files"]),
        ("run sort -D howdah.mem", &["howdah.memory="]),
        ("run sort -Dhowdah.wor", &["-Dhowdah.workers="]),
        ("streaming -input in -red", &["-reducedebug", "-reducer"]),
        ("fs -copy", &["-copyFromLocal", "-copyToLocal"]),
        ("fs -fs file:/// -rm -sk", &["-skipTrash"]),
        ("job -ki", &["-kill"]),
        ("conf ex", &["explain"]),
        ("conf get fs.defaultF", &["fs.defaultFS"]),
        ("splits --w", &["--write"]),
        ("completions z", &["zsh"]),
        // These are left to the shell, as file names.
        ("run sort ", &[]),
        ("fs -ls ", &[]),
    ] {
        assert_eq!(complete(line), expected, "{line}");
    }
}

#[test]
fn bash_completes_through_its_script() {
    let directory = std::path::Path::new(env!("CARGO_BIN_EXE_howdah")).parent();
    let script = r#"PATH=$0:$PATH; eval "$(howdah completions bash)"
        COMP_WORDS=(howdah run word) COMP_CWORD=2; _howdah; echo "${COMPREPLY[@]}""#;
    let mut bash = Command::new("bash");
    let output = bash.args(["-c", script]).args(directory).output().unwrap();
    assert_eq!(output.stdout, b"wordcount\n", "{output:?}");
}

#[test]
fn a_slip_is_refused_with_what_was_meant() {
    for (line, meant) in [
        ("splts", "splits"),
        ("stream", "streaming"),
        ("wordcount in out", "run wordcount"),
        ("run wordcuont in out", "wordcount"),
        ("run sort -fiels a in out", "-files"),
        ("streaming -maper cat", "-mapper"),
        ("streaming -archivs a.zip", "-archives"),
        ("streaming loadtb -hlep", "-help"),
        ("job -stauts job_1_0001", "-status"),
        ("fs -mkdri d", "-mkdir"),
        ("fs ls", "-ls"),
        ("fs -rm -skiptrash a", "-skipTrash"),
        ("conf explian k", "explain"),
        ("conf get -cnof a.xml k", "-conf"),
        ("splits -json in", "--json"),
        ("splits --wirte out in", "--write"),
    ] {
        let outcome = Sandbox::new().run(line.split(' '));
        let suggests = [format!("mean {meant}?"), format!("exists: '{meant}'")]
            .iter()
            .any(|suggestion| outcome.stderr.contains(suggestion));
        assert!(outcome.code != 0 && suggests, "{line}: {outcome:?}");
    }
}

#[test]
fn a_job_points_out_misspelt_and_deprecated_keys() {
    let sandbox = Sandbox::new();
    let run = |settings: &str, output| {
        let words = ["run", "sort", "in", output].into_iter();
        let outcome = sandbox
            .write("in", "a\n")
            .run(words.chain(settings.split(' ')));
        outcome.success().stderr
    };
    let log = run(
        "-Dhowdah.memroy=1g -Dhowdah.turbo=1 -Dmapreduce.job.reducers=2 -Dmapred.job.name=x",
        "slips",
    );
    for expected in [
        "the command line: howdah.memroy is not a known key; did you mean howdah.memory?\n",
        "howdah.turbo is not a known key\n",
        "did you mean mapreduce.job.reduces?\n",
        "mapred.job.name is deprecated",
    ] {
        assert!(log.contains(expected), "{expected} in {log}");
    }
    let log = run("-Dhowdah.memory=1g -Dmy.own.key=1", "sound");
    assert!(!log.contains("WARN"), "{log}");
}
