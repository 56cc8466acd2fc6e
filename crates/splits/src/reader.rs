//! Reading `job.split` and `job.splitmetainfo`.

use std::fmt;
use std::fs::File;

use howdah_fs::{FileSystem, FileSystemExt, Path};
use howdah_writable::vint;
use memmap2::Mmap;

use crate::split::{Damage, non_negative};
use crate::{
    Error, META_INFO_FILE_NAME, META_INFO_HEADER, Result, SPLIT_FILE_NAME, SPLIT_HEADER, Split,
};

/// Enough for nearly any split; [`Split::read`] goes back for more if not.
const FIRST_READ_SIZE: usize = 16 << 10;
/// No hosts, an offset and a length, of a byte each.
const SMALLEST_LISTING: usize = 3;

/// A job's two split files, open for reading by any number of threads.
///
/// Opening passes once over the small `job.splitmetainfo`. After that any split is reached directly, and
/// the rest of `job.split` is never touched.
///
/// Local files are mapped into memory, so nobody may shorten them while this value lives. That holds in a
/// staging directory, which is private to its job.
pub struct SplitFile {
    splits: Contents,
    meta_info: Contents,
    /// Where each split's listing starts in `meta_info`.
    listings: Vec<usize>,
}

/// What `job.splitmetainfo` says of a split, after its hosts.
struct Listing {
    offset: u64,
    len: u64,
}

impl SplitFile {
    /// Opens the split files in `directory`.
    pub fn open(file_system: &dyn FileSystem, directory: &Path) -> Result<Self> {
        let splits = Contents::load(file_system, &directory.child(SPLIT_FILE_NAME), SPLIT_HEADER)?;
        let meta_info = Contents::load(
            file_system,
            &directory.child(META_INFO_FILE_NAME),
            META_INFO_HEADER,
        )?;
        let mut listings = Vec::new();
        let mut last_offset = None;
        meta_info.each_listing(|position, listing| {
            listings.push(position);
            last_offset = Some(listing.offset);
        })?;
        let end = splits.bytes().len();
        match last_offset {
            Some(offset) if offset >= end as u64 => Err(splits.corrupt(
                end,
                Damage(format!(
                    "it ends there, but {META_INFO_FILE_NAME} lists a split at byte {offset}"
                )),
            )),
            None if end > SPLIT_HEADER.len() => Err(splits.corrupt(
                SPLIT_HEADER.len(),
                Damage(format!(
                    "it goes on, but {META_INFO_FILE_NAME} lists no splits"
                )),
            )),
            _ => Ok(Self {
                splits,
                meta_info,
                listings,
            }),
        }
    }

    /// The number of splits.
    pub fn len(&self) -> usize {
        self.listings.len()
    }

    /// Whether there are no splits.
    pub fn is_empty(&self) -> bool {
        self.listings.is_empty()
    }

    /// The split of map task `index`.
    pub fn get(&self, index: usize) -> Result<Split> {
        let listing = self.listing(index, |_| {})?;
        let bytes = self.splits.bytes();
        let end = if index + 1 < self.len() {
            self.offset(index + 1)? as usize
        } else {
            bytes.len()
        };
        let start = listing.offset as usize;
        Split::parse_exact(&bytes[start..end], listing.len)
            .map_err(|damage| self.splits.corrupt(start, damage))
    }

    /// The hosts of split `index`.
    pub fn hosts(&self, index: usize) -> Result<Vec<String>> {
        let mut hosts = Vec::new();
        self.listing(index, |host| {
            hosts.push(String::from_utf8_lossy(host).into_owned())
        })?;
        Ok(hosts)
    }

    /// Where split `index` starts in `job.split`, for [`Split::read`].
    pub fn offset(&self, index: usize) -> Result<u64> {
        Ok(self.listing(index, |_| {})?.offset)
    }

    fn listing(&self, index: usize, on_host: impl FnMut(&[u8])) -> Result<Listing> {
        let &position = self.listings.get(index).ok_or_else(|| Error::NoSuchSplit {
            path: self.splits.path.clone(),
            index,
            len: self.len(),
        })?;
        read_listing(&mut &self.meta_info.bytes()[position..], on_host)
            .map_err(|damage| self.meta_info.corrupt(position, damage))
    }
}

impl fmt::Debug for SplitFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SplitFile")
            .field("path", &self.splits.path)
            .field("len", &self.len())
            .finish()
    }
}

