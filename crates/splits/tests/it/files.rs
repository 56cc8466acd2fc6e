//! `job.split` and `job.splitmetainfo`.

use howdah_conf::Configuration;
use howdah_fs::{FileSystem, FileSystemExt, LocalFileSystem, MemoryFileSystem, Path};
use howdah_splits::{
    Api, Error, FileSplit, ForeignSplit, META_INFO_FILE_NAME, Result, SPLIT_FILE_NAME, Split,
    SplitFile, SplitPlan,
};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::{CONFORMANCE, conformance_json, items, memory, path, texts};

const NAMES: [&str; 2] = [SPLIT_FILE_NAME, META_INFO_FILE_NAME];

fn local() -> LocalFileSystem {
    LocalFileSystem::new(&Configuration::new()).unwrap()
}

fn described(split: &Value) -> Split {
    let stretch = |file: &Value, start: &Value, len: &Value| FileSplit {
        path: path(file.as_str().unwrap()),
        start: start.as_u64().unwrap(),
        len: len.as_u64().unwrap(),
    };
    match split["paths"].as_array() {
        Some(paths) => Split::Combined(
            (0..paths.len())
                .map(|i| stretch(&paths[i], &split["starts"][i], &split["lengths"][i]))
                .collect(),
        ),
        None => stretch(&split["path"], &split["start"], &split["length"]).into(),
    }
}

fn read_all(store: &dyn FileSystem, directory: &Path) -> Result<Vec<Split>> {
    let file = SplitFile::open(store, directory)?;
    (0..file.len()).map(|index| file.get(index)).collect()
}

/// Writes one split of each kind, biggest first.
fn write_assortment(store: &MemoryFileSystem, parts: u64) -> Vec<Split> {
    let stretch = |start| FileSplit {
        path: path("hdfs://nn/").child(b"caf\xe9"),
        start,
        len: 300,
    };
    let splits = vec![
        Split::Combined((0..parts).map(stretch).collect()),
        Split::Foreign(ForeignSplit {
            class: "com.example.Rows".into(),
            bytes: vec![1, 2, 3],
            len: 400,
        }),
        Split::File(stretch(1 << 40)),
    ];
    let mut plan = SplitPlan::new(Api::Old);
    splits
        .iter()
        .rev()
        .for_each(|split| plan.push(split.clone(), &["h1".into()]));
    plan.write(store, store.root(), &Configuration::new())
        .unwrap();
    splits
}

#[test]
fn hadoops_files_are_read_and_written_byte_for_byte() {
    let manifest = conformance_json("files/manifest.json");
    for (name, api) in [
        ("new-api", Api::New),
        ("old-api", Api::Old),
        ("combine", Api::New),
        ("empty", Api::New),
    ] {
        let fixture = manifest
            .iter()
            .find(|entry| entry["files"][0] == format!("splits-{name}/job.split"))
            .unwrap();
        let theirs = Path::from_local(format!("{CONFORMANCE}/files/splits-{name}")).unwrap();
        let file = SplitFile::open(&local(), &theirs).unwrap();
        assert_eq!(file.len(), items(&fixture["splits"]).count());

        let mut plan = SplitPlan::new(api);
        for (index, split) in items(&fixture["splits"]).enumerate() {
            let offset = split["offset_in_job_split"].as_u64().unwrap();
            assert_eq!(file.get(index).unwrap(), described(split));
            assert_eq!(file.offset(index).unwrap(), offset);
            assert_eq!(
                file.hosts(index).unwrap(),
                Vec::from_iter(texts(&split["hosts_in_metainfo"]))
            );
            assert_eq!(
                Split::read(&local(), &theirs.child(SPLIT_FILE_NAME), offset).unwrap(),
                described(split)
            );
            plan.push(
                described(split),
                &Vec::from_iter(texts(&split["hosts_given"]).map(String::from)),
            );
        }
        assert!(matches!(
            file.get(file.len()),
            Err(Error::NoSuchSplit { .. })
        ));

        let (ours, _) = memory();
        plan.write(&ours, ours.root(), &Configuration::new())
            .unwrap();
        for file in NAMES {
            assert_eq!(
                ours.read(&ours.root().child(file)).unwrap(),
                local().read(&theirs.child(file)).unwrap(),
                "{name}/{file}"
            );
        }
    }
}

#[test]
fn every_kind_of_split_is_found_by_index_and_by_offset() {
    let (store, _) = memory();
    let splits = write_assortment(&store, 10_000);
    assert_eq!(read_all(&store, store.root()).unwrap(), splits);

    let (file, job_split) = (
        SplitFile::open(&store, store.root()).unwrap(),
        store.root().child(SPLIT_FILE_NAME),
    );
    for (index, split) in splits.iter().enumerate() {
        let offset = file.offset(index).unwrap();
        assert_eq!(Split::read(&store, &job_split, offset).unwrap(), *split);
        assert!(matches!(
            Split::read(&store, &job_split, offset + 1),
            Err(Error::Corrupt { .. })
        ));

        let mut bytes = Vec::new();
        split.write_bytes(Api::New, &mut bytes);
        assert_eq!(Split::from_bytes(&bytes, split.len()).unwrap(), *split);
    }
    assert!(matches!(
        Split::read(&store, &job_split, u64::MAX),
        Err(Error::Corrupt { .. })
    ));
}

