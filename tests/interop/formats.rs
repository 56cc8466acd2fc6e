//! Formats and committers against Hadoop's, on random files and in both directions.

use std::fs;

use howdah_codec::{Codec, Compressor};
use howdah_conf::Configuration;
use howdah_formats::{
    Committer, FileOutputCommitter, FormatContext, input_format, keys, output_format,
};
use howdah_fs::{FileSystemRegistry, FileSystems, Path};
use howdah_security::User;
use howdah_splits::{FileSplit, Split};
use howdah_tests::{case_numbers, from_base64, oracle, rng, to_base64};
use howdah_writable::{DataType, Datum};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Hadoop's zstd needs its native library.
const CODECS: [Codec; 5] = [
    Codec::Deflate,
    Codec::Gzip,
    Codec::Bzip2,
    Codec::Snappy,
    Codec::Lz4,
];

type Record = (Vec<u8>, Vec<u8>);

fn context(settings: &Value) -> FormatContext {
    let mut conf = Configuration::with_defaults();
    for (key, value) in settings.as_object().unwrap() {
        conf.set(
            key,
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        );
    }
    let file_systems = FileSystems::new(
        FileSystemRegistry::default(),
        conf.clone(),
        User::remote("alice").unwrap(),
    );
    FormatContext { conf, file_systems }
}

fn as_writables((key_type, value_type): (DataType, DataType), key: &[u8], value: &[u8]) -> Value {
    json!(
        [(key_type, key), (value_type, value)].map(|(data_type, stored)| {
            let mut bytes = Vec::new();
            data_type.write_writable(stored, &mut bytes).unwrap();
            to_base64(bytes)
        })
    )
}

/// Asks for `file` to be read in splits of `size`, or in those that the format plans.
fn reading(format: &str, file: &std::path::Path, size: Option<u64>, mut conf: Value) -> Value {
    conf[keys::INPUT_FORMAT] =
        format!("org.apache.hadoop.mapreduce.lib.input.{format}InputFormat").into();
    conf["mapreduce.input.fileinputformat.inputdir"] = json!(file);
    let length = fs::metadata(file).unwrap().len();
    let splits = size.map(|size| {
        Vec::from_iter(
            (0..length)
                .step_by(size as usize)
                .map(|start| [start, size.min(length - start)]),
        )
    });
    json!({"op": "read", "path": file, "splits": splits, "conf": conf})
}

/// howdah's answer to a `reading`.
fn read(question: &Value) -> Value {
    let context = context(&question["conf"]);
    let format = input_format(&context.conf).unwrap();
    let path = Path::from_local(question["path"].as_str().unwrap()).unwrap();
    let given = |range: &Value| FileSplit {
        path: path.clone(),
        start: range[0].as_u64().unwrap(),
        len: range[1].as_u64().unwrap(),
    };
    let splits: Vec<Split> = match question["splits"].as_array() {
        Some(ranges) => ranges.iter().map(|range| given(range).into()).collect(),
        None => format
            .plan(&context)
            .unwrap()
            .iter()
            .map(|(split, _)| split)
            .collect(),
    };
    Value::from_iter(splits.iter().map(|split| {
        let mut reader = format.open(&context, split).unwrap();
        let (types, mut records) = (reader.types(), Vec::new());
        while let Some((key, value)) = reader.next().unwrap() {
            records.push(as_writables(types, key, value));
        }
        json!({"split": [split.files()[0].start, split.len()], "records": records})
    }))
}

