use howdah_fs::{Error, FileSystem, FileSystemExt, MemoryFileSystem, Path, Result};
use serde_json::json;

use crate::{memory, path, vectors};

fn tree<'a>(entries: impl IntoIterator<Item = &'a str>) -> MemoryFileSystem {
    let store = memory();
    for entry in entries {
        if entry.ends_with('/') {
            store.create_dir(&path(entry), None)
        } else {
            store.write(&path(entry), b"")
        }
        .unwrap();
    }
    store
}

fn glob(store: &MemoryFileSystem, pattern: &str) -> Result<Option<Vec<String>>> {
    let found = store.glob(&Path::new(pattern)?)?;
    Ok(found.map(|found| {
        found
            .iter()
            .map(|status| String::from_utf8_lossy(status.path.path()).into())
            .collect()
    }))
}

#[test]
fn matches_as_hadoop_does() {
    for case in vectors("glob") {
        let store = tree(
            case["tree"]
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| entry.as_str().unwrap()),
        );
        let found = glob(&store, case["pattern"].as_str().unwrap());
        match case["name"].as_str().unwrap() {
            // Hadoop lists one file twice.
            "glob: overlapping alternatives with slashes" => {
                assert_eq!(found.unwrap().unwrap(), ["/d/s1/f", "/d/s1/t"])
            }
            // Hadoop cannot list a directory that holds such a name.
            "glob: a directory entry holds a colon" => {
                assert_eq!(found.unwrap().unwrap(), ["/d/12:30", "/d/a"])
            }
            name if case["error"].is_string() => assert!(
                matches!(found, Err(Error::InvalidGlob { .. })),
                "{name}: {found:?}"
            ),
            name => assert_eq!(json!(found.unwrap()), case["expect"], "{name}"),
        }
    }
}

#[test]
fn a_pattern_without_matches_finds_the_file_of_that_name() {
    let store = tree([
        "/d/report[1].txt",
        "/d/a{b",
        r"/d/x\y",
        "/run[2]/part-0",
        "/both/a[1]",
        "/both/a1",
    ]);
    for name in ["/d/report[1].txt", "/d/a{b", r"/d/x\y"] {
        assert_eq!(glob(&store, name).unwrap().unwrap(), [name]);
    }
    assert_eq!(
        glob(&store, "/run[2]/part-*").unwrap().unwrap(),
        ["/run[2]/part-0"]
    );
    assert_eq!(glob(&store, "/both/a[1]").unwrap().unwrap(), ["/both/a1"]);
}

#[test]
fn the_working_directory_is_not_a_pattern() {
    let store = MemoryFileSystem::new(&path("mem://fs"), "a[1]");
    for file in ["/user/a[1]/mine", "/user/a1/theirs"] {
        store.write(&path(file), b"").unwrap();
    }
    assert_eq!(glob(&store, "*").unwrap().unwrap(), ["/user/a[1]/mine"]);
}

#[test]
fn a_wildcard_takes_a_byte_that_is_not_utf8() {
    let (store, file) = (memory(), path("/d").child(b"caf\xe9.txt"));
    store.write(&file, b"").unwrap();
    for pattern in [path("/d/caf?.txt"), path("/d").child(b"*\xe9*")] {
        assert_eq!(
            store.glob(&pattern).unwrap().unwrap()[0].path.path(),
            file.path()
        );
    }
}

#[test]
fn costly_patterns_are_answered_or_refused() {
    let store = tree([format!("/{}", "a".repeat(200)).as_str()]);
    for pattern in ["*a".repeat(60) + "b", "{a,aa}".repeat(60) + "b"] {
        assert_eq!(glob(&store, &format!("/{pattern}")).unwrap(), Some(vec![]));
    }
    for (pattern, limit) in [
        ("{a/,b/}".repeat(40), "100,000 alternatives"),
        ("{".repeat(100_000), "100 deep"),
    ] {
        assert!(
            glob(&store, &format!("/{pattern}"))
                .unwrap_err()
                .to_string()
                .contains(limit)
        );
    }
}
