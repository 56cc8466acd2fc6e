//! Runs in files: Hadoop's IFile segments, through the one layer that compresses and encrypts.

mod checksum;
mod index;
mod layer;
mod sealed;
mod stored;

use std::io::{BufWriter, Write};
use std::os::fd::AsFd;
use std::path::Path;

pub use index::{Index, Segment};
pub use layer::Layer;
pub(crate) use layer::SegmentReader;
pub(crate) use stored::Stored;

use crate::merge::{Framer, merge};
use crate::run::Run;
use crate::{Budget, Error, Result, Shuffle};

/// Merges `runs` into one new spill, which is deleted when it is dropped.
pub(crate) fn merge_to_disk(shuffle: &Shuffle, budget: Budget, runs: &[Run]) -> Result<Run> {
    let (file, path) = shuffle.new_spill_file()?;
    let index = write_segments(shuffle, budget, runs, &file, &path)?;
    if shuffle.spares_page_cache() {
        howdah_fs::page_cache::start_writeback(file.as_fd(), 0);
    }
    Ok(Run::Stored(Stored::in_file(
        path.display().to_string(),
        path,
        index,
    )))
}

/// Merges `runs` into `file`, a segment for each partition.
pub(crate) fn write_segments(
    shuffle: &Shuffle,
    budget: Budget,
    runs: &[Run],
    file: impl Write,
    path: &Path,
) -> Result<Index> {
    let failed = Error::writing(path);
    let mut file = BufWriter::new(file);
    let mut index = Index::default();
    let mut records = 0;
    for partition in 0..shuffle.partitions.get() as usize {
        let mut segment = shuffle.layer.writer(&mut file).map_err(&failed)?;
        let (written, counts) = merge(shuffle, budget, runs, partition, &|| Framer, |chunks| {
            chunks.for_each(&mut |chunk, _| segment.write(chunk).map_err(&failed))
        })?;
        written?;
        records += counts.records;
        index
            .segments
            .push(segment.finish(index.file_len()).map_err(&failed)?);
    }
    file.flush().map_err(&failed)?;
    shuffle.count_spill(records, index.file_len());
    Ok(index)
}
