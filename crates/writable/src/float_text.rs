//! Floating-point numbers as Java's `Double.toString` and `Float.toString` print them.

use std::io::Write;

use crate::text::write_integer;

pub(crate) trait Float: zmij::Float + Copy + Into<f64> {
    /// The bits of precision.
    const PRECISION: u32;
}

impl Float for f32 {
    const PRECISION: u32 = f32::MANTISSA_DIGITS;
}

impl Float for f64 {
    const PRECISION: u32 = f64::MANTISSA_DIGITS;
}

pub(crate) fn write_float<F: Float>(value: F, out: &mut Vec<u8>) {
    let wide: f64 = value.into();
    if wide.is_nan() {
        return out.extend_from_slice(b"NaN");
    }
    if wide.is_sign_negative() {
        out.push(b'-');
    }
    let size = wide.abs();
    let mut buffer = zmij::Buffer::new();
    if size.is_infinite() {
        out.extend_from_slice(b"Infinity");
    } else if size == 0.0 || (1e-3..1e7).contains(&size) {
        // Here Java's layout is the usual one.
        out.extend_from_slice(
            buffer
                .format_finite(value)
                .trim_start_matches('-')
                .as_bytes(),
        );
    } else if size.fract() == 0.0 && size < i64::MAX as f64 {
        let (digits, exponent) = whole_number_digits(size as u64, F::PRECISION);
        write_scientific(digits, exponent, out);
    } else {
        let (mut digits, mut exponent) = parse_decimal(buffer.format_finite(value));
        if digits < 10 {
            // Java prints two digits anyway, and takes the nearest: 4.9E-324, not 5.0E-324.
            (digits, exponent) = two_digits(size);
        }
        write_scientific(digits, exponent, out);
    }
}

/// Java 17 prints a whole number that fits a `long` with all its digits, not the fewest that
/// identify it, less those that lie wholly below a quarter of the gap to the next float.
fn whole_number_digits(value: u64, precision: u32) -> (u64, i32) {
    let noise = 1_u64 << value.ilog2().saturating_sub(precision + 1);
    let dropped = noise.ilog10();
    let unit = 10_u64.pow(dropped);
    ((value + unit / 2) / unit, dropped as i32)
}

fn two_digits(size: f64) -> (u64, i32) {
    let mut text = [b' '; 16];
    write!(&mut text[..], "{size:.1e}").expect("two digits and an exponent fit");
    parse_decimal(str::from_utf8(&text).expect("a number is ASCII").trim_end())
}

/// Splits a formatted number into an integer and the power of ten that scales it.
fn parse_decimal(text: &str) -> (u64, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let decimals = mantissa
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len());
    let digits = mantissa.bytes().filter(u8::is_ascii_digit);
    let digits = digits.fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    let exponent: i32 = exponent
        .parse()
        .expect("a formatted exponent is an integer");
    (digits, exponent - decimals as i32)
}

/// Writes `digits` × 10^`exponent` as `d.dddE±n`.
fn write_scientific(digits: u64, exponent: i32, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let (first, rest) = buffer.format(digits).split_at(1);
    let fraction = rest.trim_end_matches('0');
    out.extend_from_slice(first.as_bytes());
    out.push(b'.');
    out.extend_from_slice(if fraction.is_empty() {
        b"0"
    } else {
        fraction.as_bytes()
    });
    out.push(b'E');
    write_integer(exponent + rest.len() as i32, out);
}
