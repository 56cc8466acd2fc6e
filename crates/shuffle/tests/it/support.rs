use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use howdah_shuffle::{Budget, Error, Shuffle, Shuffled};

pub(crate) type Pairs = Vec<(Vec<u8>, Vec<u8>)>;

pub(crate) fn shuffle(memory: u64, workers: usize, partitions: u32, dir: &Path) -> Shuffle {
    let mut shuffle = Shuffle::new(
        Budget::new(memory, NonZeroUsize::new(workers).unwrap()),
        dir,
    );
    shuffle.partitions = NonZeroU32::new(partitions).unwrap();
    shuffle.partitioner = Box::new(move |key| Ok(partition_of(key, partitions)));
    shuffle
}

pub(crate) fn partition_of(key: &[u8], partitions: u32) -> u32 {
    key.iter().fold(7u32, |hash, &byte| {
        hash.wrapping_mul(31).wrapping_add(byte.into())
    }) % partitions
}

/// A partition's records, and the number of distinct keys that the merge counted.
pub(crate) fn read(shuffled: &Shuffled, partition: u32) -> Result<(Pairs, u64), Error> {
    let mut pairs = Pairs::new();
    let counts = shuffled.read(partition, |mut records| {
        while let Some((key, value)) = records.next()? {
            pairs.push((key.to_vec(), value.to_vec()));
        }
        Ok::<(), Error>(())
    })?;
    assert_eq!(counts.records, pairs.len() as u64);
    Ok((pairs, counts.keys))
}
