//! `howdah fs`: what mrjob relies on, and that no command loses data. `cargo xtask interop shell`
//! compares the commands with Hadoop's.

use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Outcome, Sandbox, eventually};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/files");

fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    let home = format!("-Duser.home={}", sandbox.path("home").display());
    sandbox
        .command(["fs"])
        .args(line.split(' '))
        .env("HADOOP_OPTS", home)
        .output()
        .unwrap()
        .into()
}

#[track_caller]
fn fails(sandbox: &Sandbox, line: &str, expected: &str) {
    let outcome = run(sandbox, line);
    assert!(
        outcome.code == 1 && outcome.stderr.contains(expected),
        "{line}: {outcome:?}"
    );
}

fn spawn(sandbox: &Sandbox, line: &str) -> Child {
    let mut command = sandbox.command(["fs"]);
    command
        .args(line.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn mrjobs_calls_work() {
    let sandbox = Sandbox::new();
    sandbox.write("job.py", "print()\n");
    let uri = format!("file://{}", sandbox.path("tmp").display());
    // A deprecated key must not add a line to the one that mrjob matches.
    let missing = run(&sandbox, &format!("-Dfs.default.name=file:/// -ls {uri}"));
    assert_eq!(
        (missing.code, missing.stderr),
        (1, format!("ls: `{uri}': No such file or directory\n"))
    );
    run(&sandbox, &format!("-mkdir -p {uri}/files/")).success();
    run(&sandbox, &format!("-put job.py {uri}/files/job.py")).success();
    let listing = run(&sandbox, &format!("-ls -R {uri}/")).success().stdout;
    let lines: Vec<_> = listing.lines().collect();
    assert!(
        lines[0].starts_with('d') && lines[1].ends_with(&format!(" {uri}/files/job.py")),
        "{listing}"
    );
    let printed = run(&sandbox, &format!("-cat {uri}/files/job.py")).success();
    assert_eq!((&*printed.stdout, &*printed.stderr), ("print()\n", ""));
    assert_eq!(
        run(&sandbox, &format!("-du {uri}/f*")).success().stdout,
        format!("8  8  {uri}/files/job.py\n")
    );
    run(&sandbox, &format!("-copyToLocal {uri}/files/job.py ./copy")).success();
    run(&sandbox, &format!("-rm -R -f -skipTrash {uri}")).success();
    assert_eq!(sandbox.list(""), ["copy", "job.py"]);
}

#[test]
fn a_wrong_command_line_exits_255_with_its_usage() {
    let sandbox = Sandbox::new();
    let outcome = run(&sandbox, "-rm -x a");
    assert!(
        outcome.code == 255
            && outcome
                .stderr
                .starts_with("-rm: Illegal option -x\nUsage: howdah fs"),
        "{outcome:?}"
    );
    assert!(
        run(&sandbox, "-help rm")
            .success()
            .stdout
            .contains("-skipTrash")
    );
    assert!(
        run(&sandbox, "--help")
            .success()
            .stdout
            .contains("-getmerge")
    );
}

#[test]
fn text_decodes_hadoops_files_and_reports_damage() {
    let sandbox = Sandbox::new();
    let plain = fs::read_to_string(format!("{FIXTURES}/text/lines.txt")).unwrap();
    for extension in ["gz", "bz2", "deflate", "lz4", "snappy"] {
        let bytes = fs::read(format!("{FIXTURES}/text/lines.txt.{extension}")).unwrap();
        sandbox
            .write(format!("whole.{extension}"), &bytes)
            .write(format!("cut.{extension}"), &bytes[..bytes.len() / 2]);
        assert_eq!(
            run(&sandbox, &format!("-text whole.{extension}"))
                .success()
                .stdout,
            plain
        );
        fails(
            &sandbox,
            &format!("-text cut.{extension}"),
            &format!("text: `cut.{extension}': "),
        );
    }
    sandbox.write("words", "SEQUENCE\n");
    assert_eq!(run(&sandbox, "-text words").success().stdout, "SEQUENCE\n");
}

#[test]
fn odd_names_work() {
    let sandbox = Sandbox::new();
    let raw = OsStr::from_bytes(b"d/caf\xE9");
    sandbox
        .write(raw, "1")
        .write("12:30.log", "2")
        .write("100%25 [x]", "3");
    assert_eq!(
        sandbox
            .command(["fs", "-ls", "-C", "d"])
            .output()
            .unwrap()
            .stdout,
        b"d/caf\xE9\n"
    );
    sandbox
        .run(["fs", "-put", "12:30.log", "100%25 [x]", "d"])
        .success();
    assert_eq!(run(&sandbox, "-cat d/* 12:30.log").success().stdout, "3212");
}

#[test]
fn a_file_is_never_destroyed_by_copying_it_onto_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a", "data");
    symlink("d", sandbox.path("alias")).unwrap();
    symlink("d/a", sandbox.path("link")).unwrap();
    for line in [
        "-cp -f -d d/a alias/a",
        "-cp -f d/a link",
        "-moveFromLocal -f d/a alias/a",
        "-getmerge d link",
    ] {
        fails(&sandbox, line, "are identical");
    }
    fails(&sandbox, "-cp d alias/inner", "is a subdirectory of itself");
    run(&sandbox, "-getmerge d d/a").success();
    assert_eq!(
        (sandbox.list("d"), sandbox.read("d/a")),
        (vec!["a".to_owned()], "data".to_owned())
    );
}

#[test]
fn links_do_not_lead_changes_out_of_a_tree() {
    let sandbox = Sandbox::new();
    sandbox.write("outside/keep", "1");
    let mode = || {
        sandbox
            .path("outside/keep")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
    };
    let before = mode();
    for line in [
        "-chmod -R 777 tree",
        "-moveFromLocal tree moved",
        "-rm -r tree",
        "-rm tree/link",
    ] {
        sandbox.write("tree/a", "2");
        let _ = symlink("../outside", sandbox.path("tree/link"));
        run(&sandbox, line).success();
        assert_eq!(
            (sandbox.read("outside/keep"), mode()),
            ("1".to_owned(), before),
            "{line}"
        );
    }
    symlink(".", sandbox.path("tree/loop")).unwrap();
    for line in ["-ls -R tree", "-du -s tree", "-moveFromLocal tree copy"] {
        fails(
            &sandbox,
            line,
            "`tree/loop': Is a link to a directory that holds it",
        );
    }
    assert_eq!(sandbox.read("tree/a"), "2");
}

#[test]
fn an_interrupted_put_leaves_the_old_file_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("target", "old");
    let mut put = spawn(&sandbox, "-put -f - target");
    put.stdin
        .as_mut()
        .unwrap()
        .write_all(b"half of the new")
        .unwrap();
    eventually(|| sandbox.path("target._COPYING_").exists());
    kill_process(Pid::from_child(&put), Signal::INT).unwrap();
    assert_eq!(put.wait().unwrap().code(), Some(130));
    assert_eq!(
        (sandbox.list(""), sandbox.read("target")),
        (vec!["target".to_owned()], "old".to_owned())
    );
}

