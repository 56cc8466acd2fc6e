//! Any file format, with one split for each file.

use std::sync::Arc;

use howdah_formats::{Error, FormatContext, InputFormat, RecordReader, Result};
use howdah_splits::{Split, SplitPlan};

/// Its splits are never divided among workers either.
pub(crate) struct WholeFiles(pub(crate) Arc<dyn InputFormat>);

impl InputFormat for WholeFiles {
    fn plan(&self, context: &FormatContext) -> Result<SplitPlan> {
        let mut context = context.clone();
        context
            .conf
            .set("mapreduce.input.fileinputformat.split.minsize", i64::MAX);
        let plan = self.0.plan(&context)?;
        for (split, _) in plan.iter() {
            if !matches!(split.files(), [file] if file.start == 0) {
                return Err(Error::other(format!(
                    "the mapper needs each file whole and alone, but its input format planned the split {split}"
                )));
            }
        }
        Ok(plan)
    }

    fn open(&self, context: &FormatContext, split: &Split) -> Result<Box<dyn RecordReader>> {
        self.0.open(context, split)
    }
}
