//! Reading a finished job's output in the driver.

use std::fmt::{self, Display};
use std::str::FromStr;

use howdah_conf::Configuration;
use howdah_formats::{
    FormatContext, InputFormat, KeyValueTextInputFormat, RawRecord, RecordReader,
    SequenceFileInputFormat, keys,
};
use howdah_fs::Path;
use howdah_splits::Split;
use howdah_task::{Result, Types};
use howdah_writable::{DataType, Datum};

use crate::Driver;

impl Driver {
    /// The records of the SequenceFiles at `path`, as the types that a job wrote them in. `path`
    /// is a file, an output directory, or a glob such as `out/part-*`.
    ///
    /// This is exact for every type. See [`Definition::write_as`](crate::Definition::write_as).
    pub fn read_records<K: Datum, V: Datum>(&self, path: &Path) -> Result<Records<K, V>> {
        Records::open(
            self,
            path,
            &SequenceFileInputFormat::Typed,
            |types, record| Ok((decode(types.0, record.0)?, decode(types.1, record.1)?)),
        )
    }

    /// The lines of the text output at `path`, each cut at its first separator and parsed. A line
    /// with none has an empty value.
    pub fn read_text<K, V>(&self, path: &Path) -> Result<Records<K, V>>
    where
        K: FromStr<Err: Display>,
        V: FromStr<Err: Display>,
    {
        Records::open(self, path, &KeyValueTextInputFormat, |_, (key, value)| {
            Ok((parse(key)?, parse(value)?))
        })
    }
}

type Decode<K, V> = fn(Types, RawRecord) -> Result<(K, V)>;

/// The keys and values of a job's output, file by file in the order of their names. It reads as it
/// goes, and ends after an error.
pub struct Records<K, V> {
    context: FormatContext,
    format: &'static dyn InputFormat,
    unopened: std::vec::IntoIter<Split>,
    reader: Option<Box<dyn RecordReader>>,
    decode: Decode<K, V>,
}

impl<K, V> Records<K, V> {
    fn open(
        driver: &Driver,
        path: &Path,
        format: &'static dyn InputFormat,
        decode: Decode<K, V>,
    ) -> Result<Self> {
        let mut context = driver.context().for_formats();
        // The program's settings for input describe its own files, not what a job wrote.
        let separator = context.conf.get_or(keys::OUTPUT_SEPARATOR, "\t")?;
        context.conf = Configuration::new();
        context.conf.set(keys::KEY_VALUE_SEPARATOR, separator);
        context.conf.set(keys::RECORD_DELIMITER, "\n");
        context.conf.set(keys::RECORD_LIMIT, i32::MAX);
        howdah_splits::add_input_path(&mut context.conf, &context.file_systems, path)?;

        let mut splits: Vec<_> = format
            .plan(&context)?
            .iter()
            .map(|(split, _)| split)
            .collect();
        splits.sort_by_cached_key(|split| {
            split
                .files()
                .first()
                .map(|file| file.path.as_bytes().to_vec())
        });
        Ok(Self {
            context,
            format,
            unopened: splits.into_iter(),
            reader: None,
            decode,
        })
    }

    fn read(&mut self) -> Result<Option<(K, V)>> {
        loop {
            if let Some(reader) = &mut self.reader {
                let types = reader.types();
                if let Some(record) = reader.next()? {
                    let decoded = (self.decode)(types, record).map(Some);
                    return decoded
                        .map_err(|error| format!("{}: {error}", reader.position()).into());
                }
            }
            let Some(split) = self.unopened.next() else {
                return Ok(None);
            };
            self.reader = Some(self.format.open(&self.context, &split)?);
        }
    }
}

impl<K, V> Iterator for Records<K, V> {
    type Item = Result<(K, V)>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = self.read();
        if record.is_err() {
            (self.reader, self.unopened) = Default::default();
        }
        record.transpose()
    }
}

impl<K, V> fmt::Debug for Records<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Records").finish_non_exhaustive()
    }
}

fn decode<T: Datum>(found: DataType, stored: &[u8]) -> Result<T> {
    T::TYPE.check_reads(found)?;
    Ok(T::decode(T::TYPE.convert(
        found,
        stored,
        &mut Vec::new(),
    )?)?)
}

fn parse<T: FromStr<Err: Display>>(field: &[u8]) -> Result<T> {
    let text = std::str::from_utf8(field)?;
    Ok(text
        .parse()
        .map_err(|error| format!("cannot parse {text:?}: {error}"))?)
}
