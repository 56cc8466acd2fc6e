//! `howdah conf`.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

const CORE_SITE: &str = "<configuration>
<property><name>fs.default.name</name><value>hdfs://${nn}</value><final>true</final></property>
<property><name>nn</name><value>host:8020</value></property>
<property><name>fs.s3a.secret.key</name><value>hunter2</value></property>
<property><name>copy</name><value>${fs.s3a.secret.key}</value></property>
</configuration>";

fn conf(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    sandbox
        .command(["conf"])
        .args(args)
        .env("HADOOP_CONF_DIR", "site")
        .output()
        .unwrap()
        .into()
}

fn site() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("site/core-site.xml", CORE_SITE);
    sandbox.write("mine.xml", "<configuration><property name='fs.defaultFS' value='file:///'/><property name='nn' value='mine'/></configuration>");
    sandbox
}

#[test]
fn get_prints_the_value_of_the_highest_layer() {
    let sandbox = site();
    let get = |args: &[&str]| conf(&sandbox, &[&["get"], args].concat()).success().stdout;
    assert_eq!(get(&["fs.defaultFS"]), "hdfs://host:8020\n");
    assert_eq!(get(&["-conf", "mine.xml", "fs.defaultFS"]), "hdfs://mine\n");
    assert_eq!(
        get(&["-Dnn=typed", "-conf", "mine.xml", "fs.default.name"]),
        "hdfs://typed\n"
    );
    assert_eq!(get(&["-D", "empty=", "empty"]), "\n");
    assert_eq!(get(&["fs.s3a.secret.key"]), "hunter2\n");
}

#[test]
fn an_unset_key_exits_1_and_an_error_2() {
    let sandbox = site();
    let unset = conf(&sandbox, &["get", "nope"]);
    assert_eq!((unset.code, &*unset.stdout), (1, ""));
    sandbox.write("broken.xml", "<configuration>\n<property>");
    for (args, expected) in [
        (&["get", "-conf", "absent.xml", "a"][..], "absent.xml"),
        (&["get", "-conf", "broken.xml", "a"], "broken.xml:2"),
        (&["get", "-Da=${b}", "-Db=${a}", "a"], "cycle"),
        (&["get"], "Usage: howdah conf get"),
    ] {
        let outcome = conf(&sandbox, args);
        assert!(
            outcome.code == 2 && outcome.stderr.contains(expected),
            "{outcome:?}"
        );
    }
}

#[test]
fn dumps_hold_everything_but_secrets() {
    let sandbox = site();
    let text = conf(&sandbox, &["dump", "-Da=${b}", "-Db=${a}", "-Dtwo=x\ny"])
        .success()
        .stdout;
    for line in [
        "a=${b}",
        "two=x\\ny",
        "copy=<redacted>",
        "fs.defaultFS=hdfs://host:8020",
        "mapreduce.job.reduces=1",
    ] {
        assert!(text.lines().any(|printed| printed == line), "{line}");
    }
    let json = conf(&sandbox, &["dump", "--json"]).success().stdout;
    let explained = conf(&sandbox, &["explain", "fs.s3a.secret.key"])
        .success()
        .stdout;
    assert!(![text, json.clone(), explained].concat().contains("hunter2"));
    let expected = json!({"key": "fs.defaultFS", "value": "hdfs://host:8020", "isFinal": true, "resource": "site/core-site.xml", "line": 2});
    assert!(
        serde_json::from_str::<Value>(&json).unwrap()["properties"]
            .as_array()
            .unwrap()
            .contains(&expected)
    );
}

#[test]
fn explain_shows_each_layer() {
    let sandbox = site();
    assert_eq!(
        conf(&sandbox, &["explain", "-conf", "mine.xml", "fs.defaultFS"])
            .success()
            .stdout,
        "fs.defaultFS=hdfs://mine
  core-default.xml: fs.defaultFS=file:/// (overridden)
  site/core-site.xml:2: fs.default.name=hdfs://${nn} (in force, final)
  mine.xml:1: fs.defaultFS=file:/// (ignored after final)
"
    );
    let typo = conf(&sandbox, &["explain", "fs.defaultFs"]);
    assert_eq!(
        (typo.code, &*typo.stdout),
        (1, "fs.defaultFs is not set; did you mean fs.defaultFS?\n")
    );
}

#[test]
fn check_reports_each_trap_on_its_line() {
    let property =
        |key, value| format!("<property><name>{key}</name><value>{value}</value></property>");
    let traps = [
        (
            property("mapreduce.job.maps", "9"),
            "move it to mapred-site.xml",
        ),
        (
            property("mapreduce.job.reducers", "2"),
            "did you mean mapreduce.job.reduces?",
        ),
        (
            property("howdah.memroy", "1g"),
            "did you mean howdah.memory?",
        ),
        (
            property("howdah.turbo", "on"),
            "howdah.turbo is not a known key",
        ),
        (
            property("fs.default.name", "file:///"),
            "is deprecated. Instead, use fs.defaultFS",
        ),
        (
            property("hadoop.security.authorization", "yes"),
            "is \"yes\", but must be true or false",
        ),
        (
            property("security.client.protocol.acl", "alice, bob"),
            "reads \"bob\" as groups",
        ),
        (
            property("dir", "${nope}/${user.name}"),
            "not expanded from ${nope} on",
        ),
        (
            property("io.file.buffer.size", ""),
            "empty or missing <value>",
        ),
        (
            property("mapreduce.map.java.opts", "-Xmx1g"),
            "is ignored, except by Java jobs",
        ),
        (
            property("twice", "1") + &property("twice", "2"),
            "twice is set again",
        ),
        (
            "<property name='f' value='1' final='True'/>".to_owned(),
            "exactly \"true\"",
        ),
        (
            "<property name='g' value='1' final='true'/>".to_owned() + &property("g", "2"),
            "g is final",
        ),
        ("<propery/>".to_owned(), "<propery> is not an element"),
    ];
    let sandbox = Sandbox::new();
    let lines: Vec<_> = traps.iter().map(|(xml, _)| xml.as_str()).collect();
    sandbox.write(
        "site/core-site.xml",
        format!("<configuration>{}</configuration>", lines.join("\n")),
    );
    let outcome = conf(&sandbox, &["check"]);
    assert_eq!(
        (outcome.code, outcome.stdout.lines().count()),
        (1, traps.len()),
        "{}",
        outcome.stdout
    );
    for (number, (line, (_, expected))) in (1..).zip(outcome.stdout.lines().zip(traps)) {
        assert!(
            line.starts_with(&format!("site/core-site.xml:{number}: ")) && line.contains(expected),
            "{line}"
        );
    }
}

#[test]
fn check_accepts_a_sound_configuration() {
    let sound = [
        "-Ddfs.nameservices=c1",
        "-Ddfs.namenode.rpc-address.c1.nn1=a:8020",
        "-Dfs.gs.impl=x.Y",
        "-Dhowdah.memory=1g",
        "-Dhadoop.proxyuser.hue.hosts=*",
        "-Dmy.own.key=1",
        "-Dmapreduce.job.acl-view-job=alice,bob staff",
    ];
    assert_eq!(
        Sandbox::new()
            .run(["conf", "check"].iter().chain(&sound))
            .success()
            .stdout,
        ""
    );
}
