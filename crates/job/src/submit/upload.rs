//! Puts `-files`, `-libjars` and `-archives` where the runner can read them.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use howdah_conf::Configuration;
use howdah_fs::{
    CreateOptions, FileReader, FileStatus, FileSystemExt, FileSystems, Path, Permission,
};

use super::staging::{Staging, file_options};
use crate::cache::append;
use crate::{CacheEntry, CacheKind, ClientContext, Error, Result, keys, list_tree};

const FRAMEWORK_PATH: &str = "mapreduce.application.framework.path";
const CLASS_PATH: &str = "mapreduce.job.classpath.files";
const REPLICATION: &str = "mapreduce.client.submit.file.replication";
const MAX_FILES: &str = "mapreduce.job.cache.limit.max-resources";
const MAX_TOTAL_MB: &str = "mapreduce.job.cache.limit.max-resources-mb";
const MAX_SINGLE_MB: &str = "mapreduce.job.cache.limit.max-single-resource-mb";

/// A cache entry, with what submission has to do about it.
pub(super) struct Resource {
    entry: CacheEntry,
    kind: CacheKind,
    source: Source,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// Listed in the cache already: the runner reads it where it is.
    InPlace,
    /// Copied to the staging directory unless it is on the same file system.
    Shipped,
    /// Shipped, and put on the class path of Java tasks.
    ShippedJar,
}

/// Finds all that the job wants in its cache, and checks it before anything is staged.
pub(super) fn gather(job: &ClientContext) -> Result<Vec<Resource>> {
    let ClientContext {
        conf, file_systems, ..
    } = job;
    let anywhere = |path: &Path| file_systems.qualify(path);
    let local_by_default = |path: &Path| qualify_locally(file_systems, path);
    // A `current` link may move to another release while the job runs.
    let resolved = |path: &Path| file_systems.get(path)?.resolve_links(path);

    let read = |key, locate: &dyn Fn(&Path) -> _| CacheEntry::read(conf, key, locate);
    let mut jars = Vec::new();
    for pattern in read(keys::SHIP_JARS, &local_by_default)? {
        jars.extend(expand_wildcard(file_systems, pattern)?);
    }

    use CacheKind::{Archive, File};
    use Source::{InPlace, Shipped, ShippedJar};
    let mut admitted = Admitted::default();
    for (entries, kind, source) in [
        (read(File.key(), &anywhere)?, File, InPlace),
        (read(Archive.key(), &anywhere)?, Archive, InPlace),
        (read(FRAMEWORK_PATH, &resolved)?, Archive, InPlace),
        (read(keys::SHIP_FILES, &local_by_default)?, File, Shipped),
        (jars, File, ShippedJar),
        (
            read(keys::SHIP_ARCHIVES, &local_by_default)?,
            Archive,
            Shipped,
        ),
    ] {
        for entry in entries {
            let resource = Resource {
                entry,
                kind,
                source,
            };
            resource.check(file_systems)?;
            admitted.add(resource)?;
        }
    }
    check_limits(job, &admitted.resources)?;
    Ok(admitted.resources)
}

/// A path without a scheme in a command's option names a local file, whatever `fs.defaultFS` is.
pub(super) fn qualify_locally(file_systems: &FileSystems, path: &Path) -> howdah_fs::Result<Path> {
    match path.scheme() {
        Some(_) => file_systems.qualify(path),
        None => file_systems.local()?.qualify(path),
    }
}

/// `lib/*` stands for the jars in `lib`.
fn expand_wildcard(file_systems: &FileSystems, jars: CacheEntry) -> Result<Vec<CacheEntry>> {
    let Some(directory) = jars.path.parent().filter(|_| jars.path.name() == b"*") else {
        return Ok(vec![jars]);
    };
    let files = file_systems.get(&directory)?.list(&directory)?.into_iter();
    files
        .filter(|file| file.path.name().to_ascii_lowercase().ends_with(b".jar"))
        .map(|file| CacheEntry::named_after(file.path))
        .collect()
}

impl Resource {
    fn check(&self, file_systems: &FileSystems) -> Result<()> {
        let entry = &self.entry;
        let status = file_systems.get(&entry.path)?.find(&entry.path)?;
        let status = status.ok_or_else(|| entry.refused("it does not exist"))?;
        if self.kind == CacheKind::Archive {
            entry.archive_format()?;
            if !status.is_file() {
                return Err(entry.refused("it is not a file; use -files for a directory"));
            }
        }
        Ok(())
    }
}

/// Resources whose names in a task's directory do not clash.
#[derive(Default)]
struct Admitted {
    resources: Vec<Resource>,
    index_by_link: BTreeMap<PathBuf, usize>,
}

