//! Keys and values, as Writables, as typed bytes and in their stored form.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use howdah_writable::{Bytes, DataType, Datum, Encode, Record, VLong, typed_bytes, vint};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
enum Tree {
    Empty,
    Leaf(String, Option<f32>, char, i128),
    Branch {
        children: Vec<Tree>,
        labels: BTreeMap<u16, bool>,
    },
}

impl Record for Tree {}

type Tuple = (String, Reverse<(Bytes, f64)>, VLong, bool);

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let tree = Tree::Branch {
        children: vec![Tree::Empty, Tree::Leaf("a\0".into(), Some(1.5), 'é', -1)],
        labels: [(7, true)].into(),
    };
    let tuple: Tuple = (
        "a".into(),
        Reverse((Bytes(vec![0, 255]), 1e9)),
        VLong(300),
        true,
    );
    vec![
        (&tree).to_stored().unwrap(),
        tuple.to_stored().unwrap(),
        b"\x09\x0a\0\0\0\x01\x07\0\0\0\x01k\x08\0\0\0\x01\x06\x3f\xf0\0\0\0\0\0\0\xff".to_vec(),
        b"\x02ab".to_vec(),
    ]
}

pub(crate) fn writables(input: &[u8]) {
    let _ = (typed_bytes::value_len(input), vint::read_from(&mut &*input));
    let _ = (Tuple::decode(input), Tree::decode(input));
    for data_type in [
        DataType::TEXT,
        DataType::BYTES,
        DataType::BOOLEAN,
        DataType::INT,
        DataType::TYPED_BYTES,
        i8::TYPE,
        u16::TYPE,
        u64::TYPE,
        f32::TYPE,
        f64::TYPE,
        VLong::TYPE,
        Tuple::TYPE,
        Tree::TYPE,
    ] {
        let _ = (data_type.field_len(input), data_type.hash_code(input));
        let _ = data_type.write_text(input, &mut Vec::new());
        let _ = typed_bytes::write(data_type, input, &mut Vec::new());
        // What was read from a Writable is written as one that reads the same.
        let (mut scratch, mut writable) = (Vec::new(), Vec::new());
        if let Ok(stored) = data_type.read_writable(input, &mut scratch) {
            data_type.write_writable(stored, &mut writable).unwrap();
            assert_eq!(data_type.writable_len(stored), writable.len());
            assert_eq!(
                data_type.read_writable(&writable, &mut Vec::new()).unwrap(),
                stored
            );
        }
    }
}
