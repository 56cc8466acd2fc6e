//! Cache files as text.

use std::path::Path;

use crate::{Result, TaskContext};

impl TaskContext {
    /// The text of a [`cache_file`](Self::cache_file), which is UTF-8, or UTF-16 with a byte-order
    /// mark. As in a job's input, the mark is not part of the text.
    pub fn cache_text(&self, name: impl AsRef<Path>) -> Result<String> {
        let name = name.as_ref();
        let refuse = |cause: &dyn std::fmt::Display| {
            format!(
                "cannot read `{}` from the job's cache: {cause}",
                name.display()
            )
        };
        let bytes = std::fs::read(self.cache_file(name)?).map_err(|error| refuse(&error))?;
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => Ok(text.into_owned()),
            (_, encoding, true) => {
                Err(refuse(&format_args!("it is not valid {}", encoding.name())).into())
            }
        }
    }
}
