//! Random jobs give the same part files from howdah as from Hadoop's Streaming tool.
//!
//! The tool runs on the reference release's libraries, which hold the comparator, partitioners,
//! field selection and aggregators. The jobs avoid ties, whose order Hadoop leaves undefined.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use howdah_tests::{case_numbers, howdah, oracle, rng, run};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::json;

const JOBS_OF_EACH_KIND: usize = 6;
const LIB: &str = "org.apache.hadoop.mapred.lib";

#[derive(Debug, Default)]
struct Job {
    input: String,
    settings: Vec<String>,
    options: Vec<String>,
}

impl Job {
    fn new(random: &mut StdRng, mut line: impl FnMut(&mut StdRng, usize) -> String) -> Job {
        let input = (0..200).map(|serial| line(random, serial) + "\n").collect();
        Job {
            input,
            ..Job::default()
        }
        .option("-numReduceTasks", random.random_range(1..5))
    }

    fn set(mut self, key: &str, value: impl ToString) -> Job {
        self.settings
            .extend(["-D".to_owned(), format!("{key}={}", value.to_string())]);
        self
    }

    fn option(mut self, name: &str, value: impl ToString) -> Job {
        self.options.extend([name.to_owned(), value.to_string()]);
        self
    }

    fn args(&self, input: &Path, output: &Path) -> Vec<String> {
        let paths = [
            "-input",
            input.to_str().unwrap(),
            "-output",
            output.to_str().unwrap(),
        ];
        [&self.settings[..], &self.options, &paths.map(String::from)].concat()
    }
}

