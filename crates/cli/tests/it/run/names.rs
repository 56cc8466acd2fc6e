//! Awkward names, and outputs that overlap inputs.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{assert_only, run};
use crate::support::{Outcome, Sandbox};

const NAMES: [&[u8]; 12] = [
    b"caf\xe9",
    b" two  spaces ",
    b"a,b",
    b"12:30",
    b"100%25 %zz",
    b"[a]*?",
    b"{x,y}",
    b"{open",
    b"back\\slash",
    b"$HOME",
    b"<a>&#35;\"'#b",
    b"line\r\nfeed\x01",
];

/// The name is that of an input, of a file in an input, of the output, and of the working directory.
#[test]
fn any_name_works_anywhere() {
    let mut failures = Vec::new();
    for name in NAMES.map(OsStr::from_bytes) {
        let sandbox = Sandbox::new();
        let (home, own) = (Path::new(name), Path::new(".").join(name));
        let (folder, out) = (Path::new("folder"), Path::new("results").join(name));
        sandbox
            .write(home.join(name), "one")
            .write(home.join(folder).join(name), "two");
        let mut command = sandbox.command(["run", "wordcount"]);
        command
            .args([&own, folder, &out])
            .current_dir(sandbox.path(home));
        let outcome = Outcome::from(command.output().unwrap());
        let counts = std::fs::read(sandbox.path(home).join(out).join("part-r-00000"));
        if counts.ok().as_deref() != Some(b"one\t1\ntwo\t1\n") || sandbox.list(".").len() != 1 {
            failures.push(format!("{name:?}: {:?}", outcome.stderr.lines().last()));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn an_output_inside_an_input_is_not_read_and_the_reverse_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("data/in", "a");
    std::os::unix::fs::symlink("nowhere", sandbox.path("dangling")).unwrap();
    std::os::unix::fs::symlink("data", sandbox.path("link")).unwrap();
    for output in ["data", "data/", "data/in/..", "link", "dangling"] {
        let outcome = run(&sandbox, &format!("wordcount data/in {output}"));
        assert!(
            outcome.code == 1 && outcome.stderr.contains("already exists"),
            "{outcome:?}"
        );
    }
    let recursive = "-Dmapreduce.input.fileinputformat.input.dir.recursive=true";
    run(
        &sandbox,
        &format!("wordcount {recursive} -files data data data/new/out"),
    )
    .success();
    assert_eq!(sandbox.read("data/new/out/part-r-00000"), "a\t1\n");
    assert_eq!(sandbox.read("data/in"), "a");
    assert_eq!(sandbox.list("data"), ["in", "new"]);
    assert_only(&sandbox, &["dangling", "data", "link"]);
}

#[test]
fn a_word_with_a_dash_is_an_operand_only_after_two_dashes() {
    let sandbox = Sandbox::new();
    sandbox.write("-r", "a\t-x\n");
    for (job, operands, expected) in [
        ("wordcount", "-r out", "-x\t1\na\t1\n"),
        ("grep", "./-r out -x", "1\t-x\n"),
        ("join", "-r -r out", "a\t[-x,-x]\n"),
    ] {
        assert_eq!(run(&sandbox, &format!("{job} {operands}")).code, 1);
        run(&sandbox, &format!("{job} -- {operands}")).success();
        assert_eq!(sandbox.read("out/part-r-00000"), expected);
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
    }
}
