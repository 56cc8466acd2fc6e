use std::fmt::Display;
use std::sync::Arc;

use howdah_codec::Codec;
use howdah_conf::Configuration;
use howdah_formats::{FormatContext, InputFormat, Result, TextInputFormat};
use howdah_fs::{FileSystemExt, FileSystemRegistry, FileSystems, MemoryFileSystem, Path};
use howdah_security::User;
use howdah_splits::{FileSplit, Split};
use howdah_writable::Datum;

pub(crate) const INPUT_DIR: &str = "mapreduce.input.fileinputformat.inputdir";
pub(crate) const MAX_SPLIT_SIZE: &str = "mapreduce.input.fileinputformat.split.maxsize";

pub(crate) type Record = (Vec<u8>, Vec<u8>);

/// A job's view of an empty file system in memory, `mem://fs`, whose input is `/in`.
pub(crate) struct Fixture {
    pub(crate) context: FormatContext,
    pub(crate) store: MemoryFileSystem,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let store = MemoryFileSystem::new(&path("/"), "alice");
        let mut registry = FileSystemRegistry::default();
        registry.mount(Arc::new(store.clone()));
        let mut conf = Configuration::new();
        conf.set("fs.defaultFS", "mem://fs");
        conf.set(INPUT_DIR, path("/in"));
        let file_systems = FileSystems::new(registry, conf.clone(), User::remote("alice").unwrap());
        Self {
            context: FormatContext { conf, file_systems },
            store,
        }
    }

    /// A fixture whose input is one file.
    pub(crate) fn with_file(name: &str, bytes: &[u8]) -> Self {
        let fixture = Self::new();
        fixture.put(&format!("/in/{name}"), bytes);
        fixture
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.context.conf.set(key, value);
        self
    }

    pub(crate) fn put(&self, name: &str, bytes: &[u8]) {
        self.store.write(&path(name), bytes).unwrap();
    }

    pub(crate) fn get(&self, name: &str) -> Vec<u8> {
        self.store.read(&path(name)).unwrap()
    }

    pub(crate) fn plan(&self, format: &dyn InputFormat) -> Result<Vec<Split>> {
        Ok(format
            .plan(&self.context)?
            .iter()
            .map(|(split, _)| split)
            .collect())
    }

    pub(crate) fn read(&self, format: &dyn InputFormat, splits: &[Split]) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for split in splits {
            let mut reader = format.open(&self.context, split)?;
            while let Some((key, value)) = reader.next()? {
                records.push((key.to_vec(), value.to_vec()));
            }
            assert!(reader.next()?.is_none(), "the end is final");
        }
        let values = records.iter().map(|(_, value)| value);
        assert!(
            self.read_in_blocks(format, splits)?.iter().eq(values),
            "blocks hold other lines"
        );
        Ok(records)
    }

    fn read_in_blocks(&self, format: &dyn InputFormat, splits: &[Split]) -> Result<Vec<Vec<u8>>> {
        let mut values = Vec::new();
        for split in splits {
            let mut reader = format.open(&self.context, split)?;
            while let Some((_, value)) = reader.next()? {
                values.push(value.to_vec());
                let lines = reader.next_lines().split_inclusive(|&byte| byte == b'\n');
                values.extend(lines.map(|line| line.strip_suffix(b"\n").unwrap().to_vec()));
            }
        }
        Ok(values)
    }

    pub(crate) fn read_all(&self, format: &dyn InputFormat) -> Result<Vec<Record>> {
        self.read(format, &self.plan(format)?)
    }

    /// The lines of the input, cut into splits of `size`.
    pub(crate) fn lines(&mut self, size: usize) -> Result<Vec<Vec<u8>>> {
        self.set(MAX_SPLIT_SIZE, size)
            .read_all(&TextInputFormat)
            .map(values)
    }
}

pub(crate) fn path(name: &str) -> Path {
    Path::new(format!("mem://fs{name}")).unwrap()
}

/// Splits of `/in/NAME` from each of `edges` to the next.
pub(crate) fn splits(name: &str, edges: impl IntoIterator<Item = usize>) -> Vec<Split> {
    let edges: Vec<u64> = edges.into_iter().map(|edge| edge as u64).collect();
    let split = |pair: &[u64]| FileSplit {
        path: path(&format!("/in/{name}")),
        start: pair[0],
        len: pair[1] - pair[0],
    };
    edges
        .windows(2)
        .filter(|pair| pair[0] < pair[1])
        .map(|pair| split(pair).into())
        .collect()
}

/// Splits of `size` that cover `length` bytes, whatever the format's own minimum.
pub(crate) fn even_splits(name: &str, length: usize, size: usize) -> Vec<Split> {
    splits(name, (0..length).step_by(size).chain([length]))
}

pub(crate) fn values(records: Vec<Record>) -> Vec<Vec<u8>> {
    records.into_iter().map(|(_, value)| value).collect()
}

pub(crate) fn stored(datum: impl Datum) -> Vec<u8> {
    let mut bytes = Vec::new();
    datum.store(&mut bytes).unwrap();
    bytes
}

pub(crate) fn compressed(codec: Codec, plain: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    codec.compress(plain, &mut bytes).unwrap();
    bytes
}

pub(crate) fn vector(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/../../tests/conformance/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[track_caller]
pub(crate) fn assert_fails<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("this must fail").to_string();
    assert!(
        words.iter().all(|word| message.contains(word)),
        "{message:?} lacks one of {words:?}"
    );
}
