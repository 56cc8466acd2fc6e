//! The answers recorded from Hadoop.

use howdah_writable::{Bytes, DataType, Encode, VInt, VLong, hash_partition, vint};
use serde_json::Value;

fn cases(section: &str) -> Vec<Value> {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/conformance/writables.json"
    );
    let all: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let cases = all[section].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn unhex(text: &str) -> Vec<u8> {
    (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap())
        .collect()
}

fn stored(case: &Value, value: &Value) -> Vec<u8> {
    let text = value.as_str().unwrap_or_default();
    match case["type"].as_str().unwrap() {
        "Text" => text.to_stored(),
        "BytesWritable" => Bytes(unhex(text)).to_stored(),
        "NullWritable" => ().to_stored(),
        "BooleanWritable" => text.parse::<bool>().unwrap().to_stored(),
        "IntWritable" => text.parse::<i32>().unwrap().to_stored(),
        "LongWritable" => text.parse::<i64>().unwrap().to_stored(),
        "VIntWritable" => VInt(text.parse().unwrap()).to_stored(),
        "VLongWritable" => VLong(text.parse().unwrap()).to_stored(),
        "FloatWritable" => text.parse::<f32>().unwrap().to_stored(),
        "DoubleWritable" => text.parse::<f64>().unwrap().to_stored(),
        other => panic!("unknown type {other}"),
    }
    .unwrap()
}

#[test]
fn values_encode_hash_and_print_as_in_hadoop() {
    for case in cases("values") {
        let (name, expect) = (&case["name"], &case["expect"]);
        let class = format!("org.apache.hadoop.io.{}", case["type"].as_str().unwrap());
        let data_type = DataType::for_class(&class).unwrap();
        assert_eq!(data_type.class_name(), class);
        let stored = stored(&case, &case["value"]);
        assert!(
            data_type
                .fixed_len()
                .is_none_or(|length| length == stored.len()),
            "{name}"
        );

        let mut wire = Vec::new();
        data_type.write_writable(&stored, &mut wire).unwrap();
        assert_eq!(wire, unhex(expect["hex"].as_str().unwrap()), "{name}");
        assert_eq!(
            data_type.read_writable(&wire, &mut vec![9]).unwrap(),
            stored,
            "{name}"
        );
        assert_eq!(data_type.writable_len(&stored), wire.len(), "{name}");
        for cut in 0..wire.len() {
            assert!(
                data_type
                    .read_writable(&wire[..cut], &mut Vec::new())
                    .is_err(),
                "{name}"
            );
        }
        wire.push(0);
        assert!(
            data_type.read_writable(&wire, &mut Vec::new()).is_err(),
            "{name}"
        );

        let hash = data_type.hash_code(&stored);
        assert_eq!(expect["hash_code"], hash, "{name}");
        for (count, partition) in expect["partition"].as_object().unwrap() {
            assert_eq!(
                *partition,
                hash_partition(hash, count.parse().unwrap()),
                "{name}"
            );
        }

        let mut text = Vec::new();
        data_type.write_text(&stored, &mut text).unwrap();
        assert_eq!(expect["text"], String::from_utf8(text).unwrap(), "{name}");
    }
}

#[test]
fn stored_bytes_order_as_the_raw_comparators_do() {
    for case in cases("order") {
        let all_stored = |values: &Value| -> Vec<_> {
            values
                .as_array()
                .unwrap()
                .iter()
                .map(|value| stored(&case, value))
                .collect()
        };
        let mut values = all_stored(&case["values"]);
        if case["op"] == "sort" {
            values.sort();
            assert_eq!(values, all_stored(&case["expect"]), "{}", case["name"]);
        } else {
            assert_eq!(
                case["expect"],
                values[0].cmp(&values[1]) as i32,
                "{}",
                case["name"]
            );
        }
    }
}

#[test]
fn vints_have_hadoops_sizes_and_read_from_streams() {
    for case in cases("values")
        .iter()
        .filter(|case| case["type"] == "VLongWritable")
    {
        let value: i64 = case["value"].as_str().unwrap().parse().unwrap();
        let wire = unhex(case["expect"]["hex"].as_str().unwrap());
        let mut written = Vec::new();
        vint::write_to(&mut written, value).unwrap();
        assert_eq!(written, wire);
        assert_eq!(vint::size(value), wire.len());
        assert_eq!(vint::size_from_first(wire[0]), wire.len());
        assert_eq!(vint::read_from(&mut &wire[..]).unwrap(), value);
        assert_eq!(
            vint::read_len(&mut &wire[..]).is_ok(),
            (0..1 << 31).contains(&value)
        );
    }
}
