//! Random records through every strategy, compared with a sorted vector.

use std::collections::BTreeMap;
use std::sync::Arc;

use howdah_codec::Codec;
use howdah_security::SpillKey;
use howdah_shuffle::{
    AnyFold, CallerError, Collector, Encoder, Fold, Inbox, Layer, Records, Runs, Shuffle,
};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{Pairs, partition_of, read, shuffle};

struct Sum;

impl Fold for Sum {
    type State = u64;

    fn start(&self, value: &[u8]) -> Result<u64, CallerError> {
        Ok(u64::from_be_bytes(value.try_into()?))
    }

    fn add(&self, total: &mut u64, value: &[u8]) -> Result<(), CallerError> {
        *total = total.wrapping_add(self.start(value)?);
        Ok(())
    }

    fn finish(&self, total: u64, value: &mut Vec<u8>) -> Result<(), CallerError> {
        value.extend(total.to_be_bytes());
        Ok(())
    }
}

/// A fold whose state grows: all the values' bytes, in order.
struct Gather;

impl Fold for Gather {
    type State = Vec<u8>;

    fn start(&self, value: &[u8]) -> Result<Vec<u8>, CallerError> {
        Ok(value.to_vec())
    }

    fn add(&self, all: &mut Vec<u8>, value: &[u8]) -> Result<(), CallerError> {
        all.extend(value);
        all.sort();
        Ok(())
    }

    fn finish(&self, all: Vec<u8>, value: &mut Vec<u8>) -> Result<(), CallerError> {
        value.extend(all);
        Ok(())
    }
}

/// Keys that tie at every depth: few letters, zero bytes, and stems around the prefix lengths.
fn records(random: &mut Random, count: usize, value: impl Fn(&mut Random) -> Vec<u8>) -> Pairs {
    let letters = *[
        &b"\0a"[..],
        b"\0\x01\xFF",
        b"abcdefghijklmnopqrstuvwxyz",
        b"q",
    ]
    .choose(random)
    .unwrap();
    let text = |random: &mut Random, most: usize| -> Vec<u8> {
        (0..random.random_range(0..=most))
            .map(|_| *letters.choose(random).unwrap())
            .collect()
    };
    let stem_len = *[0, 9, 17, 40, 300].choose(random).unwrap();
    let stems: Vec<_> = (0..random.random_range(1..6))
        .map(|_| text(random, stem_len))
        .collect();
    let tail_len = *[1, 4, 12, 24].choose(random).unwrap();
    let record = |_| {
        (
            [
                stems.choose(random).unwrap().clone(),
                text(random, tail_len),
            ]
            .concat(),
            value(random),
        )
    };
    (0..count).map(record).collect()
}

fn any_value(random: &mut Random) -> Vec<u8> {
    let len = if random.random_ratio(1, 400) {
        9000
    } else {
        *[0, 3, 8, 48, 49, 130].choose(random).unwrap()
    };
    vec![random.random(); len]
}

fn layer(random: &mut Random) -> Layer {
    let codec = *[None, None, None, Some(Codec::Snappy)]
        .choose(random)
        .unwrap();
    Layer {
        codec,
        key: random
            .random_ratio(1, 4)
            .then(|| SpillKey::generate().unwrap()),
    }
}

fn collect(shuffle: &Arc<Shuffle>, records: &[(Vec<u8>, Vec<u8>)]) -> Runs {
    let mut collector = Collector::new(shuffle);
    records
        .iter()
        .for_each(|(key, value)| collector.collect(key, value).unwrap());
    collector.finish().unwrap()
}

fn folded<F: Fold>(fold: &F, records: &Pairs) -> Pairs {
    let mut states = BTreeMap::new();
    for (key, value) in records {
        match states.get_mut(key) {
            Some(state) => fold.add(state, value).unwrap(),
            None => drop(states.insert(key.clone(), fold.start(value).unwrap())),
        }
    }
    let finish = |(key, state)| {
        let mut value = Vec::new();
        fold.finish(state, &mut value).unwrap();
        (key, value)
    };
    states.into_iter().map(finish).collect()
}

fn assert_partition(
    (mut found, keys): (Pairs, u64),
    expected: &Pairs,
    partition: u32,
    partitions: u32,
    seed: u64,
) {
    let mut expected: Pairs = expected
        .iter()
        .filter(|(key, _)| partition_of(key, partitions) == partition)
        .cloned()
        .collect();
    assert!(
        found.is_sorted_by_key(|(key, _)| key),
        "seed {seed}: keys are out of order"
    );
    found.sort();
    expected.sort();
    assert!(
        found == expected,
        "seed {seed}: {} records, expected {}",
        found.len(),
        expected.len()
    );
    assert_eq!(
        keys,
        expected.chunk_by(|a, b| a.0 == b.0).count() as u64,
        "seed {seed}"
    );
}

