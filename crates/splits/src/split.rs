//! One split, and its form in `job.split`.

use std::fmt;

use howdah_conf::Configuration;
use howdah_fs::Path;
use howdah_writable::vint;

use crate::settings::NEW_API;
use crate::{Error, Result};

/// Which of Hadoop's two programming interfaces to act as. They size splits, choose hosts and name their
/// split classes differently.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Api {
    /// `org.apache.hadoop.mapreduce`
    #[default]
    New,
    /// `org.apache.hadoop.mapred`, which Streaming uses.
    Old,
}

impl Api {
    /// The old interface if `mapred.mapper.new-api` is false, else the new.
    pub fn of(conf: &Configuration) -> Result<Self> {
        Ok(if conf.get_bool(NEW_API, true)? {
            Self::New
        } else {
            Self::Old
        })
    }

    fn file_class(self) -> &'static str {
        match self {
            Self::New => "org.apache.hadoop.mapreduce.lib.input.FileSplit",
            Self::Old => "org.apache.hadoop.mapred.FileSplit",
        }
    }

    fn combined_class(self) -> &'static str {
        match self {
            Self::New => "org.apache.hadoop.mapreduce.lib.input.CombineFileSplit",
            Self::Old => "org.apache.hadoop.mapred.lib.CombineFileSplit",
        }
    }
}

/// The input of one map task.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Split {
    /// A stretch of one file.
    File(FileSplit),
    /// Stretches of several files, read one after another.
    Combined(Vec<FileSplit>),
    /// A split that only its own input format understands.
    Foreign(ForeignSplit),
}

/// A stretch of one file. Prints as `path:start+len`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct FileSplit {
    /// The file, qualified.
    pub path: Path,
    /// The offset of the first byte.
    pub start: u64,
    /// The length in bytes.
    pub len: u64,
}

/// A split of any other class, kept as it is serialised.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ForeignSplit {
    /// A Java class, or any name by which a Rust input format knows its own splits.
    pub class: String,
    /// What the class's `write` method gives.
    pub bytes: Vec<u8>,
    /// How much input the split stands for; bigger splits are run first.
    pub len: u64,
}

impl Split {
    /// How many bytes of input the split stands for.
    pub fn len(&self) -> u64 {
        match self {
            Self::Foreign(foreign) => foreign.len,
            _ => self
                .files()
                .iter()
                .fold(0, |sum, file| sum.saturating_add(file.len)),
        }
    }

    /// Whether the split stands for no input, as that of an empty file does.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The stretches of files in the split; none for a foreign one.
    pub fn files(&self) -> &[FileSplit] {
        match self {
            Self::File(file) => std::slice::from_ref(file),
            Self::Combined(files) => files,
            Self::Foreign(_) => &[],
        }
    }

    /// Appends the split as it stands in `job.split`: its class name, then its fields.
    pub fn write_bytes(&self, api: Api, out: &mut Vec<u8>) {
        match self {
            Self::File(file) => write_file_split(api, &file.path, file.start, file.len, out),
            Self::Combined(files) => {
                let count = (files.len() as u32).to_be_bytes();
                vint::write_text(out, api.combined_class());
                out.extend(self.len().to_be_bytes());
                out.extend(count);
                out.extend(files.iter().flat_map(|file| file.len.to_be_bytes()));
                out.extend(count);
                files
                    .iter()
                    .for_each(|file| vint::write_text(out, file.path.as_bytes()));
                out.extend(count);
                out.extend(files.iter().flat_map(|file| file.start.to_be_bytes()));
            }
            Self::Foreign(foreign) => {
                vint::write_text(out, &foreign.class);
                out.extend_from_slice(&foreign.bytes);
            }
        }
    }

    /// Reads exactly what [`write_bytes`](Self::write_bytes) wrote for a split of length `len`.
    pub fn from_bytes(bytes: &[u8], len: u64) -> Result<Self> {
        Self::parse_exact(bytes, len).map_err(|damage| Error::NotASplit(damage.0))
    }