#[test]
fn a_split_is_read_without_its_neighbours() {
    let (store, _) = memory();
    let splits = write_assortment(&store, 2);
    let job_split = store.root().child(SPLIT_FILE_NAME);
    let last = SplitFile::open(&store, store.root())
        .unwrap()
        .offset(2)
        .unwrap() as usize;
    let mut bytes = store.read(&job_split).unwrap();
    bytes[7..last].fill(0xff);
    store.write(&job_split, &bytes).unwrap();

    let file = SplitFile::open(&store, store.root()).unwrap();
    assert_eq!(file.get(2).unwrap(), splits[2]);
    assert!(file.get(0).is_err());
}

#[test]
fn a_file_cut_short_or_extended_is_an_error_that_names_it() {
    let (store, _) = memory();
    for name in NAMES {
        write_assortment(&store, 2);
        let damaged = store.root().child(name);
        let whole = [store.read(&damaged).unwrap(), vec![0]].concat();
        for len in (0..=whole.len()).filter(|&len| len != whole.len() - 1) {
            store.write(&damaged, &whole[..len]).unwrap();
            let outcome = read_all(&store, store.root());
            assert!(
                matches!(&outcome, Err(Error::Corrupt { path, .. }) if *path == damaged),
                "{name} of {len} bytes: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_changed_byte_gives_an_error_or_splits_of_the_listed_lengths() {
    let (store, _) = memory();
    for name in NAMES {
        let splits = write_assortment(&store, 2);
        let damaged = store.root().child(name);
        let whole = store.read(&damaged).unwrap();
        for (position, value) in (0..whole.len())
            .flat_map(|position| [0, 0x7f, 0x80, 0x88, 0x8c, 0xff].map(|value| (position, value)))
        {
            let mut bytes = whole.clone();
            bytes[position] = value;
            store.write(&damaged, &bytes).unwrap();
            // The files have no checksum, so a changed path, start or foreign byte cannot be noticed.
            match read_all(&store, store.root()) {
                Ok(read) => assert_eq!(
                    [read[0].len(), read[2].len()],
                    [splits[0].len(), splits[2].len()],
                    "{name} at {position}"
                ),
                Err(error) => assert!(
                    matches!(error, Error::Corrupt { .. }),
                    "{name} at {position}: {error}"
                ),
            }
        }
    }
}

#[test]
fn an_empty_local_file_is_corrupt() {
    let scratch = tempfile::tempdir().unwrap();
    NAMES
        .iter()
        .for_each(|name| std::fs::write(scratch.path().join(name), "").unwrap());
    let error = SplitFile::open(&local(), &Path::from_local(scratch.path()).unwrap()).unwrap_err();
    assert!(
        error.to_string().contains("job.split is corrupt at byte 0"),
        "{error}"
    );
}

#[test]
fn a_failed_write_leaves_no_split_file() {
    let (store, _) = memory();
    store
        .write(
            &store.root().child(META_INFO_FILE_NAME).child("obstacle"),
            b"",
        )
        .unwrap();
    SplitPlan::new(Api::New)
        .write(&store, store.root(), &Configuration::new())
        .unwrap_err();
    assert!(!store.exists(&store.root().child(SPLIT_FILE_NAME)).unwrap());
}

#[test]
fn a_large_plan_with_runs_of_like_splits_equals_a_plain_list() {
    let (store, _) = memory();
    let mut rng = SmallRng::seed_from_u64(7);
    let (mut plan, mut plain) = (SplitPlan::new(Api::New), Vec::new());
    let mut next = FileSplit {
        path: path("/a"),
        start: 0,
        len: 10,
    };
    let mut hosts = Vec::new();
    for _ in 0..12_000 {
        match rng.random_range(0..20) {
            0 => next.path = path(&format!("/file{}", rng.random_range(0..200))),
            1 => next.start += 1,
            2 => next.len = rng.random_range(0..4),
            3 => hosts = vec![format!("host{}", rng.random_range(0..3))],
            _ => {}
        }
        plan.push(next.clone(), &hosts);
        plain.push((Split::File(next.clone()), hosts.clone()));
        next.start += next.len;
    }
    let listed = |plan: &SplitPlan| {
        Vec::from_iter(plan.iter().map(|(split, hosts)| (split, hosts.to_vec())))
    };
    assert!(listed(&plan) == plain);

    plan.write(&store, &path("/staging"), &Configuration::new())
        .unwrap();
    plain.sort_by_key(|(split, _)| std::cmp::Reverse(split.len()));
    assert!(listed(&plan) == plain);
    assert_eq!(
        plan.total_bytes(),
        plain.iter().map(|(split, _)| split.len()).sum::<u64>()
    );
    let file = SplitFile::open(&store, &path("/staging")).unwrap();
    for (index, (split, hosts)) in plain.iter().enumerate() {
        assert_eq!(plan.get(index), Some((split.clone(), &hosts[..])));
        assert_eq!(
            (&file.get(index).unwrap(), &file.hosts(index).unwrap()),
            (split, hosts)
        );
    }
    assert_eq!((plan.get(plain.len()), file.len()), (None, plain.len()));
}
