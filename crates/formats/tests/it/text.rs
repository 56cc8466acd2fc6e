//! However text is split, its records are those that a plain reading of the whole gives.

use howdah_codec::Codec;
use howdah_formats::{
    InputFormat, KeyValueTextInputFormat, NLineInputFormat, TextInputFormat, keys,
};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{
    Fixture, MAX_SPLIT_SIZE, Record, compressed, even_splits, splits, stored, values,
};

const DELIMITERS: [Option<&str>; 9] = [
    None,
    None,
    Some("\n"),
    Some("\r\n"),
    Some("ab"),
    Some("aab"),
    Some("\n\n"),
    Some("aba"),
    Some("aaa"),
];

/// The records of `text`, by trying for a delimiter at each byte. Those of `skip_from` bytes are left out.
fn reference(text: &[u8], delimiter: Option<&str>, skip_from: usize) -> Vec<Record> {
    let endings = delimiter.map_or(vec!["\r\n", "\r", "\n"], |custom| vec![custom]);
    let mut records = Vec::new();
    let (mut start, mut end) = (0, 0);
    while start < text.len() {
        let ending = endings
            .iter()
            .find(|ending| text[end..].starts_with(ending.as_bytes()));
        if ending.is_none() && end < text.len() {
            end += 1;
            continue;
        }
        let next = end + ending.map_or(0, |ending| ending.len());
        if next - start < skip_from {
            records.push((stored(start as i64), text[start..end].to_vec()));
        }
        (start, end) = (next, next);
    }
    records
}

fn random_text(rng: &mut SmallRng, length: usize) -> Vec<u8> {
    const ALPHABETS: [&[u8]; 5] = [b"aab\r\n\n", b"ab", b"aaaab", b"\r\n", b"xxxxxxab\n"];
    let alphabet = ALPHABETS.choose(rng).unwrap();
    (0..length)
        .map(|_| *alphabet.choose(rng).unwrap())
        .collect()
}

fn fixture(name: &str, bytes: &[u8], delimiter: Option<&str>) -> Fixture {
    let mut fixture = Fixture::with_file(name, bytes);
    if let Some(delimiter) = delimiter {
        fixture.set(keys::RECORD_DELIMITER, delimiter);
    }
    fixture
}

/// A bzip2 file with a block for each of `pieces`, and the offsets between them.
fn bzip2_blocks<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> (Vec<u8>, Vec<usize>) {
    let (mut file, mut edges) = (Vec::new(), vec![0]);
    for piece in pieces {
        file.extend(compressed(Codec::Bzip2, piece));
        edges.push(file.len());
    }
    (file, edges)
}

#[test]
fn every_split_size_gives_the_unsplit_records() {
    let mut rng = SmallRng::seed_from_u64(1);
    for delimiter in DELIMITERS.repeat(20) {
        let length = rng.random_range(0..40);
        let text = random_text(&mut rng, length);
        let skip_from = if rng.random_bool(0.3) {
            rng.random_range(1..8)
        } else {
            i32::MAX as usize
        };
        let expected = reference(&text, delimiter, skip_from);
        let mut fixture = fixture("a", &text, delimiter);
        fixture.set(keys::MAX_LINE_LENGTH, skip_from);
        for size in 1..=length {
            let records = fixture
                .read(&TextInputFormat, &even_splits("a", length, size))
                .unwrap();
            assert_eq!(
                records,
                expected,
                "{} cut at {delimiter:?} in splits of {size}",
                text.escape_ascii()
            );
        }
    }
}

#[test]
fn records_may_straddle_reads_and_outgrow_the_buffer() {
    let mut rng = SmallRng::seed_from_u64(2);
    for (index, delimiter) in DELIMITERS.into_iter().enumerate() {
        let long = vec![b'x'; rng.random_range(260_000..300_000)];
        let text = [
            random_text(&mut rng, 20_000),
            long,
            random_text(&mut rng, 20_000),
        ]
        .concat();
        let skip_from = if index % 2 == 0 {
            i32::MAX as usize
        } else {
            1000
        };
        let mut fixture = fixture("a", &text, delimiter);
        fixture.set(keys::MAX_LINE_LENGTH, skip_from);
        let expected = reference(&text, delimiter, skip_from);
        for size in [text.len(), rng.random_range(9_000..20_000)] {
            let records = fixture
                .read(&TextInputFormat, &even_splits("a", text.len(), size))
                .unwrap();
            assert!(records == expected, "{delimiter:?} in splits of {size}");
        }
    }
}

