//! Map output files written by Hadoop's `IFile.Writer` and `SpillRecord`.

use std::fs;
use std::sync::Arc;

use howdah_codec::Codec;
use howdah_shuffle::{Collector, Inbox, Index};
use howdah_writable::vint;

use crate::support::{Pairs, read, shuffle};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!(
        "{}/../../tests/conformance/files/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// Each partition's records, as the bytes of `Text` and `IntWritable`.
fn partitions(file: &str) -> Vec<Pairs> {
    let manifest: Vec<serde_json::Value> =
        serde_json::from_slice(&fixture("manifest.json")).unwrap();
    let entry = manifest
        .iter()
        .find(|entry| entry["files"][0] == file)
        .unwrap();
    let pair = |record: &serde_json::Value| {
        let mut key = Vec::new();
        vint::write_text(&mut key, record[0].as_str().unwrap());
        (
            key,
            (record[1].as_i64().unwrap() as i32).to_be_bytes().to_vec(),
        )
    };
    let pairs = |partition: &serde_json::Value| {
        partition["records"]
            .as_array()
            .unwrap()
            .iter()
            .map(pair)
            .collect()
    };
    entry["partitions"]
        .as_array()
        .unwrap()
        .iter()
        .map(pairs)
        .collect()
}

#[test]
fn we_read_what_hadoop_wrote() {
    for (name, codec) in [
        ("spill-none/file.out", None),
        ("spill-default/file.out", Some(Codec::Deflate)),
    ] {
        let (file, index) = (
            fixture(name),
            Index::from_bytes(&fixture(&format!("{name}.index"))).unwrap(),
        );
        assert_eq!(index.segments.len(), 3);
        for (segment, expected) in index.segments.iter().zip(partitions(name)) {
            let mut shuffle = shuffle(1 << 20, 1, 1, &std::env::temp_dir());
            shuffle.layer.codec = codec;
            let shuffle = Arc::new(shuffle);
            let inbox = Inbox::new(&shuffle);
            inbox
                .add(
                    name,
                    &file[segment.start as usize..],
                    segment.stored_len,
                    segment.raw_len,
                )
                .unwrap();
            assert_eq!(
                read(&inbox.finish().settle(&shuffle).unwrap(), 0)
                    .unwrap()
                    .0,
                expected
            );
        }
    }
}

#[test]
fn we_write_the_same_bytes_as_hadoop() {
    let dir = tempfile::tempdir().unwrap();
    let expected = partitions("spill-none/file.out");
    let mut shuffle = shuffle(1 << 20, 1, 3, dir.path());
    let last = expected[2].clone();
    shuffle.partitioner = Box::new(move |key| {
        Ok(if last.iter().any(|pair| pair.0 == key) {
            2
        } else {
            0
        })
    });
    let shuffle = Arc::new(shuffle);

    let mut collector = Collector::new(&shuffle);
    expected
        .iter()
        .flatten()
        .for_each(|(key, value)| collector.collect(key, value).unwrap());
    let path = dir.path().join("file.out");
    let shuffled = collector.finish().unwrap().settle(&shuffle).unwrap();
    let index = shuffled
        .write_segments(&fs::File::create(&path).unwrap(), &path)
        .unwrap();

    assert_eq!(fs::read(path).unwrap(), fixture("spill-none/file.out"));
    assert_eq!(index.to_bytes(), fixture("spill-none/file.out.index"));
}

#[test]
fn an_index_with_a_negative_number_is_refused() {
    let segment = howdah_shuffle::Segment {
        start: u64::MAX,
        raw_len: 2,
        stored_len: 6,
    };
    let bytes = Index {
        segments: vec![segment],
    }
    .to_bytes();
    assert!(Index::from_bytes(&bytes).is_err());
}
