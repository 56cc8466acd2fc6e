//! A job for each path through the engine, beside a plain statement of what it must give.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use howdah::prelude::*;
use howdah::task::Define;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::site::Site;

/// An input line: `key number`.
pub(crate) type Row = (String, i64);

pub(crate) struct Case {
    pub(crate) name: &'static str,
    define: Define,
    route: Route,
    /// The line that a row gives in a job with no reducers.
    mapped: fn(&Row) -> String,
    /// The output of one reducer.
    reduced: fn(&[Row]) -> Vec<String>,
}

/// How the lines are shared among several reducers.
enum Route {
    /// By the first field, and the number of reducers.
    By(fn(&str, u32) -> u32),
    /// In stretches, one after another.
    Ranges,
    /// By a hash that is howdah's own.
    Any,
}

pub(crate) const CASES: &[Case] = &[
    Case {
        name: "sum",
        define: |_| Ok(pairs().sum().sorted()),
        route: Route::By(hadoop_partition),
        mapped: plain,
        reduced: sums,
    },
    Case {
        name: "sum in a reducer",
        define: |_| Ok(pairs().reduce(|key, values, out| out.emit(key, values.sum::<i64>()))),
        route: Route::By(hadoop_partition),
        mapped: plain,
        reduced: sums,
    },
    Case {
        name: "sum in a general combiner",
        define: |_| {
            let combined = pairs().combine(|key, values, out| out.emit(key, values.sum::<i64>()));
            Ok(combined.reduce(|key, values, out| out.emit(key, values.sum::<i64>())))
        },
        route: Route::By(hadoop_partition),
        mapped: plain,
        reduced: sums,
    },
    Case {
        name: "sum in total order",
        define: |_| Ok(pairs().sum().total_order().sorted()),
        route: Route::Ranges,
        mapped: plain,
        reduced: sums,
    },
    Case {
        name: "least, by a partitioner",
        define: |_| Ok(pairs().min().partition(by_length).sorted()),
        route: Route::By(by_length),
        mapped: plain,
        reduced: |rows| per_key(rows, |numbers| numbers[0].to_string()),
    },
    Case {
        name: "greatest, then a reducer",
        define: |_| {
            let only = pairs()
                .max()
                .reduce(|key, values, out| values.try_for_each(|greatest| out.emit(key, greatest)));
            Ok(only)
        },
        route: Route::By(hadoop_partition),
        mapped: plain,
        reduced: |rows| per_key(rows, |numbers| numbers[numbers.len() - 1].to_string()),
    },
    Case {
        name: "a fold whose value grows",
        define: |_| {
            let lists = map_rows(|(key, number), out| out.emit(key, &Numbers(vec![number])));
            let joined = lists.fold(|all, more| {
                all.0.extend(&more.0);
                Ok(())
            });
            Ok(joined.reduce(|key, values, out| {
                let mut all = values.next().ok_or("a key has no value")?;
                all.0.sort();
                out.emit(key, &all)
            }))
        },
        route: Route::By(hadoop_partition),
        mapped: |(key, number)| format!("{key}\t[{number}]"),
        reduced: |rows| per_key(rows, |numbers| format!("{numbers:?}")),
    },
    Case {
        name: "serde keys",
        define: |_| {
            let places = map_rows(|row, out| out.emit(&Place::of(row), (1u32, row.1)));
            Ok(places.sum().sorted())
        },
        route: Route::Any,
        mapped: |(key, number)| format!("{}\t1\t{number}", Place::of((key, *number)).text()),
        reduced: |rows| {
            let mut totals = BTreeMap::<_, (u32, i64)>::new();
            for (key, number) in rows {
                let (count, sum) = totals.entry(Place::of((key, *number))).or_default();
                (*count, *sum) = (*count + 1, *sum + number);
            }
            let line =
                |(place, (count, sum)): (Place, _)| format!("{}\t{count}\t{sum}", place.text());
            totals.into_iter().map(line).collect()
        },
    },
    Case {
        name: "secondary sort",
        define: |_| {
            let falling = map_rows(|(key, number), out| out.emit(key, Reverse(number)));
            Ok(falling.sort_values().reduce(|key, values, out| {
                let first: Vec<_> = values.take(3).map(|number| number.0).collect();
                out.emit(key, format!("{first:?}"))
            }))
        },
        route: Route::By(hadoop_partition),
        mapped: plain,
        reduced: |rows| {
            per_key(rows, |numbers| {
                format!("{:?}", numbers.iter().rev().take(3).collect::<Vec<_>>())
            })
        },
    },
    Case {
        name: "secondary sort through a combiner, in total order",
        define: |_| {
            let passed = pairs()
                .combine(|key, values, out| values.try_for_each(|number| out.emit(key, number)));
            Ok(passed.sort_values().total_order().sorted())
        },
        route: Route::Ranges,
        mapped: plain,
        reduced: |rows| sorted(rows.to_vec()).iter().map(plain).collect(),
    },
    Case {
        name: "lines in total order",
        define: |_| {
            Ok(map_lines(|line, out| out.emit(line, ()))
                .total_order()
                .sorted())
        },
        route: Route::Ranges,
        mapped: line,
        reduced: |rows| sorted(rows.iter().map(line).collect()),
    },
    Case {
        name: "signed keys",
        define: |_| Ok(map_rows(|(_, number), out| out.emit(number, ())).sorted()),
        route: Route::By(|number, reduces| {
            (number.parse::<i64>().unwrap() as i32 & i32::MAX) as u32 % reduces
        }),
        mapped: |(_, number)| number.to_string(),
        reduced: |rows| {
            let numbers = sorted(rows.iter().map(|row| row.1).collect());
            numbers.iter().map(i64::to_string).collect()
        },
    },
];

