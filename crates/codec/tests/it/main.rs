//! Tests of the public interface.

mod bzip2_blocks;
mod damage;
mod hadoop_files;
mod pieces;
mod round_trip;

use std::io::{self, Read};

use howdah_codec::Codec;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

fn codecs() -> impl Iterator<Item = Codec> {
    Codec::ALL
        .into_iter()
        .filter(|&codec| codec != Codec::Zstd || cfg!(feature = "zstd"))
}

/// A file that Hadoop wrote.
fn fixture(name: &str) -> Vec<u8> {
    let dir = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/conformance/files/text"
    );
    std::fs::read(format!("{dir}/{name}")).unwrap()
}

fn random(length: usize, alphabet: &[u8]) -> Vec<u8> {
    let mut rng = SmallRng::seed_from_u64(length as u64);
    (0..length)
        .map(|_| alphabet[rng.random_range(0..alphabet.len())])
        .collect()
}

fn compress(codec: Codec, plain: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    codec.compress(plain, &mut file).unwrap();
    file
}

/// Gives at most so many bytes a read.
struct Trickle<R>(R, usize);

impl<R: Read> Read for Trickle<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let length = output.len().min(self.1);
        self.0.read(&mut output[..length])
    }
}

/// Decodes `file` in every way there is, which must agree. An error is given as its text.
fn decode(codec: Codec, file: &[u8]) -> Result<Vec<u8>, String> {
    let mut whole = Vec::new();
    let result = codec.decompress(file, &mut whole, usize::MAX);
    let expected = result.is_ok().then_some(&whole);
    let small = 1 + file.len() / 1000;
    for (input_step, output_step) in [(small, usize::MAX), (usize::MAX, 7 * small)] {
        let mut plain = Vec::new();
        let read =
            Trickle(codec.reader(Trickle(file, input_step)), output_step).read_to_end(&mut plain);
        assert!(
            read.ok().map(|_| &plain) == expected,
            "{codec}: the stream differs from the buffer"
        );
    }
    if codec.is_splittable() {
        let blocks = bzip2_blocks::read_from(file, 0).ok();
        let plain = blocks.map(|blocks| blocks.into_iter().flat_map(|(_, block)| block).collect());
        assert!(
            plain.as_ref() == expected,
            "the blocks differ from the buffer"
        );
    }
    result.map(|()| whole).map_err(|error| error.to_string())
}
