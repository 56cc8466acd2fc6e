//! Input that is damaged, mislabelled or changing.

use howdah_codec::Codec;
use howdah_formats::sequence::{Compression, Header};
use howdah_formats::{
    FixedLengthInputFormat, InputFormat, SequenceFileInputFormat, TextInputFormat, keys,
};
use howdah_fs::{FileSystem, Path};
use howdah_splits::FileSplit;
use howdah_writable::DataType;

use crate::sequence::file;
use crate::support::{Fixture, assert_fails, compressed, even_splits, path, vector};

const SEQUENCE: SequenceFileInputFormat = SequenceFileInputFormat::Typed;

#[test]
fn truncated_archives_are_errors() {
    for codec in Codec::ALL {
        let (name, whole) = (
            format!("a{}", codec.extension()),
            compressed(codec, &b"some text\n".repeat(9)),
        );
        for length in 1..whole.len() {
            assert_fails(
                Fixture::with_file(&name, &whole[..length]).lines(20),
                &[&name],
            );
        }
    }
}

#[test]
fn lzo_and_xz_files_are_not_read_as_text() {
    for (name, bytes, format) in [
        ("a.lzo", &b"\x89LZO\0\r\n\x1a\n\x10\x40"[..], "lzop"),
        ("a.xz", b"\xfd7zXZ\0\0\x04\xe6\xd6", "xz"),
    ] {
        assert_fails(Fixture::with_file(name, bytes).lines(20), &[name, format]);
    }
}

#[test]
fn a_damaged_bzip2_block_is_an_error_at_any_split_size() {
    let streams = ["one\n", "two\n", "six\n"].map(|line| compressed(Codec::Bzip2, line.as_bytes()));
    // The second block's marker, checksum and body.
    for offset in [5, 11, 24] {
        let mut bytes = streams.concat();
        bytes[streams[0].len() + offset] ^= 0x10;
        for size in [9, streams[0].len(), 1000] {
            assert_fails(Fixture::with_file("a.bz2", &bytes).lines(size), &["a.bz2"]);
        }
    }
}

#[test]
fn compressed_text_without_its_extension_is_refused() {
    for codec in [Codec::Gzip, Codec::Bzip2, Codec::Zstd] {
        assert_fails(
            Fixture::with_file("a.txt", &compressed(codec, b"text\n")).lines(1000),
            &["a.txt", "rename", codec.extension()],
        );
    }
}

#[test]
fn an_unsplittable_file_is_not_read_from_the_middle() {
    let bytes = compressed(Codec::Gzip, b"text\n");
    let fixture = Fixture::with_file("a.gz", &bytes);
    assert_fails(
        fixture.read(&TextInputFormat, &even_splits("a.gz", bytes.len(), 10)),
        &["a.gz", "middle"],
    );
}

#[test]
fn a_record_past_the_limit_names_the_setting() {
    let mut fixture = Fixture::with_file("a", &[b"short\n", &[b'x'; 1025][..]].concat());
    assert_fails(
        fixture.set(keys::RECORD_LIMIT, "1k").lines(5000),
        &["/in/a at byte 6", keys::RECORD_LIMIT],
    );
    assert_eq!(
        fixture.set(keys::RECORD_LIMIT, 1025).lines(5000).unwrap()[1].len(),
        1025
    );

    for compression in [
        Compression::None,
        Compression::Record(Codec::Gzip),
        Compression::Block(Codec::Gzip),
    ] {
        let bytes = file(
            &Header::new(DataType::NULL, DataType::BYTES, compression),
            &[(vec![], vec![0; 5000])],
        );
        assert_fails(
            Fixture::with_file("a", &bytes)
                .set(keys::RECORD_LIMIT, "1k")
                .read_all(&SEQUENCE),
            &[keys::RECORD_LIMIT],
        );
    }
}

#[test]
fn a_cut_sequence_file_is_an_error_unless_cut_between_records() {
    for (name, boundaries) in [("none", 32), ("record-default", 32), ("block-snappy", 3)] {
        let whole = vector(&format!("files/seq/{name}.seq"));
        let all = Fixture::with_file("a", &whole).read_all(&SEQUENCE).unwrap();
        let mut readable = 0;
        for length in 0..whole.len() {
            match Fixture::with_file("a", &whole[..length]).read_all(&SEQUENCE) {
                Ok(records) => {
                    assert_eq!(records, all[..records.len()]);
                    readable += 1;
                }
                failure => assert_fails(failure, &["/in/a"]),
            }
        }
        assert_eq!(readable, boundaries, "{name}");
    }
}

#[test]
fn no_damaged_byte_silently_changes_how_many_records_a_sequence_file_has() {
    for name in ["block-default", "block-lz4", "record-snappy"] {
        let mut bytes = vector(&format!("files/seq/{name}.seq"));
        for offset in 0..bytes.len() {
            bytes[offset] ^= 0x7f;
            let fixture = Fixture::with_file("a", &bytes);
            match fixture.read(&SEQUENCE, &even_splits("a", bytes.len(), 400)) {
                Ok(records) => assert_eq!(records.len(), 30, "{name} at {offset}"),
                failure => assert_fails(failure, &["/in/a"]),
            }
            bytes[offset] ^= 0x7f;
        }
    }
}

#[test]
fn other_files_are_not_sequence_files() {
    let read = |bytes: &[u8]| Fixture::with_file("a", bytes).read_all(&SEQUENCE);
    assert_fails(read(b"plain text\n"), &["/in/a", "not a SequenceFile"]);
    assert_fails(read(b"SEQ\x07"), &["version 7"]);
    assert_fails(read(b"SEQ\x06\x8c\x7f\xff\xff\xff"), &["header is over"]);
    assert_fails(
        read(b"SEQ\x06\x01K\x01V\x01\x00\x08LzoCodec"),
        &["LzoCodec"],
    );
}

#[test]
fn an_input_that_shrinks_or_vanishes_after_planning_is_an_error() {
    for format in [
        &TextInputFormat as &dyn InputFormat,
        &FixedLengthInputFormat,
        &SEQUENCE,
    ] {
        let mut fixture = Fixture::with_file("a", b"one\ntwo\n");
        let splits = fixture
            .set(keys::FIXED_RECORD_LENGTH, 4)
            .plan(format)
            .unwrap();
        fixture.put("/in/a", b"one\n");
        assert_fails(fixture.read(format, &splits), &["/in/a", "shrunk"]);
        fixture.store.delete(&path("/in/a"), false).unwrap();
        assert_fails(fixture.read(format, &splits), &["/in/a"]);
    }
}

#[test]
fn an_input_that_shrinks_while_it_is_read_is_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"line\n".repeat(20_000)).unwrap();
    let split = FileSplit {
        path: Path::from_local(&file).unwrap(),
        start: 0,
        len: 100_000,
    };
    let mut reader = TextInputFormat
        .open(&Fixture::new().context, &split.into())
        .unwrap();
    file.as_file().set_len(50_000).unwrap();
    let end = std::iter::repeat_with(|| reader.next().map(|record| record.is_some()))
        .find(|more| !matches!(more, Ok(true)));
    assert_fails(end.unwrap(), &["shrunk"]);
}
