//! Writing `job.split` and `job.splitmetainfo`, as Hadoop's `JobSplitWriter` does.

use std::io::Write;

use howdah_conf::Configuration;
use howdah_fs::{CreateOptions, Existing, FileSystem, OutputFile, Path};
use howdah_writable::vint;

use crate::plan::Source;
use crate::settings::{MAX_HOSTS, REPLICATION, non_negative};
use crate::split::write_file_split;
use crate::{
    META_INFO_FILE_NAME, META_INFO_HEADER, Result, SPLIT_FILE_NAME, SPLIT_HEADER, SplitPlan,
};

/// Small enough to stay in the processor's cache between being filled and being written.
const CHUNK_SIZE: usize = 128 << 10;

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
            .and_then(|meta_info| self.write_entries(&host_lists, splits, meta_info))
            .inspect_err(|_| {
                // The first error is the one to report.
                let _ = (
                    file_system.delete(&splits_path, false),
                    file_system.delete(&meta_info_path, false),
                );
            })
    }

    fn write_entries(
        &self,
        host_lists: &[Vec<u8>],
        mut splits: ChunkedFile<'_>,
        mut meta_info: ChunkedFile<'_>,
    ) -> Result<()> {
        vint::write(&mut meta_info.chunk, self.len() as i64);
        for entry in &self.entries {
            meta_info
                .chunk
                .extend_from_slice(&host_lists[entry.hosts as usize]);
            vint::write(&mut meta_info.chunk, splits.position() as i64);
            vint::write(&mut meta_info.chunk, entry.len as i64);
            match &self.sources[entry.source as usize] {
                Source::File(path) => {
                    write_file_split(self.api, path, entry.start, entry.len, &mut splits.chunk)
                }
                Source::Other(split) => split.write_bytes(self.api, &mut splits.chunk),
            }
            splits.write_if_full()?;
            meta_info.write_if_full()?;
        }
        splits.close()?;
        meta_info.close()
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
    written: u64,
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
            written: 0,
        })
    }

    fn position(&self) -> u64 {
        self.written + self.chunk.len() as u64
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
        self.written = self.position();
        self.chunk.clear();
        Ok(())
    }

    fn close(mut self) -> Result<()> {
        self.write_chunk()?;
        Ok(self.file.close()?)
    }
}
