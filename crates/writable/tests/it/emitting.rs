//! What a job's `emit` relies on: inference, and conversion between types.

use std::any::type_name;
use std::cmp::Reverse;
use std::marker::PhantomData;

use howdah_writable::{Bytes, DataType, Datum, Encode, Error, Result};

use crate::text;

struct Output<K, V>(Vec<(String, String)>, PhantomData<(K, V)>);

impl<K: Datum, V: Datum> Output<K, V> {
    fn emit<A: Encode<Datum = K>, B: Encode<Datum = V>>(&mut self, key: A, value: B) {
        self.0.push((text(key), text(value)));
    }
}

fn map<K: Datum, V: Datum>(mapper: impl Fn(&str, &mut Output<K, V>)) -> Output<K, V> {
    let mut output = Output(Vec::new(), PhantomData);
    mapper("a b", &mut output);
    output
}

fn assert_types<Expected, K, V>(_: &Output<K, V>, _: PhantomData<Expected>) {
    assert_eq!(type_name::<(K, V)>(), type_name::<Expected>());
}

#[test]
fn what_a_closure_emits_settles_the_types() {
    let words = map(|line, out| line.split(' ').for_each(|word| out.emit(word, 1_i64)));
    assert_types(&words, PhantomData::<(String, i64)>);
    assert_eq!(
        words.0,
        [("a".into(), "1".into()), ("b".into(), "1".into())]
    );

    let mixed = map(|line, out| {
        out.emit((line.as_bytes(), Reverse(&2.5)), Bytes(line));
        out.emit((b"x", Reverse(1.0)), &Bytes(vec![1]));
    });
    assert_types(&mixed, PhantomData::<((Vec<u8>, Reverse<f64>), Bytes)>);
    assert_eq!(mixed.0[0], ("a b\t2.5".into(), "61 20 62".into()));
}

#[test]
fn a_literal_takes_the_type_the_job_already_has() {
    let output: Output<(String, u16), i64> = map(|line, out| out.emit((line, 7), 1 << 40));
    assert_eq!(output.0, [("a b\t7".into(), "1099511627776".into())]);
}

#[test]
fn results_fit_in_registers() {
    assert_eq!(size_of::<Error>(), size_of::<usize>());
    assert_eq!(size_of::<Result<()>>(), size_of::<usize>());
}

#[test]
fn unsigned_numbers_are_the_next_wider_writable() {
    fn wire<T: Datum>(value: T) -> Result<Vec<u8>> {
        let (stored, mut wire) = ((&value).to_stored()?, Vec::new());
        T::TYPE.write_writable(&stored, &mut wire)?;
        assert_eq!(T::TYPE.read_writable(&wire, &mut Vec::new())?, stored);
        Ok(wire)
    }
    assert_eq!(wire(200_u8).unwrap(), 200_i16.to_be_bytes());
    assert_eq!(wire(u16::MAX).unwrap(), 65_535_i32.to_be_bytes());
    assert_eq!(wire(u32::MAX).unwrap(), 4_294_967_295_i64.to_be_bytes());
    assert_eq!(u8::TYPE.class_name(), "org.apache.hadoop.io.ShortWritable");
    assert_eq!(u8::TYPE.hash_code(&[200]), 200);
    assert_eq!(text(u64::MAX), "18446744073709551615");
    assert_eq!(
        wire(u64::MAX).unwrap_err().to_string(),
        "18446744073709551615 is out of range for LongWritable"
    );
}

#[test]
fn a_file_is_read_as_any_type_that_can_hold_it() {
    let as_u64 = |value: i64| {
        u64::decode(u64::TYPE.convert(DataType::LONG, &value.to_stored()?, &mut Vec::new())?)
    };
    u64::TYPE.check_reads(DataType::LONG).unwrap();
    assert_eq!(as_u64(5).unwrap(), 5);
    assert_eq!(
        as_u64(-5).unwrap_err().to_string(),
        "-5 is out of range for u64"
    );

    let pair = <(String, i64)>::TYPE;
    pair.check_reads(DataType::BYTES).unwrap();
    assert_eq!(
        pair.check_reads(DataType::TEXT).unwrap_err().to_string(),
        "Text cannot be read as (Text, LongWritable)"
    );
}

#[test]
fn text_that_is_not_utf8_is_bytes_or_an_error() {
    assert_eq!(Vec::view(b"a\xff", &mut Vec::new()).unwrap(), b"a\xff");
    let error = String::view(b"a\xff", &mut Vec::new()).unwrap_err();
    assert!(
        error.to_string().contains("not valid UTF-8 (at byte 1)"),
        "{error}"
    );
}

#[test]
fn tuples_print_as_columns() {
    let row = (
        "a\0b",
        (),
        Reverse(("x", -1_i8)),
        Bytes([0, 1, 255]),
        true,
        1e10_f32,
    );
    assert_eq!(text(row), "a\0b\t\tx\t-1\t00 01 ff\ttrue\t1.0E10");
}
