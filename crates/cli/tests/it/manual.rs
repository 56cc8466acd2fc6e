//! The manual's commands work as they are printed. `tests/src/manual.rs` does the same for its Rust.

use std::fs;
use std::path::{Path, PathBuf};

use howdah_formats::sequence::{Compression, Header, Writer};
use howdah_security::{Credentials, Token, TokenFileFormat};
use howdah_writable::{DataType, vint};
use regex::Regex;

use crate::support::{Outcome, Sandbox};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The files that the examples speak of.
const FILES: &[(&str, &str)] = &[
    (
        "books/hamlet.txt",
        "to be or not to be\nthat is the question\n",
    ),
    ("logs/monday.log", "INFO\tstarted\nERROR disk\tfull\n"),
    ("readings", "oslo\t-3\nrome\t12\noslo\t4\n"),
    (
        "map.py",
        "import sys\nfor word in sys.stdin.read().split(): print(word)\n",
    ),
    (
        "reduce.py",
        "import sys\nprint(len(sys.stdin.readlines()))\n",
    ),
    (
        "site/core-site.xml",
        "<configuration>\n<property name='fs.default.name' value='hdfs://${nn}' final='true'/></configuration>",
    ),
    (
        "mine.xml",
        "<configuration><property name='fs.defaultFS' value='file:///'/>\
         <property name='nn' value='mine'/></configuration>",
    ),
];

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(format!("{ROOT}/docs")).unwrap();
    let files = docs
        .chain(fs::read_dir(ROOT).unwrap())
        .map(|entry| entry.unwrap().path());
    let pages = files.filter(|file| file.extension().is_some_and(|end| end == "md"));
    pages
        .map(|page| (page.clone(), fs::read_to_string(page).unwrap()))
        .collect()
}

/// Each command in the page's shell blocks, with its output if that is shown.
fn commands(page: &str) -> Vec<(String, Option<String>)> {
    let mut commands = Vec::new();
    for block in page.replace("\\\n", "").split("```").skip(1).step_by(2) {
        match block.split_once('\n') {
            Some(("sh", lines)) => commands.extend(lines.lines().map(|line| (line.into(), None))),
            Some(("console", session)) => {
                for exchange in format!("\n{session}").trim_end().split("\n$ ").skip(1) {
                    let (command, output) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    commands.push((command.into(), Some(output.into())));
                }
            }
            _ => {}
        }
    }
    commands
}

fn furnished() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in FILES {
        sandbox.write(name, text);
    }
    let header = Header::new(DataType::TEXT, DataType::TEXT, Compression::None);
    let mut events = Writer::new(Vec::new(), &header);
    events.append(b"click", b"home").unwrap();

    let mut identifier = b"\x00\x05alice\x04yarn\x00".to_vec();
    for number in [1_700_000_000_000, 1_700_604_800_000, 42, 7] {
        vint::write(&mut identifier, number);
    }
    let mut tokens = Credentials::new();
    let token = Token::new(
        identifier,
        "password",
        "HDFS_DELEGATION_TOKEN",
        "ha-hdfs:main",
    );
    tokens.add_token("main", token);
    sandbox
        .write("events.seq", events.finish().unwrap())
        .write("alice.tokens", tokens.to_bytes(TokenFileFormat::Writable));
    sandbox
}

fn shell(sandbox: &Sandbox, line: &str) -> Outcome {
    let howdah = sandbox.command([""; 0]);
    let directory = Path::new(howdah.get_program()).parent().unwrap();
    let mut bash = std::process::Command::new("bash");
    let script = format!("PATH=$0:$PATH HADOOP_OPTS+=\" -Duser.home=$PWD\"; {line}");
    bash.args(["-o", "pipefail", "-c", &script]).arg(directory);
    bash.env_clear().envs(
        howdah
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    bash.current_dir(sandbox.path("")).output().unwrap().into()
}

#[test]
fn every_command_runs_and_prints_what_is_shown() {
    let is_ours = Regex::new(r"^(?:\w+=\S* )*howdah (\w+)").unwrap();
    // Nothing may reach for a server, and a job's id differs on every run.
    let needs_more = Regex::new(r"\w://[^/]|hdfs:|-jt |yarn|HADOOP_CONF_DIR=/|job_\w*\d").unwrap();
    let mut ran = 0;
    for (path, page) in pages() {
        let sandbox = furnished();
        // A page about servers takes one for granted, and what a page exports holds for the rest of it.
        let name = path.file_name().unwrap().to_str().unwrap();
        let mut is_local = !name.contains("cluster") && name != "s3.md";
        for (command, shown) in commands(&page) {
            is_local &= !command.starts_with("export ");
            let Some(found) = is_ours.captures(&command) else {
                continue;
            };
            if !is_local || needs_more.is_match(&command) {
                sandbox.run([&found[1], "--help"]).success();
                continue;
            }
            let outcome = shell(&sandbox, &command);
            assert_eq!(outcome.code, 0, "{path:?}: {command}\n{}", outcome.stderr);
            if let Some(shown) = shown {
                assert_eq!(outcome.stdout.trim_end(), shown, "{path:?}: {command}");
            }
            ran += 1;
        }
    }
    assert!(ran >= 10, "only {ran} commands were run");
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    let included = fs::read_to_string(format!("{ROOT}/tests/src/manual.rs")).unwrap();
    for (path, page) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_tested = included.contains(&format!("/{name}"));
        assert!(
            is_tested || !page.contains("```rust"),
            "add {name} to tests/src/manual.rs"
        );
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-");
        words.replace(
            |letter: char| !letter.is_alphanumeric() && letter != '-',
            "",
        )
    };
    for (path, page) in pages() {
        let prose = String::from_iter(page.split('`').step_by(2));
        for found in link.captures_iter(&prose) {
            let target = match &found[1] {
                "" => path.clone(),
                file => path.with_file_name(file),
            };
            assert!(target.exists(), "{path:?}: {}", &found[0]);
            if let Some(wanted) = found.get(2) {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|line| anchor(line) == wanted.as_str()),
                    "{path:?}: {}",
                    &found[0]
                );
            }
        }
    }
}
