//! `-reducer aggregate`: the mapper prints `FUNCTION:NAME<TAB>VALUE`, and each name gets one result.
//!
//! Every function becomes a fold over one number, so all of them combine in the engine's hash
//! table and none holds a key's strings in memory. A function of strings gets there by moving the
//! string, its *item*, into the shuffle key and counting it.

use std::cmp::Ordering;

use howdah_task::{Emitter, Fold};
use howdah_writable::{DataType, Encode};

use crate::error::{Error, Result, excerpt};

#[derive(Clone, Copy, PartialEq)]
enum Function {
    LongSum,
    LongMax,
    LongMin,
    DoubleSum,
    StringMax,
    StringMin,
    UniqueCount,
    Histogram,
}

const FUNCTIONS: [(&str, Function); 8] = [
    ("LongValueSum", Function::LongSum),
    ("LongValueMax", Function::LongMax),
    ("LongValueMin", Function::LongMin),
    ("DoubleValueSum", Function::DoubleSum),
    ("StringValueMax", Function::StringMax),
    ("StringValueMin", Function::StringMin),
    ("UniqValueCount", Function::UniqueCount),
    ("ValueHistogram", Function::Histogram),
];

/// The function that a key asks for, and the name after it.
#[inline]
fn parse_key(key: &[u8]) -> Result<(Function, &[u8])> {
    let found = FUNCTIONS.iter().find_map(|&(name, function)| {
        let (start, rest) = key.split_at_checked(name.len())?;
        let rest = rest.strip_prefix(b":")?;
        let name = name.as_bytes();
        (start == name || start.eq_ignore_ascii_case(name)).then_some((function, rest))
    });
    found.ok_or_else(|| {
        Error::Record(format!(
            "the key {} names no function of `-reducer aggregate`; \
             it must be FUNCTION:NAME, where FUNCTION is one of {}",
            excerpt(key),
            FUNCTIONS.map(|(name, _)| name).join(", ")
        ))
    })
}

/// A number, and the way that it combines with the others of its key.
#[derive(Clone, Copy)]
pub(crate) enum Partial {
    Sum(i64),
    Max(i64),
    Min(i64),
    DoubleSum(f64),
}

impl Partial {
    /// The item and the number of one map output record.
    #[inline]
    pub(crate) fn of_record<'v>(key: &[u8], value: &'v [u8]) -> Result<(&'v [u8], Partial)> {
        let long = |text| number(key, text, "a whole number");
        Ok(match parse_key(key)?.0 {
            Function::LongSum => (&[], Partial::Sum(long(value)?)),
            Function::LongMax => (&[], Partial::Max(long(value)?)),
            Function::LongMin => (&[], Partial::Min(long(value)?)),
            // Hadoop's sum starts from 0, which turns a lone -0 into 0.
            Function::DoubleSum => (
                &[],
                Partial::DoubleSum(0.0 + number::<f64>(key, value, "a number")?),
            ),
            Function::Histogram if let Some(tab) = memchr::memrchr(b'\t', value) => {
                (&value[..tab], Partial::Sum(long(&value[tab + 1..])?))
            }
            _ => (value, Partial::Sum(1)),
        })
    }

    #[inline]
    pub(crate) fn to_bytes(self) -> [u8; 9] {
        let (tag, number) = match self {
            Partial::Sum(n) => (0, n.to_le_bytes()),
            Partial::Max(n) => (1, n.to_le_bytes()),
            Partial::Min(n) => (2, n.to_le_bytes()),
            Partial::DoubleSum(n) => (3, n.to_le_bytes()),
        };
        let mut bytes = [tag; 9];
        bytes[1..].copy_from_slice(&number);
        bytes
    }

    #[inline]
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Partial> {
        let [tag, number @ ..]: [u8; 9] = bytes.try_into().map_err(|_| damaged())?;
        Ok(match tag {
            0 => Partial::Sum(i64::from_le_bytes(number)),
            1 => Partial::Max(i64::from_le_bytes(number)),
            2 => Partial::Min(i64::from_le_bytes(number)),
            _ => Partial::DoubleSum(f64::from_le_bytes(number)),
        })
    }

    /// Sums wrap around, as Java's do.
    #[inline]
    fn merge(self, other: Partial) -> Result<Partial> {
        Ok(match (self, other) {
            (Partial::Sum(a), Partial::Sum(b)) => Partial::Sum(a.wrapping_add(b)),
            (Partial::Max(a), Partial::Max(b)) => Partial::Max(a.max(b)),
            (Partial::Min(a), Partial::Min(b)) => Partial::Min(a.min(b)),
            (Partial::DoubleSum(a), Partial::DoubleSum(b)) => Partial::DoubleSum(a + b),
            _ => return Err(damaged()),
        })
    }
}

