use howdah_fs::Path;
use howdah_writable::DataType;

use super::{OutputFormat, RecordWriter};
use crate::{FormatContext, Result};

/// Discards every record. The job needs no output directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct NullOutputFormat;

impl OutputFormat for NullOutputFormat {
    fn check(&self, _: &FormatContext) -> Result<()> {
        Ok(())
    }

    fn create(
        &self,
        _: &FormatContext,
        _: &Path,
        _: DataType,
        _: DataType,
    ) -> Result<Box<dyn RecordWriter>> {
        Ok(Box::new(Discard))
    }
}

struct Discard;

impl RecordWriter for Discard {
    fn write(&mut self, _: &[u8], _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn close(self: Box<Self>) -> Result<u64> {
        Ok(0)
    }
}