#[test]
fn a_newline_may_straddle_any_read() {
    for padding in 0..3 {
        let text = [b"x".repeat(padding), b"a\r\n".repeat(30_000)].concat();
        let records = Fixture::with_file("a", &text)
            .read_all(&TextInputFormat)
            .unwrap();
        assert!(records == reference(&text, None, usize::MAX));
    }
}

#[test]
fn a_long_run_of_overlapping_delimiters_is_counted_from_its_start() {
    for (delimiter, run) in [("\n\n", "\n"), ("aaa", "a"), ("aba", "ab")] {
        let text = format!("{}{}end", "x".repeat(5001), run.repeat(9001)).into_bytes();
        let expected = reference(&text, Some(delimiter), usize::MAX);
        let records = fixture("a", &text, Some(delimiter))
            .read(&TextInputFormat, &even_splits("a", text.len(), 2999));
        assert!(records.unwrap() == expected, "{delimiter:?}");

        let (file, _) = bzip2_blocks(text.chunks(101));
        let lines = fixture("a.bz2", &file, Some(delimiter))
            .lines(file.len() / 5)
            .unwrap();
        assert!(lines == values(expected), "{delimiter:?} in bzip2");
    }
}

#[test]
fn bzip2_may_be_split_between_any_two_blocks() {
    let mut rng = SmallRng::seed_from_u64(3);
    for delimiter in DELIMITERS.repeat(4) {
        let text = random_text(&mut rng, 24);
        let (file, edges) = bzip2_blocks(text.chunks(rng.random_range(1..8)));
        let mut fixture = fixture("a.bz2", &file, delimiter);
        let expected = values(reference(&text, delimiter, usize::MAX));
        let by_block = fixture
            .read(&TextInputFormat, &splits("a.bz2", edges))
            .unwrap();
        assert_eq!(
            values(by_block),
            expected,
            "{} cut at {delimiter:?}",
            text.escape_ascii()
        );
        assert_eq!(fixture.lines(rng.random_range(20..150)).unwrap(), expected);
    }
}

#[test]
fn bzip2_may_be_split_at_any_byte() {
    // Blocks end in a CR that an LF follows, in one that none follows, and inside a line; one is empty.
    let (file, _) = bzip2_blocks([&b"\xef\xbb\xbfa\r"[..], b"\nb\r", b"c", b"", b"c", b"c\n"]);
    let fixture = Fixture::with_file("a.bz2", &file);
    for edge in 1..file.len() {
        let records = fixture
            .read(&TextInputFormat, &splits("a.bz2", [0, edge, file.len()]))
            .unwrap();
        assert_eq!(
            values(records),
            [&b"a"[..], b"b", b"ccc"],
            "split at {edge}"
        );
    }
}

#[test]
fn utf16_reads_as_utf8_however_it_is_stored() {
    let units = || "\u{feff}caf\u{e9}\r\n\u{10a}\u{1f418}\nend".encode_utf16();
    for bytes in [
        Vec::from_iter(units().flat_map(u16::to_le_bytes)),
        Vec::from_iter(units().flat_map(u16::to_be_bytes)),
    ] {
        let files = [
            ("a", bytes.clone()),
            ("a.gz", compressed(Codec::Gzip, &bytes)),
            ("a.bz2", bzip2_blocks(bytes.chunks(9)).0),
        ];
        for (name, file) in files {
            let mut fixture = Fixture::with_file(name, &file);
            let expected = ["caf\u{e9}", "\u{10a}\u{1f418}", "end"].map(str::as_bytes);
            for size in [3, 50, 1000] {
                assert_eq!(
                    fixture.lines(size).unwrap(),
                    expected,
                    "{name} in splits of {size}"
                );
            }
            assert_eq!(
                values(fixture.read_all(&NLineInputFormat).unwrap()),
                expected,
                "{name}"
            );
        }
    }
}

