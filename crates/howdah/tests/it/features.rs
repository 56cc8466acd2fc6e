//! Each thing that a job's code can do, and what it is told when that goes wrong.

use howdah::formats::{KeyValueTextInputFormat, SequenceFileInputFormat, SequenceFileOutputFormat};
use howdah::job::CacheEntry;
use howdah::prelude::*;
use howdah::task::Define;

use crate::site::{REDUCES, SPLIT_SIZE, Site};

fn files<const N: usize>(files: [(&str, &str); N]) -> std::collections::BTreeMap<String, String> {
    files.map(|(name, text)| (name.into(), text.into())).into()
}

/// Reports its split's lines in one record, when it is cleaned up.
struct Collect(String, Vec<String>);

impl Mapper for Collect {
    type InKey = i64;
    type InValue = String;
    type Key = String;
    type Value = String;

    fn setup(context: &TaskContext) -> Result<Self> {
        let start = context.conf().require("mapreduce.map.input.start")?;
        Ok(Collect(start, Vec::new()))
    }

    fn map(&mut self, offset: i64, line: &str, _: &mut Output<String, String>) -> Result {
        self.1.push(format!("{line}@{offset}"));
        Ok(())
    }

    fn cleanup(self, out: &mut Output<String, String>) -> Result {
        out.emit(self.0, self.1.join(" "))
    }
}

/// Numbers its keys, and ends with their count.
struct Rank(u32);

impl Reducer for Rank {
    type InKey = String;
    type InValue = String;
    type Key = u32;
    type Value = String;

    fn setup(_: &TaskContext) -> Result<Self> {
        Ok(Rank(0))
    }

    fn reduce(
        &mut self,
        key: &str,
        values: &mut Values<String>,
        out: &mut Output<u32, String>,
    ) -> Result {
        self.0 += 1;
        out.emit(self.0, format!("{key}: {}", values.next_view().unwrap()))
    }

    fn cleanup(self, out: &mut Output<u32, String>) -> Result {
        out.emit(self.0, "in all")
    }
}

#[test]
fn structs_are_set_up_and_cleaned_up_once_per_task() {
    let site = Site::new(|_| {
        Ok(map_with::<Collect>()
            .partition(|_, _| 0)
            .reduce_with::<Rank>())
    });
    site.write("in", "aa\nbb\ncc\ndd\n");
    site.run(&[(SPLIT_SIZE, "5"), (REDUCES, "2")]);
    let ranks = "1\t0: aa@0 bb@3\n2\t10: \n3\t5: cc@6 dd@9\n3\tin all\n";
    assert_eq!(
        site.output(),
        files([("part-r-00000", ranks), ("part-r-00001", "0\tin all\n")])
    );
}

#[test]
fn a_mapper_with_state_has_a_large_split_to_itself() {
    let site = Site::new(|_| {
        let lengths = map_with::<Collect>().reduce(|_, lists, out| {
            lists.try_for_each(|list| out.emit(list.split(' ').count(), ()))
        });
        Ok(lengths)
    });
    site.write("in", format!("{}\n", "x".repeat(99)).repeat(6000));
    site.run(&[("howdah.workers", "4")]);
    assert_eq!(site.text(), "6000\n");
}

#[test]
fn each_input_has_its_own_mapper_and_format() {
    let site = Site::new(|conf| {
        let names = map_records::<String, String, _, _>(|id, name, out| out.emit(id, (0u8, name)))
            .read_as(KeyValueTextInputFormat)
            .from_paths([Path::new(conf.require("names")?)?]);
        let orders = map_text(|line, out| {
            let (item, id) = line.split_once(',').ok_or("no comma")?;
            out.emit(id, (1u8, item))
        });
        Ok(names.and(orders).sort_values().reduce(|_, values, out| {
            let (_, name) = values.next().unwrap();
            values.try_for_each(|(_, item)| out.emit(&name, item))
        }))
    });
    site.write("names", "2\tzoe\n1\tyan\n")
        .write("in", "tea,2\nink,1\nbun,2\n");
    site.run(&[
        ("names", &site.path("names").to_string()),
        (SPLIT_SIZE, "7"),
    ]);
    assert_eq!(site.text(), "yan\tink\nzoe\tbun\nzoe\ttea\n");
}

#[test]
fn named_outputs_make_files_and_directories() {
    let site = Site::new(|_| {
        let years = map_text(|line, out| match line.split_once(' ') {
            Some((year, degrees)) => out.emit(year, degrees.parse::<f64>()?),
            None => out.write_to("rejected", line, ()),
        });
        Ok(years.max().reduce(|year, degrees, out| {
            out.write_to(&format!("year={year}/part"), (), degrees.next().unwrap())?;
            out.emit(year, ())
        }))
    });
    site.write("in", "1901 3\nsmudge\n1902 -1.5\n1901 1e7\n");
    site.run(&[]);
    let expected = [
        ("part-r-00000", "1901\n1902\n"),
        ("rejected-m-00000", "smudge\n"),
        ("year=1901/part-r-00000", "1.0E7\n"),
        ("year=1902/part-r-00000", "-1.5\n"),
    ];
    assert_eq!(site.output(), files(expected));
}

#[test]
fn an_output_name_from_the_data_cannot_leave_the_output() {
    let site = Site::new(|_| {
        Ok(map_text(|name, out: &mut Output<(), ()>| out.write_to(name, "x", ())).map_only())
    });
    for name in [
        "../escaped",
        "/absolute",
        "a//b",
        "_temporary/x",
        "part",
        "nul\0",
    ] {
        site.write("in", format!("fine\n{name}\n"));
        site.assert_fails(&[], &["cannot name an output", "in at byte 5"]);
    }
}

