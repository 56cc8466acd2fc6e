//! Laying records out as the body of a SequenceFile.

use std::io;

use howdah_codec::Compressor;
use howdah_writable::{DataType, vint};

use super::{Compression, Header, SYNC_ESCAPE, SYNC_INTERVAL, SyncMarker};

/// Appends records to buffers that the caller writes out in order. The output of encoders forked
/// from one another may be joined at any point where each was flushed.
pub(crate) struct Encoder {
    pub(super) types: [Option<DataType>; 2],
    compression: Compression,
    compressor: Option<Compressor>,
    sync: SyncMarker,
    since_sync: usize,
    block_size: usize,
    /// The records of the open block, or the record on its way to being compressed.
    keys: Column,
    values: Column,
    records: usize,
    compressed: Vec<u8>,
}

#[derive(Default)]
struct Column {
    lengths: Vec<u8>,
    data: Vec<u8>,
}

impl Encoder {
    /// Appends `header` to `out`, and returns an encoder for the records after it.
    pub(super) fn start(
        header: &Header,
        compressor: Option<Compressor>,
        block_size: usize,
        out: &mut Vec<u8>,
    ) -> Self {
        let sync = rand::random();
        header.write(&sync, out);
        Self {
            types: header.known_types(),
            compression: header.compression,
            compressor,
            sync,
            since_sync: out.len(),
            block_size,
            keys: Column::default(),
            values: Column::default(),
            records: 0,
            compressed: Vec::new(),
        }
    }

    /// Another encoder for the same file.
    pub(super) fn fork(&self, compressor: Option<Compressor>) -> Self {
        Self {
            compressor,
            since_sync: SYNC_INTERVAL,
            keys: Column::default(),
            values: Column::default(),
            records: 0,
            compressed: Vec::new(),
            ..*self
        }
    }

    /// Adds a record in stored form.
    #[inline]
    pub(crate) fn record(&mut self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        self.add(self.types, key, value, out)
    }

    /// Adds a record that is already Writable bytes.
    pub(super) fn raw_record(
        &mut self,
        key: &[u8],
        value: &[u8],
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        self.add([None; 2], key, value, out)
    }

    /// Appends the open block, if there is one.
    pub(crate) fn flush(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if self.records == 0 {
            return Ok(());
        }
        self.write_sync(out);
        vint::write(out, std::mem::take(&mut self.records) as i64);
        let (keys, values) = (&mut self.keys, &mut self.values);
        for part in [
            &mut keys.lengths,
            &mut keys.data,
            &mut values.lengths,
            &mut values.data,
        ] {
            self.compressed.clear();
            drain_into(&mut self.compressor, part, &mut self.compressed)?;
            vint::write_text(out, &self.compressed);
        }
        Ok(())
    }

    #[inline]
    fn add(
        &mut self,
        types: [Option<DataType>; 2],
        key: &[u8],
        value: &[u8],
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        if let Compression::Block(_) = self.compression {
            self.keys.push(types[0], key)?;
            self.values.push(types[1], value)?;
            self.records += 1;
            // Counting records bounds a block of NullWritables, which have lengths but no data.
            let size = self
                .records
                .max(self.keys.data.len() + self.values.data.len());
            return if size >= self.block_size {
                self.flush(out)
            } else {
                Ok(())
            };
        }
        if self.since_sync >= SYNC_INTERVAL {
            self.write_sync(out);
        }
        let start = out.len();
        out.extend_from_slice(&[0; 8]);
        let key_length = write_field(types[0], key, out)?;
        if self.compressor.is_some() {
            write_field(types[1], value, &mut self.values.data)?;
            drain_into(&mut self.compressor, &mut self.values.data, out)?;
        } else {
            write_field(types[1], value, out)?;
        }
        let length = java_length(out.len() - start - 8)?;
        out[start..start + 4].copy_from_slice(&length.to_be_bytes());
        out[start + 4..start + 8].copy_from_slice(&key_length.to_be_bytes());
        self.since_sync += out.len() - start;
        Ok(())
    }

    fn write_sync(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(&SYNC_ESCAPE);
        out.extend_from_slice(&self.sync);
        self.since_sync = 0;
    }
}

impl Column {
    #[inline]
    fn push(&mut self, known: Option<DataType>, field: &[u8]) -> io::Result<()> {
        let length = write_field(known, field, &mut self.data)?;
        vint::write(&mut self.lengths, length.into());
        Ok(())
    }
}

fn drain_into(
    compressor: &mut Option<Compressor>,
    plain: &mut Vec<u8>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    match compressor {
        Some(compressor) => compressor.compress(plain, out)?,
        None => out.extend_from_slice(plain),
    }
    plain.clear();
    Ok(())
}

/// Appends a key or value as its Writable, and returns the length of that.
#[inline]
fn write_field(known: Option<DataType>, field: &[u8], out: &mut Vec<u8>) -> io::Result<i32> {
    let start = out.len();
    match known {
        Some(known) => known.write_writable(field, out).map_err(io::Error::other)?,
        None => out.extend_from_slice(field),
    }
    java_length(out.len() - start)
}

#[inline]
fn java_length(length: usize) -> io::Result<i32> {
    length
        .try_into()
        .map_err(|_| io::Error::other("a SequenceFile cannot hold a record of 2 GiB or more"))
}
