//! Users' own types.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::CString;

use howdah_writable::{Datum, Encode, Record};
use rand::RngExt;
use rand::rngs::StdRng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ordering::{bytes, check, pick, string};
use crate::text;

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Debug)]
struct Wrapper<T>(T);
impl<T: Serialize + DeserializeOwned + Send + 'static> Record for Wrapper<T> {}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Shape {
    Empty,
    Named(String),
    Pair(i128, char),
    Group {
        members: Vec<Shape>,
        weight: Option<u16>,
    },
}
impl Record for Shape {}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Debug)]
struct Row {
    name: String,
    tags: Vec<String>,
    counts: BTreeMap<Vec<u8>, i32>,
    shape: Option<Shape>,
}
impl Record for Row {}

fn some<T, C: FromIterator<T>>(rng: &mut StdRng, generate: impl Fn(&mut StdRng) -> T) -> C {
    (0..rng.random_range(0..3)).map(|_| generate(rng)).collect()
}

fn shape(rng: &mut StdRng) -> Shape {
    match rng.random_range(0..4) {
        0 => Shape::Empty,
        1 => Shape::Named(string(rng)),
        2 => Shape::Pair(
            pick(rng, [i128::MIN, -1, 0, 1]),
            pick(rng, ['\0', 'é', '🐘']),
        ),
        _ => Shape::Group {
            members: some(rng, shape),
            weight: pick(rng, [None, Some(0), Some(256)]),
        },
    }
}

#[test]
fn records_order_as_derived_ord_does() {
    check(shape);
    check(|rng| Row {
        name: pick(rng, ["", "a", "a\0"]).into(),
        tags: some(rng, |rng| pick(rng, ["", "\u{1}"]).into()),
        counts: some(rng, |rng| (bytes(rng), pick(rng, [-1, 0]))),
        shape: rng.random_bool(0.7).then(|| shape(rng)),
    });
    check(|rng| Wrapper(some::<_, Vec<_>>(rng, |rng| pick(rng, [None, Some(())]))));
    check(|rng| {
        Wrapper(CString::new(some::<_, Vec<_>>(rng, |rng| pick(rng, [1, 2, 255]))).unwrap())
    });
    check(|rng| (Reverse(shape(rng)), string(rng)));
}

#[test]
fn floats_in_records_have_a_total_order() {
    let ascending = [
        f64::NEG_INFINITY,
        -1.0,
        -0.0,
        0.0,
        5e-324,
        1.0,
        f64::INFINITY,
        f64::NAN,
    ];
    let stored = ascending.map(|value| (&Wrapper(value)).to_stored().unwrap());
    assert!(stored.is_sorted_by(|a, b| a < b));
}

#[test]
fn equal_hash_maps_and_sets_are_the_same_key_and_text() {
    let entries = || (0..50).map(|number| (number, number.to_string()));
    let (map, sorted_map) = (
        Wrapper(HashMap::<_, _>::from_iter(entries())),
        Wrapper(BTreeMap::from_iter(entries())),
    );
    assert_eq!(
        (&map).to_stored().unwrap(),
        (&sorted_map).to_stored().unwrap()
    );
    assert_eq!(text(&map), text(&sorted_map));

    let (set, list) = (
        Wrapper(HashSet::<_>::from_iter(10..60)),
        Wrapper(Vec::from_iter(10..60)),
    );
    assert_eq!((&set).to_stored().unwrap(), (&list).to_stored().unwrap());
    assert_eq!(text(&set), text(&list));
}

#[test]
fn viewing_reuses_the_last_records_memory() {
    let row = |name: &str| Row {
        name: name.into(),
        tags: vec![name.into()],
        counts: BTreeMap::new(),
        shape: None,
    };
    let mut scratch = Default::default();
    Row::view(&(&row(&"x".repeat(100))).to_stored().unwrap(), &mut scratch).unwrap();
    let stored = (&row("y")).to_stored().unwrap();
    let second = Row::view(&stored, &mut scratch).unwrap();
    assert_eq!(*second, row("y"));
    assert!(second.name.capacity() >= 100 && second.tags[0].capacity() >= 100);
}

#[test]
fn records_print_as_columns() {
    let members = vec![Shape::Empty, Shape::Pair(-1, 'x')];
    let row = Row {
        name: "n".into(),
        tags: vec!["b".into(), "a".into()],
        counts: [(vec![1], 2), (vec![3], 4)].into(),
        shape: Some(Shape::Group {
            members,
            weight: None,
        }),
    };
    assert_eq!(
        text(&row),
        "n\t[b, a]\t{[1]=2, [3]=4}\tGroup\t[Empty, Pair(-1, x)]\t"
    );
    assert_eq!(Row::TYPE, Row::TYPE);
    assert_ne!(Row::TYPE, Shape::TYPE);
}

#[test]
fn shapes_that_need_field_names_are_refused() {
    #[derive(Serialize, Deserialize, Default)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<u8>,
    }
    #[derive(Serialize, Deserialize, Default)]
    struct Flat {
        #[serde(flatten)]
        inner: BTreeMap<String, u8>,
    }
    let error = (&Wrapper(Sparse::default())).to_stored().unwrap_err();
    assert!(
        error
            .to_string()
            .contains("`note`; remove `skip_serializing_if`"),
        "{error}"
    );
    let error = (&Wrapper(Flat::default())).to_stored().unwrap_err();
    assert!(error.to_string().contains("flatten"), "{error}");
    let error = Wrapper::<serde_json::Value>::decode(&[0]).unwrap_err();
    assert!(error.to_string().contains("fixed shape"), "{error}");
}

#[test]
fn whatever_depth_can_be_written_can_be_read() {
    let mut shape = Shape::Empty;
    let error = loop {
        match (&shape).to_stored() {
            Ok(stored) => assert_eq!(Shape::decode(&stored).unwrap(), shape),
            Err(error) => break error,
        }
        shape = Shape::Group {
            members: vec![shape],
            weight: None,
        };
    };
    assert_eq!(error.to_string(), "a record nests more than 256 deep");
    let endless = [3, 1].repeat(1_000_000);
    assert_eq!(
        Shape::decode(&endless).unwrap_err().to_string(),
        error.to_string()
    );
}