    pub(crate) fn parse_exact(mut bytes: &[u8], len: u64) -> Result<Self, Damage> {
        let class = vint::read_str(&mut bytes)?;
        match Self::parse_fields(class, &mut bytes)? {
            None => Ok(Self::Foreign(ForeignSplit {
                class: class.into(),
                bytes: bytes.into(),
                len,
            })),
            Some(_) if !bytes.is_empty() => Err(Damage(format!(
                "{} stray bytes follow the split",
                bytes.len()
            ))),
            Some(split) if split.len() != len => Err(Damage(format!(
                "the split's length is {}, but is listed as {len}",
                split.len()
            ))),
            Some(split) => Ok(split),
        }
    }

    /// `None` for a foreign class, whose end cannot be told from its bytes.
    pub(crate) fn parse_fields(class: &str, input: &mut &[u8]) -> Result<Option<Self>, Damage> {
        let apis = [Api::New, Api::Old];
        if apis.map(Api::file_class).contains(&class) {
            return Ok(Some(Self::File(FileSplit {
                path: read_path(input)?,
                start: read_long(input)?,
                len: read_long(input)?,
            })));
        }
        if !apis.map(Api::combined_class).contains(&class) {
            return Ok(None);
        }
        let total = read_long(input)?;
        let (lens, paths, starts) = (
            read_array(input, read_long)?,
            read_array(input, read_path)?,
            read_array(input, read_long)?,
        );
        let counts_agree = lens.len() == paths.len() && lens.len() == starts.len();
        let files = paths
            .into_iter()
            .zip(starts)
            .zip(lens)
            .map(|((path, start), len)| FileSplit { path, start, len });
        let split = Self::Combined(files.collect());
        if !counts_agree || split.len() != total {
            return Err(Damage("the parts of a combined split do not add up".into()));
        }
        Ok(Some(split))
    }
}

pub(crate) fn write_file_split(api: Api, path: &Path, start: u64, len: u64, out: &mut Vec<u8>) {
    vint::write_text(out, api.file_class());
    vint::write_text(out, path.as_bytes());
    out.extend_from_slice(&start.to_be_bytes());
    out.extend_from_slice(&len.to_be_bytes());
}

/// What is wrong with some bytes of a split file.
pub(crate) struct Damage(pub(crate) String);

impl<E: std::error::Error> From<E> for Damage {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub(crate) fn non_negative(value: i64) -> Result<u64, Damage> {
    u64::try_from(value).map_err(|_| Damage(format!("{value} is not an offset or a length")))
}

fn read_fixed<const N: usize>(input: &mut &[u8]) -> Result<[u8; N], Damage> {
    let (bytes, rest) = input
        .split_first_chunk()
        .ok_or_else(|| Damage("the split is cut short".into()))?;
    *input = rest;
    Ok(*bytes)
}

fn read_long(input: &mut &[u8]) -> Result<u64, Damage> {
    non_negative(i64::from_be_bytes(read_fixed(input)?))
}

fn read_path(input: &mut &[u8]) -> Result<Path, Damage> {
    Ok(Path::from_bytes(vint::read_text(input)?)?)
}

/// The count is not trusted: memory grows only with the items that are really there.
fn read_array<T>(
    input: &mut &[u8],
    read_item: fn(&mut &[u8]) -> Result<T, Damage>,
) -> Result<Vec<T>, Damage> {
    (0..u32::from_be_bytes(read_fixed(input)?))
        .map(|_| read_item(input))
        .collect()
}

impl From<FileSplit> for Split {
    fn from(file: FileSplit) -> Self {
        Self::File(file)
    }
}

impl fmt::Display for FileSplit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}+{}", self.path, self.start, self.len)
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Foreign(foreign) = self {
            return write!(f, "{} of {} bytes", foreign.class, foreign.len);
        }
        self.files()
            .iter()
            .enumerate()
            .try_for_each(|(index, file)| write!(f, "{}{file}", if index > 0 { "," } else { "" }))
    }
}
