//! What each kind of key costs per record: storing, viewing, hashing and printing it.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use howdah_writable::{Datum, Encode, Record};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Reading {
    station: String,
    year: i32,
}

impl Record for Reading {}

fn measure<T: Datum>(criterion: &mut Criterion, name: &str, make: impl Fn(&str, i32) -> T) {
    let text = String::from_utf8(howdah_benches::text(32 << 10)).unwrap();
    let words = text.split_ascii_whitespace();
    let values: Vec<_> = words
        .zip(1..)
        .map(|(word, number)| make(word, number))
        .collect();
    let stored: Vec<_> = values
        .iter()
        .map(|value| value.to_stored().unwrap())
        .collect();
    // The engine knows a type only at run time when it hashes and prints.
    let data_type = black_box(T::TYPE);
    let (mut buffer, mut scratch) = (Vec::new(), T::Scratch::default());

    let mut group = criterion.benchmark_group(format!("writable/{name}"));
    group.throughput(Throughput::Elements(values.len() as u64));
    group.bench_function("store", |bencher| {
        bencher.iter(|| {
            for value in &values {
                value
                    .with_stored(&mut buffer, |bytes| black_box(bytes).len())
                    .unwrap();
            }
        });
    });
    group.bench_function("view", |bencher| {
        bencher.iter(|| {
            for bytes in &stored {
                black_box(T::view(bytes, &mut scratch).unwrap());
            }
        });
    });
    group.bench_function("hash", |bencher| {
        bencher.iter(|| {
            stored
                .iter()
                .fold(0, |all, bytes| all ^ data_type.hash_code(bytes))
        });
    });
    group.bench_function("print", |bencher| {
        bencher.iter(|| {
            buffer.clear();
            stored
                .iter()
                .try_for_each(|bytes| data_type.write_text(bytes, &mut buffer))
                .unwrap();
        });
    });
}

fn keys(criterion: &mut Criterion) {
    measure(criterion, "text", |word, _| word.to_owned());
    measure(criterion, "long", |_, number| i64::from(number));
    measure(criterion, "double", |_, number| f64::from(number) / 7.0);
    measure(criterion, "tuple", |word, year| (word.to_owned(), year));
    measure(criterion, "record", |word, year| Reading {
        station: word.to_owned(),
        year,
    });
}

criterion_group! {
    name = benches;
    config = howdah_benches::criterion!();
    targets = keys
}
criterion_main!(benches);