#[test]
fn nline_splits_hold_their_lines() {
    let mut rng = SmallRng::seed_from_u64(4);
    for delimiter in DELIMITERS.repeat(20) {
        let (length, lines) = (rng.random_range(0..30), rng.random_range(1..4));
        let text = random_text(&mut rng, length);
        let mut fixture = fixture("a", &text, delimiter);
        let planned = fixture
            .set(keys::LINES_PER_MAP, lines)
            .plan(&NLineInputFormat)
            .unwrap();
        let read = Vec::from_iter(
            planned
                .chunks(1)
                .map(|split| fixture.read(&NLineInputFormat, split).unwrap()),
        );

        let mut expected = Vec::from_iter(
            reference(&text, delimiter, usize::MAX)
                .chunks(lines)
                .map(Vec::from),
        );
        // The second line would be owned from offset 0, where only the first split may start.
        let second_offset = stored(delimiter.map_or(1, str::len) as i64);
        if expected
            .get(1)
            .is_some_and(|split| split[0].0 == second_offset)
        {
            let second = expected.remove(1);
            expected[0].extend(second);
        }
        assert_eq!(
            read,
            expected,
            "{} cut at {delimiter:?}",
            text.escape_ascii()
        );
    }
}

#[test]
fn pieces_hold_the_records_of_their_split() {
    let mut rng = SmallRng::seed_from_u64(5);
    for delimiter in DELIMITERS {
        let mut fixture = fixture("a", &random_text(&mut rng, 300), delimiter);
        for split in fixture
            .set(MAX_SPLIT_SIZE, 100)
            .plan(&TextInputFormat)
            .unwrap()
        {
            let count = rng.random_range(2..10);
            let pieces = TextInputFormat
                .divide(&fixture.context, &split, count)
                .unwrap()
                .unwrap();
            assert_eq!(pieces.len(), count);
            assert_eq!(
                fixture.read(&TextInputFormat, &pieces).unwrap(),
                fixture.read(&TextInputFormat, &[split]).unwrap()
            );
        }
    }
}

#[test]
fn compressed_text_is_divided_only_where_no_record_changes() {
    let context = Fixture::new().context;
    let [bzip2, gzip] = ["a.bz2", "a.gz"].map(|name| splits(name, [0, 8 << 20]).remove(0));
    assert_eq!(TextInputFormat.divide(&context, &bzip2, 2).unwrap(), None);
    assert_eq!(
        TextInputFormat
            .divide_ignoring_keys(&context, &gzip, 2)
            .unwrap(),
        None
    );
    let halves = Some(splits("a.bz2", [0, 4 << 20, 8 << 20]));
    assert_eq!(
        TextInputFormat
            .divide_ignoring_keys(&context, &bzip2, 2)
            .unwrap(),
        halves
    );
    assert_eq!(
        KeyValueTextInputFormat.divide(&context, &bzip2, 2).unwrap(),
        halves
    );
}

#[test]
fn splits_account_for_each_byte_and_long_line_once() {
    let text = b"ok\nmuch too long\n".repeat(50);
    let mut fixture = Fixture::with_file("a", &text);
    fixture.set(keys::MAX_LINE_LENGTH, 10);
    let (mut bytes, mut skipped) = (0, 0);
    for split in even_splits("a", text.len(), 23) {
        let mut reader = TextInputFormat.open(&fixture.context, &split).unwrap();
        while let Some((key, _)) = reader.next().unwrap() {
            assert_eq!(key.to_vec(), stored(reader.position().offset as i64));
        }
        assert_eq!(reader.progress(), 1.0);
        bytes += reader.bytes_read();
        skipped += reader.skipped_lines();
    }
    assert_eq!((bytes, skipped), (text.len() as u64, 50));
}
