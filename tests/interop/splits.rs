//! Split plans and split files beside Hadoop's, on random trees.

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_formats::{FormatContext, input_format};
use howdah_fs::{
    FileSystem, FileSystemExt, FileSystemRegistry, FileSystems, MemoryFileSystem, Path, Replica,
};
use howdah_security::User;
use howdah_splits::{
    Api, FileSplit, META_INFO_FILE_NAME, SPLIT_FILE_NAME, Split, SplitFile, SplitPlan,
};
use howdah_tests::{case_numbers, oracle, rng};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

const FORMATS: [&str; 5] = [
    "mapreduce.lib.input.TextInputFormat",
    "mapreduce.lib.input.CombineTextInputFormat",
    "mapreduce.lib.input.SequenceFileInputFormat",
    "mapred.TextInputFormat",
    "mapred.lib.CombineTextInputFormat",
];

/// Fills `store`, and describes it for the oracle. Lengths are a few blocks of `unit` bytes.
fn random_tree(rng: &mut StdRng, store: &MemoryFileSystem, unit: u64) -> Vec<Value> {
    let racks = rng.random_range(0..4);
    let hosts = Vec::from_iter((0..rng.random_range(1..30)).map(|host| match racks {
        0 => format!("{}/node{host}", Replica::DEFAULT_RACK),
        _ => format!("/rack{}/node{host}.example.com", host % racks),
    }));
    let mut paths = vec!["/in/first".to_owned()];
    for index in 0..rng.random_range(0..12) {
        let [directory, prefix, suffix] = [
            &["", "", "", "a/", "a/b/", "_logs/"][..],
            &["f", "f", "F é", ".", "_"],
            &["", "", ".gz", ".bz2"],
        ]
        .map(|choices| choices.choose(rng).unwrap());
        paths.push(format!("/in/{directory}{prefix}{index}{suffix}"));
    }
    let describe = |path: String| {
        let block_size = unit * rng.random_range(1..=2);
        let length = [
            0,
            block_size,
            block_size * 11 / 10,
            rng.random_range(1..unit * 8),
            rng.random_range(1..unit * 8),
        ];
        let length = *length.choose(rng).unwrap();
        let copies = rng.random_range(0..=3);
        let placement = Vec::from_iter((0..4).map(|_| Vec::from_iter(hosts.sample(rng, copies))));

        let file = Path::new(&path).unwrap();
        store.write(&file, b"").unwrap();
        store.set_len(&file, length).unwrap();
        let replicas = placement
            .iter()
            .map(|hosts| hosts.iter().map(|host| Replica::at(host)).collect());
        store
            .set_blocks(&file, block_size, replicas.collect())
            .unwrap();
        json!({"path": path, "length": length, "block_size": block_size, "hosts": placement})
    };
    paths.into_iter().map(describe).collect()
}

fn random_settings(rng: &mut StdRng, format: &str, unit: u64) -> Value {
    let is_new_api = format.contains(".mapreduce.");
    let mut settings = json!({
        "mapred.mapper.new-api": is_new_api,
        "mapreduce.job.maps": rng.random_range(0..30),
        "mapreduce.job.max.split.locations": rng.random_range(2..20),
    });
    settings[if is_new_api {
        "mapreduce.job.inputformat.class"
    } else {
        "mapred.input.format.class"
    }] = format.into();
    let mut set = |key: &str, value: Value| {
        settings[format!("mapreduce.input.fileinputformat.{key}")] = value
    };
    set(
        "inputdir",
        json!(["/in", "/in/*", "/in/f*,/in"].choose(rng)),
    );
    // Hadoop's SequenceFile format takes any directory that it does not enter for a MapFile.
    set(
        "input.dir.recursive",
        json!(format.contains("Sequence") || rng.random()),
    );
    set("input.dir.nonrecursive.ignore.subdirs", json!(true));
    let mut sizes = [(); 3].map(|()| rng.random_range(unit / 4..unit * 4));
    sizes.sort();
    let keys = [
        "split.minsize.per.node",
        "split.minsize.per.rack",
        "split.maxsize",
    ];
    for (key, size) in keys
        .into_iter()
        .zip(sizes)
        .chain([("split.minsize", rng.random_range(0..unit * 4))])
    {
        if rng.random_bool(0.6) {
            set(key, json!(size));
        }
    }
    settings
}

struct Case {
    question: Value,
    store: MemoryFileSystem,
    context: FormatContext,
    plan: SplitPlan,
    directory: Path,
}

