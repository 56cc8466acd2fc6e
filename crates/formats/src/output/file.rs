//! What the formats that write files share.

use std::io::{self, Write};

use howdah_fs::{FileSystemExt, OutputFile, Path};

use crate::{Error, FormatContext, Result};

pub(super) fn check_output_is_absent(context: &FormatContext) -> Result<()> {
    let output = context.required_output_dir()?;
    if context.file_systems.get(&output)?.exists(&output)? {
        Err(Error::OutputExists(output))
    } else {
        Ok(())
    }
}

/// A new file that knows its length.
pub(super) struct CountedFile {
    file: Box<dyn OutputFile>,
    length: u64,
}

impl CountedFile {
    pub(super) fn create(context: &FormatContext, path: &Path) -> Result<Self> {
        Ok(Self {
            file: context.file_systems.get(path)?.create(path)?,
            length: 0,
        })
    }

    pub(super) fn close(self) -> Result<u64> {
        self.file.close()?;
        Ok(self.length)
    }
}

impl Write for CountedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.length += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