/// Checks that each split has the same records in both, and returns each file's.
fn assert_same_readings(questions: &[Value]) -> Vec<Vec<Value>> {
    let compare = |(question, hadoop): (&Value, Value)| {
        let (ours, conf) = (read(question), &question["conf"]);
        let hadoop = hadoop
            .as_array()
            .unwrap_or_else(|| panic!("Hadoop cannot read {conf}: {hadoop}"));
        assert_eq!(ours.as_array().unwrap().len(), hadoop.len(), "{conf}");
        let records = |split: &Value| split["records"].as_array().unwrap().clone();
        for (ours, hadoop) in ours.as_array().unwrap().iter().zip(hadoop) {
            let split = &hadoop["split"];
            assert_eq!(
                (&ours["split"], records(ours).len()),
                (split, records(hadoop).len()),
                "{conf}"
            );
            for (ours, hadoop) in records(ours).iter().zip(&records(hadoop)) {
                assert_eq!(ours, hadoop, "{split} of {conf}");
            }
        }
        hadoop.iter().flat_map(records).collect()
    };
    questions
        .iter()
        .zip(oracle("FormatsOracle", questions))
        .map(compare)
        .collect()
}

fn random_text(rng: &mut StdRng, pieces: &[&str], count: usize) -> String {
    (0..count).map(|_| *pieces.choose(rng).unwrap()).collect()
}

#[test]
fn records_at_every_split_edge() {
    let (mut rng, dir, mut questions) = (rng(), TempDir::new().unwrap(), Vec::new());
    for index in case_numbers(60) {
        // Hadoop repeats a blank first line under NLine, so the text starts with a letter.
        let start = *["x", "\u{feff}x"].choose(&mut rng).unwrap();
        let text = start.to_owned()
            + &random_text(
                &mut rng,
                &["a", "\u{e9}", "\t", "\n", "\r", "\r\n", "<", "|>", "<|>"],
                14,
            );
        let file = dir.path().join(index.to_string());
        fs::write(&file, &text).unwrap();
        let divisors =
            Vec::from_iter((1..=text.len()).filter(|&length| text.len().is_multiple_of(length)));
        let (format, conf) = match index % 6 {
            0 | 1 => ("Text", json!({})),
            2 | 3 => (
                "Text",
                json!({keys::RECORD_DELIMITER: (["<|>", "\r\n", "\n", "\u{e9}"].choose(&mut rng))}),
            ),
            4 => (
                "KeyValueText",
                json!({keys::KEY_VALUE_SEPARATOR: (["\t", "<"].choose(&mut rng))}),
            ),
            _ => (
                "FixedLength",
                json!({keys::FIXED_RECORD_LENGTH: divisors.choose(&mut rng)}),
            ),
        };
        questions.extend(
            (1..=text.len() as u64).map(|size| reading(format, &file, Some(size), conf.clone())),
        );
        questions.push(reading(
            "NLine",
            &file,
            None,
            json!({keys::LINES_PER_MAP: rng.random_range(1..4)}),
        ));
    }
    assert_same_readings(&questions);
}

#[test]
fn bzip2_splits() {
    let (mut rng, dir) = (rng(), TempDir::new().unwrap());
    let text = random_text(
        &mut rng,
        &[
            "an elephant ",
            "carries ",
            "a seat ",
            "on its back ",
            "all day ",
            "\n",
        ],
        60_000,
    );
    let mut bytes = Vec::new();
    Compressor::with_level(Codec::Bzip2, 1)
        .unwrap()
        .compress(text.as_bytes(), &mut bytes)
        .unwrap();
    let file = dir.path().join("text.bz2");
    fs::write(&file, &bytes).unwrap();
    let sizes = Vec::from_iter((0..4).map(|_| rng.random_range(2000..bytes.len() as u64 / 2)));
    for records in assert_same_readings(&Vec::from_iter(
        sizes
            .into_iter()
            .map(|size| reading("Text", &file, Some(size), json!({}))),
    )) {
        assert_eq!(records.len(), text.lines().count());
    }
}

/// One part file, to be written by howdah in `ours/` and by Hadoop in `theirs/`.
struct Output {
    dir: TempDir,
    conf: Value,
    types: (DataType, DataType),
    records: Vec<Record>,
}