fn damaged() -> Error {
    Error::Record("a partial result of `-reducer aggregate` is damaged".to_owned())
}

#[inline]
fn number<T: std::str::FromStr>(key: &[u8], text: &[u8], kind: &str) -> Result<T> {
    let parsed = str::from_utf8(text.trim_ascii())
        .ok()
        .and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| {
        Error::Record(format!(
            "the value {} of the key {} is not {kind}",
            excerpt(text),
            excerpt(key)
        ))
    })
}

/// Merges the partial results that share a shuffle key.
pub(crate) struct Merge;

impl Fold for Merge {
    type State = Partial;

    #[inline]
    fn start(&self, value: &[u8]) -> howdah_task::Result<Partial> {
        Ok(Partial::from_bytes(value)?)
    }

    #[inline]
    fn add(&self, state: &mut Partial, value: &[u8]) -> howdah_task::Result {
        *state = state.merge(Partial::from_bytes(value)?)?;
        Ok(())
    }

    fn finish(&self, state: Partial, value: &mut Vec<u8>) -> howdah_task::Result {
        value.extend_from_slice(&state.to_bytes());
        Ok(())
    }
}

/// Gathers the distinct items of one key into its result.
#[derive(Default)]
pub(crate) struct Report {
    key: Vec<u8>,
    items: i64,
    /// The result so far, for all but histograms and counts of items.
    text: Vec<u8>,
    counts: Vec<i64>,
}

impl Report {
    /// Whether items have been added for a key other than this one.
    pub(crate) fn ends_before(&self, key: &[u8]) -> bool {
        self.items > 0 && self.key != key
    }

    pub(crate) fn add(&mut self, key: &[u8], item: &[u8], partial: Partial) -> Result<()> {
        if self.items == 0 {
            key.clone_into(&mut self.key);
            self.text.clear();
            self.counts.clear();
        }
        let beats = |wanted| self.items == 0 || java_order(item, &self.text) == wanted;
        match (parse_key(key)?.0, partial) {
            (Function::StringMax, _) if beats(Ordering::Greater) => item.clone_into(&mut self.text),
            (Function::StringMin, _) if beats(Ordering::Less) => item.clone_into(&mut self.text),
            (Function::StringMax | Function::StringMin | Function::UniqueCount, _) => {}
            (Function::Histogram, Partial::Sum(count)) => self.counts.push(count),
            (_, Partial::DoubleSum(sum)) => write_double(sum, &mut self.text)?,
            (_, Partial::Sum(n) | Partial::Max(n) | Partial::Min(n)) => {
                write_long(n, &mut self.text)
            }
        }
        self.items += 1;
        Ok(())
    }

    /// Emits the key's name and result, if there is a key, and starts afresh.
    pub(crate) fn finish(&mut self, output: &mut Emitter) -> Result<()> {
        let items = std::mem::take(&mut self.items);
        if items == 0 {
            return Ok(());
        }
        let (function, name) = parse_key(&self.key)?;
        match function {
            Function::UniqueCount => write_long(items, &mut self.text),
            Function::Histogram => write_histogram(&mut self.counts, &mut self.text)?,
            _ => {}
        }
        Ok(output.emit(name, &self.text)?)
    }
}

/// Java orders strings by their UTF-16 units.
fn java_order(a: &[u8], b: &[u8]) -> Ordering {
    match (str::from_utf8(a), str::from_utf8(b)) {
        (Ok(a), Ok(b)) => a.encode_utf16().cmp(b.encode_utf16()),
        _ => a.cmp(b),
    }
}

/// The number of items, then the least, median, greatest, mean and standard deviation of their counts.
fn write_histogram(counts: &mut [i64], out: &mut Vec<u8>) -> Result<()> {
    counts.sort_unstable();
    let items = counts.len();
    let mean = counts.iter().fold(0, |sum: i64, &n| sum.wrapping_add(n)) as f64 / items as f64;
    let squares: f64 = counts.iter().map(|&n| (n as f64 - mean).powi(2)).sum();
    for figure in [
        items as i64,
        counts[0],
        counts[items / 2],
        counts[items - 1],
    ] {
        write_long(figure, out);
        out.push(b'\t');
    }
    write_double(mean, out)?;
    out.push(b'\t');
    write_double((squares / items as f64).sqrt(), out)
}

fn write_long(value: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

fn write_double(value: f64, out: &mut Vec<u8>) -> Result<()> {
    Ok(value.with_stored(&mut Vec::new(), |stored| {
        DataType::DOUBLE.write_text(stored, out)
    })??)
}
