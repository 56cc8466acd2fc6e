//! Shuffle and spill keys.

use howdah_conf::Configuration;
use howdah_security::{Credentials, ShuffleKey, SpillKey};

use crate::assert_fails;

const PLAIN: &[u8] = b"the same sixteen";

fn seal_two(key: &SpillKey) -> ([u8; SpillKey::SALT_LEN], [Vec<u8>; 2]) {
    let mut sealer = key.sealer().unwrap();
    let chunks = [false, true].map(|last| {
        let mut chunk = PLAIN.to_vec();
        sealer.seal(&mut chunk, last);
        chunk
    });
    (*sealer.salt(), chunks)
}

#[test]
fn no_two_chunks_share_a_key_stream() {
    let key = SpillKey::generate().unwrap();
    // A retried attempt holds the same key and nothing else.
    let retry = SpillKey::from_bytes(key.as_bytes()).unwrap();
    let chunks = [seal_two(&key).1, seal_two(&retry).1].concat();
    let mut bodies: Vec<_> = chunks
        .iter()
        .map(|chunk| &chunk[..PLAIN.len()])
        .chain([PLAIN])
        .collect();
    bodies.sort();
    bodies.dedup();
    assert_eq!(bodies.len(), 5);
}

#[test]
fn a_chunk_opens_only_intact_and_in_its_place() {
    let key = SpillKey::generate().unwrap();
    let (salt, [first, second]) = seal_two(&key);
    assert_eq!(first.len(), PLAIN.len() + SpillKey::TAG_LEN);
    let opener = key.opener(&salt);
    assert_eq!(opener.open(1, &mut second.clone(), true).unwrap(), PLAIN);
    assert_eq!(opener.open(0, &mut first.clone(), false).unwrap(), PLAIN);

    assert!(opener.open(1, &mut first.clone(), false).is_err(), "moved");
    assert!(
        opener.open(0, &mut first.clone(), true).is_err(),
        "the stream was cut"
    );
    for other in [
        key.opener(&seal_two(&key).0),
        SpillKey::generate().unwrap().opener(&salt),
    ] {
        assert!(other.open(0, &mut first.clone(), false).is_err());
    }
    for at in 0..first.len() {
        let mut damaged = first.clone();
        damaged[at] ^= 1;
        assert!(opener.open(0, &mut damaged, false).is_err());
        assert!(opener.open(0, &mut first.clone()[..at], false).is_err());
    }
}

#[test]
fn keys_travel_in_credentials() {
    let mut credentials = Credentials::new();
    assert!(credentials.shuffle_key().is_none() && credentials.spill_key().unwrap().is_none());
    let (shuffle, spill) = (
        ShuffleKey::generate(&Configuration::new()).unwrap(),
        SpillKey::generate().unwrap(),
    );
    credentials.set_shuffle_key(&shuffle);
    credentials.set_spill_key(&spill);
    assert_eq!(
        credentials.shuffle_key().unwrap().as_bytes(),
        shuffle.as_bytes()
    );
    assert_eq!(
        credentials.spill_key().unwrap().unwrap().as_bytes(),
        spill.as_bytes()
    );
}

#[test]
fn keys_are_random_and_long_enough() {
    let mut conf = Configuration::new();
    let generate = |conf: &Configuration| ShuffleKey::generate(conf).unwrap().as_bytes().to_vec();
    assert_eq!(generate(&conf).len(), 8);
    assert_ne!(generate(&conf), generate(&conf));
    conf.set("mapreduce.shuffle-key-length", 256);
    assert_eq!(generate(&conf).len(), 32);
    conf.set("mapreduce.shuffle-key-length", 8);
    assert_fails(
        ShuffleKey::generate(&conf),
        &["mapreduce.shuffle-key-length"],
    );
    // What Hadoop's tasks are given when spills are not encrypted.
    assert_fails(SpillKey::from_bytes(&[0]), &["8 bits"]);
}