#[test]
fn parameters_cache_files_and_counters_reach_and_leave_tasks() {
    let site = Site::new(|conf| {
        let least: usize = conf.get_parsed("least")?.unwrap_or(0);
        Ok(map_text(move |word, out| {
            let stop_words = out.context().cache_text("stop")?;
            if word.len() < least || stop_words.contains(word) {
                out.count("Words", "Dropped", 1);
                return Ok(());
            }
            out.emit(word, ())
        })
        .sorted())
    });
    site.write("in", "the\nox\nhowdah\nand\n")
        .write("list.txt", "and the");
    site.assert_fails(&[], &["`stop` is not in the job's cache", "-files"]);

    let mut job = site.job("job", &[("least", "3"), (SPLIT_SIZE, "6")]);
    job.add_file(&CacheEntry::new(site.path("list.txt"), "stop").unwrap());
    let counters = site.driver.run(job).unwrap();
    assert_eq!(
        (&*site.text(), counters.get("Words", "Dropped")),
        ("howdah\n", Some(3))
    );
    site.assert_fails(&[("least", "few")], &["least", "few"]);
}

#[test]
fn a_chain_passes_typed_records_through_sequence_files() {
    let registry = Registry::new()
        .with("measure", |_| {
            let lengths = map_text(|line, out| out.emit((line.len(), line), 1u32));
            Ok(lengths.sum().sorted().write_as(SequenceFileOutputFormat))
        })
        .with("job", |_| {
            let counts = map_records::<(usize, String), u32, _, _>(|(len, _), count, out| {
                out.emit(len, count)
            });
            Ok(counts
                .read_as(SequenceFileInputFormat::Typed)
                .sum()
                .sorted())
        });
    let site = Site::of(registry);
    site.write("words", "bb\na\ncc\nbb\n");
    let mut first = site.driver.job("measure");
    first.set_reduces(2).add_input(&site.path("words")).unwrap();
    first.set_output(&site.path("in")).unwrap();
    site.driver.run(first).unwrap();
    site.run(&[]);
    assert_eq!(site.text(), "1\t1\n2\t3\n");
}

#[test]
fn a_failure_names_its_place_and_its_cause() {
    fn numbers() -> Mapped<String, i8> {
        map_text(|line, out| out.emit("n", line.parse::<i8>()?))
    }
    let cases: [(Define, &[u8], &[&str]); 10] = [
        (
            |_| Ok(numbers().sorted()),
            b"1\n22\nx\n",
            &["_m_000000_0 failed: mem://site/in at byte 5: invalid digit"],
        ),
        (
            |_| Ok(numbers().sorted()),
            b"1\n\xff\n",
            &["in at byte 2", "UTF-8"],
        ),
        (
            |_| Ok(numbers().sum().sorted()),
            b"100\n100\n",
            &["a sum does not fit in i8"],
        ),
        (
            |_| Ok(numbers().fold(|_, _| panic!("no folding")).sorted()),
            b"1\n2\n",
            &["panicked: no folding"],
        ),
        (
            |_| Ok(numbers().combine(|_, _, _| Err("no".into())).sorted()),
            b"1\n",
            &["in the combiner: at the key \"n\": no"],
        ),
        (
            |_| Ok(numbers().partition(|_, count| count).sorted()),
            b"1\n",
            &["partition", "2"],
        ),
        (
            |_| Ok(numbers().reduce(|key, values, out| out.emit(key, 1 / values.next().unwrap()))),
            b"0\n",
            &[
                "_r_00000",
                "at the key \"n\": panicked: attempt to divide by zero",
            ],
        ),
        (
            |_| {
                Ok(
                    map_records::<String, String, _, _>(|key, value, out| out.emit(key, value))
                        .sorted(),
                )
            },
            b"1\n",
            &["cannot take the input's keys", "LongWritable"],
        ),
        (
            |_| Ok(numbers().sum().map_only()),
            b"1\n",
            &["a map-only job cannot fold"],
        ),
        (|_| panic!("undefined"), b"1\n", &["panicked: undefined"]),
    ];
    for (define, input, causes) in cases {
        Site::new(define)
            .write("in", input)
            .assert_fails(&[(REDUCES, "2")], causes);
    }
}

#[test]
fn an_ignored_error_still_fails_the_job() {
    let site = Site::new(|_| {
        let careless = map_text(|line, out| {
            let _ = out.write_to("", line, ());
            out.emit(line, ()).or(Ok(()))
        });
        Ok(careless.sorted())
    });
    site.write("in", "a\nb\n")
        .assert_fails(&[], &["cannot name an output"]);
}

#[test]
fn counters_named_by_the_data_stop_the_task_at_the_limit() {
    let site = Site::new(|_| {
        let counted = map_text(|line, out| {
            out.count("Lines", line, 1);
            out.emit(line, ())
        });
        Ok(counted.sorted())
    });
    site.write(
        "in",
        (1000..2000).map(|n| format!("{n}\n")).collect::<String>(),
    );
    site.assert_fails(
        &[],
        &["at byte 600:", "mapreduce.job.counters.max allows 120"],
    );
    assert_eq!(
        site.run(&[("mapreduce.job.counters.max", "1100")])
            .get("Lines", "1999"),
        Some(1)
    );
}
