use std::time::Duration;

use crate::parse;

/// The unit of a time that is written without a suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    /// `ns`
    Nanoseconds,
    /// `us`
    Microseconds,
    /// `ms`
    Milliseconds,
    /// `s`
    Seconds,
    /// `m`
    Minutes,
    /// `h`
    Hours,
    /// `d`
    Days,
}

const SECOND: i128 = 1_000_000_000;

impl TimeUnit {
    /// Suffix and nanoseconds of each variant, in order; `s` comes after those that end in it.
    const TABLE: [(&'static str, i128); 7] = [
        ("ns", 1),
        ("us", 1_000),
        ("ms", 1_000_000),
        ("s", SECOND),
        ("m", 60 * SECOND),
        ("h", 3_600 * SECOND),
        ("d", 86_400 * SECOND),
    ];

    fn nanoseconds(self) -> i128 {
        Self::TABLE[self as usize].1
    }

    fn parse_nanoseconds(self, text: &str) -> Option<i128> {
        let text = parse::trim(text).to_ascii_lowercase();
        let (number, scale) = (Self::TABLE.iter())
            .find_map(|&(suffix, scale)| Some((text.strip_suffix(suffix)?, scale)))
            .unwrap_or((&text, self.nanoseconds()));
        Some(i128::from(parse::decimal::<i64>(number)?) * scale)
    }

    /// A count of this unit, truncated and saturated as Java's `TimeUnit.convert` does.
    pub(crate) fn parse_count(self, text: &str) -> Option<i64> {
        let count = self.parse_nanoseconds(text)? / self.nanoseconds();
        Some(count.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    pub(crate) fn parse_duration(self, text: &str) -> Option<Duration> {
        let nanoseconds = self.parse_nanoseconds(text).filter(|time| *time >= 0)?;
        let seconds = u64::try_from(nanoseconds / SECOND).unwrap_or(u64::MAX);
        Some(Duration::new(seconds, (nanoseconds % SECOND) as u32))
    }
}

/// The unit in which [`get_storage_size`](crate::Configuration::get_storage_size) answers. Each is
/// 1024 of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageUnit {
    /// `b`
    Bytes,
    /// `k`, `kb`
    Kilobytes,
    /// `m`, `mb`
    Megabytes,
    /// `g`, `gb`
    Gigabytes,
    /// `t`, `tb`
    Terabytes,
    /// `p`, `pb`
    Petabytes,
    /// `e`, `eb`
    Exabytes,
}

impl StorageUnit {
    /// The suffixes of each variant, in order, longest first.
    const SUFFIXES: [&'static [&'static str]; 7] = [
        &["bytes", "b"],
        &["kilobytes", "kb", "k"],
        &["megabytes", "mb", "m"],
        &["gigabytes", "gb", "g"],
        &["terabytes", "tb", "t"],
        &["petabytes", "pb", "p"],
        &["exabytes", "eb", "e"],
    ];

    /// `StorageSize.parse`, converted to this unit. Hadoop keeps four decimals at each conversion.
    pub(crate) fn parse_size(self, text: &str) -> Option<f64> {
        let lower = parse::trim(text).to_ascii_lowercase();
        let (power, suffix) =
            Self::SUFFIXES
                .iter()
                .enumerate()
                .rev()
                .find_map(|(power, names)| {
                    Some((
                        power as i32,
                        names.iter().find(|name| lower.ends_with(**name))?,
                    ))
                })?;
        // Hadoop measures the number in the untrimmed text, so most padded sizes are rejected.
        let number: f64 = parse::float(lower.get(..text.len() - suffix.len())?)?;
        let scale = |size: f64, power: i32| match power {
            0 => Some(size),
            // Hadoop converts by `BigDecimal`, which has no infinity and no negative zero.
            _ if !size.is_finite() => None,
            _ => Some(four_decimals(size * 1024f64.powi(power))? + 0.0),
        };
        scale(scale(number, power)?, -(self as i32))
    }
}

/// Rounds the exact value to four decimals, with ties away from zero.
fn four_decimals(number: f64) -> Option<f64> {
    // Formatting is exact too, but sends ties to the even digit. They are the odd multiples of 1/32.
    let thirty_seconds = number.abs() * 32.0;
    let decimal = if thirty_seconds % 2.0 == 1.0 {
        format!("{}e-4", (thirty_seconds as u128 * 10_000).div_ceil(32))
    } else {
        format!("{:.4}", number.abs())
    };
    Some(decimal.parse::<f64>().ok()?.copysign(number))
}