impl Split {
    /// Reads the one split at `offset` in the `job.split` at `path`, as a task on a cluster is told to.
    ///
    /// A foreign split does not say where it ends, so that is looked up in the `job.splitmetainfo` beside it.
    pub fn read(file_system: &dyn FileSystem, path: &Path, offset: u64) -> Result<Self> {
        let file = file_system.open(path)?;
        let corrupt = |damage: Damage| Error::Corrupt {
            path: path.clone(),
            offset,
            reason: damage.0,
        };
        let read = |size: u64| -> Result<Vec<u8>> {
            let mut bytes = vec![0; size.min(file.len().saturating_sub(offset)) as usize];
            file.read_at(offset, &mut bytes)?;
            Ok(bytes)
        };

        let head = read(FIRST_READ_SIZE as u64)?;
        let mut input = head.as_slice();
        if let Ok(class) = vint::read_str(&mut input)
            && let Ok(Some(split)) = Self::parse_fields(class, &mut input)
        {
            return Ok(split);
        }

        let meta_info_path = path.child("..").child(META_INFO_FILE_NAME);
        let (mut len, mut end) = (None, file.len());
        Contents::load(file_system, &meta_info_path, META_INFO_HEADER)?.each_listing(
            |_, listing| {
                if listing.offset == offset {
                    len = Some(listing.len);
                } else if listing.offset > offset {
                    end = end.min(listing.offset);
                }
            },
        )?;
        let len = len.ok_or_else(|| {
            corrupt(Damage(format!(
                "{META_INFO_FILE_NAME} lists no split there"
            )))
        })?;
        Self::parse_exact(&read(end.saturating_sub(offset))?, len).map_err(corrupt)
    }
}

fn read_listing(input: &mut &[u8], mut on_host: impl FnMut(&[u8])) -> Result<Listing, Damage> {
    for _ in 0..vint::read_len(input)? {
        on_host(vint::read_text(input)?);
    }
    Ok(Listing {
        offset: non_negative(vint::read(input)?)?,
        len: non_negative(vint::read(input)?)?,
    })
}

/// All the bytes of a split file.
struct Contents {
    path: Path,
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
}

impl Contents {
    fn load(file_system: &dyn FileSystem, path: &Path, header: &[u8]) -> Result<Self> {
        let path = file_system.qualify(path)?;
        let bytes: Box<dyn AsRef<[u8]> + Send + Sync> = match path.to_local() {
            Some(local) => {
                Box::new(map(local).map_err(|error| howdah_fs::Error::io("read", &path, error))?)
            }
            None => Box::new(file_system.read(&path)?),
        };
        let contents = Self { path, bytes };
        if !contents.bytes().starts_with(header) {
            return Err(contents.corrupt(
                0,
                Damage(format!("it does not start with {}", header.escape_ascii())),
            ));
        }
        Ok(contents)
    }

    fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// Checks a whole `job.splitmetainfo`, and passes on each listing with its position. Their offsets ascend.
    fn each_listing(&self, mut visit: impl FnMut(usize, &Listing)) -> Result<()> {
        let bytes = self.bytes();
        let mut input = &bytes[META_INFO_HEADER.len()..];
        let mut position = META_INFO_HEADER.len();
        let mut scan = || {
            let count = vint::read_len(&mut input)?;
            if count > input.len() / SMALLEST_LISTING {
                return Err(Damage(format!(
                    "it is too short for the {count} splits it announces"
                )));
            }
            let mut lowest_offset = SPLIT_HEADER.len() as u64;
            for _ in 0..count {
                position = bytes.len() - input.len();
                let listing = read_listing(&mut input, |_| {})?;
                if listing.offset < lowest_offset {
                    return Err(Damage(format!(
                        "a split at byte {} is out of order",
                        listing.offset
                    )));
                }
                lowest_offset = listing.offset + 1;
                visit(position, &listing);
            }
            position = bytes.len() - input.len();
            if input.is_empty() {
                Ok(())
            } else {
                Err(Damage(format!("it goes on after its {count} splits")))
            }
        };
        scan().map_err(|damage| self.corrupt(position, damage))
    }

    fn corrupt(&self, offset: usize, damage: Damage) -> Error {
        Error::Corrupt {
            path: self.path.clone(),
            offset: offset as u64,
            reason: damage.0,
        }
    }
}

#[allow(unsafe_code)]
fn map(local: &std::path::Path) -> std::io::Result<Mmap> {
    let file = File::open(local)?;
    // SAFETY: a map is sound while nobody changes the file. Split files are written once, into a private
    // staging directory, before anything reads them; `SplitFile` states the same rule for other callers.
    unsafe { Mmap::map(&file) }
}
