//! The index of a map output file, Hadoop's `SpillRecord`.

use std::io;

use crate::error::corrupt;

/// Where one partition lies in a file of segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    /// Its offset in the file.
    pub start: u64,
    /// The length of its records and end marker, uncompressed.
    pub raw_len: u64,
    /// Its length in the file.
    pub stored_len: u64,
}

/// The segments of a file, by partition.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    /// One for each partition, empty ones too.
    pub segments: Vec<Segment>,
}

impl Index {
    /// Where the last segment ends.
    pub fn file_len(&self) -> u64 {
        self.segments
            .last()
            .map_or(0, |last| last.start + last.stored_len)
    }

    /// The content of `file.out.index`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let numbers = self
            .segments
            .iter()
            .flat_map(|segment| [segment.start, segment.raw_len, segment.stored_len]);
        let mut bytes: Vec<u8> = numbers.flat_map(u64::to_be_bytes).collect();
        bytes.extend(u64::from(crc32fast::hash(&bytes)).to_be_bytes());
        bytes
    }

    /// Reads the content of `file.out.index`.
    pub fn from_bytes(bytes: &[u8]) -> io::Result<Index> {
        let (entries, checksum) = bytes
            .split_last_chunk()
            .ok_or_else(|| corrupt("the index is cut short"))?;
        if entries.len() % 24 != 0
            || u64::from(crc32fast::hash(entries)) != u64::from_be_bytes(*checksum)
        {
            return Err(corrupt("the index does not match its checksum"));
        }
        if entries
            .iter()
            .step_by(8)
            .any(|first| first.cast_signed() < 0)
        {
            return Err(corrupt("the index holds a negative number"));
        }
        let segment = |numbers: &[[u8; 8]; 3]| {
            let [start, raw_len, stored_len] = numbers.map(u64::from_be_bytes);
            Segment {
                start,
                raw_len,
                stored_len,
            }
        };
        Ok(Index {
            segments: entries
                .as_chunks()
                .0
                .as_chunks()
                .0
                .iter()
                .map(segment)
                .collect(),
        })
    }
}
