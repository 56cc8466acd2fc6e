//! Java's readings of numbers and lists. Each gives `None` for text that Java rejects.

use std::str::FromStr;

/// The zero of each run of decimal digits that `Integer.parseInt` accepts besides ASCII's.
const ZEROS: [u32; 36] = [
    0x660, 0x6F0, 0x7C0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xDE6,
    0xE50, 0xED0, 0xF20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90, 0x1B50,
    0x1BB0, 0x1C40, 0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0, 0xFF10,
];

/// `String.trim`: removes control characters and spaces, but no other Unicode white space.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

pub(crate) fn boolean(text: &str) -> Option<bool> {
    trim(text).to_ascii_lowercase().parse().ok()
}

/// `Long.parseLong`, wide enough for a `u64` too.
pub(crate) fn decimal<T: TryFrom<i128>>(text: &str) -> Option<T> {
    in_radix(text, 10)
}

fn in_radix<T: TryFrom<i128>>(text: &str, radix: u32) -> Option<T> {
    let to_ascii = |character: char| {
        let offsets = ZEROS
            .iter()
            .map(|zero| u32::from(character).wrapping_sub(*zero));
        offsets
            .filter_map(|offset| char::from_digit(offset, 10))
            .next()
            .unwrap_or(character)
    };
    let number = i128::from_str_radix(text, radix)
        .or_else(|_| i128::from_str_radix(&String::from_iter(text.chars().map(to_ascii)), radix));
    T::try_from(number.ok()?).ok()
}

/// `getLong`: decimal, or hexadecimal after `0x` or `-0x`.
pub(crate) fn integer<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let text = trim(text);
    let (sign, unsigned) = text
        .strip_prefix('-')
        .map_or(("", text), |rest| ("-", rest));
    match without_hex_prefix(unsigned) {
        Some(digits) => in_radix(&[sign, digits].concat(), 16),
        None => decimal(text),
    }
}

/// `getLongBytes`: a whole number, times a power of 1024 if one of `kmgtpe` follows.
pub(crate) fn bytes(text: &str) -> Option<i64> {
    let text = trim(text);
    match "kmgtpe".find(text.chars().next_back()?.to_ascii_lowercase()) {
        Some(index) => decimal::<i64>(&text[..text.len() - 1])?.checked_mul(1024 << (10 * index)),
        None => decimal(text),
    }
}

/// `Double.parseDouble` and `Float.parseFloat`.
pub(crate) fn float<T: FromStr>(text: &str) -> Option<T> {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let sign = &text[..text.len() - unsigned.len()];
    let digits = unsigned
        .strip_suffix(['f', 'F', 'd', 'D'])
        .unwrap_or(unsigned);
    match without_hex_prefix(digits) {
        Some(digits) => format!("{sign}{:e}", hexadecimal_float(digits)?)
            .parse()
            .ok(),
        // Rust would also take `inf` and `nan`.
        None if digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            [sign, digits].concat().parse().ok()
        }
        None => None,
    }
}

fn without_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// `1.8p3`: hexadecimal digits and a binary exponent.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    let mantissa = u128::from_str_radix(&digits, 16)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    let exponent = (exponent
        .parse::<i64>()
        .ok()?
        .saturating_sub(4 * fraction.len() as i64))
    .clamp(-2000, 2000) as i32;
    // In two steps, since the power alone may be out of range when the product is not.
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// `getTrimmedStrings`: split at commas and newlines, with empty items kept except at the end.
pub(crate) fn trimmed_list(text: &str) -> Vec<&str> {
    let is_space = |character| matches!(character, ' ' | '\t'..='\r');
    let mut items = Vec::new();
    let mut rest = trim(text);
    while let Some(separator) = rest.find([',', '\n']) {
        items.push(rest[..separator].trim_end_matches(is_space));
        // One separator is a run of white space around at most one comma.
        rest = rest[separator..].trim_start_matches(is_space);
        rest = rest
            .strip_prefix(',')
            .unwrap_or(rest)
            .trim_start_matches(is_space);
    }
    items.push(rest);
    while items.pop_if(|item| item.is_empty()).is_some() {}
    items
}
