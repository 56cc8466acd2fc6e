//! Hadoop's recorded answers. NLine's are with its input format, which reads the files.

use howdah_conf::Configuration;
use howdah_fs::{FileSystem, FileSystemExt, MemoryFileSystem, Path, Replica};
use howdah_splits::{
    Api, FileSplit, Planner, Result, Split, SplitPlan, add_input_path, input_paths,
    parse_path_list, set_input_paths,
};
use serde_json::{Value, json};

use crate::{conformance_json, items, memory, path, texts};

const INPUT_DIR: &str = "mapreduce.input.fileinputformat.inputdir";

fn plant(store: &MemoryFileSystem, entry: &Value) {
    if let Some(directory) = entry.as_str() {
        return store.create_dir(&path(directory), None).unwrap();
    }
    let file = path(entry["path"].as_str().unwrap());
    store.write(&file, b"").unwrap();
    store
        .set_len(&file, entry["length"].as_u64().unwrap())
        .unwrap();
    let mut placement =
        Vec::from_iter(items(&entry["hosts"]).map(|hosts| texts(hosts).map(Replica::at).collect()));
    if placement.is_empty() {
        placement.push([].into());
    }
    store
        .set_blocks(&file, entry["block_size"].as_u64().unwrap(), placement)
        .unwrap();
}

fn plan(case: &Value) -> Result<SplitPlan> {
    let (store, file_systems) = memory();
    items(&case["tree"]).for_each(|entry| plant(&store, entry));
    let mut conf = Configuration::new();
    for (key, value) in case["conf"].as_object().unwrap() {
        conf.set(key, value.as_str().unwrap());
    }
    set_input_paths(
        &mut conf,
        &file_systems,
        &Vec::from_iter(texts(&case["inputs"]).map(path)),
    )?;

    let class = case["input_format"].as_str().unwrap();
    let has_extension = |path: &Path, extensions: &[&str]| {
        extensions
            .iter()
            .any(|end| path.to_string().to_lowercase().ends_with(end))
    };
    let is_splittable =
        |path: &Path| !has_extension(path, &[".gz", ".deflate", ".snappy", ".lz4", ".zst"]);
    let planner = Planner::new(&conf, &file_systems).api(if class.contains("mapred.") {
        Api::Old
    } else {
        Api::New
    });
    match class.rsplit('.').next().unwrap() {
        "TextInputFormat" | "KeyValueTextInputFormat" => planner.splittable(is_splittable).plan(),
        "FixedLengthInputFormat" => planner
            .splittable(|path| is_splittable(path) && !has_extension(path, &[".bz2"]))
            .plan(),
        "SequenceFileInputFormat" => planner
            .min_split_size(102_400)
            .directory_member("data")
            .plan(),
        "CombineTextInputFormat" => planner.splittable(is_splittable).plan_combined(),
        other => panic!("unexpected format {other}"),
    }
}

fn describe(plan: &SplitPlan) -> Vec<Value> {
    let stretch = |file: &FileSplit| {
        let path = file.path.to_string();
        json!({"path": path.strip_prefix("mem://fs"), "start": file.start, "length": file.len})
    };
    let describe = |(split, hosts): (Split, &[String])| {
        let mut described = match &split {
            Split::File(file) => stretch(file),
            _ => {
                json!({"parts": Value::from_iter(split.files().iter().map(stretch)), "length": split.len()})
            }
        };
        described["hosts"] = hosts.into();
        described
    };
    plan.iter().map(describe).collect()
}

#[test]
fn plans_as_hadoop_does() {
    for case in conformance_json("splits.json") {
        let name = case["name"].as_str().unwrap();
        if name.starts_with("NLine") {
            continue;
        }
        // What the error must say, where it is not in Hadoop's words or Hadoop has none.
        let cause = match name {
            "size: negative max" | "size: suffix is rejected" => Some("split.maxsize"),
            "subdirectories: not recursive" => Some("Not a file: mem://fs/in/m"),
            "hidden: file named directly" | "hidden: directory named directly" => Some("is hidden"),
            "Combine: min size per node above the max" => {
                Some("per.node is 200, but cannot be larger")
            }
            _ => case["message"].as_str(),
        };
        match (plan(&case), cause) {
            (Err(error), Some(cause)) => {
                assert!(error.to_string().contains(cause), "{name}: {error}")
            }
            (Ok(mut plan), None) => {
                let expected = &case["expect"];
                assert_eq!(json!(describe(&plan)), expected["splits"], "{name}");
                if let Some(count) = expected["num_input_files"].as_u64() {
                    assert_eq!(plan.input_files(), Some(count as usize), "{name}");
                }
                plan.sort();
                let submitted = items(&expected["submission_order"])
                    .map(|index| expected["splits"][index.as_u64().unwrap() as usize].clone());
                assert_eq!(describe(&plan), Vec::from_iter(submitted), "{name}");
            }
            (outcome, _) => panic!("{name}: {outcome:?}"),
        }
    }
}

#[test]
fn keeps_input_lists_as_hadoop_does() {
    let (_, file_systems) = memory();
    let answer = |case: &Value| -> Result<Value> {
        let mut conf = Configuration::new();
        if let Some(list) = case["list"].as_str() {
            set_input_paths(&mut conf, &file_systems, &parse_path_list(list)?)?;
        } else if let Some(raw) = case["inputdir"].as_str() {
            conf.set(INPUT_DIR, raw);
        } else {
            texts(&case["paths"])
                .try_for_each(|text| add_input_path(&mut conf, &file_systems, &path(text)))?;
        }
        let paths = Value::from_iter(input_paths(&conf)?.iter().map(Path::to_string));
        Ok(json!({"inputdir": conf.get(INPUT_DIR)?, "paths": paths}))
    };
    for case in conformance_json("paths.json")
        .iter()
        .filter(|case| case["op"] == "inputs")
    {
        assert_eq!(
            answer(case).ok().as_ref(),
            case.get("expect"),
            "{}",
            case["name"]
        );
    }
}
