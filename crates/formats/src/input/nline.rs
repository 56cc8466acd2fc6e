//! Text input with a set number of lines to a split.

use howdah_fs::FileStatus;
use howdah_splits::{Api, FileSplit, Planner, Split, SplitPlan};

use super::lines::LineSettings;
use super::text::open_lines;
use super::{InputFormat, RecordReader, TextInputFormat};
use crate::{FormatContext, Result, keys};

/// [`TextInputFormat`] with [`keys::LINES_PER_MAP`] lines, by default one, in each split. For inputs
/// whose lines each stand for much work.
///
/// A compressed or UTF-16 file is one split, and a blank first line joins the split after it.
#[derive(Clone, Copy, Debug, Default)]
pub struct NLineInputFormat;

impl InputFormat for NLineInputFormat {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        let planner = Planner::new(&context.conf, &context.file_systems);
        let mut cutter = Cutter {
            context,
            planner: &planner,
            settings: LineSettings::configured(&context.conf)?,
            lines_per_split: context.conf.get_i32(keys::LINES_PER_MAP, 1)?.into(),
            plan: SplitPlan::new(Api::of(&context.conf)?),
        };
        for file in planner.list()? {
            cutter.cut(file)?;
        }
        Ok(cutter.plan)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        TextInputFormat.open(context, split)
    }
}

struct Cutter<'a> {
    context: &'a FormatContext,
    planner: &'a Planner<'a>,
    settings: LineSettings,
    /// As in Hadoop, a number below one puts all of a file in one split.
    lines_per_split: i64,
    plan: SplitPlan,
}

impl Cutter<'_> {
    fn cut(&mut self, file: FileStatus) -> Result<()> {
        let mut split = FileSplit {
            path: file.path,
            start: 0,
            len: file.len,
        };
        let (source, mut lines) = open_lines(&self.context.file_systems, &split, &self.settings)?;
        if !lines.has_file_offsets() {
            tracing::warn!(
                "{} is compressed or UTF-16, so one map reads all of its lines",
                split.path
            );
            return self.push(split);
        }
        // A split ends where the delimiter of its last line begins, which gives the next line to the next.
        let width = self.settings.delimiter.width() as u64;
        let mut count = 0;
        while let Some(end) = lines.pass().map_err(|error| source.error(None, error))? {
            count += 1;
            split.len = end.saturating_sub(width) - split.start;
            // After an empty split the next would start at 0 too, and read the first line again.
            if (1..=count).contains(&self.lines_per_split) && split.len > 0 {
                self.push(split.clone())?;
                (split.start, count) = (split.start + split.len, 0);
            }
        }
        if count > 0 {
            self.push(split)?;
        }
        Ok(())
    }

    fn push(&mut self, split: FileSplit) -> Result<()> {
        self.planner.check_split_count(self.plan.len() as u64 + 1)?;
        self.plan.push(split, &[]);
        Ok(())
    }
}
