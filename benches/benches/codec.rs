//! Each codec on text, as a stream and as small records, and bzip2 by block.

use std::io::{self, Write};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use howdah_codec::{Bzip2Blocks, Codec, Compressor, Decompressor};

fn streams(criterion: &mut Criterion) {
    let text = howdah_benches::text(2 << 20);
    let mut group = criterion.benchmark_group("codec/stream");
    group.throughput(Throughput::Bytes(text.len() as u64));
    for codec in Codec::ALL {
        group.bench_function(format!("write/{codec}"), |bencher| {
            bencher.iter(|| {
                let mut encoder = codec.writer(io::sink());
                encoder.write_all(&text).unwrap();
                encoder.finish().unwrap()
            });
        });
        let mut file = Vec::new();
        codec.compress(&text, &mut file).unwrap();
        group.bench_function(format!("read/{codec}"), |bencher| {
            bencher.iter(|| io::copy(&mut codec.reader(&file[..]), &mut io::sink()).unwrap());
        });
        if codec.is_splittable() {
            group.bench_function(format!("read/{codec} by block"), |bencher| {
                bencher.iter(|| {
                    let (mut blocks, mut block) = (Bzip2Blocks::new(&file[..], 0), Vec::new());
                    while blocks.next_block(&mut block).unwrap().is_some() {
                        block.clear();
                    }
                });
            });
        }
    }
}

/// As in a SequenceFile with record compression, where starting a stream is most of the cost.
fn records(criterion: &mut Criterion) {
    let record = howdah_benches::text(200);
    let mut group = criterion.benchmark_group("codec/record");
    group.throughput(Throughput::Elements(1));
    for codec in Codec::ALL {
        let (mut compressor, mut decompressor) = (Compressor::new(codec), Decompressor::new(codec));
        let (mut compressed, mut output) = (Vec::new(), Vec::new());
        compressor.compress(&record, &mut compressed).unwrap();
        group.bench_function(format!("compress/{codec}"), |bencher| {
            bencher.iter(|| {
                output.clear();
                compressor.compress(&record, &mut output).unwrap();
            });
        });
        group.bench_function(format!("decompress/{codec}"), |bencher| {
            bencher.iter(|| {
                output.clear();
                decompressor
                    .decompress(&compressed, &mut output, record.len())
                    .unwrap();
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = howdah_benches::criterion!();
    targets = streams, records
}
criterion_main!(benches);
