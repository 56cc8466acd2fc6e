//! Each mistake gives one message that names its cause, and changes nothing.

use super::{assert_only, run};
use crate::support::Sandbox;

#[test]
fn each_mistake_is_named_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in", "1 2\nthree 4\n")
        .write(
            "broken.xml",
            "<configuration>\n<property>\n</configuration>",
        )
        .write("cut.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03KL")
        .write("old/data", "precious")
        .write("tree/sub/file", "");
    for (line, causes) in [
        (
            "wordcount absent out",
            &["Input path does not exist", "/absent"][..],
        ),
        ("wordcount in *.csv out", &["*.csv matches 0 files"]),
        ("wordcount tree out", &["tree/sub", "input.dir.recursive"]),
        ("wordcount cut.gz new/out", &["cut.gz"]),
        ("wordcount in old", &["/old already exists"]),
        ("wordcount in in", &["/in already exists"]),
        ("wordcount old .", &["already exists"]),
        ("grep in old x", &["/old already exists"]),
        ("wordcount in in/out", &["in/out", "not a directory"]),
        ("wordcount in nowhere://host/out", &["nowhere"]),
        ("wordcount -conf broken.xml in out", &["broken.xml", "3"]),
        ("wordcount -conf absent.xml in out", &["absent.xml"]),
        (
            "wordcount -files absent in out",
            &["absent", "does not exist"],
        ),
        (
            "wordcount -Dmapreduce.job.reduces=-1 in out",
            &["mapreduce.job.reduces", "-1"],
        ),
        (
            "wordcount -Dhowdah.memory=lots in out",
            &["howdah.memory", "lots"],
        ),
        ("wordcount -Dhowdah.workers=0 in out", &["howdah.workers"]),
        (
            "wordcount -Dmapreduce.framework.name=spark in out",
            &["spark", "local"],
        ),
        (
            "wordcount -Dmapreduce.job.inputformat.class=my.Format in out",
            &["my.Format"],
        ),
        (
            "wordcount in",
            &["expected at least one input", "Usage: howdah run wordcount"],
        ),
        ("wordcount -x in out", &["unknown option -x", "Usage"]),
        ("wrodcount in out", &["no stock job", "wordcount"]),
        (
            "secondarysort in new/out",
            &["/in at byte 4", "\"three\" is not a 32-bit integer"],
        ),
        ("grep in out (", &["cannot use the pattern `(`"]),
        ("grep in out a 1", &["no group 1"]),
        ("grep absent out a", &["/absent"]),
        ("join -joinOp left in in out", &["inner, outer or override"]),
        ("join in in out -r", &["-r needs a value"]),
        ("teragen many out", &["\"many\" is not a number of rows"]),
        ("terasort in out", &["/in", "100"]),
    ] {
        let outcome = run(&sandbox, line);
        let context = format!("{line}: {}", outcome.stderr);
        assert_eq!((outcome.code, &*outcome.stdout), (1, ""), "{context}");
        let [_, message] = outcome.stderr.split("howdah: ").collect::<Vec<_>>()[..] else {
            panic!("not one message: {context}")
        };
        let lower = message.to_lowercase();
        assert!(
            causes
                .iter()
                .all(|cause| lower.contains(&cause.to_lowercase())),
            "{context}"
        );
        assert_only(&sandbox, &["broken.xml", "cut.gz", "in", "old", "tree"]);
    }
    assert_eq!(sandbox.list("old"), ["data"]);
    assert_eq!(
        sandbox.read("old/data") + &sandbox.read("in"),
        "precious1 2\nthree 4\n"
    );
}

#[test]
fn a_broken_site_file_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in", "a")
        .write("etc/core-site.xml", "<configuration><property>");
    let mut command = sandbox.command(["run", "wordcount", "in", "out"]);
    let output = command.env("HADOOP_CONF_DIR", "etc").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("core-site.xml"));
    assert_only(&sandbox, &["etc", "in"]);
}
