//! What the output formats write.

use std::sync::Arc;

use howdah_codec::Codec;
use howdah_formats::sequence::{Compression, Reader};
use howdah_formats::{
    LazyOutputFormat, NullOutputFormat, OutputFormat, SequenceFileInputFormat,
    SequenceFileOutputFormat, TextOutputFormat, keys,
};
use howdah_fs::{FileSystem, FileSystemExt};
use howdah_writable::DataType;

use crate::support::{Fixture, Record, assert_fails, path, stored};

const LONG_AND_TEXT: (DataType, DataType) = (DataType::LONG, DataType::TEXT);

/// Writes `/in/part` and returns its length. Every other run of records goes through a chunk encoder.
fn write(
    fixture: &Fixture,
    format: &dyn OutputFormat,
    (key, value): (DataType, DataType),
    runs: &[&[Record]],
) -> u64 {
    let mut writer = format
        .create(&fixture.context, &path("/in/part"), key, value)
        .unwrap();
    let mut encoder = writer.chunk_encoder();
    for (index, run) in runs.iter().enumerate() {
        if index % 2 == 0 {
            run.iter()
                .for_each(|(key, value)| writer.write(key, value).unwrap());
        } else {
            let (encoder, mut chunk) = (encoder.as_mut().unwrap(), Vec::new());
            run.iter()
                .for_each(|(key, value)| encoder.record(key, value, &mut chunk).unwrap());
            encoder.finish(&mut chunk).unwrap();
            writer.write_chunk(&chunk).unwrap();
        }
    }
    writer.close().unwrap()
}

fn numbered(count: i64) -> Vec<Record> {
    (0..count)
        .map(|i| (stored(i), b"v".repeat(i as usize % 200)))
        .collect()
}

fn mixed(records: &[Record]) -> [&[Record]; 7] {
    [
        &records[..10],
        &records[10..20],
        &[],
        &[],
        &[],
        &records[20..30],
        &records[30..],
    ]
}

fn compressing(codec: Codec) -> Fixture {
    let mut fixture = Fixture::new();
    fixture
        .set(keys::COMPRESS, true)
        .set(keys::COMPRESS_CODEC, codec.class_name());
    fixture
}

#[test]
fn text_leaves_out_nulls_but_not_empty_text() {
    let (long, text, null) = (
        (DataType::LONG, stored(-7_i64)),
        (DataType::TEXT, vec![]),
        (DataType::NULL, vec![]),
    );
    let cases = [
        (&long, &long, None, "-7\t-7\n"),
        (&long, &long, Some(" \u{2192} "), "-7 \u{2192} -7\n"),
        (&long, &long, Some(""), "-7-7\n"),
        (&long, &text, None, "-7\t\n"),
        (&long, &null, None, "-7\n"),
        (&null, &long, None, "-7\n"),
        (&null, &null, None, ""),
    ];
    for (key, value, separator, line) in cases {
        let mut fixture = Fixture::new();
        if let Some(separator) = separator {
            fixture.set(keys::OUTPUT_SEPARATOR, separator);
        }
        let run = [(key.1.clone(), value.1.clone())];
        write(&fixture, &TextOutputFormat, (key.0, value.0), &[&run, &run]);
        assert_eq!(fixture.get("/in/part"), line.repeat(2).as_bytes());
    }
}

#[test]
fn compressed_text_holds_records_and_chunks_in_order() {
    let records = numbered(900);
    let text = String::from_iter((0..900).map(|i| format!("{i}\t{}\n", "v".repeat(i % 200))));
    for codec in Codec::ALL {
        for (runs, expected) in [(&mixed(&records)[..], text.as_str()), (&[&[][..], &[]], "")] {
            let fixture = compressing(codec);
            let length = write(&fixture, &TextOutputFormat, LONG_AND_TEXT, runs);
            let file = fixture.get(&format!("/in/part{}", codec.extension()));
            assert_eq!(length, file.len() as u64);
            let mut plain = Vec::new();
            codec.decompress(&file, &mut plain, 1 << 20).unwrap();
            assert!(plain == expected.as_bytes(), "{codec}");
        }
    }
}

#[test]
fn bzip2_text_is_one_stream_even_when_written_in_chunks() {
    let fixture = compressing(Codec::Bzip2);
    write(
        &fixture,
        &TextOutputFormat,
        LONG_AND_TEXT,
        &mixed(&numbered(40)),
    );
    let file = fixture.get("/in/part.bz2");
    let headers = file.windows(4).filter(|bytes| bytes == b"BZh9");
    assert_eq!(headers.count(), 1);
}

