use howdah_conf::Configuration;
use howdah_fs::{FileSystems, Path};

use crate::{Error, Result, keys};

/// What a format or committer is given: the job's settings, and its way to the files.
#[derive(Clone, Debug)]
pub struct FormatContext {
    /// The job's configuration.
    pub conf: Configuration,
    /// The file systems, as the job's user.
    pub file_systems: FileSystems,
}

impl FormatContext {
    /// The job's output directory, qualified, if one is set.
    pub fn output_dir(&self) -> Result<Option<Path>> {
        let Some(directory) = self.conf.get(keys::OUTPUT_DIR)? else {
            return Ok(None);
        };
        Ok(Some(self.file_systems.qualify(&Path::new(&*directory)?)?))
    }

    pub(crate) fn required_output_dir(&self) -> Result<Path> {
        self.output_dir()?.ok_or_else(|| {
            Error::setting(
                keys::OUTPUT_DIR,
                "is not set: the job has no output directory",
            )
        })
    }
}
