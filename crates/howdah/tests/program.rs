//! `howdah::main` and `howdah::main_with` own their process, so this test has no harness: it
//! starts itself again as each kind of program.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output};

use howdah::prelude::*;

const ROLE: &str = "HOWDAH_TEST_PROGRAM";

fn count(_: &Configuration) -> Result<Definition> {
    let counts = map_text(|line, out| match line {
        "fail" => Err("a bad line".into()),
        "panic" => panic!("a worse line"),
        _ => out.emit(line, 1i64),
    });
    Ok(counts.sum().sorted())
}

fn main() {
    match std::env::var(ROLE).as_deref() {
        Ok("one") => howdah::main(count),
        Ok(_) => howdah::main_with(Registry::new().with("count", count), |driver, args| {
            let scratch = driver.scratch_dir()?;
            let middle = scratch.path().child("middle").to_string().into();
            driver.run(driver.job_on("count", &[&args[0], &middle])?)?;
            driver.run(driver.job_on("count", &[&middle, &args[1]])?)?;
            Ok(())
        }),
        Err(_) => {
            one_job();
            chained_jobs();
            failures_give_one_message();
        }
    }
}

/// Runs a program with `input` in the file `in`, and gives its directory too.
fn run(role: &str, input: &str, args: &[&str]) -> (tempfile::TempDir, Output) {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("in"), input).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .arg0("tally")
        .arg("-Dhadoop.tmp.dir=temp")
        .args(args);
    let output = command
        .current_dir(&directory)
        .env_clear()
        .env(ROLE, role)
        .output()
        .unwrap();
    (directory, output)
}

fn one_job() {
    let (directory, output) = run("one", "b\na\nb", &["in", "in", "--", "-out"]);
    assert!(
        output.status.success() && output.stdout.is_empty(),
        "{output:?}"
    );
    assert_eq!(
        fs::read_to_string(directory.path().join("-out/part-r-00000")).unwrap(),
        "a\t2\nb\t4\n"
    );

    let help = String::from_utf8(run("one", "", &["--help"]).1.stdout).unwrap();
    assert!(
        help.starts_with("Usage: tally [generic options] IN... OUT\n")
            && help.contains("-archives")
    );
}

fn chained_jobs() {
    let (directory, output) = run("two", "a\na", &["in", "out"]);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(
        fs::read_to_string(directory.path().join("out/part-r-00000")).unwrap(),
        "a\t2\t1\n"
    );
    assert_eq!(
        fs::read_dir(directory.path().join("temp/mapred/local"))
            .unwrap()
            .count(),
        0
    );
}

fn failures_give_one_message() {
    for (role, input, args, cause) in [
        ("one", "fail", &["in", "out"][..], "a bad line"),
        (
            "one",
            "panic",
            &["in", "out"],
            "a worse line (at crates/howdah/tests/program.rs:",
        ),
        ("one", "", &["in"], "expected at least one input"),
        (
            "one",
            "",
            &["-reducers", "in", "out"],
            "-reducers; if it is not an option, put -- before it\nUsage: tally",
        ),
        ("two", "", &["in"], "index out of bounds"),
    ] {
        let (directory, output) = run(role, input, args);
        let log = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{log}");
        let (before, message) = log.split_once("tally: ").unwrap();
        assert!(
            message.contains(cause) && !before.contains(&cause[..9]) && !log.contains("BACKTRACE"),
            "{log}"
        );
        assert!(!directory.path().join("out").exists());
    }
}
