use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::decode::decode;
use super::document::Document;
use crate::resource::Contents;
use crate::{Error, Notice, NoticeKind, Origin, Result, limits};

/// Loads one resource, with all that it includes, inside one set of limits.
pub(crate) struct Loader {
    outermost: PathBuf,
    conf_dir: Option<PathBuf>,
    pub(super) restricted: bool,
    /// Hadoop gives the outermost file's name as the source of every setting.
    pub(super) source: Arc<str>,
    pub(super) contents: Contents,
    include_depth: usize,
    /// The entities being expanded, in this file and those that include it.
    pub(super) entity_depth: usize,
    files: usize,
    bytes: usize,
    entity_references: usize,
    entity_bytes: usize,
}

impl Loader {
    pub(crate) fn new(outermost: PathBuf, conf_dir: Option<PathBuf>, restricted: bool) -> Self {
        Self {
            source: outermost.to_string_lossy().into(),
            outermost,
            conf_dir,
            restricted,
            contents: Contents::default(),
            include_depth: 0,
            entity_depth: 0,
            files: 0,
            bytes: 0,
            entity_references: 0,
            entity_bytes: 0,
        }
    }

    pub(crate) fn load_file(mut self) -> Result<Contents> {
        let path = self.outermost.clone();
        let bytes = self
            .read(&path)
            .map_err(|source| Error::Read { path, source })?;
        self.load(&bytes)
    }

    pub(crate) fn load_bytes(mut self, bytes: &[u8]) -> Result<Contents> {
        let path = self.outermost.clone();
        self.spend(bytes.len())
            .map_err(|source| Error::Read { path, source })?;
        self.load(bytes)
    }

    fn load(mut self, bytes: &[u8]) -> Result<Contents> {
        self.parse(&self.outermost.clone(), bytes)?;
        Ok(self.contents)
    }

    fn parse(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let file = Origin::named(path.to_string_lossy());
        let decoded = decode(bytes, &file)?;
        Document::new(self, path, file, &decoded).read()
    }

    /// Loads the target of an `<xi:include>` in `including`. False if there is no such file.
    pub(super) fn include(
        &mut self,
        href: &str,
        including: &Path,
        origin: &Origin,
    ) -> Result<bool> {
        let error = |problem| Error::Xml {
            origin: origin.clone(),
            problem,
        };
        if self.restricted {
            return Err(error(
                "XInclude is not allowed in a restricted resource".to_owned(),
            ));
        }
        let relative = local_path(href).map_err(error)?;
        // Hadoop tries its class path, which holds the site files, and then the directory of the
        // outermost resource, but never that of the including file.
        let on_class_path = self
            .conf_dir
            .as_ref()
            .map(|directory| directory.join(&relative));
        let path = on_class_path
            .filter(|path| path.exists())
            .unwrap_or_else(|| beside(&self.outermost, &relative));
        let expected = beside(including, &relative);
        if expected.exists() && expected.canonicalize().ok() != path.canonicalize().ok() {
            let message = format!(
                "the include resolves to {}, not to {}; give an absolute path",
                path.display(),
                expected.display()
            );
            self.note(NoticeKind::Include, origin.clone(), message);
        }
        if !path.exists() {
            return Ok(false);
        }
        if self.include_depth == limits::INCLUDE_DEPTH {
            return Err(error(format!(
                "includes are nested more than {} deep; does {href} include itself?",
                limits::INCLUDE_DEPTH
            )));
        }
        let bytes = self.read_referenced(&path).map_err(error)?;
        self.include_depth += 1;
        self.parse(&path, &bytes)?;
        self.include_depth -= 1;
        Ok(true)
    }

    /// The text of an external entity or DTD named in `document`, without its declaration.
    pub(super) fn external_text(
        &mut self,
        system_id: &str,
        document: &Path,
    ) -> Result<String, String> {
        let path = beside(document, &local_path(system_id)?);
        let bytes = self.read_referenced(&path)?;
        let file = Origin::named(path.to_string_lossy());
        let text = decode(&bytes, &file)
            .map_err(|error| error.to_string())?
            .text;
        let after_declaration = text
            .strip_prefix("<?xml ")
            .and_then(|rest| rest.split_once("?>"));
        Ok(after_declaration
            .map_or(&*text, |(_, rest)| rest)
            .to_owned())
    }

    /// Counts one reference that expands to `length` bytes.
    pub(super) fn spend_entity(&mut self, length: usize) -> Result<(), String> {
        self.entity_references += 1;
        self.entity_bytes += length;
        if self.entity_depth >= limits::ENTITY_DEPTH {
            Err(format!(
                "entities are nested more than {} deep; does one refer to itself?",
                limits::ENTITY_DEPTH
            ))
        } else if self.entity_references > limits::ENTITY_REFERENCES {
            Err(format!(
                "entities are used more than {} times",
                limits::ENTITY_REFERENCES
            ))
        } else if self.entity_bytes > limits::ENTITY_BYTES {
            Err(format!(
                "entities expand to more than {} MiB",
                limits::ENTITY_BYTES >> 20
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn note(&mut self, kind: NoticeKind, origin: Origin, message: String) {
        if self.contents.notices.len() < limits::NOTICES {
            self.contents.notices.push(Notice {
                kind,
                origin,
                message,
            });
        }
    }

    fn read_referenced(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        self.files += 1;
        if self.files > limits::FILES {
            return Err(format!(
                "the resource reads more than {} other files",
                limits::FILES
            ));
        }
        self.read(path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))
    }

    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let room = limits::RESOURCE_BYTES - self.bytes;
        let length = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        self.spend(length)?;
        let mut bytes = Vec::with_capacity(length);
        file.take(room as u64 + 1).read_to_end(&mut bytes)?;
        // A pipe or device states no length.
        self.spend(bytes.len().saturating_sub(length))?;
        Ok(bytes)
    }

    fn spend(&mut self, length: usize) -> io::Result<()> {
        self.bytes = self.bytes.saturating_add(length);
        if self.bytes > limits::RESOURCE_BYTES {
            let limit = limits::RESOURCE_BYTES >> 20;
            return Err(io::Error::other(format!(
                "a resource may hold at most {limit} MiB"
            )));
        }
        Ok(())
    }
}

fn beside(file: &Path, relative: &Path) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(relative)
}

/// The path in a reference, which is a path or a `file:` URL.
fn local_path(reference: &str) -> Result<PathBuf, String> {
    match reference.strip_prefix("file:") {
        Some(url) => {
            let path = url
                .strip_prefix("//localhost")
                .or_else(|| url.strip_prefix("//"));
            Ok(percent_encoding::percent_decode_str(path.unwrap_or(url))
                .decode_utf8_lossy()
                .into_owned()
                .into())
        }
        None if reference.contains("://") => Err(format!(
            "{reference} is not a local file; copy it to this machine"
        )),
        None => Ok(reference.into()),
    }
}
