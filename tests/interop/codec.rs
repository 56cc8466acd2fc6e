//! Hadoop reads what our codecs write, and the reverse. Its zstd codec needs a native library that
//! Maven does not have.

use std::io::{Read, Write};

use howdah_codec::{Bzip2Blocks, Codec, Compressor};
use howdah_tests::{from_base64, oracle, rng, to_base64};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

const CODECS: [Codec; 5] = [
    Codec::Deflate,
    Codec::Gzip,
    Codec::Bzip2,
    Codec::Snappy,
    Codec::Lz4,
];

/// Stretches of noise, of text and of one repeated byte.
fn data(rng: &mut StdRng, length: usize) -> Vec<u8> {
    let mut data = Vec::new();
    while data.len() < length {
        let alphabet = *[1, 20, 256].choose(rng).unwrap();
        let count = rng.random_range(1..=length.min(300_000));
        data.extend((0..count).map(|_| rng.random_range(0..alphabet) as u8));
    }
    data.truncate(length);
    data
}

fn samples(rng: &mut StdRng) -> Vec<(Codec, Vec<u8>)> {
    let mut samples = Vec::new();
    for codec in CODECS {
        let mut lengths = vec![0, 1, 128 << 10, rng.random_range(300_000..600_000)];
        lengths.extend((0..8).map(|_| rng.random_range(2..20_000)));
        samples.extend(lengths.into_iter().map(|length| (codec, data(rng, length))));
    }
    samples
}

#[test]
fn hadoop_reads_our_streams() {
    let rng = &mut rng();
    let samples = samples(rng);
    let question = |(codec, plain): &(Codec, Vec<u8>)| {
        // Hadoop's bzip2 stream ends with the first member; only its split reader goes on.
        let cut = if *codec == Codec::Bzip2 {
            plain.len()
        } else {
            rng.random_range(0..=plain.len())
        };
        let mut encoder = codec.writer(Vec::new());
        encoder.write_all(&plain[..cut]).unwrap();
        let mut file = encoder.finish().unwrap();
        codec.compress(&[], &mut file).unwrap();
        codec.compress(&plain[cut..], &mut file).unwrap();
        json!({"op": "decompress", "class": codec.class_name(), "data": to_base64(file)})
    };
    let cases: Vec<_> = samples.iter().map(question).collect();
    for ((codec, plain), answer) in samples.iter().zip(oracle("CodecOracle", &cases)) {
        assert!(
            from_base64(&answer) == *plain,
            "{codec}, {} bytes",
            plain.len()
        );
    }
}

#[test]
fn we_read_hadoops_streams() {
    let rng = &mut rng();
    let samples = samples(rng);
    let question = |(codec, plain): &(Codec, Vec<u8>)| {
        json!({
            "op": "compress",
            "class": codec.class_name(),
            "data": to_base64(plain),
            "write_size": ([7, 5000, 1 << 20].choose(rng)),
            "buffer_size": ([1 << 10, 256 << 10, 1 << 20].choose(rng)),
        })
    };
    let cases: Vec<_> = samples.iter().map(question).collect();
    for ((codec, plain), answer) in samples.iter().zip(oracle("CodecOracle", &cases)) {
        let twice = from_base64(&answer).repeat(2);
        let mut decoded = Vec::new();
        codec.reader(&twice[..]).read_to_end(&mut decoded).unwrap();
        assert!(decoded == plain.repeat(2), "{codec}, {} bytes", plain.len());
    }
}

#[test]
fn bzip2_blocks_start_where_hadoop_finds_them() {
    const HEAD: usize = 40;
    let rng = &mut rng();
    let mut file = Vec::new();
    for length in [450_000, 0, 250_000] {
        let text: Vec<u8> = (0..length).map(|_| rng.random_range(b'a'..=b'd')).collect();
        Compressor::with_level(Codec::Bzip2, 1)
            .unwrap()
            .compress(&text, &mut file)
            .unwrap();
    }
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("text.bz2");
    std::fs::write(&path, &file).unwrap();

    let mut offsets: Vec<u64> = (0..10)
        .map(|_| rng.random_range(5..file.len() as u64))
        .collect();
    let mut blocks = Bzip2Blocks::new(&file[5..], 5);
    while let Some(start) = blocks.next_block(&mut Vec::new()).unwrap() {
        offsets.extend([start - 1, start, start + 1]);
    }
    let question =
        |offset| json!({"op": "first_block", "path": path, "offset": offset, "length": HEAD});
    let cases: Vec<_> = offsets.iter().map(question).collect();
    for (&offset, answer) in offsets.iter().zip(oracle("CodecOracle", &cases)) {
        let mut text = Vec::new();
        let start = Bzip2Blocks::new(&file[offset as usize..], offset)
            .next_block(&mut text)
            .unwrap();
        let ours = start.map(|start| (start, to_base64(&text[..HEAD])));
        assert_eq!(json!(ours), answer, "from byte {offset}");
    }
}

#[test]
fn file_names_select_the_same_codec() {
    let stems = ["a", "a.txt", "a.gz", "dir.gz/a", "a."];
    let mut endings = vec!["", ".GZ", ".Bz2", ".gzip", ".tgz", ".zstd", ".gz.tmp", "gz"];
    endings.extend(Codec::ALL.map(Codec::extension));
    let paths = stems
        .iter()
        .flat_map(|stem| endings.iter().map(move |ending| format!("{stem}{ending}")));
    let cases: Vec<_> = paths
        .map(|path| json!({"op": "for_path", "path": path}))
        .collect();
    for (case, answer) in cases.iter().zip(oracle("CodecOracle", &cases)) {
        let ours = Codec::for_path(case["path"].as_str().unwrap()).map(Codec::extension);
        assert_eq!(Value::from(ours), answer, "{case}");
    }
}