pub(crate) fn registry() -> Registry {
    let add = |registry: Registry, case: &Case| registry.with(case.name, case.define);
    CASES.iter().fold(Registry::new(), add)
}

#[derive(Serialize, Deserialize)]
struct Numbers(Vec<i64>);

impl Record for Numbers {}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    floor: Option<i8>,
    name: String,
    side: Side,
}

#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    West,
    East,
}

impl Record for Place {}

impl Place {
    fn of((key, number): (&str, i64)) -> Place {
        Place {
            floor: Some((number % 3) as i8).filter(|&floor| floor != 0),
            name: key.to_owned(),
            side: if number % 2 == 0 {
                Side::West
            } else {
                Side::East
            },
        }
    }

    fn text(&self) -> String {
        let floor = self
            .floor
            .map_or_else(String::new, |floor| floor.to_string());
        format!("{floor}\t{}\t{:?}", self.name, self.side)
    }
}

fn map_rows<K: howdah::writable::Datum, V: howdah::writable::Datum>(
    map: fn((&str, i64), &mut Output<K, V>) -> Result,
) -> Mapped<K, V> {
    map_text(move |line, out| {
        let (key, number) = line.split_once(' ').ok_or("a line was cut")?;
        map((key, number.parse()?), out)
    })
}

fn pairs() -> Mapped<String, i64> {
    map_rows(|(key, number), out| out.emit(key, number))
}

fn by_length(key: &str, reduces: u32) -> u32 {
    key.len() as u32 % reduces
}

/// `HashPartitioner` on a `Text`.
fn hadoop_partition(key: &str, reduces: u32) -> u32 {
    let step = |hash: i32, byte: u8| hash.wrapping_mul(31).wrapping_add((byte as i8).into());
    (key.bytes().fold(1, step) & i32::MAX) as u32 % reduces
}

fn line((key, number): &Row) -> String {
    format!("{key} {number}")
}

