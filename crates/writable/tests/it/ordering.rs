//! Stored bytes order as `Ord` does, and come back as they went in.

use std::cmp::Reverse;
use std::fmt::Debug;

use howdah_writable::{Bytes, Datum, Encode};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

/// Short, and drawn from the bytes that the escaping cares about, so that ties and prefixes are common.
pub(crate) fn bytes(rng: &mut StdRng) -> Vec<u8> {
    let mut bytes = vec![b'p'; pick(rng, [0, 0, 0, 20, 200])];
    bytes.extend((0..rng.random_range(0..3)).map(|_| pick(rng, [0, 1, 2, 0xfe, 0xff])));
    bytes
}

pub(crate) fn string(rng: &mut StdRng) -> String {
    bytes(rng).into_iter().map(char::from).collect()
}

pub(crate) fn pick<T: Copy, const N: usize>(rng: &mut StdRng, choices: [T; N]) -> T {
    choices[rng.random_range(0..N)]
}

pub(crate) fn check<T: Datum + Ord + Debug>(generate: impl Fn(&mut StdRng) -> T) {
    let rng = &mut StdRng::seed_from_u64(1);
    let mut values: Vec<_> = (0..1000).map(|_| generate(rng)).collect();
    let mut scratch = T::Scratch::default();
    for value in &values {
        let mut stored = value.to_stored().unwrap();
        assert_eq!(T::decode(&stored).unwrap(), *value);
        assert_eq!(
            T::view(&stored, &mut scratch).unwrap().to_stored().unwrap(),
            stored
        );
        let field_len = stored.len();
        stored.push(rng.random());
        assert_eq!(T::TYPE.field_len(&stored).unwrap(), field_len);
        assert!(T::decode(&stored).is_err());
        assert!(T::decode(&stored[..rng.random_range(0..field_len)]).is_err());

        // Damaged bytes are some value or an error, and every reader agrees which.
        stored.pop();
        stored[rng.random_range(0..field_len)] = pick(rng, [0, 1, 2, 3, 0xff]);
        let readable = T::decode(&stored).is_ok();
        assert_eq!(T::view(&stored, &mut scratch).is_ok(), readable);
        assert!(T::TYPE.write_text(&stored, &mut Vec::new()).is_ok() || !readable);
    }
    values.sort();
    for [a, b] in values.array_windows() {
        assert_eq!(
            a.to_stored().unwrap().cmp(&b.to_stored().unwrap()),
            a.cmp(b),
            "{a:?} {b:?}"
        );
    }
}

#[test]
fn tuples_of_strings() {
    check(|rng| (bytes(rng), string(rng), Bytes(bytes(rng))));
}

#[test]
fn tuples_of_numbers() {
    check(|rng| {
        let small = (
            pick(rng, [i8::MIN, -1, 0]),
            pick(rng, [0, u8::MAX]),
            rng.random::<bool>(),
        );
        (
            small,
            pick(rng, [i64::MIN, -1, 0, i64::MAX]),
            (),
            pick(rng, [0, u64::MAX]),
            rng.random::<i32>(),
        )
    });
}

#[test]
fn reversed_fields() {
    check(|rng| Reverse(string(rng)));
    check(|rng| {
        (
            Reverse(bytes(rng)),
            Reverse((Reverse(string(rng)), rng.random::<i16>())),
        )
    });
}

#[test]
fn every_nan_is_the_same_key() {
    let other_nan = f64::from_bits(u64::MAX);
    assert_eq!(
        other_nan.to_stored().unwrap(),
        f64::NAN.to_stored().unwrap()
    );
    assert_eq!(
        (-f32::NAN).to_stored().unwrap(),
        f32::NAN.to_stored().unwrap()
    );
}
