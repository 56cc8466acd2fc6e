//! Hadoop reads our Writables, we read what it writes back, and both hash, order and print alike.

use howdah_tests::{case_numbers, from_base64, oracle, rng, to_base64};
use howdah_writable::{Bytes, DataType, Datum, Encode, VInt, VLong};
use rand::RngExt;
use rand::rngs::StdRng;
use serde_json::json;

struct Case {
    data_type: DataType,
    stored: [Vec<u8>; 2],
    /// Whether two texts mean the same number, where Java 17 may print needless digits.
    same_number: Option<fn(&str, &str) -> bool>,
}

fn cases<T: Datum>(rng: &mut StdRng, generate: impl Fn(&mut StdRng) -> T) -> Vec<Case> {
    let case = |_| Case {
        data_type: T::TYPE,
        stored: [(); 2].map(|()| (&generate(rng)).to_stored().unwrap()),
        same_number: None,
    };
    case_numbers(3000).map(case).collect()
}

fn loosely(cases: Vec<Case>, same_number: fn(&str, &str) -> bool) -> Vec<Case> {
    cases
        .into_iter()
        .map(|case| Case {
            same_number: Some(same_number),
            ..case
        })
        .collect()
}

/// Every magnitude is as likely as every other.
fn integer(rng: &mut StdRng) -> i64 {
    rng.random::<i64>() >> rng.random_range(0..64)
}

/// Short decimals, quotients, powers of two and whole numbers, between 1e-7 and 9e18 in size.
fn everyday_number(rng: &mut StdRng) -> f64 {
    let small = f64::from(rng.random_range(-99_999..=99_999));
    match rng.random_range(0..4) {
        0 => small / 10_f64.powi(rng.random_range(0..7)),
        1 => small / f64::from(rng.random_range(1..1000)),
        2 => 2_f64.powi(rng.random_range(-20..63)),
        _ => (integer(rng) / 2) as f64,
    }
}

fn text(rng: &mut StdRng) -> String {
    let longest = [2, 10, 300][rng.random_range(0..3)];
    let length = rng.random_range(0..=longest);
    (0..length)
        .map(|_| ['\0', 'a', 'b', 'é', '～', '🐘'][rng.random_range(0..6)])
        .collect()
}

#[test]
fn values_agree_with_hadoop() {
    let rng = &mut rng();
    let groups = [
        cases(rng, text),
        cases(rng, |rng| Bytes(text(rng).into_bytes())),
        cases(rng, |rng| rng.random::<bool>()),
        cases(rng, |rng| rng.random::<i8>()),
        cases(rng, |rng| rng.random::<i16>()),
        cases(rng, |rng| integer(rng) as i32),
        cases(rng, integer),
        cases(rng, |rng| rng.random::<u8>()),
        cases(rng, |rng| rng.random::<u16>()),
        cases(rng, |rng| rng.random::<u32>()),
        cases(rng, |rng| (integer(rng) & i64::MAX) as u64),
        cases(rng, |rng| VInt(integer(rng) as i32)),
        cases(rng, |rng| VLong(integer(rng))),
        cases(rng, |rng| everyday_number(rng) as f32),
        cases(rng, everyday_number),
        loosely(cases(rng, |rng| f32::from_bits(rng.random())), |a, b| {
            a.parse::<f32>() == b.parse()
        }),
        loosely(cases(rng, |rng| f64::from_bits(rng.random())), |a, b| {
            a.parse::<f64>() == b.parse()
        }),
    ];
    let cases: Vec<_> = groups.into_iter().flatten().collect();
    let question = |case: &Case| {
        let [first, second] = case.stored.each_ref().map(|stored| {
            let mut wire = Vec::new();
            case.data_type.write_writable(stored, &mut wire).unwrap();
            to_base64(wire)
        });
        json!({"class": case.data_type.class_name(), "first": first, "second": second})
    };
    let questions: Vec<_> = cases.iter().map(question).collect();

    let mut misprinted = Vec::new();
    for ((case, question), answer) in cases
        .iter()
        .zip(&questions)
        .zip(oracle("WritableOracle", &questions))
    {
        let Case {
            data_type,
            stored: [first, second],
            same_number,
        } = case;
        assert_eq!(answer["bytes"], question["first"], "{question} {answer}");
        let wire = from_base64(&answer["bytes"]);
        assert_eq!(
            data_type.read_writable(&wire, &mut Vec::new()).unwrap(),
            first,
            "{question}"
        );
        assert_eq!(data_type.writable_len(first), wire.len(), "{question}");
        assert_eq!(answer["hash"], data_type.hash_code(first), "{question}");
        assert_eq!(answer["order"], first.cmp(second) as i32, "{question}");

        let mut ours = Vec::new();
        data_type.write_text(first, &mut ours).unwrap();
        let (ours, javas) = (
            String::from_utf8(ours).unwrap(),
            answer["text"].as_str().unwrap(),
        );
        let as_good =
            same_number.is_some_and(|same| same(&ours, javas) && ours.len() <= javas.len());
        if ours != javas && !as_good {
            misprinted.push(format!("{data_type}: {ours} for {javas}"));
        }
    }
    assert!(misprinted.is_empty(), "{misprinted:#?}");
}