fn plain((key, number): &Row) -> String {
    format!("{key}\t{number}")
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn sums(rows: &[Row]) -> Vec<String> {
    per_key(rows, |numbers| numbers.iter().sum::<i64>().to_string())
}

/// A line for each key, made from its numbers in rising order.
fn per_key(rows: &[Row], value: fn(&[i64]) -> String) -> Vec<String> {
    let rows = sorted(rows.to_vec());
    let line = |group: &[Row]| {
        let numbers: Vec<_> = group.iter().map(|row| row.1).collect();
        format!("{}\t{}", group[0].0, value(&numbers))
    };
    rows.chunk_by(|a, b| a.0 == b.0).map(line).collect()
}

pub(crate) fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Writes `count` rows to a few files in `in`. Keys are empty, short and long, share prefixes, and
/// hold zero bytes and bytes above 127; some come far more often than others.
pub(crate) fn write_rows(site: &Site, random: &mut Xoshiro256PlusPlus, count: usize) -> Vec<Row> {
    let distinct = *[1, 20, count / 4 + 1, count * 2 + 1]
        .choose(random)
        .unwrap();
    let prefix = *["", "", "http://www.example.org/"].choose(random).unwrap();
    let key = |_| {
        let longest = *[3, 3, 9, 9, 18, 70].choose(random).unwrap();
        let letters = (0..random.random_range(0..longest)).map(|_| {
            *['a', 'b', 'c', 'z', '\0', '\u{1}', 'é']
                .choose(random)
                .unwrap()
        });
        prefix.chars().chain(letters).collect::<String>()
    };
    let keys: Vec<_> = (0..distinct).map(key).collect();
    let row = |_| {
        let among = random.random_range(1..=keys.len());
        let key = keys[random.random_range(..among)].clone();
        (key, random.random_range(-5000..5000))
    };
    let rows: Vec<Row> = (0..count).map(row).collect();

    site.write("in/empty", "");
    let per_file = count.div_ceil(random.random_range(1..4)).max(1);
    for (index, rows) in rows.chunks(per_file).enumerate() {
        let ending = *["\n", "\r\n"].choose(random).unwrap();
        let text = rows.iter().map(line).collect::<Vec<_>>().join(ending);
        let last = *["", ending].choose(random).unwrap();
        site.write(&format!("in/{index}"), text + last);
    }
    rows
}

impl Case {
    /// Whether `output` is what `rows` give with this many reducers.
    pub(crate) fn verify(
        &self,
        rows: &[Row],
        reduces: u32,
        output: BTreeMap<String, String>,
    ) -> Result {
        let expected = match reduces {
            0 => rows.iter().map(self.mapped).collect(),
            _ => (self.reduced)(rows),
        };
        let (letter, count) = match reduces {
            0 => ('m', output.len()),
            _ => ('r', reduces as usize),
        };
        let names: Vec<_> = (0..count)
            .map(|part| format!("part-{letter}-{part:05}"))
            .collect();
        same("file names", output.keys(), &names)?;

        let parts: Vec<Vec<&str>> = output
            .values()
            .map(|text| text.split_terminator('\n').collect())
            .collect();
        match self.route {
            Route::Ranges if reduces > 0 => same("lines", parts.concat(), &expected),
            Route::By(route) if reduces > 0 => (0..).zip(parts).try_for_each(|(part, lines)| {
                let is_here =
                    |line: &&String| route(line.split('\t').next().unwrap(), reduces) == part;
                same(
                    &format!("part {part}"),
                    lines,
                    expected.iter().filter(is_here),
                )
            }),
            _ => {
                for lines in &parts {
                    let mut rest = expected.iter();
                    if !lines
                        .iter()
                        .all(|line| rest.any(|expected| expected == line))
                    {
                        return Err("a part is out of order".into());
                    }
                }
                same("lines", sorted(parts.concat()), sorted(expected))
            }
        }
    }
}

/// Names the first difference, since whole outputs are too long to read.
fn same(
    what: &str,
    found: impl IntoIterator<Item: AsRef<str>>,
    expected: impl IntoIterator<Item: AsRef<str>>,
) -> Result {
    let (mut found, mut expected) = (found.into_iter(), expected.into_iter());
    for index in 0.. {
        let (found, expected) = (found.next(), expected.next());
        match (
            found.as_ref().map(AsRef::as_ref),
            expected.as_ref().map(AsRef::as_ref),
        ) {
            (None, None) => break,
            (found, expected) if found == expected => {}
            (found, expected) => {
                return Err(format!("{what}: item {index} is {found:?}, not {expected:?}").into());
            }
        }
    }
    Ok(())
}
