//! How far one archive may expand.

use std::io::{self, Read, Write};

use howdah_conf::Configuration;

const MAX_BYTES: &str = "howdah.cache.archive.max-bytes";
const MAX_ENTRIES: &str = "howdah.cache.archive.max-entries";

/// What an archive has used of its limits. Sizes are counted as they are written, because the
/// ones that an archive declares may be false.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    bytes: Limit,
    entries: Limit,
}

#[derive(Clone, Copy)]
struct Limit {
    key: &'static str,
    unit: &'static str,
    max: u64,
    used: u64,
}

impl Limit {
    fn take(&mut self, amount: u64) -> io::Result<()> {
        self.used = self.used.saturating_add(amount);
        if self.used <= self.max {
            return Ok(());
        }
        let Self { key, unit, max, .. } = self;
        Err(io::Error::other(format!(
            "the archive expands to more than {max} {unit}; raise {key} to allow that"
        )))
    }
}

impl Allowance {
    pub(super) fn new(conf: &Configuration) -> Result<Self, howdah_conf::Error> {
        let limit = |key, unit, default| {
            Ok(Limit {
                key,
                unit,
                max: conf.get_bytes(key, default)?,
                used: 0,
            })
        };
        Ok(Self {
            bytes: limit(MAX_BYTES, "bytes", 64 << 30)?,
            entries: limit(MAX_ENTRIES, "entries", 2_000_000)?,
        })
    }

    pub(super) fn take_entry(&mut self) -> io::Result<()> {
        self.entries.take(1)
    }

    pub(super) fn take_bytes(&mut self, count: u64) -> io::Result<()> {
        self.bytes.take(count)
    }

    pub(super) fn copy(&mut self, from: &mut dyn Read, to: &mut impl Write) -> io::Result<()> {
        let just_too_much = (self.bytes.max - self.bytes.used).saturating_add(1);
        self.take_bytes(io::copy(&mut from.take(just_too_much), to)?)
    }
}
