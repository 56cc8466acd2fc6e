//! Decimal numbers of any length, rewritten so that byte order is numeric order.

const NEGATIVE: u8 = 1;
const ZERO: u8 = 2;
const POSITIVE: u8 = 3;

/// Exponents nearer to zero than this take one byte, which leaves room for digits in the
/// prefix that the engine sorts by.
const SMALL_EXPONENT: i64 = 120;

/// Appends the number that `text` starts with; text that starts with none counts as zero.
/// No encoding is a prefix of another.
pub(super) fn write(text: &[u8], out: &mut Vec<u8>) {
    let (negative, text) = take_sign(text.trim_ascii());
    let start = out.len();
    out.push(if negative { NEGATIVE } else { POSITIVE });
    if text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity") {
        out.push(u8::MAX);
    } else if !write_magnitude(text, out) {
        out[start] = ZERO;
    }
    if negative {
        howdah_writable::field::invert(&mut out[start + 1..]);
    }
}

/// Writes the exponent and then the significant digits, or nothing if the number is zero.
fn write_magnitude(text: &[u8], out: &mut Vec<u8>) -> bool {
    let (whole, rest) = take_digits(text);
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), take_digits);
    let digits = || whole.iter().chain(fraction).map(|digit| digit - b'0');
    let Some(leading_zeros) = digits().position(|digit| digit != 0) else {
        return false;
    };

    let exponent = whole.len() as i64 - leading_zeros as i64 + stated_exponent(rest);
    if exponent.abs() < SMALL_EXPONENT {
        out.push((exponent + 128) as u8);
    } else {
        out.push(if exponent < 0 { 0 } else { u8::MAX - 1 });
        out.extend_from_slice(&exponent.to_be_bytes());
    }

    // Two digits to a byte, from 1 up, so that 0 can end the number.
    let mut significant = digits().skip(leading_zeros);
    while let Some(tens) = significant.next() {
        out.push(1 + tens * 10 + significant.next().unwrap_or(0));
    }
    while out.pop_if(|pair| *pair == 1).is_some() {}
    out.push(0);
    true
}

fn stated_exponent(text: &[u8]) -> i64 {
    let [b'e' | b'E', text @ ..] = text else {
        return 0;
    };
    let (negative, text) = take_sign(text);
    let size = take_digits(text).0.iter().fold(0u32, |size, digit| {
        size.saturating_mul(10)
            .saturating_add((digit - b'0').into())
    });
    i64::from(size) * if negative { -1 } else { 1 }
}

fn take_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn take_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count())
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    fn encoded(text: &str) -> Vec<u8> {
        let mut out = Vec::new();
        super::write(text.as_bytes(), &mut out);
        out
    }

    #[test]
    fn byte_order_is_numeric_order() {
        let mut random = StdRng::seed_from_u64(1);
        let mut number = || {
            let digits = f64::from(random.random_range(-1200..1200));
            let scale = [2, 4, 290][random.random_range(0..3)];
            let value: f64 = format!("{digits}e{}", random.random_range(-scale..scale))
                .parse()
                .unwrap();
            let spellings = [
                format!("{value}"),
                format!("{value:+e}"),
                format!("{value:012}"),
            ];
            (value, encoded(&spellings[random.random_range(0..3)]))
        };
        for _ in 0..10_000 {
            let ((a, a_bytes), (b, b_bytes)) = (number(), number());
            assert_eq!(a.partial_cmp(&b), Some(a_bytes.cmp(&b_bytes)), "{a} {b}");
        }
    }

    #[test]
    fn spellings_of_one_number_tie() {
        let zeros = ["0", "-0.00", "", "word", "-", "0e9", "e5"];
        let fifteen_hundreds = ["1500", "+01500.0", " 1.5E3", "1500 kg", "1500e", ".15e+4"];
        for same in [&zeros[..], &fifteen_hundreds] {
            for text in same {
                assert_eq!(encoded(text), encoded(same[0]), "{text}");
            }
        }
    }

    #[test]
    fn keeps_every_digit_and_knows_infinity() {
        let ascending = [
            "-inf",
            "-1e999",
            "9007199254740992",
            "9007199254740993",
            "1e999",
            "Infinity",
        ];
        assert!(ascending.map(encoded).is_sorted_by(|a, b| a < b));
    }
}
