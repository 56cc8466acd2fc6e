use std::fs;
use std::path::Path;
use std::time::Duration;

use howdah_conf::{Configuration, Environment, NoticeKind, Resource, TimeUnit};
use tempfile::TempDir;

use crate::document;

fn directory(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    directory
}

fn load(variable: &str, path: &Path) -> howdah_conf::Result<Configuration> {
    Configuration::load(&Environment::new().with_var(variable, path.to_str().unwrap()))
}

#[test]
fn each_site_file_follows_its_own_defaults() {
    let site = directory(&[
        (
            "core-site.xml",
            &document(&[
                ("fs.defaultFS", "hdfs://nn"),
                ("mapreduce.job.maps", "9"),
                ("a", "core"),
            ]),
        ),
        ("hadoop-site.xml", &document(&[("b", "old")])),
        ("mapred-site.xml", &document(&[("a", "mapred")])),
        ("yarn-site.xml", &document(&[("a", "yarn")])),
        ("hdfs-site.xml", &document(&[("a", "hdfs")])),
    ]);
    let conf = load("HADOOP_CONF_DIR", site.path()).unwrap();
    assert_eq!(conf.get_raw("fs.defaultFS"), Some("hdfs://nn"));
    assert_eq!(conf.get_raw("b"), Some("old"));
    assert_eq!(conf.get_raw("mapreduce.job.maps"), Some("2"));
    let history: Vec<_> = conf
        .history("a")
        .iter()
        .filter_map(|setting| setting.value())
        .collect();
    assert_eq!(history, ["core", "mapred", "yarn", "hdfs"]);
    assert!(
        conf.origin("a")
            .unwrap()
            .to_string()
            .ends_with("/hdfs-site.xml:2")
    );
    let [notice] = conf.notices() else {
        panic!("{:?}", conf.notices())
    };
    assert!(
        notice.kind == NoticeKind::Deprecated && notice.origin.name().ends_with("hadoop-site.xml")
    );
}

#[test]
fn the_directory_comes_from_the_environment() {
    let home = directory(&[("etc/hadoop/core-site.xml", &document(&[("a", "1")]))]);
    assert_eq!(
        load("HADOOP_HOME", home.path()).unwrap().get_raw("a"),
        Some("1")
    );
    let absent = home.path().join("absent");
    assert_eq!(
        load("HADOOP_HOME", &absent)
            .unwrap()
            .get_raw("mapreduce.framework.name"),
        Some("local")
    );
    assert!(
        load("HADOOP_CONF_DIR", &absent)
            .unwrap_err()
            .to_string()
            .contains("absent (HADOOP_CONF_DIR)")
    );
}

#[test]
fn a_site_file_that_links_to_nothing_is_an_error() {
    let site = directory(&[]);
    std::os::unix::fs::symlink("gone.xml", site.path().join("core-site.xml")).unwrap();
    assert!(
        load("HADOOP_CONF_DIR", site.path())
            .unwrap_err()
            .to_string()
            .contains("core-site.xml")
    );
}

#[test]
fn included_and_external_text_is_read_from_beside_the_resource() {
    let site = directory(&[
        (
            "main.xml",
            "<!DOCTYPE c [<!ENTITY d SYSTEM 'sub/d.txt'>]><c><include href='sub/one.xml'/><property><name>d</name><value>&d;</value></property></c>",
        ),
        ("sub/d.txt", "<?xml version='1.0'?>external"),
        ("sub/one.xml", "<c><include href='two.xml'/></c>"),
        ("sub/two.xml", &document(&[("a", "inner")])),
        ("two.xml", &document(&[("a", "outer")])),
    ]);
    let mut conf = Configuration::new().with_environment(Environment::new());
    conf.add_resource(site.path().join("main.xml")).unwrap();
    assert_eq!(
        conf.iter().collect::<Vec<_>>(),
        [("a", "outer"), ("d", "external")]
    );
    assert_eq!(
        conf.origin("a").unwrap().to_string(),
        format!("{}/two.xml:2", site.path().display())
    );
    assert!(
        conf.notices()
            .iter()
            .any(|notice| notice.kind == NoticeKind::Include)
    );
}

#[test]
fn a_restricted_resource_reads_nothing_else() {
    let site = directory(&[("private.xml", &document(&[("a", "1")]))]);
    let private = site.path().join("private.xml").display().to_string();
    let environment = Environment::new()
        .with_var("V", "x")
        .with_property("p", "y");
    let mut conf = Configuration::new().with_environment(environment);
    for xml in [
        format!("<c><include href='{private}'/></c>"),
        format!("<!DOCTYPE c [<!ENTITY e SYSTEM 'file://{private}'>]><c>&e;</c>"),
    ] {
        conf.clone()
            .add(Resource::xml("theirs.xml", &*xml))
            .unwrap();
        let error = conf
            .add(Resource::xml("theirs.xml", xml).restricted())
            .unwrap_err();
        assert!(error.to_string().contains("restricted"), "{error}");
    }
    conf.add(
        Resource::xml("theirs.xml", document(&[("v", "${env.V}"), ("q", "${p}")])).restricted(),
    )
    .unwrap();
    assert_eq!(conf.get("v").unwrap().unwrap(), "${env.V}");
    assert_eq!(conf.get("q").unwrap().unwrap(), "${p}");
}

#[test]
fn a_file_saved_on_windows_reads_as_a_clean_one() {
    let clean = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}",
        document(&[("a", "é\n€"), ("b", "2")])
    );
    let crlf = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
    let wide: Vec<u8> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let declared = clean.replace("UTF-8", "windows-1252");
    let (legacy, _, _) = encoding_rs::WINDOWS_1252.encode(&declared);
    for bytes in [crlf.as_bytes(), &wide, &legacy] {
        let conf = Configuration::from_xml("site.xml", bytes).unwrap();
        assert_eq!(conf.iter().collect::<Vec<_>>(), [("a", "é\n€"), ("b", "2")]);
        assert_eq!(conf.origin("b").unwrap().line(), Some(5));
    }
}

#[test]
fn a_key_deprecated_late_keeps_its_value() {
    let mut conf =
        Configuration::from_xml("site.xml", document(&[("old", "1")]).as_bytes()).unwrap();
    conf.deprecate("old", &["new"]);
    assert_eq!(
        (conf.get_raw("old"), conf.get_raw("new")),
        (Some("1"), Some("1"))
    );
}

#[test]
fn addresses_and_durations() {
    let mut conf = Configuration::with_defaults();
    conf.set("yarn.resourcemanager.hostname", "rm1");
    let address = |conf: &Configuration, key| conf.get_address(key, 80).map(Option::unwrap).ok();
    assert_eq!(
        address(&conf, "yarn.resourcemanager.address"),
        Some(("rm1".to_owned(), 8032))
    );
    for (text, expected) in [
        (" host\n", Some(("host", 80))),
        ("hdfs://nn:8020/user", Some(("nn", 8020))),
        ("[::1]:9", Some(("::1", 9))),
        ("host:port", None),
        ("${nope}:1", None),
    ] {
        conf.set("k", text);
        assert_eq!(
            address(&conf, "k"),
            expected.map(|(host, port)| (host.to_owned(), port)),
            "{text}"
        );
    }
    conf.set("k", "1500ms, 2");
    assert_eq!(
        conf.get_durations("k", TimeUnit::Minutes).unwrap(),
        [Duration::from_millis(1500), Duration::from_secs(120)]
    );
    conf.set("k", "-1");
    conf.get_duration("k", Duration::ZERO, TimeUnit::Seconds)
        .unwrap_err();
    conf.get_bytes("k", 0).unwrap_err();
}
