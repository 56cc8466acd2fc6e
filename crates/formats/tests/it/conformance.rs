//! What Hadoop 3.5.0 gave for the same input.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use howdah_codec::Codec;
use howdah_formats::sequence::{Compression, Reader};
use howdah_formats::{Result, SequenceFileInputFormat, TextInputFormat, input_format, keys};
use howdah_splits::Split;
use howdah_writable::DataType;
use serde_json::{Value, json};

use crate::support::{Fixture, MAX_SPLIT_SIZE, Record, even_splits, stored, values, vector};

fn cases(name: &str) -> Vec<Value> {
    serde_json::from_slice(&vector(name)).unwrap()
}

fn manifest_entry(file: &str) -> Value {
    cases("files/manifest.json")
        .into_iter()
        .find(|entry| entry["files"][0] == file)
        .unwrap()
}

fn array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn field(value: &Value) -> Vec<u8> {
    match value {
        Value::Number(offset) => stored(offset.as_i64().unwrap()),
        Value::String(text) => text.clone().into_bytes(),
        other => STANDARD.decode(other["base64"].as_str().unwrap()).unwrap(),
    }
}

fn record(pair: &Value) -> Record {
    (field(&pair[0]), field(&pair[1]))
}

fn range(split: &Split) -> Value {
    json!([split.files()[0].start, split.len()])
}

fn expected_range(split: &Value) -> Value {
    json!([split["start"], split["length"]])
}

fn configure(fixture: &mut Fixture, case: &Value) {
    fixture.set(keys::INPUT_FORMAT, case["input_format"].as_str().unwrap());
    for (key, value) in case["conf"].as_object().into_iter().flatten() {
        fixture.set(key, value.as_str().unwrap());
    }
}

fn read_case(case: &Value) -> Result<Vec<(Value, Vec<Record>)>> {
    let mut fixture =
        Fixture::with_file(case["file_name"].as_str().unwrap_or("data"), &field(case));
    configure(fixture.set(MAX_SPLIT_SIZE, &case["split_size"]), case);
    if let Some(delimiter) = case["delimiter"].as_str() {
        fixture.set(keys::RECORD_DELIMITER, delimiter);
    }
    let format = input_format(&fixture.context.conf)?;
    let read = |split: Split| Ok((range(&split), fixture.read(&*format, &[split])?));
    fixture.plan(&*format)?.into_iter().map(read).collect()
}

/// The right records where Hadoop's are wrong; null for an error.
fn ruling(name: &str) -> Value {
    match name {
        "BOM: UTF-16 is not understood" => json!([[0, "a"], [2, "b"]]),
        "max length: long lines are dropped" => json!([[0, "ab"], [12, "cd"]]),
        "max length: the terminator counts" => json!([[0, "abc"], [14, "abcd"]]),
        "bzip2: plain text named .bz2" => Value::Null,
        "key-value: two-character separator" => json!([["a", "b"], ["c:d", "e"]]),
        "key-value: non-ASCII separator" => json!([["a", "b"]]),
        "key-value: with a record delimiter" => json!([["a", "1"], ["b", "2\n"]]),
        "NLine: blank first line" => json!([[0, ""], [1, "a"], [3, "b"]]),
        _ => panic!("no ruling on {name}"),
    }
}

#[test]
fn records() {
    for case in cases("records.json") {
        let name = case["name"].as_str().unwrap();
        let result = read_case(&case);
        if case["hazard"] == true {
            let records = result
                .ok()
                .map(|splits| Vec::from_iter(splits.into_iter().flat_map(|(_, records)| records)));
            match case["unsplit_values"].as_array() {
                Some(unsplit) => assert_eq!(
                    records.map(values),
                    Some(unsplit.iter().map(field).collect()),
                    "{name}"
                ),
                None => assert_eq!(
                    records,
                    ruling(name)
                        .as_array()
                        .map(|pairs| pairs.iter().map(record).collect()),
                    "{name}"
                ),
            }
        } else {
            let split = |split: &Value| {
                (
                    expected_range(split),
                    array(&split["records"]).iter().map(record).collect(),
                )
            };
            assert_eq!(
                result.ok(),
                case["expect"]
                    .as_array()
                    .map(|splits| splits.iter().map(split).collect()),
                "{name}"
            );
        }
    }
}

