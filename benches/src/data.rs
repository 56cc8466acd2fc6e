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
    /// Like `Zipf`, but nine words in ten are the same.
    Skewed,
    /// Like `Random`, in ascending order.
    Ascending,
    /// Like `Random`, in descending order.
    Descending,
    /// One line of 100 bytes, over and over.
    Equal,
    /// Lines of 10 MB.
    Long,
    /// A document's number, a tab, and a line of `Zipf`.
    Documents,
    /// Two integers, the first out of 100,000.
    Pairs,
    /// A new user's id, a tab and a name.
    Users,
    /// One of a million users' ids, a tab and some words.
    Orders,
}

impl Data {
    /// The kind whose name, in lower case, is `name`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "zipf" => Self::Zipf,
            "flat" => Self::Flat,
            "random" => Self::Random,
            "urls" => Self::Urls,
            "skewed" => Self::Skewed,
            "ascending" => Self::Ascending,
            "descending" => Self::Descending,
            "equal" => Self::Equal,
            "long" => Self::Long,
            "documents" => Self::Documents,
            "pairs" => Self::Pairs,
            "users" => Self::Users,
            "orders" => Self::Orders,
            _ => return None,
        })
    }

    /// Writes whole lines until there are at least `length` bytes.
    pub fn write(self, seed: u64, length: u64, output: &mut impl Write) -> io::Result<()> {
        let mut lines = Lines {
            rng: SmallRng::seed_from_u64(seed),
            seed,
            count: 0,
            text: Vec::new(),
        };
        let mut missing = length;
        while missing > 0 {
            lines.text.clear();
            while (lines.text.len() as u64) < missing.min(1 << 20) {
                lines.add(self)?;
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

/// Distinct for distinct numbers, and in no order.
fn user_id(number: u64) -> u32 {
    (number as u32).wrapping_mul(0x9E37_79B1)
}

struct Lines {
    rng: SmallRng,
    seed: u64,
    count: u64,
    text: Vec<u8>,
}

impl Lines {
    fn add(&mut self, kind: Data) -> io::Result<()> {
        let common = |rng: &mut SmallRng| zipf(rng, 1e6);
        self.count += 1;
        match kind {
            Data::Zipf => self.words(common),
            Data::Flat => self.words(|rng| 1 + (8e6 * rng.random::<f64>().powf(1.2)) as u64),
            Data::Random => self.random(99),
            Data::Urls => self.url(),
            Data::Skewed => self.words(|rng| if rng.random_bool(0.9) { 1 } else { common(rng) }),
            Data::Ascending => self.numbered(self.count)?,
            Data::Descending => self.numbered(9_999_999_999 - self.count)?,
            Data::Equal => self.text.extend([b'x'; 99]),
            Data::Long => self.random(10_000_000),
            Data::Documents => {
                write!(self.text, "{}\t", self.count)?;
                self.words(common);
            }
            Data::Pairs => {
                let (first, second) = (self.rng.random_range(0..100_000), self.rng.random::<i32>());
                write!(self.text, "{first} {second}")?;
            }
            Data::Users => {
                write!(self.text, "{}\t", user_id(self.count))?;
                self.random(12);
            }
            Data::Orders => {
                write!(
                    self.text,
                    "{}\t",
                    user_id(self.rng.random_range(1..=1_000_000))
                )?;
                self.words(common);
            }
        }
        self.text.push(b'\n');
        Ok(())
    }

    fn numbered(&mut self, number: u64) -> io::Result<()> {
        write!(self.text, "{number:010}")?;
        self.random(89);
        Ok(())
    }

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

    fn random(&mut self, length: usize) {
        const ALPHABET: &[u8; 64] =
            b"+/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        let start = self.text.len();
        self.text.resize(start + length, 0);
        self.rng.fill(&mut self.text[start..]);
        for byte in &mut self.text[start..] {
            *byte = ALPHABET[usize::from(*byte % 64)];
        }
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
