use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use howdah_fs::Path;
use serde_json::{Value, json};

use crate::{path, vectors};

fn field(case: &Value, name: &str) -> howdah_fs::Result<Path> {
    Path::new(case[name].as_str().unwrap())
}

#[test]
fn parses_as_hadoop_does() {
    for case in vectors("parse") {
        let Ok(parsed) = field(&case, "path") else {
            assert!(case["error"].is_string(), "{case}");
            continue;
        };
        let mut expected = case["expect"].clone();
        expected.as_object_mut().unwrap().remove("depth");
        // Java remembers an empty authority in the URI alone; both spellings are the same path.
        expected["uri"] = expected["uri"].as_str().unwrap().replace("///", "/").into();
        let actual = json!({
            "string": parsed.to_string(),
            "scheme": parsed.scheme(),
            "authority": parsed.authority(),
            "path": str::from_utf8(parsed.path()).unwrap(),
            "uri": parsed.to_uri(),
            "name": str::from_utf8(parsed.name()).unwrap(),
            "parent": parsed.parent().map(|parent| parent.to_string()),
            "absolute": parsed.is_absolute(),
        });
        assert_eq!(actual, expected, "{}", case["name"]);
        assert_eq!(parsed.depth(), case["expect"]["depth"], "{}", case["name"]);
    }
}

#[test]
fn joins_as_hadoop_does() {
    for case in vectors("join") {
        let joined = field(&case, "child")
            .map(|child| field(&case, "parent").unwrap().join(&child).to_string());
        assert_eq!(
            joined.ok().as_deref(),
            case["expect"].as_str(),
            "{}",
            case["name"]
        );
    }
}

#[test]
fn qualifies_as_hadoop_does() {
    for case in vectors("qualify") {
        let [path, root, working_directory] =
            ["path", "default_fs", "working_dir"].map(|name| field(&case, name).unwrap());
        assert_eq!(
            path.qualify(&root, &working_directory).to_string(),
            case["expect"],
            "{}",
            case["name"]
        );
    }
}

#[test]
fn any_name_survives_as_text_uri_and_bytes() {
    let names: [&[u8]; 6] = [
        b"caf\xe9",
        b"\xff\xfe\x80",
        "\u{10FFE9}".as_bytes(),
        b"12:30 a,b",
        b"%41#?",
        "é\u{a0}".as_bytes(),
    ];
    for name in names {
        let original = path("file:/data").child(name);
        assert_eq!(original.name(), name);
        assert_eq!(Path::new(original.to_string()).unwrap(), original);
        assert_eq!(Path::from_uri(&original.to_uri()).unwrap(), original);
        assert_eq!(Path::from_bytes(original.as_bytes()).unwrap(), original);
        assert_eq!(
            Path::from_local(original.to_local().unwrap()).unwrap(),
            original
        );
    }
    assert_eq!(
        Path::new(OsStr::from_bytes(b"/caf\xe9")).unwrap().name(),
        b"caf\xe9"
    );
}

#[test]
fn a_child_is_never_a_scheme_or_a_root() {
    assert_eq!(path("/a").child("/b/./c").to_string(), "/a/b/c");
    assert_eq!(path(".").child("a:b").to_string(), "./a:b");
    assert_eq!(path("hdfs://nn").child("a").to_string(), "hdfs://nn/a");
    assert_eq!(path("/").child("a").with_suffix(".gz").to_string(), "/a.gz");
}

#[test]
fn containment_goes_by_whole_components() {
    let file = path("hdfs://nn/a/bc/d");
    assert_eq!(file.strip_prefix(&path("HDFS://NN/a")), Some(&b"bc/d"[..]));
    assert_eq!(file.strip_prefix(&path("hdfs://nn/")), Some(&b"a/bc/d"[..]));
    assert!(file.starts_with(&file));
    for outside in [
        "hdfs://nn/a/b",
        "hdfs://other/a",
        "/a",
        "hdfs://nn/a/bc/d/e",
    ] {
        assert!(!file.starts_with(&path(outside)), "{outside}");
    }
}

#[test]
fn a_percent_sign_in_an_authority_survives_as_a_uri() {
    let path = Path::new("hdfs://[fe80::1%80]:8020/100%").unwrap();
    assert_eq!(path.to_uri(), "hdfs://[fe80::1%80]:8020/100%25");
    assert_eq!(Path::from_uri(&path.to_uri()).unwrap(), path);
}
