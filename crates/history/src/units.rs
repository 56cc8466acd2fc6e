//! Figures as people read them.

/// `1,234,567`.
pub(crate) fn count(value: impl Into<i128>) -> String {
    let mut text = value.into().to_string();
    let first_digit = usize::from(text.starts_with('-'));
    for at in (first_digit + 1..text.len().saturating_sub(2))
        .rev()
        .step_by(3)
    {
        text.insert(at, ',');
    }
    text
}

/// `1 file`, `2 files`.
pub(crate) fn counted(value: impl Into<u64>, noun: &str) -> String {
    match value.into() {
        1 => format!("1 {noun}"),
        value => format!("{} {noun}s", count(value)),
    }
}

/// `1.23 GiB`.
pub(crate) fn bytes(value: u64) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = value.max(1).ilog2() / 10;
    let scaled = value as f64 / (1u64 << (power * 10)) as f64;
    format!("{} {}", rounded(scaled), units[power as usize])
}

/// `12.3 ms`, `4 min 5 s`.
pub(crate) fn duration(micros: u64) -> String {
    let two_parts = |value: u64, large, small| match value % 60 {
        0 => format!("{} {large}", value / 60),
        rest => format!("{} {large} {rest} {small}", value / 60),
    };
    match micros / 1_000_000 {
        0 => format!("{} ms", rounded(micros as f64 / 1e3)),
        1..60 => format!("{} s", rounded(micros as f64 / 1e6)),
        seconds @ 60..3600 => two_parts(seconds, "min", "s"),
        seconds => two_parts(seconds / 60, "h", "min"),
    }
}

/// About three digits, with no zeros after the last that counts.
pub(crate) fn rounded(value: f64) -> String {
    let scale = match value {
        ..10.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    ((value * scale).round() / scale).to_string()
}

/// `part` of `whole` as a number from 0 to 100.
pub(crate) fn percent(part: u64, whole: u64) -> f64 {
    (part as f64 * 100.0 / whole.max(1) as f64).min(100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_right() {
        let counts = [0, 999, 1000, -100, -123_456, 1_234_567].map(count);
        assert_eq!(
            counts,
            ["0", "999", "1,000", "-100", "-123,456", "1,234,567"]
        );
        let sizes = [0, 1023, 1536, 64 << 20, u64::MAX].map(bytes);
        assert_eq!(sizes, ["0 B", "1023 B", "1.5 KiB", "64 MiB", "16 EiB"]);
        let times = [250, 12_340, 1_500_000, 120_000_000, 3_725_000_000].map(duration);
        assert_eq!(times, ["0.25 ms", "12.3 ms", "1.5 s", "2 min", "1 h 2 min"]);
    }
}