fn pick<T: Copy>(random: &mut StdRng, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

fn word(random: &mut StdRng) -> String {
    let length = random.random_range(0..4);
    (0..length)
        .map(|_| pick(random, &['a', 'b', 'B', '7', ' ', 'é', '～', '🐘']))
        .collect()
}

/// A number in its shortest spelling, since Hadoop's comparator does not tie `1` with `01`.
fn number(random: &mut StdRng) -> String {
    (f64::from(random.random_range(-120..120)) / pick(random, &[1.0, 4.0, 10.0, 0.125])).to_string()
}

/// Keys of three fields (words, number, words) and a serial number, sorted and partitioned by parts.
fn key_fields(random: &mut StdRng) -> Job {
    let separator = pick(random, &["\t", ",", "|"]);
    let sorts = [
        "-k1,1",
        "-k1,1r",
        "-k2,2n",
        "-k2nr,2",
        "-k 2,2",
        "-k3,3",
        "-k1.2,1.3",
        "-k1,2",
        "-k3.1,3.2r",
        "-k2.2",
    ];
    let parts = [
        "-k1,1",
        "-k2,3",
        "-k1.2,1.4",
        "-k3,3 -k1,1",
        "-k2",
        "-k3.2,4.1",
        "-k4.9",
    ];
    let flags = pick(random, &["", "-r"]);
    let order = format!(
        "{flags} {} {} -k4,4n",
        pick(random, &sorts),
        pick(random, &sorts)
    );
    let line = |random: &mut StdRng, serial: usize| {
        [
            word(random),
            number(random),
            word(random),
            serial.to_string(),
            word(random),
        ]
        .join(separator)
    };
    Job::new(random, line)
        .set("stream.map.output.field.separator", separator)
        .set("mapreduce.map.output.key.field.separator", separator)
        .set("stream.num.map.output.key.fields", 4)
        .set(
            "mapreduce.job.output.key.comparator.class",
            format!("{LIB}.KeyFieldBasedComparator"),
        )
        .set("mapreduce.partition.keycomparator.options", order)
        .set(
            "mapreduce.partition.keypartitioner.options",
            pick(random, &parts),
        )
        .option("-partitioner", format!("{LIB}.KeyFieldBasedPartitioner"))
        .option("-mapper", "cat")
}

fn separators(random: &mut StdRng) -> Job {
    let line = |random: &mut StdRng, serial| {
        let rest = (0..random.random_range(0..5))
            .map(|_| word(random) + pick(random, &["\t", ":", "::", ","]));
        format!("{serial:03}{}", rest.collect::<String>())
    };
    let mut job = Job::new(random, line);
    for side in ["map.output", "reduce.input", "reduce.output"] {
        job = job.set(
            &format!("stream.{side}.field.separator"),
            pick(random, &["\t", ":", "::", ","]),
        );
    }
    let partitioner = pick(
        random,
        &[
            "HashPartitioner",
            "KeyFieldBasedPartitioner",
            "BinaryPartitioner",
        ],
    );
    job.set(
        "stream.num.map.output.key.fields",
        random.random_range(1..4),
    )
    .set(
        "stream.num.reduce.output.key.fields",
        random.random_range(1..4),
    )
    .set(
        "mapreduce.partition.binarypartitioner.left.offset",
        random.random_range(0..2),
    )
    .set(
        "mapreduce.partition.binarypartitioner.right.offset",
        pick(random, &[-2, -1, 2]),
    )
    .option("-partitioner", format!("{LIB}.{partitioner}"))
    .option("-mapper", "cat")
    .option("-reducer", "cat")
}

fn field_selection(random: &mut StdRng) -> Job {
    let line = |random: &mut StdRng, serial| {
        let rest = (0..random.random_range(0..7)).map(|_| format!(",{}", word(random)));
        format!("{serial}{}", rest.collect::<String>())
    };
    let class = format!("{LIB}.FieldSelectionMapReduce");
    let map = format!(
        "{}:{}",
        pick(random, &["0", "2,0", "-2", "5,0-1"]),
        pick(random, &["1-", "3,1", "4-,0", "", "2-4"])
    );
    let reduce = format!(
        "{}:{}",
        pick(random, &["0", "", "1-2", "7,0"]),
        pick(random, &["0-", "3-", "2,1,5-"])
    );
    Job::new(random, line)
        .set("mapreduce.fieldsel.data.field.separator", ",")
        .set("mapreduce.fieldsel.map.output.key.value.fields.spec", map)
        .set(
            "mapreduce.fieldsel.reduce.output.key.value.fields.spec",
            reduce,
        )
        .set(
            "mapreduce.map.output.key.class",
            "org.apache.hadoop.io.Text",
        )
        .option("-mapper", &class)
        .option("-reducer", &class)
}

fn aggregate(random: &mut StdRng) -> Job {
    let line = |random: &mut StdRng, _| {
        let (function, value) = match random.random_range(0..5) {
            0 => (
                pick(random, &["LongValueSum", "LongValueMax", "longvaluemin"]),
                random.random::<i64>().to_string(),
            ),
            // These sums are exact, so their order does not matter.
            1 => (
                "DoubleValueSum",
                (f64::from(random.random::<i32>()) / 8.0).to_string(),
            ),
            2 => (
                "ValueHistogram",
                format!("{}\t{}", word(random), random.random_range(1..9)),
            ),
            _ => (
                pick(
                    random,
                    &[
                        "StringValueMax",
                        "StringValueMin",
                        "UniqValueCount",
                        "ValueHistogram",
                    ],
                ),
                word(random),
            ),
        };
        format!(
            "{function}:{}\t{value}",
            pick(random, &["", "a", "a:b", "é"])
        )
    };
    Job::new(random, line)
        .option("-mapper", "cat")
        .option("-reducer", "aggregate")
}

/// Each form that records can be written in, read back in a form that can hold them.
fn protocols(random: &mut StdRng) -> Job {
    let job = Job::new(random, |random, serial| {
        format!("{serial:03}{}\t{}", word(random), word(random))
    });
    let format = pick(random, &["TextInputFormat", "KeyValueTextInputFormat"]);
    job.option(
        "-io",
        pick(random, &["rawbytes", "typedbytes", "keyonlytext"]),
    )
    .option("-inputformat", format!("org.apache.hadoop.mapred.{format}"))
    .option("-mapper", "cat")
    .option("-reducer", "cat")
}

/// A mapper that prints typed bytes of every kind, which the output shows as Java does.
fn typed_values(random: &mut StdRng) -> Job {
    fn value(random: &mut StdRng, depth: u32) -> Vec<u8> {
        let sized = |code: u8, size: usize, body: &[u8]| {
            [&[code][..], &(size as u32).to_be_bytes(), body].concat()
        };
        let (size, text) = (random.random_range(0..4), word(random));
        let mut items = |key: bool| -> Vec<u8> {
            let item = |n: usize| {
                [
                    &[1, 9 - n as u8][..if key { 2 } else { 0 }],
                    &value(random, depth + 1),
                ]
                .concat()
            };
            (0..size).flat_map(item).collect()
        };
        match text.len() % 4 {
            1 if depth < 2 => return sized(8, size, &items(false)),
            2 if depth < 2 => return [vec![9], items(false), vec![255]].concat(),
            3 if depth < 2 => return sized(10, size, &items(true)),
            _ => {}
        }
        let eighths = f64::from(random.random::<i16>()) / 8.0;
        match random.random_range(0..9) {
            code @ (0 | 7) => sized(code, text.len(), text.as_bytes()),
            code @ (1 | 2) => vec![code, random.random()],
            3 => [&[3][..], &random.random::<[u8; 4]>()].concat(),
            4 => [&[4][..], &random.random::<[u8; 8]>()].concat(),
            5 => [&[5][..], &(eighths as f32).to_be_bytes()].concat(),
            6 => [&[6][..], &eighths.to_be_bytes()].concat(),
            _ => sized(100, text.len(), text.as_bytes()),
        }
    }
    let line = |random: &mut StdRng, serial: usize| {
        let record = [
            vec![3],
            (serial as u32).to_be_bytes().to_vec(),
            value(random, 0),
        ]
        .concat();
        record.iter().map(|byte| format!("{byte:02x}")).collect()
    };
    Job::new(random, line)
        .set("stream.map.output", "typedbytes")
        .option(
            "-mapper",
            "python3 -c 'import sys; sys.stdout.buffer.write(bytes.fromhex(sys.stdin.read()))'",
        )
}

fn marked_records(random: &mut StdRng) -> Job {
    let line = |random: &mut StdRng, serial| {
        format!(
            "{}<r>{serial}{}</r>{}",
            word(random),
            word(random),
            word(random)
        )
    };
    Job::new(random, line)
        .option("-inputreader", "StreamXmlRecordReader,begin=<r>,end=</r>")
        .option("-mapper", "cat")
}

fn parts(output: &Path) -> BTreeMap<String, String> {
    let files = fs::read_dir(output)
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let read = |name: String| (name.clone(), fs::read_to_string(output.join(name)).unwrap());
    files
        .filter(|name| name.starts_with("part-"))
        .map(read)
        .collect()
}

#[test]
fn random_jobs_give_hadoops_part_files() {
    let random = &mut rng();
    let kinds = [
        key_fields,
        key_fields,
        separators,
        field_selection,
        aggregate,
        protocols,
        typed_values,
        marked_records,
    ];
    let jobs: Vec<Job> = case_numbers(JOBS_OF_EACH_KIND)
        .flat_map(|_| kinds)
        .map(|kind| kind(random))
        .collect();
    let dir = tempfile::tempdir().unwrap();
    let path = |name: &str, index: usize| dir.path().join(format!("{name}-{index}"));

    let mut cases = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        fs::write(path("in", index), &job.input).unwrap();
        cases.push(json!({"args": job.args(&path("in", index), &path("hadoop", index)), "scratch": path("tmp", index)}));
    }
    for (index, (job, status)) in jobs
        .iter()
        .zip(oracle("StreamingOracle", &cases))
        .enumerate()
    {
        let args = job.args(&path("in", index), &path("howdah", index));
        assert_eq!(status, 0, "Hadoop failed {args:?}");
        run(howdah().arg("streaming").args(&args));
        let (ours, theirs) = (parts(&path("howdah", index)), parts(&path("hadoop", index)));
        assert!(
            ours.keys().eq(theirs.keys()) && theirs.values().any(|part| !part.is_empty()),
            "{args:?}"
        );
        for (ours, theirs) in ours.values().zip(theirs.values()) {
            let difference = ours
                .split('\n')
                .zip(theirs.split('\n'))
                .find(|(ours, theirs)| ours != theirs);
            assert!(ours == theirs, "{args:?} first differs at {difference:?}");
        }
    }
}