#[test]
fn of_two_puts_racing_for_a_name_one_is_told() {
    let sandbox = Sandbox::new();
    sandbox.write("fast", "fast");
    let mut slow = spawn(&sandbox, "-put - target");
    eventually(|| sandbox.path("target._COPYING_").exists());
    run(&sandbox, "-put fast target").success();
    slow.stdin.as_mut().unwrap().write_all(b"slow").unwrap();
    assert_eq!(
        Outcome::from(slow.wait_with_output().unwrap()).stderr,
        "put: `target': File exists\n"
    );
    assert_eq!(
        (sandbox.list("").len(), sandbox.read("target")),
        (2, "fast".to_owned())
    );
}

#[test]
fn the_trash_keeps_every_version() {
    let sandbox = Sandbox::new();
    let trash = format!("home/.Trash/Current{}", sandbox.path("").display());
    for (name, contents) in [("a", "first"), ("a", "second"), ("a/inner", "third")] {
        sandbox.write(name, contents);
        assert!(
            run(&sandbox, &format!("-Dfs.trash.interval=1 -rm {name}"))
                .success()
                .stderr
                .starts_with("Moved: ")
        );
    }
    let kept = run(
        &sandbox,
        &format!("-cat {trash}a {trash}a?* {trash}*/inner"),
    )
    .stdout;
    assert_eq!(kept, "firstsecondthird");
    assert_eq!(
        sandbox
            .path("home/.Trash")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o700
    );
    sandbox.write("b", "");
    fails(
        &sandbox,
        "-Dfs.trash.interval=1h -rm b",
        "fs.trash.interval is \"1h\"",
    );
    assert!(sandbox.path("b").exists());
}

#[test]
fn every_clause_of_a_mode_counts() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "");
    run(&sandbox, "-chmod 000 a").success();
    run(&sandbox, "-chmod a+r,u+w,u+x a").success();
    assert_eq!(run(&sandbox, "-stat %a a").stdout, "744\n");
}

#[test]
fn tail_follows_a_growing_file() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "one\n");
    let mut tail = spawn(&sandbox, "-tail -f -s 5 log");
    let (mut stdout, mut seen) = (tail.stdout.take().unwrap(), [0; 8]);
    let mut log = fs::OpenOptions::new()
        .append(true)
        .open(sandbox.path("log"))
        .unwrap();
    let read = stdout
        .read_exact(&mut seen[..4])
        .and(log.write_all(b"two\n"))
        .and(stdout.read_exact(&mut seen[4..]));
    tail.kill().and(tail.wait()).and(read).unwrap();
    assert_eq!(&seen, b"one\ntwo\n");
}

#[test]
fn pipes_can_be_named_and_closed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d/a", "1")
        .write("d/b", "2")
        .write("big", vec![b'x'; 1 << 20]);
    symlink("/dev/stdout", sandbox.path("stdout")).unwrap();
    assert_eq!(
        run(&sandbox, "-getmerge -nl d stdout").success().stdout,
        "1\n2\n"
    );
    let mut put = spawn(&sandbox, "-put /dev/stdin piped");
    put.stdin.as_mut().unwrap().write_all(b"3").unwrap();
    assert!(put.wait().unwrap().success() && sandbox.read("piped") == "3");
    let mut cat = spawn(&sandbox, "-cat big");
    drop(cat.stdout.take());
    assert_eq!(Outcome::from(cat.wait_with_output().unwrap()).stderr, "");
}
