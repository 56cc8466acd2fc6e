//! The rows of the sort benchmark's `gensort`, as Hadoop's TeraGen writes them.

use std::ffi::OsString;

use howdah::prelude::*;

use super::numbers::Numbers;
use super::{KEY_LEN, ROW_LEN, RowOutputFormat};
use crate::run::usage;

const ROWS: &str = "mapreduce.terasort.num-rows";

pub(in crate::run) fn define(conf: &Configuration) -> Result<Definition> {
    let rows = conf.get_parsed(ROWS)?.unwrap_or(0);
    Ok(map_with::<Generator>()
        .read_as(Numbers(rows))
        .map_only()
        .write_as(RowOutputFormat))
}

pub(in crate::run) fn drive(driver: &Driver, name: &str, words: Vec<OsString>) -> Result {
    let [rows, output] = &howdah::GenericOptions::operands(&words)?[..] else {
        return Err(usage("expected a number of rows and an output directory"));
    };
    let count = rows
        .to_str()
        .and_then(parse_count)
        .ok_or_else(|| usage(format!("{rows:?} is not a number of rows")))?;
    let mut job = driver.job(name);
    job.set(ROWS, count).set_output(&Path::new(output)?)?;
    driver.run(job)?;
    Ok(())
}

pub(in crate::run) fn parse_count(text: &str) -> Option<u64> {
    let suffixes = [('k', 3), ('m', 6), ('b', 9), ('t', 12)];
    let scaled = suffixes
        .iter()
        .find_map(|&(suffix, zeros)| Some((text.strip_suffix(suffix)?, zeros)));
    let (digits, zeros) = scaled.unwrap_or((text, 0));
    digits.parse::<u64>().ok()?.checked_mul(10u64.pow(zeros))
}

struct Generator {
    /// The last row's random number, once there has been a row.
    random: Option<u128>,
    checksum: u64,
    crc: crc32fast::Hasher,
}

impl Mapper for Generator {
    type InKey = u64;
    type InValue = ();
    type Key = Vec<u8>;
    type Value = Vec<u8>;

    fn setup(_: &TaskContext) -> Result<Self> {
        Ok(Generator {
            random: None,
            checksum: 0,
            crc: crc32fast::Hasher::new(),
        })
    }

    fn map(&mut self, number: u64, (): (), out: &mut Output<Vec<u8>, Vec<u8>>) -> Result {
        let random = STEP.apply(self.random.unwrap_or_else(|| random_after(number)));
        self.random = Some(random);
        let row = row(number, random);
        self.checksum = self
            .checksum
            .wrapping_add(super::checksum(&self.crc, &row).into());
        out.emit(&row[..KEY_LEN], &row[KEY_LEN..])
    }

    fn cleanup(self, out: &mut Output<Vec<u8>, Vec<u8>>) -> Result {
        out.count(
            "org.apache.hadoop.examples.terasort.TeraGen$Counters",
            "CHECKSUM",
            self.checksum as i64,
        );
        Ok(())
    }
}

/// Some number of steps of a linear congruential generator: `x * multiplier + increment`.
#[derive(Clone, Copy)]
struct Steps {
    multiplier: u128,
    increment: u128,
}

const STEP: Steps = Steps {
    multiplier: 0x2360ed051fc65da44385df649fccf645,
    increment: 0x4a696d47726179524950202020202001,
};

impl Steps {
    fn apply(self, x: u128) -> u128 {
        x.wrapping_mul(self.multiplier).wrapping_add(self.increment)
    }

    fn doubled(self) -> Steps {
        Steps {
            multiplier: self.multiplier.wrapping_mul(self.multiplier),
            increment: self.apply(self.increment),
        }
    }
}

/// The generator's state after `count` steps from zero, so that a map can start at any row.
fn random_after(count: u64) -> u128 {
    let powers = std::iter::successors(Some(STEP), |steps| Some(steps.doubled()));
    (0..u64::BITS)
        .zip(powers)
        .filter(|(bit, _)| count >> bit & 1 == 1)
        .fold(0, |x, (_, steps)| steps.apply(x))
}

fn row(number: u64, random: u128) -> [u8; ROW_LEN] {
    let hex = |value: u64, from_right: usize| {
        b"0123456789ABCDEF"[(value >> (4 * from_right)) as usize & 15]
    };
    let mut row = [b'0'; ROW_LEN];
    row[..10].copy_from_slice(&random.to_be_bytes()[..10]);
    row[10..12].copy_from_slice(&[0x00, 0x11]);
    for (from_right, digit) in row[28..44].iter_mut().rev().enumerate() {
        *digit = hex(number, from_right);
    }
    row[44..48].copy_from_slice(&[0x88, 0x99, 0xAA, 0xBB]);
    for (from_right, filler) in row[48..96].chunks_exact_mut(4).rev().enumerate() {
        filler.fill(hex(random as u64, from_right));
    }
    row[96..].copy_from_slice(&[0xCC, 0xDD, 0xEE, 0xFF]);
    row
}