/// Plans a random case, and writes its split files into `ours` below `directory`.
fn random_case(rng: &mut StdRng, directory: std::path::PathBuf) -> Case {
    let store = MemoryFileSystem::new(&Path::new("mem://fs").unwrap(), "alice");
    let format = format!("org.apache.hadoop.{}", FORMATS.choose(rng).unwrap());
    let unit = *[100, 70_000, 3 << 30].choose(rng).unwrap();
    let question = json!({"tree": random_tree(rng, &store, unit), "conf": random_settings(rng, &format, unit), "format": format, "directory": directory});

    let mut conf = Configuration::with_defaults();
    conf.set("fs.defaultFS", "mem://fs");
    for (key, value) in question["conf"].as_object().unwrap() {
        conf.set(
            key,
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from),
        );
    }
    let mut registry = FileSystemRegistry::default();
    registry.mount(Arc::new(store.clone()));
    let context = FormatContext {
        file_systems: FileSystems::new(registry, conf.clone(), User::remote("alice").unwrap()),
        conf,
    };
    let mut plan = input_format(&context.conf).unwrap().plan(&context).unwrap();
    let directory = Path::from_local(directory).unwrap();
    plan.write(
        &*context.file_systems.local().unwrap(),
        &directory.child("ours"),
        &context.conf,
    )
    .unwrap();
    Case {
        question,
        store,
        context,
        plan,
        directory,
    }
}

/// For each of `hosts`, the bytes of `split` in its rack and, if all hosts share a rack, on it. Hadoop's old
/// interface ranks hosts by these and breaks ties by chance.
fn merits(
    store: &MemoryFileSystem,
    split: &FileSplit,
    hosts: &[String],
) -> Vec<(u64, Option<u64>)> {
    let blocks = store
        .block_locations(&store.status(&split.path).unwrap())
        .unwrap();
    let replicas = Vec::from_iter(blocks.iter().flat_map(|block| block.replicas.iter()));
    let bytes_on = |holds: &dyn Fn(&Replica) -> bool| {
        let held = blocks
            .iter()
            .filter(|block| block.replicas.iter().any(holds));
        held.map(|block| {
            (block.offset + block.len)
                .min(split.start + split.len)
                .saturating_sub(block.offset.max(split.start))
        })
        .sum()
    };
    let merit = |host: &String| {
        let rack = &replicas
            .iter()
            .find(|replica| replica.host == *host)
            .unwrap()
            .rack;
        let is_only_rack = replicas.iter().all(|replica| replica.rack == *rack);
        (
            bytes_on(&|replica| replica.rack == *rack),
            is_only_rack.then(|| bytes_on(&|replica| replica.host == *host)),
        )
    };
    hosts.iter().map(merit).collect()
}

#[test]
fn both_write_the_same_split_files_and_read_each_others() {
    let mut rng = rng();
    let scratch = tempfile::tempdir().unwrap();
    let cases = Vec::from_iter(
        case_numbers(600)
            .map(|index| random_case(&mut rng, scratch.path().join(index.to_string()))),
    );
    let answers = oracle(
        "SplitsOracle",
        &Vec::from_iter(cases.iter().map(|case| case.question.clone())),
    );

    for (
        Case {
            question,
            store,
            context,
            plan,
            directory,
        },
        read_by_hadoop,
    ) in cases.iter().zip(answers)
    {
        assert!(read_by_hadoop.is_array(), "{question}: {read_by_hadoop}");
        let local = context.file_systems.local().unwrap();
        let [ours, theirs] = ["ours", "theirs"]
            .map(|name| SplitFile::open(&*local, &directory.child(name)).unwrap());
        assert_eq!(
            [theirs.len(), read_by_hadoop.as_array().unwrap().len()],
            [plan.len(); 2],
            "{question}"
        );

        let mut has_ties = false;
        for (index, (split, _)) in plan.iter().enumerate() {
            let (our_hosts, their_hosts) =
                (ours.hosts(index).unwrap(), theirs.hosts(index).unwrap());
            assert_eq!(
                read_by_hadoop[index],
                json!({"text": split.to_string(), "length": split.len(), "hosts": our_hosts}),
                "{question}"
            );
            assert_eq!(theirs.get(index).unwrap(), split, "{question}");
            match &split {
                Split::File(file) if plan.api() == Api::Old && our_hosts != their_hosts => {
                    assert_eq!(
                        merits(store, file, &our_hosts),
                        merits(store, file, &their_hosts),
                        "{split} of {question}"
                    );
                    has_ties = true;
                }
                _ => assert_eq!(our_hosts, their_hosts, "{split} of {question}"),
            }
        }
        let is_same = |name| {
            local.read(&directory.child("ours").child(name)).unwrap()
                == local.read(&directory.child("theirs").child(name)).unwrap()
        };
        assert!(
            is_same(SPLIT_FILE_NAME) && (has_ties || is_same(META_INFO_FILE_NAME)),
            "{question}"
        );
    }
}
