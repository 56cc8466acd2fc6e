use std::fs;
use std::os::unix::fs::symlink;

use howdah_conf::Configuration;
use howdah_fs::{FileSystemExt, Path};
use howdah_splits::{Error, Planner};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::{memory, path};

fn conf(settings: &[(&str, &str)]) -> Configuration {
    let mut conf = Configuration::new();
    for (key, value) in settings {
        conf.set(&format!("mapreduce.input.fileinputformat.{key}"), value);
    }
    conf
}

#[test]
fn the_order_is_depth_first_with_any_number_of_threads() {
    let (store, file_systems) = memory();
    let mut rng = SmallRng::seed_from_u64(1);
    let mut trails = Vec::from_iter((0..500).map(|file| {
        let mut trail =
            Vec::from_iter((0..rng.random_range(0..5)).map(|_| rng.random_range(0..6).to_string()));
        trail.push(format!("{}.{file}", rng.random_range(0..6)));
        trail
    }));
    trails.sort();
    let expected = Vec::from_iter(
        trails
            .iter()
            .map(|trail| path("mem://fs/in").child(trail.join("/"))),
    );
    expected
        .iter()
        .for_each(|file| store.write(file, b"").unwrap());

    for threads in ["1", "7"] {
        let conf = conf(&[
            ("input.dir.recursive", "true"),
            ("list-status.num-threads", threads),
        ]);
        for input in ["/in", "/in/*"] {
            let listed = Planner::new(&conf, &file_systems)
                .inputs(vec![path(input)])
                .list()
                .unwrap();
            assert_eq!(
                Vec::from_iter(listed.into_iter().map(|status| status.path)),
                expected
            );
        }
    }
}

#[test]
fn large_and_small_directories_are_planned_in_order() {
    let (store, file_systems) = memory();
    let mut expected = Vec::new();
    for (directory, files) in [3, 600, 1, 0, 300, 300, 300, 1100, 2]
        .into_iter()
        .enumerate()
    {
        let directory = path("mem://fs/in").child(directory.to_string());
        store.create_dir_all(&directory).unwrap();
        expected.extend((0..files).map(|file| directory.child(format!("{file:04}"))));
        expected.push(directory.with_suffix(".txt"));
    }
    for file in &expected {
        store.write(file, b"text").unwrap();
    }
    let conf = conf(&[]);
    let planner = Planner::new(&conf, &file_systems).inputs(vec![path("/in/*")]);
    let plan = planner.plan().unwrap();
    let planned = plan.iter().map(|(split, _)| split.files()[0].path.clone());
    assert_eq!(Vec::from_iter(planned), expected);
    assert_eq!(plan.input_files(), Some(expected.len()));
}

#[test]
fn a_filter_applies_to_files_and_directories() {
    let (store, file_systems) = memory();
    for file in ["/in/a", "/in/b.tmp", "/in/c.tmp/d", "/in/e/f"] {
        store.write(&path(file), b"").unwrap();
    }
    let mut conf = conf(&[("input.dir.recursive", "true"), ("inputdir", "/in")]);
    conf.set("mapreduce.input.pathFilter.class", "com.example.NoTmp");

    let listed = Planner::new(&conf, &file_systems)
        .filter(|path| !path.name().ends_with(b".tmp"))
        .list()
        .unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|status| status.path.name())),
        [b"a", b"f"]
    );
    assert!(
        Planner::new(&conf, &file_systems)
            .list()
            .unwrap_err()
            .to_string()
            .contains("com.example.NoTmp")
    );
}

#[test]
fn a_link_that_loops_or_dangles_is_named() {
    let scratch = tempfile::tempdir().unwrap();
    let (_, file_systems) = memory();
    let conf = conf(&[("input.dir.recursive", "true")]);
    for (name, target, cause) in [
        ("loop", "..", "leads back"),
        ("dangling", "nowhere", "cannot be followed"),
    ] {
        let input = scratch.path().join(name);
        fs::create_dir_all(input.join("sub")).unwrap();
        symlink(target, input.join("sub/link")).unwrap();
        let error = Planner::new(&conf, &file_systems)
            .inputs(vec![Path::from_local(input).unwrap()])
            .list()
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(&format!("{name}/sub/link ")) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_plan_past_the_limit_is_refused_before_it_is_made() {
    let (store, file_systems) = memory();
    store.write(&path("/huge"), b"").unwrap();
    store.set_len(&path("/huge"), 1 << 60).unwrap();
    let conf = conf(&[("split.maxsize", "1"), ("inputdir", "/huge")]);
    let planner = Planner::new(&conf, &file_systems);
    for outcome in [planner.plan(), planner.plan_combined()] {
        assert!(matches!(
            outcome,
            Err(Error::TooManySplits { limit: 50_000_000 })
        ));
    }
}
