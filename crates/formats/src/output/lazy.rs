use std::sync::Arc;

use howdah_fs::Path;
use howdah_writable::DataType;

use super::{OutputFormat, RecordWriter};
use crate::{FormatContext, Result};

/// Wraps a format so that a task with no records leaves no file.
#[derive(Clone)]
pub struct LazyOutputFormat {
    format: Arc<dyn OutputFormat>,
}

impl LazyOutputFormat {
    /// Creates each file of `format` when its first record comes.
    pub fn new(format: Arc<dyn OutputFormat>) -> Self {
        Self { format }
    }
}

impl OutputFormat for LazyOutputFormat {
    fn check(&self, context: &FormatContext) -> Result<()> {
        self.format.check(context)
    }

    fn create(
        &self,
        context: &FormatContext,
        path: &Path,
        key: DataType,
        value: DataType,
    ) -> Result<Box<dyn RecordWriter>> {
        let (format, context, path) = (Arc::clone(&self.format), context.clone(), path.clone());
        Ok(Box::new(LazyWriter {
            create: move || format.create(&context, &path, key, value),
            writer: None,
        }))
    }
}

struct LazyWriter<F> {
    create: F,
    writer: Option<Box<dyn RecordWriter>>,
}

impl<F: Fn() -> Result<Box<dyn RecordWriter>> + Send> RecordWriter for LazyWriter<F> {
    fn write(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        match &mut self.writer {
            Some(writer) => writer.write(key, value),
            None => self.writer.insert((self.create)()?).write(key, value),
        }
    }

    fn close(self: Box<Self>) -> Result<u64> {
        self.writer.map_or(Ok(0), RecordWriter::close)
    }
}
