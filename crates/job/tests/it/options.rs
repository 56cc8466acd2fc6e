use howdah_conf::{Configuration, Environment};
use howdah_fs::FileSystemRegistry;
use howdah_job::GenericOptions;
use howdah_security::{Credentials, TokenFileFormat};

use crate::fixture::Fixture;

fn apply(args: &[&str]) -> (Configuration, Vec<std::ffi::OsString>) {
    let (options, rest) = GenericOptions::parse(args).unwrap();
    let mut conf = Configuration::with_defaults();
    options.apply(&mut conf).unwrap();
    (conf, rest)
}

#[test]
fn options_are_taken_from_anywhere_before_a_double_dash() {
    let (conf, rest) = apply(&[
        "-Da=1",
        "in",
        "-D",
        "b=x=y",
        "-force",
        "--fs=hdfs://nn",
        "-D",
        "c=",
        "--",
        "-Dd=4",
    ]);
    let values = ["a", "b", "c", "d", "fs.defaultFS"].map(|key| conf.get_raw(key));
    assert_eq!(
        values,
        [Some("1"), Some("x=y"), Some(""), None, Some("hdfs://nn")]
    );
    assert_eq!(rest, ["in", "-force", "--", "-Dd=4"]);
}

#[test]
fn definitions_beat_files_wherever_they_stand() {
    let property = |key| format!("<property><name>{key}</name><value>file</value></property>");
    let fixture = Fixture::new();
    let file = fixture.local(
        "c.xml",
        format!(
            "<configuration>{}{}</configuration>",
            property("a"),
            property("b")
        ),
    );
    let (conf, _) = apply(&["-Da=line", "-conf", &file]);
    assert_eq!(
        [conf.get_raw("a"), conf.get_raw("b")],
        [Some("line"), Some("file")]
    );
}

#[test]
fn repeated_lists_add_up() {
    let (conf, _) = apply(&[
        "-files",
        "a,b#c",
        "-files",
        "d",
        "-archives",
        "e.zip",
        "-libjars",
        "f.jar",
    ]);
    let lists = ["tmpfiles", "tmparchives", "tmpjars"].map(|key| conf.get_raw(key).unwrap());
    assert_eq!(lists, ["a,b#c,d", "e.zip", "f.jar"]);
}

#[test]
fn jt_chooses_where_jobs_run() {
    let (conf, _) = apply(&["-jt", "rm:8032"]);
    assert_eq!(conf.get_raw("mapreduce.framework.name"), Some("yarn"));
    assert_eq!(
        conf.get_raw("yarn.resourcemanager.address"),
        Some("rm:8032")
    );
    let (conf, _) = apply(&["-jt", "rm:8032", "-jt", "LOCAL"]);
    assert_eq!(conf.get_raw("mapreduce.framework.name"), Some("local"));
}

#[test]
fn an_option_without_its_value_is_refused() {
    for (args, message) in [
        (&["-conf"][..], "-conf must be followed by FILE"),
        (&["-D", "key", "value"], "-D must be followed by KEY=VALUE"),
        (&["-Dkey"], "-D must be followed by KEY=VALUE"),
        (&["-D", "=value"], "-D must be followed by KEY=VALUE"),
        (
            &["-files", ""],
            "-files must be followed by PATH[#LINK],...",
        ),
    ] {
        assert_eq!(
            GenericOptions::parse(args).err().unwrap().to_string(),
            message
        );
    }
}

#[test]
fn a_token_file_reaches_the_user() {
    let mut credentials = Credentials::new();
    credentials.add_secret("alias", "value");
    let fixture = Fixture::new();
    let file = fixture.local("tokens", credentials.to_bytes(TokenFileFormat::Writable));
    let (options, _) = GenericOptions::parse(["-tokenCacheFile", &file]).unwrap();
    let environment = Environment::new().with_var("HADOOP_USER_NAME", "bob");
    let context = options
        .load(&environment, FileSystemRegistry::default())
        .unwrap();
    assert_eq!(context.user.name(), "bob");
    assert_eq!(
        context.user.credentials().secret("alias"),
        Some(&b"value"[..])
    );
}