impl Output {
    fn random(
        rng: &mut StdRng,
        format: &str,
        codec: Option<Codec>,
        kind: &str,
        count: usize,
    ) -> Self {
        let choices = [
            DataType::TEXT,
            DataType::BYTES,
            DataType::LONG,
            DataType::INT,
            DataType::BOOLEAN,
            DataType::NULL,
        ];
        let types = (*choices.choose(rng).unwrap(), *choices.choose(rng).unwrap());
        let conf = json!({
            keys::OUTPUT_FORMAT: format!("org.apache.hadoop.mapreduce.lib.output.{format}OutputFormat"),
            keys::COMPRESS: codec.is_some(),
            keys::COMPRESS_CODEC: codec.unwrap_or(Codec::Gzip).class_name(),
            keys::COMPRESS_TYPE: kind,
            keys::SEQUENCE_BLOCK_SIZE: 5000,
            "mapreduce.job.output.key.class": types.0.class_name(),
            "mapreduce.job.output.value.class": types.1.class_name(),
        });
        let records = (0..count)
            .map(|_| (random_datum(rng, types.0), random_datum(rng, types.1)))
            .collect();
        Self {
            dir: TempDir::new().unwrap(),
            conf,
            types,
            records,
        }
    }

    fn part(&self, writer: &str, extension: &str) -> std::path::PathBuf {
        self.dir
            .path()
            .join(format!("{writer}/part-r-00000{extension}"))
    }

    fn writables(&self) -> Vec<Value> {
        self.records
            .iter()
            .map(|(key, value)| as_writables(self.types, key, value))
            .collect()
    }

    /// Writes our file, partly in chunks, and returns the question that has Hadoop write its own.
    fn write(&self) -> Value {
        let context = context(&self.conf);
        let path = Path::from_local(self.part("ours", "")).unwrap();
        let mut writer = output_format(&context.conf)
            .unwrap()
            .create(&context, &path, self.types.0, self.types.1)
            .unwrap();
        let mut encoder = writer.chunk_encoder().unwrap();
        let (direct, chunked) = self.records.split_at(self.records.len() / 2);
        direct
            .iter()
            .for_each(|(key, value)| writer.write(key, value).unwrap());
        for run in chunked.chunks(300) {
            let mut chunk = Vec::new();
            run.iter()
                .for_each(|(key, value)| encoder.record(key, value, &mut chunk).unwrap());
            encoder.finish(&mut chunk).unwrap();
            writer.write_chunk(&chunk).unwrap();
        }
        writer.close().unwrap();

        let mut question = json!({"op": "write", "conf": self.conf, "records": self.writables()});
        question["conf"][keys::OUTPUT_DIR] = json!(self.dir.path().join("theirs"));
        question
    }
}

fn random_datum(rng: &mut StdRng, data_type: DataType) -> Vec<u8> {
    let mut stored = Vec::new();
    match data_type.fixed_len() {
        Some(0) => {}
        Some(1) => rng.random::<bool>().store(&mut stored).unwrap(),
        Some(length) => stored.resize_with(length, || rng.random()),
        None => stored.resize_with(rng.random_range(0..300), || rng.random_range(b' '..=b'~')),
    }
    stored
}

fn write_both(outputs: &[Output]) {
    let answers = oracle(
        "FormatsOracle",
        &Vec::from_iter(outputs.iter().map(Output::write)),
    );
    assert_eq!(answers, vec![json!(true); outputs.len()]);
}

