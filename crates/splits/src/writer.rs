//! Writing `job.split` and `job.splitmetainfo`, as Hadoop's `JobSplitWriter` does.

use std::hint::black_box;
use std::io::Write;

use howdah_conf::Configuration;
use howdah_fs::{CreateOptions, Existing, FileSystem, OutputFile, Path};
use howdah_writable::vint;

use crate::plan::{Run, Source};
use crate::settings::{MAX_HOSTS, REPLICATION, non_negative};
use crate::split::write_file_split;
use crate::{
    META_INFO_FILE_NAME, META_INFO_HEADER, Result, SPLIT_FILE_NAME, SPLIT_HEADER, SplitPlan,
    parallel,
};

/// Small enough to stay in the processor's cache between being filled and being written.
const CHUNK_SIZE: usize = 128 << 10;
/// How many paths are fetched from memory at once.
const PATHS_AT_ONCE: usize = 32;

impl SplitPlan {
    /// [Sorts](Self::sort) the plan and writes both split files into `directory`, replacing any that are
    /// there. If it fails, it leaves neither.
    ///
    /// Only the first `mapreduce.job.max.split.locations` hosts of a split are kept.
    pub fn write(
        &mut self,
        file_system: &dyn FileSystem,
        directory: &Path,
        conf: &Configuration,
    ) -> Result<()> {
        self.sort();
        let host_lists = self.encode_host_lists(non_negative(conf, MAX_HOSTS, 15)? as usize);
        let replication = u16::try_from(non_negative(conf, REPLICATION, 10)?).unwrap_or(u16::MAX);
        let options = CreateOptions {
            existing: Existing::Replace,
            replication: Some(replication),
            ..CreateOptions::default()
        };

        let splits_path = directory.child(SPLIT_FILE_NAME);
        let meta_info_path = directory.child(META_INFO_FILE_NAME);
        let splits = ChunkedFile::create(file_system, &splits_path, &options, SPLIT_HEADER)?;
        ChunkedFile::create(file_system, &meta_info_path, &options, META_INFO_HEADER)
            .and_then(|meta_info| {
                let (splits, meta_info) = parallel::both(
                    self.len() >= parallel::MANY_SPLITS,
                    || self.write_splits(splits),
                    || self.write_meta_info(meta_info, &host_lists),
                );
                splits.and(meta_info)
            })
            .inspect_err(|_| {
                // The first error is the one to report.
                let _ = (
                    file_system.delete(&splits_path, false),
                    file_system.delete(&meta_info_path, false),
                );
            })
    }

    fn write_splits(&self, mut file: ChunkedFile<'_>) -> Result<()> {
        self.each_run(|run, encoded| {
            for nth in 0..run.count {
                file.chunk.extend_from_slice(encoded);
                if nth > 0 {
                    // A file split ends with its start and its length.
                    let start = file.chunk.len() - 16;
                    file.chunk[start..][..8].copy_from_slice(&run.start_of(nth).to_be_bytes());
                }
                file.write_if_full()?;
            }
            Ok(())
        })?;
        file.close()
    }

    fn write_meta_info(&self, mut file: ChunkedFile<'_>, host_lists: &[Vec<u8>]) -> Result<()> {
        vint::write(&mut file.chunk, self.len() as i64);
        let mut offset = SPLIT_HEADER.len() as i64;
        self.each_run(|run, encoded| {
            for _ in 0..run.count {
                file.chunk
                    .extend_from_slice(&host_lists[run.hosts as usize]);
                vint::write(&mut file.chunk, offset);
                vint::write(&mut file.chunk, run.len as i64);
                offset += encoded.len() as i64;
                file.write_if_full()?;
            }
            Ok(())
        })?;
        file.close()
    }

    /// Passes on each run with its first split, encoded.
    fn each_run(&self, mut visit: impl FnMut(&Run, &[u8]) -> Result<()>) -> Result<()> {
        let mut encoded = Vec::new();
        for runs in self.runs.chunks(PATHS_AT_ONCE) {
            // Sorting scatters the paths. Touching several in a row lets their cache misses overlap.
            for run in runs {
                if let Source::File(path) = &self.sources[run.source as usize] {
                    black_box((
                        path.as_bytes().first().copied(),
                        path.as_bytes().last().copied(),
                    ));
                }
            }
            for run in runs {
                encoded.clear();
                match &self.sources[run.source as usize] {
                    Source::File(path) => {
                        write_file_split(self.api, path, run.start, run.len, &mut encoded)
                    }
                    Source::Other(split) => split.write_bytes(self.api, &mut encoded),
                }
                visit(run, &encoded)?;
            }
        }
        Ok(())
    }

    fn encode_host_lists(&self, max_hosts: usize) -> Vec<Vec<u8>> {
        if let Some(longest) = self
            .host_lists
            .iter()
            .map(|hosts| hosts.len())
            .max()
            .filter(|&longest| longest > max_hosts)
        {
            tracing::warn!(
                "A split has {longest} hosts; {MAX_HOSTS} keeps the first {max_hosts} of each"
            );
        }
        let encode = |hosts: &[String]| {
            let mut encoded = Vec::new();
            vint::write(&mut encoded, hosts.len() as i64);
            hosts
                .iter()
                .for_each(|host| vint::write_text(&mut encoded, host));
            encoded
        };
        self.host_lists
            .iter()
            .map(|hosts| encode(&hosts[..hosts.len().min(max_hosts)]))
            .collect()
    }
}

/// A file whose next bytes are gathered in a vector that encoders append to.
struct ChunkedFile<'a> {
    path: &'a Path,
    file: Box<dyn OutputFile>,
    chunk: Vec<u8>,
}

impl<'a> ChunkedFile<'a> {
    fn create(
        file_system: &dyn FileSystem,
        path: &'a Path,
        options: &CreateOptions,
        header: &[u8],
    ) -> Result<Self> {
        Ok(Self {
            path,
            file: file_system.create_with(path, options)?,
            chunk: header.into(),
        })
    }

    #[inline]
    fn write_if_full(&mut self) -> Result<()> {
        if self.chunk.len() < CHUNK_SIZE {
            Ok(())
        } else {
            self.write_chunk()
        }
    }

    fn write_chunk(&mut self) -> Result<()> {
        self.file
            .write_all(&self.chunk)
            .map_err(|error| howdah_fs::Error::io("write", self.path, error))?;
        self.chunk.clear();
        Ok(())
    }

    fn close(mut self) -> Result<()> {
        self.write_chunk()?;
        Ok(self.file.close()?)
    }
}