/// Shuffles `records` under random settings, and gives how many times the average record was spilled.
fn check(
    seed: u64,
    random: &mut Random,
    fold: Option<AnyFold>,
    records: &Pairs,
    expected: &Pairs,
) -> u64 {
    let dir = tempfile::tempdir().unwrap();
    let workers = random.random_range(1..4);
    let partitions = *[1, 1, 2, 7].choose(random).unwrap();
    let mut settings = shuffle(
        *[16 << 10, 200 << 10, 1 << 30].choose(random).unwrap(),
        workers,
        partitions,
        dir.path(),
    );
    (settings.fold, settings.layer) = (fold, layer(random));
    settings.packs = random.random();
    settings.cores.set_idle(random.random_range(0..3));
    let shuffle = Arc::new(settings);

    let mut runs = Runs::default();
    records
        .chunks(records.len() / workers + 1)
        .for_each(|part| runs.append(collect(&shuffle, part)));
    let shuffled = runs.settle(&shuffle).unwrap();
    for partition in 0..partitions {
        assert_partition(
            read(&shuffled, partition).unwrap(),
            expected,
            partition,
            partitions,
            seed,
        );
    }
    drop(shuffled);
    assert_eq!(
        dir.path().read_dir().unwrap().count(),
        0,
        "seed {seed}: spills were left"
    );
    shuffle.spilled().records / records.len().max(1) as u64
}

#[test]
fn any_budget_sorts_as_a_vector_does() {
    let passes = (0..40).map(|seed| {
        let random = &mut Random::seed_from_u64(seed);
        let count = *[0, 1, 50, 1500].choose(random).unwrap();
        let records = records(random, count, any_value);
        check(seed, random, None, &records, &records)
    });
    assert!(
        passes.max() >= Some(4),
        "no case needed several merge passes"
    );
}

#[test]
fn values_that_repeat_are_all_kept() {
    for seed in 0..24 {
        let random = &mut Random::seed_from_u64(seed);
        let usual = vec![1; *[0, 1, 8, 48].choose(random).unwrap()];
        let others = *[0.0, 0.002, 0.3].choose(random).unwrap();
        let mut records = records(random, 3000, |random| match random.random_bool(others) {
            true => any_value(random),
            false => usual.clone(),
        });
        for count in [254, 255, 256, 510] {
            let key = format!("{count} times").into_bytes();
            records.extend(vec![(key, usual.clone()); count]);
        }
        check(seed, random, None, &records, &records);
    }
}

#[test]
fn any_budget_folds_as_a_map_does() {
    for seed in 0..30 {
        let random = &mut Random::seed_from_u64(seed);
        if seed % 3 == 0 {
            let records = records(random, 600, |random| vec![random.random()]);
            check(
                seed,
                random,
                Some(AnyFold::new(Gather)),
                &records,
                &folded(&Gather, &records),
            );
        } else {
            let records = records(random, 3000, |random| random.random::<[u8; 8]>().to_vec());
            check(
                seed,
                random,
                Some(AnyFold::new(Sum)),
                &records,
                &folded(&Sum, &records),
            );
        }
    }
}