#[test]
fn the_compression_level_is_honoured() {
    let mut fixture = compressing(Codec::Gzip);
    fixture.set(keys::ZLIB_LEVEL, "NO_COMPRESSION");
    assert!(
        write(
            &fixture,
            &TextOutputFormat,
            LONG_AND_TEXT,
            &[&numbered(200)]
        ) > 199 * 100
    );

    let mut fixture = compressing(Codec::Bzip2);
    write(
        fixture.set(keys::BZIP2_BLOCK_SIZE, 2),
        &TextOutputFormat,
        LONG_AND_TEXT,
        &[],
    );
    assert!(fixture.get("/in/part.bz2").starts_with(b"BZh2"));
}

#[test]
fn sequence_files_hold_records_and_chunks_in_order() {
    let (records, codec) = (numbered(900), Codec::Lz4);
    for (kind, compression) in [
        ("NONE", Compression::None),
        ("RECORD", Compression::Record(codec)),
        ("block", Compression::Block(codec)),
    ] {
        let mut fixture = compressing(codec);
        fixture
            .set(keys::COMPRESS_TYPE, kind)
            .set(keys::SEQUENCE_BLOCK_SIZE, 500);
        let length = write(
            &fixture,
            &SequenceFileOutputFormat,
            LONG_AND_TEXT,
            &mixed(&records),
        );
        let file = fixture.get("/in/part");
        assert_eq!(length, file.len() as u64);
        assert_eq!(
            Reader::new(&file[..]).unwrap().header().compression,
            compression
        );
        assert!(
            fixture.read_all(&SequenceFileInputFormat::Typed).unwrap() == records,
            "{kind}"
        );
    }
}

#[test]
fn lazy_and_null_output_leave_no_empty_file() {
    let (fixture, lazy) = (
        Fixture::new(),
        LazyOutputFormat::new(Arc::new(TextOutputFormat)),
    );
    assert_eq!(write(&fixture, &lazy, LONG_AND_TEXT, &[]), 0);
    assert_eq!(
        write(&fixture, &NullOutputFormat, LONG_AND_TEXT, &[&numbered(2)]),
        0
    );
    assert!(!fixture.store.exists(&path("/in")).unwrap());

    write(&fixture, &lazy, LONG_AND_TEXT, &[&numbered(2)]);
    assert_eq!(fixture.get("/in/part"), b"0\t\n1\tv\n");
}

#[test]
fn the_output_must_be_set_and_absent() {
    for format in [
        &TextOutputFormat as &dyn OutputFormat,
        &SequenceFileOutputFormat,
    ] {
        let mut fixture = Fixture::new();
        assert_fails(format.check(&fixture.context), &[keys::OUTPUT_DIR]);
        format
            .check(&fixture.set(keys::OUTPUT_DIR, "/out").context)
            .unwrap();
        fixture.store.create_dir(&path("/out"), None).unwrap();
        assert_fails(
            format.check(&fixture.context),
            &["mem://fs/out already exists"],
        );

        fixture.put("/out/part", b"precious");
        assert_fails(
            format.create(
                &fixture.context,
                &path("/out/part"),
                DataType::TEXT,
                DataType::TEXT,
            ),
            &["/out/part"],
        );
        assert_eq!(fixture.get("/out/part"), b"precious");
    }
}

#[test]
fn unusable_settings_are_refused_before_the_job() {
    let cases = [
        (
            Codec::Gzip,
            keys::COMPRESS_CODEC,
            "com.example.LzoCodec",
            "com.example.LzoCodec",
        ),
        (
            Codec::Gzip,
            keys::COMPRESS_TYPE,
            "PAGE",
            keys::COMPRESS_TYPE,
        ),
        (Codec::Gzip, keys::ZLIB_LEVEL, "fast", "BEST_SPEED"),
        (
            Codec::Bzip2,
            keys::BZIP2_BLOCK_SIZE,
            "10",
            keys::BZIP2_BLOCK_SIZE,
        ),
    ];
    for (codec, key, value, named) in cases {
        assert_fails(
            SequenceFileOutputFormat.check(
                &compressing(codec)
                    .set(keys::OUTPUT_DIR, "/out")
                    .set(key, value)
                    .context,
            ),
            &[named],
        );
    }
}
