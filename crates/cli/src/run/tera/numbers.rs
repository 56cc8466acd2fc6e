//! An input format of one's own, with no files: the numbers from zero, shared among the maps.

use std::ops::Range;

use howdah::formats::{Error, FormatContext, InputFormat, Position, RecordReader, Result};
use howdah::fs::Path;
use howdah::splits::{Api, ForeignSplit, Planner, Split, SplitPlan};
use howdah::writable::{DataType, Datum};

const SPLIT_CLASS: &str = "howdah.NumberRange";

/// Its keys are the numbers under this one, as `u64`, and it has no values.
pub(super) struct Numbers(pub(super) u64);

impl InputFormat for Numbers {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        let maps = context.conf.get_i32("mapreduce.job.maps", 2)?.max(1) as u128;
        Planner::new(&context.conf, &context.file_systems).check_split_count(maps as u64)?;
        let start = |map: u128| (u128::from(self.0) * map).div_ceil(maps) as u64;
        let mut plan = SplitPlan::new(Api::of(&context.conf)?);
        for map in 0..maps {
            let mut bytes = Vec::new();
            (start(map), start(map + 1)).store(&mut bytes)?;
            // With equal lengths the maps keep this order, and so do their part files.
            plan.push(
                Split::Foreign(ForeignSplit {
                    class: SPLIT_CLASS.into(),
                    bytes,
                    len: 0,
                }),
                &[],
            );
        }
        Ok(plan)
    }

    fn open(&self, _: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        let Split::Foreign(split) = split else {
            return Err(Error::WrongSplit(format!("{split:?}")));
        };
        let (start, end) = <(u64, u64)>::decode(&split.bytes)?;
        Ok(Box::new(Reader {
            name: Path::new("numbers")?,
            count: end - start,
            unread: start..end,
            key: Vec::new(),
        }))
    }
}

struct Reader {
    name: Path,
    count: u64,
    unread: Range<u64>,
    key: Vec<u8>,
}

impl RecordReader for Reader {
    fn types(&self) -> (DataType, DataType) {
        (u64::TYPE, DataType::NULL)
    }

    fn next(&mut self) -> Result<Option<(&[u8], &[u8])>> {
        let Some(number) = self.unread.next() else {
            return Ok(None);
        };
        self.key.clear();
        number.store(&mut self.key)?;
        Ok(Some((&self.key, &[])))
    }

    fn position(&self) -> Position {
        Position {
            path: self.name.clone(),
            offset: self.unread.start.saturating_sub(1),
        }
    }

    fn progress(&self) -> f32 {
        1.0 - (self.unread.end - self.unread.start) as f32 / self.count.max(1) as f32
    }

    fn bytes_read(&self) -> u64 {
        0
    }
}
