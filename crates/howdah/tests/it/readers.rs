//! Input as an `io::Read`, and output as an iterator.

use std::io::Read;

use howdah::codec::Codec;
use howdah::formats::SequenceFileOutputFormat;
use howdah::job::TaskCounter;
use howdah::prelude::*;

use crate::site::{REDUCES, SPLIT_SIZE, Site};

const TEXT: &str = "a,\"b\r\nc\"\r\n\n\ré,\"\r\"\nlast";

/// Emits the text, with escapes, under the offset that it starts at.
fn quote(text: &mut TextReader, out: &mut Output<u64, String>) -> Result {
    let start = out.context().conf().require("mapreduce.map.input.start")?;
    let mut all = String::new();
    text.read_to_string(&mut all)?;
    out.emit(start.parse::<u64>()?, all.escape_debug().to_string())
}

fn quoted(site: &Site) -> Vec<String> {
    let lines = site.driver.read_text::<u64, String>(&site.path("out"));
    lines.unwrap().map(|line| line.unwrap().1).collect()
}

#[test]
fn the_splits_together_are_the_text() {
    let site = Site::new(|_| Ok(map_splits(quote).sorted()));
    site.write("in", format!("\u{feff}{TEXT}"));
    for size in 1..=TEXT.len() {
        site.run(&[(SPLIT_SIZE, &size.to_string())]);
        assert_eq!(
            quoted(&site).concat(),
            TEXT.escape_debug().to_string(),
            "{size}"
        );
    }
}

#[test]
fn a_whole_file_is_the_same_text_however_it_was_saved() {
    let site = Site::new(|_| Ok(map_files(quote).sorted()));
    let marked = format!("\u{feff}{TEXT}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    site.write("in/plain", TEXT)
        .write("in/marked", &marked)
        .write("in/wide", utf16);
    for codec in [Codec::Gzip, Codec::Bzip2] {
        let mut compressed = Vec::new();
        codec.compress(marked.as_bytes(), &mut compressed).unwrap();
        site.write(&format!("in/small{}", codec.extension()), compressed);
    }
    let counters = site.run(&[(SPLIT_SIZE, "4")]);
    assert_eq!(quoted(&site), vec![TEXT.escape_debug().to_string(); 5]);
    assert_eq!(counters.value(TaskCounter::MapInputRecords), 5 * 7);
}

fn documents() -> Mapped<u32, ()> {
    map_files(|text, out| {
        let numbers = serde_json::Deserializer::from_reader(text).into_iter::<[u32; 1]>();
        numbers
            .into_iter()
            .try_for_each(|number| out.emit(number?[0], ()))
    })
}

#[test]
fn a_parsers_error_names_the_line() {
    let site = Site::new(|_| Ok(documents().sorted()));
    site.write("in", "[1]\n[true]\n[3]\n")
        .assert_fails(&[], &["in at byte 4: invalid type"]);
    site.write("in", "[1]\n[2]\n[")
        .assert_fails(&[], &["in at byte 8: EOF"]);
}

#[test]
fn a_sample_may_stop_inside_a_record() {
    let site = Site::new(|_| Ok(documents().total_order().sorted()));
    site.write(
        "in",
        (0..2000)
            .rev()
            .map(|n| format!("[\n{n}\n]\n"))
            .collect::<String>(),
    );
    site.run(&[(REDUCES, "2")]);
    assert_eq!(
        site.text(),
        (0..2000).map(|n| format!("{n}\n")).collect::<String>()
    );
}

#[test]
fn a_format_that_cuts_files_cannot_keep_them_whole() {
    let site = Site::new(|_| {
        Ok(map_lines(|line, out| out.emit(line, ()))
            .whole_files()
            .map_only())
    });
    site.write("in", "a\nb\n").run(&[(SPLIT_SIZE, "1")]);
    assert_eq!(site.output().len(), 1);
    let by_line = ("mapreduce.job.inputformat.class", "NLineInputFormat");
    site.assert_fails(&[by_line], &["needs each file whole"]);
}

fn lengths() -> Mapped<String, u16> {
    map_text(|line, out| out.emit(line, line.len() as u16)).total_order()
}

#[test]
fn the_driver_reads_typed_output_in_order() {
    let site = Site::new(|_| Ok(lengths().sorted().write_as(SequenceFileOutputFormat)));
    site.write("in", "ccc\na\tz\nbb\nd\n")
        .run(&[(REDUCES, "3")]);
    let out = site.path("out");
    let records: Result<Vec<(String, u16)>> = site.driver.read_records(&out).unwrap().collect();
    let expected = [("a\tz", 3), ("bb", 2), ("ccc", 3), ("d", 1)];
    assert_eq!(
        records.unwrap(),
        expected.map(|(key, len)| (key.to_owned(), len))
    );

    let mut mistyped = site.driver.read_records::<String, f64>(&out).unwrap();
    let message = mistyped.next().unwrap().unwrap_err().to_string();
    assert!(
        message.contains("part-r-0000") && message.contains("DoubleWritable"),
        "{message}"
    );
    assert!(mistyped.next().is_none());
}

#[test]
fn the_driver_parses_text_output() {
    let site = Site::new(|_| Ok(lengths().sorted()));
    site.write("in", "2;1\r;x;").run(&[
        ("textinputformat.record.delimiter", ";"),
        ("mapreduce.output.fileoutputformat.compress", "true"),
    ]);
    let out = site.path("out");
    let lines: Result<Vec<(String, u8)>> = site.driver.read_text(&out).unwrap().collect();
    assert_eq!(
        lines.unwrap(),
        [("1\r".into(), 2), ("2".into(), 1), ("x".into(), 1)]
    );

    let numbers: Result<Vec<(u8, u8)>> = site.driver.read_text(&out).unwrap().collect();
    let message = numbers.unwrap_err().to_string();
    assert!(
        message.contains("part-r-00000.deflate at byte 0: cannot parse \"1\\r\""),
        "{message}"
    );
}