#[test]
fn a_large_buffer_is_sorted_on_several_cores_and_by_many_partitions() {
    for (seed, partitions) in [(1, 1), (2, 300), (3, 70_000)] {
        let dir = tempfile::tempdir().unwrap();
        let mut records = records(&mut Random::seed_from_u64(seed), 70_000, |_| Vec::new());
        let shuffle = Arc::new(shuffle(1 << 30, 1, partitions, dir.path()));
        shuffle.cores.set_idle(2);
        let shuffled = collect(&shuffle, &records).settle(&shuffle).unwrap();
        records
            .sort_by_cached_key(|record| (partition_of(&record.0, partitions), record.0.clone()));
        let by_partition = records
            .chunk_by(|a, b| partition_of(&a.0, partitions) == partition_of(&b.0, partitions));
        for expected in by_partition.take(300) {
            assert!(
                read(&shuffled, partition_of(&expected[0].0, partitions))
                    .unwrap()
                    .0
                    == expected,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn spills_that_leave_the_page_cache_can_be_read_again() {
    let dir = tempfile::tempdir().unwrap();
    let shuffle = Arc::new(shuffle(8 << 20, 1, 1, dir.path()));
    shuffle.spare_page_cache();
    let record = |n: u8| (vec![n], vec![n; 100_000]);
    let records = Pairs::from_iter((0..200).rev().map(record));
    let shuffled = collect(&shuffle, &records).settle(&shuffle).unwrap();
    assert!(shuffle.spilled().bytes > 15_000_000);
    for _ in 0..2 {
        assert!(
            read(&shuffled, 0)
                .unwrap()
                .0
                .iter()
                .eq(records.iter().rev())
        );
    }
}

#[test]
fn a_reducer_alone_gets_the_same_from_map_output_files() {
    for seed in 0..12 {
        let random = &mut Random::seed_from_u64(seed);
        let dir = tempfile::tempdir().unwrap();
        let (layer, memory) = (
            layer(random),
            *[16 << 10, 100 << 10, 1 << 30].choose(random).unwrap(),
        );
        let new_shuffle = |partitions| {
            let mut shuffle = shuffle(memory, 1, partitions, dir.path());
            (shuffle.layer, shuffle.packs) = (layer.clone(), seed % 2 == 0);
            Arc::new(shuffle)
        };
        let records = records(random, 1000, any_value);
        let write_map_output = |part| {
            let (shuffle, path) = (new_shuffle(3), dir.path().join("file.out"));
            let shuffled = collect(&shuffle, part).settle(&shuffle).unwrap();
            let index = shuffled
                .write_segments(&std::fs::File::create(&path).unwrap(), &path)
                .unwrap();
            (std::fs::read(path).unwrap(), index)
        };
        let outputs: Vec<_> = records.chunks(90).map(write_map_output).collect();

        for partition in 0..3 {
            let shuffle = new_shuffle(1);
            let inbox = Inbox::new(&shuffle);
            for (file, index) in &outputs {
                let segment = index.segments[partition as usize];
                inbox
                    .add(
                        "a map",
                        &file[segment.start as usize..],
                        segment.stored_len,
                        segment.raw_len,
                    )
                    .unwrap();
            }
            assert_partition(
                read(&inbox.finish().settle(&shuffle).unwrap(), 0).unwrap(),
                &records,
                partition,
                3,
                seed,
            );
        }
    }
}

#[test]
fn a_stage_gives_up_every_record_in_sorted_stretches() {
    for (seed, memory) in [(1, 16 << 10), (2, 200 << 10), (3, 1 << 30)] {
        let dir = tempfile::tempdir().unwrap();
        let (mut stage, _) =
            Collector::with_stage(&Arc::new(shuffle(memory, 1, 4, dir.path()))).unwrap();
        let mut expected = records(&mut Random::seed_from_u64(seed), 3000, any_value);
        let mut stretches: Vec<Pairs> = Vec::new();
        let mut combine = |mut records: Records<'_>| {
            let stretch = stretches.push_mut(Pairs::new());
            while let Some((key, value)) = records.next()? {
                stretch.push((key.to_vec(), value.to_vec()));
            }
            Ok(())
        };
        for (key, value) in &expected {
            stage.push(key, value, &mut combine).unwrap();
        }
        stage.drain(&mut combine).unwrap();
        stage
            .drain(|_: Records<'_>| panic!("the stage is not empty"))
            .unwrap();

        assert!(
            stretches
                .iter()
                .all(|stretch| stretch.is_sorted_by_key(|(key, _)| key))
        );
        assert_eq!(stretches.len() == 1, memory == 1 << 30);
        let mut found = stretches.concat();
        found.sort();
        expected.sort();
        assert!(found == expected, "seed {seed}");
    }
}

#[test]
fn an_encoder_is_given_the_values_of_packs_one_by_one() {
    struct ValuesOnly;

    impl Encoder for ValuesOnly {
        fn record(
            &mut self,
            _: &[u8],
            value: &[u8],
            chunk: &mut Vec<u8>,
        ) -> Result<(), CallerError> {
            chunk.extend(value);
            Ok(())
        }
    }

    let dir = tempfile::tempdir().unwrap();
    let mut settings = shuffle(1 << 30, 1, 1, dir.path());
    settings.packs = true;
    let shuffle = Arc::new(settings);
    let records: Pairs = (0..1200)
        .map(|n| (vec![(n % 2) as u8], vec![b'a' + (n % 2) as u8]))
        .collect();
    let runs = collect(&shuffle, &records);
    assert!(runs.records() < 10, "the values were not packed");

    let mut text = Vec::new();
    let write = |chunk: &[u8], _| Ok(std::io::Write::write_all(&mut text, chunk)?);
    let counts = runs
        .settle(&shuffle)
        .unwrap()
        .encode(0, || ValuesOnly, write)
        .unwrap();
    assert_eq!((counts.records, counts.keys), (1200, 2));
    assert_eq!(text, [[b'a'; 600], [b'b'; 600]].concat());
}

#[test]
fn workers_whose_keys_seldom_repeat_fold_them_in_one_table() {
    const KEYS: u32 = 400_000;
    let dir = tempfile::tempdir().unwrap();
    let mut settings = shuffle(1 << 30, 2, 1, dir.path());
    settings.fold = Some(AnyFold::new(Sum));
    let shuffle = Arc::new(settings);
    // Some keys are too long to lie in a slot.
    let key = |n: u32| {
        n.to_be_bytes()
            .repeat(if n.is_multiple_of(100) { 5 } else { 1 })
    };
    let fill = || {
        let mut collector = Collector::new(&shuffle);
        (0..KEYS).for_each(|n| {
            collector
                .collect(&key(n), &u64::from(n).to_be_bytes())
                .unwrap()
        });
        collector
    };
    let collectors = std::thread::scope(|scope| {
        [scope.spawn(fill), scope.spawn(fill)].map(|one| one.join().unwrap())
    });
    let mut runs = Runs::default();
    for collector in collectors {
        runs.append(collector.finish().unwrap());
    }
    assert!(
        runs.records() < u64::from(KEYS) * 2 - 100_000,
        "no keys were shared"
    );

    let (found, _) = read(&runs.settle(&shuffle).unwrap(), 0).unwrap();
    let expected = (0..KEYS).map(|n| (key(n), (2 * u64::from(n)).to_be_bytes().to_vec()));
    assert!(found.into_iter().eq(expected));
}
