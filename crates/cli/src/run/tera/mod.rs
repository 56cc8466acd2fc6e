//! The sort benchmark's three jobs, on rows of a 10-byte key and a 90-byte value.

mod generate;
mod numbers;
mod rows;
mod validate;

#[cfg(feature = "fuzz")]
pub(super) use generate::parse_count;
pub(super) use generate::{define as generate, drive as drive_generate};
use howdah::formats::FixedLengthInputFormat;
use howdah::formats::keys::FIXED_RECORD_LENGTH;
use howdah::prelude::*;
use rows::RowOutputFormat;
pub(super) use validate::define as validate;

const KEY_LEN: usize = 10;
const ROW_LEN: usize = 100;

pub(super) fn sort(_: &Configuration) -> Result<Definition> {
    let rows = map_records::<i64, Bytes, _, _>(|_, row, out| {
        out.emit(&row.0[..KEY_LEN], &row.0[KEY_LEN..])
    });
    let sorted = rows.read_as(FixedLengthInputFormat).total_order().sorted();
    Ok(sorted
        .write_as(RowOutputFormat)
        .set(FIXED_RECORD_LENGTH, ROW_LEN))
}

/// A row's CRC-32. Copying a `fresh` hasher saves choosing the processor's instructions each time.
fn checksum(fresh: &crc32fast::Hasher, row: &[u8]) -> u32 {
    let mut crc = fresh.clone();
    crc.update(row);
    crc.finalize()
}
