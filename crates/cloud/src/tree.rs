//! A bucket's keys as files and directories. A name is a key with no slash at its end; the root's is empty.

use std::io::{self, ErrorKind};

use futures_util::future::{try_join, try_join_all};
use howdah_fs::{Existing, Path};

use crate::bucket::{Bucket, all};
use crate::error::{already_exists, not_found};
use crate::listing::Depth;
use crate::page::{Entry, Object};

#[derive(Clone, Copy)]
pub(crate) enum Found {
    File(Object),
    Directory,
}

impl Bucket {
    pub(crate) async fn find_file(&self, name: &str) -> io::Result<Option<Found>> {
        Ok(self.head(name).await?.map(|head| Found::File(head.object)))
    }

    pub(crate) async fn is_directory(&self, name: &str) -> io::Result<bool> {
        Ok(name.is_empty() || !self.peek(&prefix_of(name), 1).await?.is_empty())
    }

    async fn is_empty_directory(&self, name: &str) -> io::Result<bool> {
        let prefix = prefix_of(name);
        let entries = self.peek(&prefix, 2).await?;
        Ok(entries.iter().all(|entry| entry.key == prefix))
    }

    pub(crate) async fn probe(&self, name: &str) -> io::Result<Option<Found>> {
        if name.is_empty() {
            return Ok(Some(Found::Directory));
        }
        match self.find_file(name).await {
            Ok(Some(file)) => Ok(Some(file)),
            Err(error) if !is_refusal(&error) => Err(error),
            // A refused HEAD gives no reason, and a refused listing does.
            file if !self.is_directory(name).await? => file,
            _ => Ok(Some(Found::Directory)),
        }
    }

    /// What is at `name`, which must not be below a file.
    pub(crate) async fn probe_for_new(&self, name: &str) -> io::Result<Option<Found>> {
        let check = async |(end, _)| match self.find_file(&name[..end]).await {
            Ok(Some(_)) => Err(io::Error::from(ErrorKind::NotADirectory)),
            // A user may have the run of one prefix and no more.
            Err(error) if !is_refusal(&error) => Err(error),
            _ => Ok(()),
        };
        let above = try_join_all(name.match_indices('/').map(check));
        Ok(try_join(above, self.probe(name)).await?.1)
    }

    /// Says whether there was anything to remove.
    pub(crate) async fn remove(&self, name: &str, recursive: bool) -> io::Result<bool> {
        if name.is_empty() {
            return Err(invalid("it is the root directory"));
        }
        let entries = match self.probe(name).await? {
            None => return Ok(false),
            Some(Found::Directory) if !recursive => {
                if !self.is_empty_directory(name).await? {
                    return Err(ErrorKind::DirectoryNotEmpty.into());
                }
                vec![Entry {
                    key: prefix_of(name),
                    object: None,
                }]
            }
            Some(found) => self.entries_of(name, found).await?,
        };
        self.delete(name, &entries).await?;
        self.keep_parent(name).await.map(|()| true)
    }

    pub(crate) async fn rename(&self, from: &str, to: &str, existing: Existing) -> io::Result<()> {
        let (source, target) = try_join(self.probe(from), self.probe(to)).await?;
        let source = source.ok_or_else(not_found)?;
        match (source, target) {
            (_, Some(_)) if existing == Existing::Refuse => return Err(already_exists()),
            _ if from == to => return Ok(()),
            _ if to.starts_with(&prefix_of(from)) => {
                return Err(invalid("it would be inside itself"));
            }
            (Found::File(_), Some(Found::Directory)) => return Err(ErrorKind::IsADirectory.into()),
            (Found::Directory, Some(Found::File(_))) => return Err(ErrorKind::NotADirectory.into()),
            (_, Some(Found::Directory)) if !self.is_empty_directory(to).await? => {
                return Err(ErrorKind::DirectoryNotEmpty.into());
            }
            (_, None) if !self.is_directory(parent_of(to)).await? => return Err(not_found()),
            _ => {}
        }
        let entries = self.entries_of(from, source).await?;
        all(entries.iter().map(async |Entry { key, .. }| {
            let renamed = format!("{to}{}", &key[from.len()..]);
            match key.ends_with('/') {
                true => self.put_marker(&renamed).await,
                false => self.copy(key, &renamed).await,
            }
        }))
        .await?;
        self.delete(from, &entries).await?;
        self.keep_parent(from).await
    }

    /// Everything that `name` is made of.
    async fn entries_of(&self, name: &str, found: Found) -> io::Result<Vec<Entry>> {
        match found {
            Found::File(object) => Ok(vec![Entry {
                key: name.to_owned(),
                object: Some(object),
            }]),
            Found::Directory => self.list(&prefix_of(name), Depth::Flat).await,
        }
    }

    /// Keeps the directory above `name` from vanishing with its last key.
    async fn keep_parent(&self, name: &str) -> io::Result<()> {
        let parent = parent_of(name);
        let kept = match self.is_directory(parent).await {
            Ok(false) => self.put_marker(&prefix_of(parent)).await,
            found => found.map(drop),
        };
        match kept {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
            kept => kept,
        }
    }
}

/// The name of a qualified path.
pub(crate) fn name_of(path: &Path) -> io::Result<&str> {
    let name = str::from_utf8(path.path())
        .map_err(|_| io::Error::new(ErrorKind::InvalidFilename, "a key in S3 must be UTF-8"))?;
    Ok(name.trim_start_matches('/'))
}

/// How the keys inside the directory `name` start.
pub(crate) fn prefix_of(name: &str) -> String {
    match name {
        "" => String::new(),
        _ => format!("{name}/"),
    }
}

fn parent_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn is_refusal(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::PermissionDenied | ErrorKind::InvalidInput
    )
}

fn invalid(reason: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, reason)
}