impl Admitted {
    fn add(&mut self, new: Resource) -> Result<()> {
        let link = new.entry.link().to_owned();
        // No name so far is inside another, so one that holds or is inside this one is its neighbour.
        let before = self.index_by_link.range::<PathBuf, _>(..&link).next_back();
        let after = self.index_by_link.range::<PathBuf, _>(&link..).next();
        let mut neighbours = before.into_iter().chain(after);
        let rival =
            neighbours.find(|(other, _)| other.starts_with(&link) || link.starts_with(other));
        match rival.map(|(_, &index)| &self.resources[index]) {
            None => {
                self.index_by_link.insert(link, self.resources.len());
                self.resources.push(new);
            }
            Some(same) if same.entry == new.entry && same.kind == new.kind => {}
            Some(Resource { entry: other, .. }) => {
                return Err(new.entry.refused(format_args!(
                    "{} already has the name {:?} in their directory; add #NAME to one of them",
                    other.path,
                    other.link()
                )));
            }
        }
        Ok(())
    }
}

fn check_limits(job: &ClientContext, resources: &[Resource]) -> Result<()> {
    let mut limits = [0; 3];
    for (limit, key) in limits
        .iter_mut()
        .zip([MAX_FILES, MAX_TOTAL_MB, MAX_SINGLE_MB])
    {
        *limit = u64::try_from(job.conf.get_i64(key, 0)?).unwrap_or(0);
    }
    if limits == [0; 3] {
        return Ok(());
    }
    let mut sizes = Vec::new();
    for Resource { entry, .. } in resources {
        let tree = list_tree(&*job.file_systems.get(&entry.path)?, &entry.path)?;
        sizes.extend(
            tree.iter()
                .filter(|(_, file)| file.is_file())
                .map(|(_, file)| file.len),
        );
    }
    let megabytes = |bytes: u64| bytes.div_ceil(1 << 20);
    let largest = sizes.iter().copied().max().unwrap_or(0);
    let measures = [
        (MAX_FILES, sizes.len() as u64, "cache files"),
        (
            MAX_TOTAL_MB,
            megabytes(sizes.iter().sum()),
            "MiB of cache files",
        ),
        (MAX_SINGLE_MB, megabytes(largest), "MiB in one cache file"),
    ];
    for ((key, found, unit), limit) in measures.into_iter().zip(limits) {
        if limit > 0 && found > limit {
            return Err(Error::Limit {
                key,
                limit,
                found,
                unit,
            });
        }
    }
    Ok(())
}

/// Copies what must be copied and rewrites the job's cache lists. Gives each entry's final path.
pub(super) fn upload(
    job: &mut ClientContext,
    staging: &Staging,
    resources: Vec<Resource>,
) -> Result<Vec<Path>> {
    let ClientContext {
        conf, file_systems, ..
    } = job;
    let (mut files, mut archives, mut class_path) = (Vec::new(), Vec::new(), Vec::new());
    for (index, resource) in resources.into_iter().enumerate() {
        let Resource {
            mut entry,
            kind,
            source,
        } = resource;
        let within_reach = entry.path.starts_with(staging.file_system.root());
        if source != Source::InPlace && !within_reach {
            // A directory each, because two files may have one name and different links.
            let copy = staging
                .directory
                .child(format!("cache/{index}"))
                .child(entry.path.name());
            copy_tree(conf, file_systems, &entry.path, staging, &copy)?;
            entry.path = copy;
        }
        if source == Source::ShippedJar {
            class_path.push(String::from_utf8_lossy(entry.path.path()).into_owned());
        }
        let status = file_systems.get(&entry.path)?.status(&entry.path)?;
        match kind {
            CacheKind::File => files.push((entry, status)),
            CacheKind::Archive => archives.push((entry, status)),
        }
    }
    for (kind, entries) in [(CacheKind::File, &files), (CacheKind::Archive, &archives)] {
        kind.clear(conf);
        kind.record(conf, entries);
    }
    if !class_path.is_empty() {
        append(conf, CLASS_PATH, class_path.join(","));
    }
    if let Some(jar) = conf.get_parsed::<Path>(keys::JAR)? {
        let copy = staging.directory.child("job.jar");
        copy_tree(
            conf,
            file_systems,
            &qualify_locally(file_systems, &jar)?,
            staging,
            &copy,
        )?;
        conf.set(keys::JAR, copy);
    }
    let entries = files.into_iter().chain(archives);
    Ok(entries.map(|(entry, _)| entry.path).collect())
}

fn copy_tree(
    conf: &Configuration,
    file_systems: &FileSystems,
    from: &Path,
    staging: &Staging,
    to: &Path,
) -> Result<()> {
    let source = file_systems.get(from)?;
    let options = CreateOptions {
        replication: conf.get_parsed(REPLICATION)?,
        ..file_options()
    };
    let copy_file = |file: &FileStatus, to: &Path| {
        let mut reader =
            io::BufReader::with_capacity(1 << 20, FileReader::new(source.open(&file.path)?));
        let mut copy = staging.file_system.create_with(to, &options)?;
        io::copy(&mut reader, &mut copy)
            .map_err(|error| howdah_fs::Error::io("upload", &file.path, error))?;
        copy.close()
    };
    for (name, status) in list_tree(&*source, from)? {
        let to = to.child(name.as_os_str().as_bytes());
        match status.is_dir() {
            true => staging
                .file_system
                .create_dir(&to, Some(Permission::PRIVATE_DIRECTORY))?,
            false => copy_file(&status, &to)?,
        }
    }
    Ok(())
}
