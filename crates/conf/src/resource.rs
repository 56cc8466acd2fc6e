use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::defaults::Defaults;
use crate::{Environment, Notice, Result, Setting, xml};

/// An XML document to [`add`](crate::Configuration::add) to a configuration.
#[derive(Clone)]
pub struct Resource {
    source: Source,
    pub(crate) restricted: bool,
}

#[derive(Clone)]
enum Source {
    Defaults(Defaults),
    File(PathBuf),
    Memory { name: String, bytes: Arc<Vec<u8>> },
}

/// What a resource says, before `final` and deprecation are applied.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) settings: Vec<Arc<Setting>>,
    pub(crate) notices: Vec<Notice>,
}

impl Resource {
    /// A local file, which must exist.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            source: Source::File(path.into()),
            restricted: false,
        }
    }

    /// A document in memory. `name` stands for it in origins, and relative includes start from it.
    pub fn xml(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let source = Source::Memory {
            name: name.into(),
            bytes: Arc::new(bytes.into()),
        };
        Self {
            source,
            restricted: false,
        }
    }

    /// Marks a document as written by someone else, who must not read this machine through it.
    ///
    /// Includes and entities are refused, and the configuration that it is added to no longer
    /// expands environment variables or system properties.
    #[must_use]
    pub fn restricted(self) -> Self {
        Self {
            restricted: true,
            ..self
        }
    }

    pub(crate) fn defaults(defaults: Defaults) -> Self {
        Self {
            source: Source::Defaults(defaults),
            restricted: false,
        }
    }

    pub(crate) fn read(&self, environment: &Environment) -> Result<Contents> {
        let loader = |path| xml::Loader::new(path, environment.conf_dir(), self.restricted);
        match &self.source {
            Source::Defaults(defaults) => Ok(Contents {
                settings: defaults.settings(),
                notices: Vec::new(),
            }),
            Source::File(path) => loader(path.clone()).load_file(),
            Source::Memory { name, bytes } => loader(name.into()).load_bytes(bytes),
        }
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name: &dyn fmt::Debug = match &self.source {
            Source::Defaults(defaults) => &defaults.name,
            Source::File(path) => path,
            Source::Memory { name, .. } => name,
        };
        f.debug_struct("Resource")
            .field("name", name)
            .field("restricted", &self.restricted)
            .finish()
    }
}
