use std::io::{self, Write};

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

/// A kind of random text.
#[derive(Clone, Copy)]
pub enum Data {
    /// Lines of about ten words, out of a million whose frequencies follow Zipf's law.
    Zipf,
    /// Lines of about ten words, out of eight million that are nearly equally frequent.
    Flat,
    /// Lines of 100 bytes, counting the newline, out of 64 printable characters.
    Random,
    /// URLs on a few sites, so that long prefixes are shared.
    Urls,
}

impl Data {
    /// Writes whole lines until there are at least `length` bytes.
    pub fn write(self, seed: u64, length: u64, output: &mut impl Write) -> io::Result<()> {
        let mut lines = Lines {
            rng: SmallRng::seed_from_u64(seed),
            seed,
            text: Vec::new(),
        };
        let mut missing = length;
        while missing > 0 {
            lines.text.clear();
            while (lines.text.len() as u64) < missing.min(1 << 20) {
                match self {
                    Self::Zipf => lines.words(|rng| zipf(rng, 1e6)),
                    Self::Flat => {
                        lines.words(|rng| 1 + (8e6 * rng.random::<f64>().powf(1.2)) as u64)
                    }
                    Self::Random => lines.random(),
                    Self::Urls => lines.url(),
                }
                lines.text.push(b'\n');
            }
            output.write_all(&lines.text)?;
            missing = missing.saturating_sub(lines.text.len() as u64);
        }
        Ok(())
    }
}

/// A rank from 1 to `count`, with a chance close to proportional to its inverse.
fn zipf(rng: &mut SmallRng, count: f64) -> u64 {
    (0.5 * (rng.random::<f64>() * (2.0 * count + 1.0).ln()).exp()).round() as u64
}

struct Lines {
    rng: SmallRng,
    seed: u64,
    text: Vec<u8>,
}

impl Lines {
    fn words(&mut self, rank: impl Fn(&mut SmallRng) -> u64) {
        for _ in 0..self.rng.random_range(5..=15) {
            let rank = rank(&mut self.rng);
            self.word(rank);
            self.text.push(b' ');
        }
        self.text.pop();
    }

    /// Spells the word of this rank. Rarer words are longer, up to 12 letters, and so nearly all distinct.
    fn word(&mut self, rank: u64) {
        let mut spelling = SmallRng::seed_from_u64(self.seed ^ rank);
        let length = (rank * 50).ilog(26) + spelling.random_range(1..=6);
        let mut letters: u64 = spelling.random();
        for _ in 0..length {
            self.text.push(b'a' + (letters % 26) as u8);
            letters /= 26;
        }
    }

    fn random(&mut self) {
        const ALPHABET: &[u8; 64] =
            b"+/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        let mut line = [0_u8; 99];
        self.rng.fill(&mut line);
        self.text
            .extend(line.map(|byte| ALPHABET[usize::from(byte % 64)]));
    }

    fn url(&mut self) {
        const PARTS: [(&str, f64); 4] = [
            ("https://www.", 50.0),
            (".example.com/catalogue/", 20.0),
            ("/products/", 1e4),
            ("/", 1e6),
        ];
        for (before, choices) in PARTS {
            self.text.extend_from_slice(before.as_bytes());
            let rank = zipf(&mut self.rng, choices);
            self.word(rank);
        }
        self.text.extend_from_slice(b"?id=");
        for _ in 0..8 {
            self.text.push(self.rng.random_range(b'0'..=b'9'));
        }
    }
}