#[test]
fn nline_splits() {
    let mut cases = cases("splits.json");
    cases.retain(|case| {
        case["input_format"]
            .as_str()
            .unwrap()
            .ends_with(".NLineInputFormat")
    });
    assert!(!cases.is_empty());
    for case in cases {
        let mut fixture = Fixture::new();
        configure(&mut fixture, &case);
        for file in array(&case["tree"]) {
            fixture.put(file["path"].as_str().unwrap(), &field(&file["text"]));
        }
        let plan = input_format(&fixture.context.conf)
            .unwrap()
            .plan(&fixture.context)
            .unwrap();
        let planned = plan.iter().map(|(split, hosts)| {
            let file = &split.files()[0];
            json!({"path": str::from_utf8(file.path.path()).unwrap(), "start": file.start, "length": file.len, "hosts": hosts})
        });
        // The hazard is Hadoop's first split, which repeats a blank first line.
        let expected = &array(&case["expect"]["splits"])[usize::from(case["hazard"] == true)..];
        assert_eq!(Vec::from_iter(planned), expected, "{}", case["name"]);
    }
}

#[test]
fn compressed_text() {
    let text = String::from_utf8(vector("files/text/lines.txt")).unwrap();
    let mut entries = cases("files/manifest.json");
    entries.retain(|entry| entry["records_read"].is_u64());
    assert!(!entries.is_empty());
    for entry in entries {
        let name = entry["files"][0].as_str().unwrap();
        let mut fixture =
            Fixture::with_file(&name.replace('/', "-"), &vector(&format!("files/{name}")));
        let expected = text
            .lines()
            .map(str::as_bytes)
            .cycle()
            .take(entry["records_read"].as_u64().unwrap() as usize);
        assert_eq!(
            fixture.lines(100).unwrap(),
            Vec::from_iter(expected),
            "{name}"
        );
    }
}

#[test]
fn bzip2_blocks_and_their_offsets() {
    let mut fixture = Fixture::with_file("a.bz2", &vector("files/text/multi-block.txt.bz2"));
    for reading in array(&manifest_entry("text/multi-block.txt.bz2")["readings"]) {
        let splits = fixture
            .set(MAX_SPLIT_SIZE, &reading["split_size"])
            .plan(&TextInputFormat)
            .unwrap();
        assert_eq!(splits.len(), array(&reading["splits"]).len());
        for (split, expected) in splits.into_iter().zip(array(&reading["splits"])) {
            assert_eq!(range(&split), expected_range(expected));
            let records = fixture.read(&TextInputFormat, &[split]).unwrap();
            assert_eq!(records.len(), expected["count"], "{expected}");
            assert_eq!(records.first(), expected.get("first").map(record).as_ref());
            assert_eq!(records.last(), expected.get("last").map(record).as_ref());
        }
    }
}

#[test]
fn sequence_files_at_many_split_sizes() {
    let entry = manifest_entry("seq/none.seq");
    let expected =
        Vec::from_iter((0..30).map(|i| (format!("key-{i:02}").into_bytes(), b"ab".repeat(3 * i))));
    for name in array(&entry["files"])
        .iter()
        .map(|name| name.as_str().unwrap())
    {
        let bytes = vector(&format!("files/{name}"));
        let header = Reader::new(&bytes[..]).unwrap().header().clone();
        assert_eq!(json!(header.metadata), entry["metadata"]);
        assert_eq!(
            json!(header.compression.codec().map(Codec::class_name)),
            entry["codec_class"][name]
        );
        assert_eq!(
            matches!(header.compression, Compression::Block(_)),
            name.contains("block")
        );

        let fixture = Fixture::with_file("a", &bytes);
        for size in [1, 7, 100, 333, bytes.len()] {
            let records = fixture.read(
                &SequenceFileInputFormat::Typed,
                &even_splits("a", bytes.len(), size),
            );
            assert_eq!(records.unwrap(), expected, "{name} in splits of {size}");
        }
    }
}

#[test]
fn partition_list() {
    let bytes = vector("files/total-order/_partition.lst");
    let mut reader = Reader::new(&bytes[..]).unwrap();
    assert_eq!(reader.types(), (DataType::TEXT, DataType::NULL));
    for point in array(&manifest_entry("total-order/_partition.lst")["split_points"]) {
        assert_eq!(
            reader.next_record().unwrap(),
            Some((&field(point)[..], &[][..]))
        );
    }
    assert_eq!(reader.next_record().unwrap(), None);
}