#[test]
fn sequence_files_in_both_directions() {
    let (mut rng, mut outputs) = (rng(), Vec::new());
    for (codec, kind) in CODECS
        .into_iter()
        .flat_map(|codec| [(codec, "NONE"), (codec, "RECORD"), (codec, "BLOCK")])
    {
        // Starting a bzip2 stream for each value is slow.
        let many = if codec == Codec::Bzip2 && kind != "NONE" {
            40
        } else {
            1500
        };
        outputs.extend(
            [0, many]
                .map(|count| Output::random(&mut rng, "SequenceFile", Some(codec), kind, count)),
        );
    }
    write_both(&outputs);
    let files = outputs
        .iter()
        .flat_map(|output| ["ours", "theirs"].map(|writer| output.part(writer, "")));
    let questions = Vec::from_iter(files.map(|file| {
        let size = 1 + fs::metadata(&file).unwrap().len() / rng.random_range(1..20);
        reading("SequenceFile", &file, Some(size), json!({}))
    }));
    for (output, readings) in outputs
        .iter()
        .zip(assert_same_readings(&questions).chunks(2))
    {
        assert!(
            readings
                .iter()
                .all(|records| *records == output.writables()),
            "{}",
            output.conf
        );
    }
}

#[test]
fn text_in_both_directions() {
    let mut rng = rng();
    let codecs = Vec::from_iter(
        CODECS
            .map(Some)
            .into_iter()
            .chain([None])
            .flat_map(|codec| [(codec, 0), (codec, 1500)]),
    );
    let outputs = Vec::from_iter(
        codecs
            .iter()
            .map(|&(codec, count)| Output::random(&mut rng, "Text", codec, "NONE", count)),
    );
    write_both(&outputs);
    let (mut readings, mut streams, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    for (output, (codec, _)) in outputs.iter().zip(codecs) {
        let [ours, theirs] = ["ours", "theirs"]
            .map(|writer| output.part(writer, codec.map_or("", Codec::extension)));
        readings.extend([&ours, &theirs].map(|file| reading("Text", file, None, json!({}))));
        if let Some(codec) = codec {
            let mut text = Vec::new();
            codec
                .decompress(&fs::read(theirs).unwrap(), &mut text, usize::MAX)
                .unwrap();
            streams.push(json!({"op": "decompress", "path": ours, "conf": {}}));
            texts.push(text);
        } else {
            assert!(
                fs::read(ours).unwrap() == fs::read(theirs).unwrap(),
                "{}",
                output.conf
            );
        }
    }
    assert!(
        assert_same_readings(&readings)
            .chunks(2)
            .all(|pair| pair[0] == pair[1])
    );
    // As `hadoop fs -text` reads them.
    for ((question, answer), text) in streams
        .iter()
        .zip(oracle("FormatsOracle", &streams))
        .zip(texts)
    {
        assert!(from_base64(&answer) == text, "{question}");
    }
}

#[test]
fn hadoop_commits_what_our_tasks_wrote() {
    let dir = TempDir::new().unwrap();
    let output = |version: u32| dir.path().join(version.to_string());
    let questions = [1, 2].map(|version| {
        let conf = json!({keys::OUTPUT_DIR: output(version), keys::COMMITTER_VERSION: version, keys::APPLICATION_ATTEMPT: 2});
        let committer = FileOutputCommitter::new(&context(&conf)).unwrap();
        committer.setup_job().unwrap();
        for (attempt, name, commits) in [("000000_0", "lost", false), ("000000_1", "a", true), ("000001_0", "b", true)] {
            let attempt = format!("attempt_1_0001_r_{attempt}");
            let side = committer.work_dir(&attempt).unwrap().child("side");
            fs::create_dir_all(side.to_local().unwrap()).unwrap();
            fs::write(side.child(name).to_local().unwrap(), name).unwrap();
            if commits {
                committer.commit_task(&attempt).unwrap();
            }
        }
        json!({"op": "commit", "conf": conf})
    });
    assert_eq!(oracle("FormatsOracle", &questions), [true, true]);
    let names = |dir| {
        let mut names = Vec::from_iter(
            fs::read_dir(dir)
                .unwrap()
                .map(|entry| entry.unwrap().file_name()),
        );
        names.sort();
        names
    };
    for version in [1, 2] {
        assert_eq!(names(output(version)), ["_SUCCESS", "side"]);
        assert_eq!(names(output(version).join("side")), ["a", "b"]);
    }
}
