use howdah_job::{AttemptId, Counters, JobId, TaskCounter};
use serde_json::{Value, json};

pub(crate) fn load(name: &str) -> Value {
    let path = format!(
        "{}/../../tests/conformance/{name}",
        env!("CARGO_MANIFEST_DIR")
    );
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// What Hadoop recorded of a local WordCount.
pub(crate) fn word_count() -> Value {
    let manifest = load("files/manifest.json");
    manifest
        .as_array()
        .unwrap()
        .iter()
        .find(|entry| entry.get("counters").is_some())
        .unwrap()
        .clone()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn ids_parse_print_and_serialise_as_in_hadoop() {
    for case in load("writables.json")["ids"].as_array().unwrap() {
        let text = case["text"].as_str().unwrap();
        let mut bytes = Vec::new();
        let found = match case["type"].as_str().unwrap() {
            "JobID" => text.parse::<JobId>().map(|id| {
                id.write_writable(&mut bytes);
                assert_eq!(JobId::read_writable(&mut &bytes[..]).unwrap(), id);
                json!({"string": id.to_string(), "identifier": id.identifier(), "job": id.number(), "hex": hex(&bytes)})
            }),
            _ => text.parse::<AttemptId>().map(|id| {
                id.write_writable(&mut bytes);
                assert_eq!(AttemptId::read_writable(&mut &bytes[..]).unwrap(), id);
                assert!((0..bytes.len()).all(|end| AttemptId::read_writable(&mut &bytes[..end]).is_err()));
                json!({
                    "string": id.to_string(), "task_id": id.task().to_string(), "job_id": id.job().to_string(),
                    "task_type": id.task().kind().name(), "task": id.task().index(), "attempt": id.number(),
                    "hex": hex(&bytes),
                })
            }),
        };
        assert_eq!(found.ok().as_ref(), case.get("expect"), "{text}");
    }
}

#[test]
fn counters_have_hadoops_labels() {
    for (group, expected) in word_count()["counters"].as_object().unwrap() {
        assert_eq!(Counters::group_label(group), expected["display"]);
        for (name, expected) in expected["counters"].as_object().unwrap() {
            assert_eq!(Counters::label(group, name), expected["display"]);
        }
    }
}

#[test]
fn merging_sums_totals_and_keeps_peaks() {
    let mut task = Counters::new();
    task.increment(TaskCounter::MapInputRecords, 5);
    task.increment(TaskCounter::MapPhysicalMemoryBytesMax, 100);
    task.add("user", "DEPTH_MAX", 2);
    let mut job = task.clone();
    job.merge(&task);
    assert_eq!(job.value(TaskCounter::MapInputRecords), 10);
    assert_eq!(job.value(TaskCounter::MapPhysicalMemoryBytesMax), 100);
    assert_eq!(job.get("user", "DEPTH_MAX"), Some(4));
}
