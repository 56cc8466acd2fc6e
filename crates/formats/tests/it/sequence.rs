//! SequenceFiles, alone and as input.

use howdah_codec::Codec;
use howdah_formats::sequence::{Compression, Header, Reader, Writer};
use howdah_formats::{InputFormat, SequenceFileInputFormat};
use howdah_writable::DataType;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::support::{Fixture, MAX_SPLIT_SIZE, Record, assert_fails, stored};

pub(crate) fn file(header: &Header, records: &[Record]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), header);
    for (key, value) in records {
        writer.append(key, value).unwrap();
    }
    writer.finish().unwrap()
}

#[test]
fn the_layout_is_hadoops() {
    let mut header = Header::new(DataType::INT, DataType::TEXT, Compression::None);
    header.metadata.insert("k".into(), "v".into());
    let bytes = file(&header, &[(stored(-2_i32), b"hi".to_vec())]);
    let start = b"SEQ\x06\x20org.apache.hadoop.io.IntWritable\x19org.apache.hadoop.io.Text\0\0\0\0\0\x01\x01k\x01v";
    assert_eq!(&bytes[..start.len()], start);
    assert_eq!(
        &bytes[start.len() + 16..],
        b"\0\0\0\x07\0\0\0\x04\xff\xff\xff\xfe\x02hi"
    );
}

#[test]
fn every_compression_keeps_any_number_of_records() {
    let kinds = Codec::ALL
        .into_iter()
        .flat_map(|codec| [Compression::Record(codec), Compression::Block(codec)]);
    for compression in kinds.chain([Compression::None]) {
        for (value_type, count) in [
            (DataType::BYTES, 0),
            (DataType::BYTES, 20),
            (DataType::NULL, 3),
        ] {
            let value = |i: usize| {
                if value_type.is_null() {
                    vec![]
                } else {
                    vec![b'v'; i * i]
                }
            };
            let records = Vec::from_iter((0..count).map(|i| (stored(i as i64 - 5), value(i))));
            let fixture = Fixture::with_file(
                "a",
                &file(
                    &Header::new(DataType::LONG, value_type, compression),
                    &records,
                ),
            );
            assert_eq!(
                fixture.read_all(&SequenceFileInputFormat::Typed).unwrap(),
                records,
                "{compression:?}"
            );
        }
    }
}

#[test]
fn a_large_file_is_shared_among_splits_and_pieces() {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut value = || {
        let mut bytes = vec![0; rng.random_range(0..6000)];
        rng.fill(&mut bytes[..]);
        bytes
    };
    let records = Vec::from_iter((0..800_i32).map(|i| (stored(i), value())));
    let format = SequenceFileInputFormat::Typed;
    for compression in [
        Compression::None,
        Compression::Record(Codec::Lz4),
        Compression::Block(Codec::Snappy),
    ] {
        let mut fixture = Fixture::with_file(
            "a",
            &file(
                &Header::new(DataType::INT, DataType::BYTES, compression),
                &records,
            ),
        );
        let whole = fixture.plan(&format).unwrap().remove(0);
        let pieces = format.divide(&fixture.context, &whole, 7).unwrap().unwrap();
        for splits in [
            pieces,
            fixture.set(MAX_SPLIT_SIZE, 1).plan(&format).unwrap(),
        ] {
            let shares = Vec::from_iter(
                splits
                    .chunks(1)
                    .map(|split| fixture.read(&format, split).unwrap()),
            );
            assert!(shares.iter().filter(|share| !share.is_empty()).count() >= 3);
            assert!(shares.concat() == records, "{compression:?}");
        }
    }
}

#[test]
fn records_may_be_read_as_text_or_as_writable_bytes() {
    let header = Header::new(
        DataType::INT,
        DataType::BYTES,
        Compression::Record(Codec::Gzip),
    );
    let fixture = Fixture::with_file(
        "map/data",
        &file(&header, &[(stored(-1_i32), vec![0x0a, 0xff])]),
    );
    let read = |format| fixture.read_all(&format).unwrap();
    assert_eq!(
        read(SequenceFileInputFormat::AsText),
        [(b"-1".to_vec(), b"0a ff".to_vec())]
    );
    assert_eq!(
        read(SequenceFileInputFormat::AsBinary),
        [(vec![0xff; 4], vec![0, 0, 0, 2, 0x0a, 0xff])]
    );
}

#[test]
fn an_unknown_class_is_read_as_bytes() {
    let mut header = Header::new(
        DataType::TEXT,
        DataType::BYTES,
        Compression::Block(Codec::Deflate),
    );
    header.value_class = "com.example.Point".into();
    let mut writer = Writer::new(Vec::new(), &header);
    writer.append_raw(b"\x01a", b"xy").unwrap();
    let bytes = writer.finish().unwrap();

    let mut reader = Reader::new(&bytes[..]).unwrap();
    assert_eq!(
        (reader.header(), reader.types()),
        (&header, (DataType::TEXT, DataType::BYTES))
    );
    assert_eq!(reader.next_record().unwrap(), Some((&b"a"[..], &b"xy"[..])));
    assert_fails(
        Fixture::with_file("a", &bytes).read_all(&SequenceFileInputFormat::AsText),
        &["/in/a", "com.example.Point"],
    );
}
