//! Checks the order within each file in the maps, and between files in one reducer.

use howdah::formats::FixedLengthInputFormat;
use howdah::formats::keys::FIXED_RECORD_LENGTH;
use howdah::prelude::*;

use super::{KEY_LEN, ROW_LEN};

const ERROR: &str = "error";
const CHECKSUM: &str = "checksum";

type Report<'a> = Output<'a, String, String>;

pub(in crate::run) fn define(_: &Configuration) -> Result<Definition> {
    let job = map_with::<WithinFile>()
        .read_as(FixedLengthInputFormat)
        .whole_files()
        .reduce_with::<BetweenFiles>();
    Ok(job
        .set(FIXED_RECORD_LENGTH, ROW_LEN)
        .set("mapreduce.job.reduces", 1))
}

/// As Hadoop prints bytes. Keys of one length are in the same order in this form.
fn hex(key: &[u8]) -> String {
    key.iter()
        .map(|byte| format!("{byte:02x}"))
        .collect::<Vec<_>>()
        .join(" ")
}

struct WithinFile {
    file: String,
    last_key: Option<[u8; KEY_LEN]>,
    checksum: u128,
    crc: crc32fast::Hasher,
}

impl Mapper for WithinFile {
    type InKey = i64;
    type InValue = Bytes;
    type Key = String;
    type Value = String;

    fn setup(context: &TaskContext) -> Result<Self> {
        let path = Path::new(context.conf().require("mapreduce.map.input.file")?)?;
        let file = String::from_utf8_lossy(path.name()).into_owned();
        Ok(WithinFile {
            file,
            last_key: None,
            checksum: 0,
            crc: crc32fast::Hasher::new(),
        })
    }

    fn map(&mut self, _: i64, Bytes(row): Bytes<&[u8]>, out: &mut Report) -> Result {
        let (file, key) = (&self.file, row[..KEY_LEN].try_into()?);
        match self.last_key.replace(key) {
            None => out.emit(format!("{file}:begin"), hex(&key))?,
            Some(last) if key < last => out.emit(
                ERROR,
                format!(
                    "misorder in {file} between {} and {}",
                    hex(&last),
                    hex(&key)
                ),
            )?,
            Some(_) => {}
        }
        self.checksum += u128::from(super::checksum(&self.crc, row));
        Ok(())
    }

    fn cleanup(self, out: &mut Report) -> Result {
        let Some(last) = self.last_key else {
            return Ok(());
        };
        out.emit(format!("{}:end", self.file), hex(&last))?;
        out.emit(CHECKSUM, format!("{:x}", self.checksum))
    }
}

/// The end of a file, such as `part-r-00000:begin`, and the key there.
struct BetweenFiles(Option<(String, String)>);

impl Reducer for BetweenFiles {
    type InKey = String;
    type InValue = String;
    type Key = String;
    type Value = String;

    fn setup(_: &TaskContext) -> Result<Self> {
        Ok(BetweenFiles(None))
    }

    fn reduce(&mut self, name: &str, values: &mut Values<String>, out: &mut Report) -> Result {
        match name {
            ERROR => values.try_for_each(|message| out.emit(ERROR, message)),
            CHECKSUM => {
                let total = values.map(|sum| u128::from_str_radix(&sum, 16)).sum::<Result<u128, _>>()?;
                out.emit(CHECKSUM, format!("{total:x}"))
            }
            _ => values.try_for_each(|key| match self.0.replace((name.to_owned(), key.clone())) {
                Some((last_name, last)) if key < last => {
                    out.emit(ERROR, format!("bad key partitioning:\n  file {last_name} key {last}\n  file {name} key {key}"))
                }
                _ => Ok(()),
            }),
        }
    }
}
