//! Fixed-length, combined and multiple inputs.

use std::sync::Arc;

use howdah_codec::Codec;
use howdah_formats::{
    CombineTextInputFormat, FixedLengthInputFormat, InputFormat, KeyValueTextInputFormat,
    MultipleInputs, NLineInputFormat, TextInputFormat, file_split, input_index, keys,
};

use crate::support::{
    Fixture, MAX_SPLIT_SIZE, assert_fails, compressed, even_splits, path, stored,
};

#[test]
fn fixed_length_records_at_every_split_size() {
    let bytes = Vec::from_iter(0..35);
    let expected = Vec::from_iter(
        bytes
            .chunks(7)
            .map(|record| (stored(i64::from(record[0])), record.to_vec())),
    );
    let mut fixture = Fixture::with_file("a", &bytes);
    fixture.set(keys::FIXED_RECORD_LENGTH, 7);
    for size in 1..=35 {
        assert_eq!(
            fixture
                .read(&FixedLengthInputFormat, &even_splits("a", 35, size))
                .unwrap(),
            expected
        );
    }
    for codec in Codec::ALL {
        let mut fixture = Fixture::with_file(
            &format!("a{}", codec.extension()),
            &compressed(codec, &bytes),
        );
        fixture
            .set(keys::FIXED_RECORD_LENGTH, 7)
            .set(MAX_SPLIT_SIZE, 5);
        assert_eq!(
            fixture.read_all(&FixedLengthInputFormat).unwrap(),
            expected,
            "{codec}"
        );
    }
}

#[test]
fn a_combined_split_reads_its_files_in_turn() {
    let fixture = Fixture::with_file("a", b"one\ntwo");
    fixture.put("/in/b", b"");
    fixture.put("/in/c.gz", &compressed(Codec::Gzip, b"three\n"));
    fixture.put("/in/d", b"\xef\xbb\xbffour\nfive\n");
    let [split] = &fixture.plan(&CombineTextInputFormat).unwrap()[..] else {
        panic!("all fit in one split")
    };

    let mut reader = CombineTextInputFormat
        .open(&fixture.context, split)
        .unwrap();
    let mut seen = Vec::new();
    while let Some((_, line)) = reader.next().unwrap() {
        seen.push(format!("{}: ", line.escape_ascii()) + &reader.position().to_string());
    }
    seen.sort();
    let expected = [
        ("five", "d", 8),
        ("four", "d", 0),
        ("one", "a", 0),
        ("three", "c.gz", 0),
        ("two", "a", 4),
    ];
    assert_eq!(
        seen,
        expected.map(|(line, file, offset)| format!("{line}: mem://fs/in/{file} at byte {offset}"))
    );
    assert_eq!(reader.bytes_read(), split.len());

    let whole = fixture.read_all(&CombineTextInputFormat).unwrap();
    for count in 3..60 {
        let pieces = CombineTextInputFormat
            .divide(&fixture.context, split, count)
            .unwrap()
            .unwrap();
        assert_eq!(
            fixture.read(&CombineTextInputFormat, &pieces).unwrap(),
            whole
        );
    }
}

#[test]
fn each_of_several_inputs_has_its_own_format() {
    let fixture = Fixture::with_file("a", b"k\tv\n");
    fixture.put("/other/b,c", b"x\ty\nz\n");
    let mut inputs = MultipleInputs::new();
    inputs.add(vec![path("/in")], Arc::new(TextInputFormat));
    inputs.add(vec![path("/other/b,c")], Arc::new(KeyValueTextInputFormat));

    let splits = fixture.plan(&inputs).unwrap();
    assert_eq!(
        Vec::from_iter(splits.iter().map(|split| input_index(split).unwrap())),
        [Some(0), Some(1)]
    );
    assert_eq!(
        file_split(&splits[1]).unwrap().to_string(),
        "mem://fs/other/b,c:0+6"
    );
    let expected = [
        (stored(0_i64), b"k\tv".to_vec()),
        (b"x".to_vec(), b"y".to_vec()),
        (b"z".to_vec(), vec![]),
    ];
    assert_eq!(fixture.read(&inputs, &splits).unwrap(), expected);

    let pieces = inputs
        .divide(&fixture.context, &splits[1], 2)
        .unwrap()
        .unwrap();
    assert_eq!(fixture.read(&inputs, &pieces).unwrap(), expected[1..]);

    let plain = fixture.plan(&TextInputFormat).unwrap();
    assert_eq!(input_index(&plain[0]).unwrap(), None);
    assert_fails(
        fixture.read(&inputs, &plain),
        &["cannot read the split", "/in/a"],
    );
    assert_fails(
        fixture.read(&TextInputFormat, &splits),
        &["cannot read the split"],
    );
}

#[test]
fn a_separator_typed_as_backslash_t_is_a_tab() {
    let mut fixture = Fixture::with_file("a", b"k\tv\n");
    fixture.set(keys::KEY_VALUE_SEPARATOR, r"\t");
    assert_eq!(
        fixture.read_all(&KeyValueTextInputFormat).unwrap(),
        [(b"k".to_vec(), b"v".to_vec())]
    );
}

#[test]
fn unusable_settings_are_refused_when_planning() {
    let cases: [(&dyn InputFormat, _, _); 6] = [
        (&TextInputFormat, keys::RECORD_DELIMITER, ""),
        (&TextInputFormat, keys::MAX_LINE_LENGTH, "0"),
        (&TextInputFormat, keys::RECORD_LIMIT, "lots"),
        (&KeyValueTextInputFormat, keys::KEY_VALUE_SEPARATOR, ""),
        (&FixedLengthInputFormat, keys::FIXED_RECORD_LENGTH, "-4"),
        (&NLineInputFormat, "howdah.splits.max", "10"),
    ];
    for (format, key, value) in cases {
        assert_fails(
            Fixture::with_file("a", &b"a\n".repeat(2000))
                .set(key, value)
                .plan(format),
            &[key],
        );
    }
}
