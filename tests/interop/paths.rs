//! Paths and globs beside Hadoop's, on random cases.

use howdah_fs::{FileSystemExt, MemoryFileSystem, Path};
use howdah_tests::{case_numbers, oracle, rng};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

fn random_text(rng: &mut StdRng, pieces: &[&str], most: usize) -> String {
    (0..rng.random_range(1..=most))
        .map(|_| *pieces.choose(rng).unwrap())
        .collect()
}

fn random_path(rng: &mut StdRng) -> String {
    let start = [
        "",
        "",
        "./",
        "/",
        "/",
        "file:/",
        "file:///",
        "hdfs://nn:8020/",
        "S3A://Bucket/",
        "//host/",
    ]
    .choose(rng)
    .unwrap();
    let name = |rng: &mut StdRng| match rng.random_range(0..8) {
        0 => ".".into(),
        1 => "..".into(),
        _ => random_text(
            rng,
            &[
                "a", "B", ".x", " ", "%", "%20", "#", "?", "é", "\u{2003}", "😀", "*", "[", "\\",
                ",", "+", "@", "~",
            ],
            3,
        ),
    };
    let mut path = format!("{start}{}", name(rng));
    for _ in 0..rng.random_range(0..4) {
        path += ["/", "/", "//", "/a:b/"].choose(rng).unwrap();
        path += &name(rng);
    }
    if rng.random_bool(0.2) {
        path + "/"
    } else {
        path
    }
}

/// Hadoop's errors match any error of ours.
fn assert_agrees(case: &Value, ours: howdah_fs::Result<Value>, theirs: &Value) {
    assert_eq!(
        ours.as_ref().ok(),
        Some(theirs).filter(|theirs| theirs.get("error").is_none()),
        "{case}: {ours:?} and {theirs}"
    );
}

#[test]
fn paths_are_parsed_joined_and_qualified_alike() {
    let mut rng = rng();
    let cases = Vec::from_iter(
        case_numbers(5000)
            .map(|_| json!({"path": random_path(&mut rng), "parent": random_path(&mut rng)})),
    );
    let answer = |case: &Value| {
        let (path, parent) = (
            Path::new(case["path"].as_str().unwrap())?,
            Path::new(case["parent"].as_str().unwrap())?,
        );
        Ok(json!({
            "string": path.to_string(),
            "uri": path.to_uri(),
            "name": str::from_utf8(path.name()).unwrap(),
            "parent": path.parent().map(|parent| parent.to_string()),
            "depth": path.depth(),
            "joined": parent.join(&path).to_string(),
            "qualified": path.qualify(&Path::new("hdfs://nn:8020")?, &Path::new("hdfs://nn:8020/user/alice")?).to_string(),
        }))
    };
    for (case, theirs) in cases.iter().zip(oracle("PathsOracle", &cases)) {
        assert_agrees(case, answer(case), &theirs);
    }
}

#[test]
fn hadoop_reads_our_uris() {
    let mut rng = rng();
    let paths =
        Vec::from_iter(case_numbers(2000).map(|_| Path::new(random_path(&mut rng)).unwrap()));
    let cases = Vec::from_iter(paths.iter().map(|path| json!({"uri": path.to_uri()})));
    assert_eq!(
        oracle("PathsOracle", &cases),
        Vec::from_iter(paths.iter().map(Path::to_string))
    );
}

#[test]
fn globs_find_the_same_files_in_the_same_order() {
    const LETTERS: [&str; 9] = ["a", "a", "b", "B", "_", " ", "é", "😀", "\u{ff5e}"];
    const PATTERNS: [&str; 24] = [
        "*",
        "*",
        "*",
        "*",
        "?",
        "?",
        "a",
        "b",
        " ",
        "é",
        "/",
        "/",
        "/*",
        "[ab]",
        "[^a]",
        "[!a-b]",
        "[]a]",
        "[_-é]",
        "{a,b}",
        "{,a}",
        "{a/*,{b,?}}",
        "{*/a,*}",
        r"\_",
        "}",
    ];
    let mut rng = rng();
    let mut random_case = || {
        let store = MemoryFileSystem::new(&Path::new("mem://fs").unwrap(), "alice");
        let mut tree = Vec::new();
        for _ in 0..25 {
            let names = Vec::from_iter(
                (0..rng.random_range(1..=3)).map(|_| random_text(&mut rng, &LETTERS, 2)),
            );
            let path = format!("/user/alice/{}", names.join("/"));
            // A name that is already a directory, or below a file, is left out.
            if store.write(&Path::new(&path).unwrap(), b"").is_ok() {
                tree.push(json!({"path": path, "length": 0, "block_size": 1}));
            }
        }
        let start = ["./", "/user/alice/", "mem://fs/*/alice/"]
            .choose(&mut rng)
            .unwrap();
        let malformed = if rng.random_bool(0.03) {
            ["[a", "{a", "[b-a]", "\\"].choose(&mut rng).unwrap()
        } else {
            ""
        };
        (
            json!({"tree": tree, "malformed": malformed, "pattern": format!("{start}{}{malformed}", random_text(&mut rng, &PATTERNS, 4))}),
            store,
        )
    };
    let (cases, stores): (Vec<_>, Vec<_>) = case_numbers(1500).map(|_| random_case()).unzip();
    let mut matched = 0;
    for ((case, store), theirs) in cases.iter().zip(stores).zip(oracle("PathsOracle", &cases)) {
        let found = store.glob(&Path::new(case["pattern"].as_str().unwrap()).unwrap());
        let ours =
            found.map(|found| {
                json!(found.map(|found| Vec::from_iter(
                    found.iter().map(|status| status.path.to_string())
                )))
            });
        matched += usize::from(theirs.get(0).is_some());
        // Hadoop does not parse the rest of a pattern once nothing matches its start.
        if !(ours.is_err() && case["malformed"] != "" && theirs == json!([])) {
            assert_agrees(case, ours, &theirs);
        }
    }
    assert!(
        matched > cases.len() / 4,
        "only {matched} patterns matched anything"
    );
}
