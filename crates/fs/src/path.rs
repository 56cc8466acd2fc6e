use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::str::FromStr;

use percent_encoding::{percent_decode, percent_encode_byte};

use crate::{Error, Result};

/// In text, the private-use character `RAW_BYTE_BASE + b` stands for a byte `b` that is not UTF-8.
const RAW_BYTE_BASE: u32 = 0x10_FF00;

/// The name of a file or directory on some store: `[scheme:][//authority]path`, by Hadoop's rules.
///
/// A path is always normalised: it has no repeated or trailing slash, and `.` and `..` are resolved
/// without looking at any store. Nothing in it is escaped, so `%`, `?`, `#` and spaces are ordinary.
///
/// A path holds bytes, as Unix names do. [`Display`](fmt::Display) shows each byte that is not UTF-8
/// as a private-use character (U+10FF80 to U+10FFFF) and [`Path::new`] turns those back, so every path
/// survives a trip through a configuration. [`Path::as_bytes`] gives the bytes themselves.
///
/// ```
/// # use howdah_fs::Path;
/// let path = Path::new("hdfs://nn:8020/logs//2024/../today/")?;
/// assert_eq!(path.to_string(), "hdfs://nn:8020/logs/today");
/// assert_eq!(path.authority(), Some("nn:8020"));
///
/// // A colon before the first slash ends a scheme, but a child's name is taken as it is.
/// assert!(Path::new("12:30.log").is_err());
/// assert_eq!(path.child("12:30.log").name(), b"12:30.log");
/// # Ok::<(), howdah_fs::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path {
    bytes: Box<[u8]>,
    /// The length of the scheme without its colon; 0 if there is none.
    scheme_len: usize,
    path_start: usize,
}

impl Path {
    /// Parses text or a command-line argument, as Hadoop's `new Path(String)` does.
    pub fn new(text: impl AsRef<OsStr>) -> Result<Self> {
        Self::from_bytes(&restore_raw_bytes(text.as_ref().as_bytes()))
    }

    /// Parses what [`Path::as_bytes`] gave.
    pub fn from_bytes(text: &[u8]) -> Result<Self> {
        let invalid = |reason| Error::InvalidPath {
            text: String::from_utf8_lossy(text).into_owned(),
            reason,
        };
        if text.is_empty() {
            return Err(invalid("it is empty"));
        }
        let (scheme, rest) = match text.iter().position(|byte| b":/".contains(byte)) {
            Some(colon) if text[colon] == b':' => (Some(&text[..colon]), &text[colon + 1..]),
            _ => (None, text),
        };
        if scheme.is_some_and(|scheme| !is_scheme(scheme) || !rest.starts_with(b"/")) {
            return Err(invalid(
                "a colon before the first slash ends a scheme; put ./ before a file name that holds one",
            ));
        }
        let (authority, path) = match rest.strip_prefix(b"//") {
            Some(tail) if !tail.is_empty() => tail.split_at(
                tail.iter()
                    .position(|&byte| byte == b'/')
                    .unwrap_or(tail.len()),
            ),
            _ => (&[][..], rest),
        };
        let authority =
            str::from_utf8(authority).map_err(|_| invalid("its authority is not UTF-8"))?;
        Ok(Self::assemble(
            scheme.unwrap_or_default(),
            authority.as_bytes(),
            path,
        ))
    }

    /// Parses a URI without a fragment, decoding the `%` escapes of its path: the reverse of [`Path::to_uri`].
    pub fn from_uri(uri: &str) -> Result<Self> {
        let escaped = Self::from_bytes(uri.as_bytes())?;
        let path = Cow::from(percent_decode(escaped.path()));
        Ok(Self::assemble(
            escaped.scheme_bytes(),
            escaped.authority_bytes(),
            &path,
        ))
    }

    /// The `file:` path of a name on this machine. A relative name is taken from the current directory.
    pub fn from_local(local: impl AsRef<std::path::Path>) -> Result<Self> {
        let local = local.as_ref();
        let absolute = std::path::absolute(local).map_err(|error| {
            Error::io(
                "resolve",
                &Self::assemble(b"", b"", local.as_os_str().as_bytes()),
                error,
            )
        })?;
        Ok(Self::assemble(
            b"file",
            b"",
            absolute.as_os_str().as_bytes(),
        ))
    }

    /// The name on this machine, if the scheme is `file`.
    pub fn to_local(&self) -> Option<&std::path::Path> {
        let is_local = self.scheme()?.eq_ignore_ascii_case("file") && self.authority().is_none();
        is_local.then(|| OsStr::from_bytes(self.path()).as_ref())
    }

    /// The whole path, as Hadoop's `toString` gives it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The scheme, in the case it was written in.
    pub fn scheme(&self) -> Option<&str> {
        str::from_utf8(self.scheme_bytes())
            .ok()
            .filter(|scheme| !scheme.is_empty())
    }

    /// What stands between `//` and the path: a host and port, a name service or a bucket.
    pub fn authority(&self) -> Option<&str> {
        str::from_utf8(self.authority_bytes())
            .ok()
            .filter(|authority| !authority.is_empty())
    }

    /// What follows the scheme and authority. It is empty for `.` and for `hdfs://nn`.
    pub fn path(&self) -> &[u8] {
        &self.bytes[self.path_start..]
    }

    /// The last component; empty for a root.
    pub fn name(&self) -> &[u8] {
        self.path()
            .rsplit(|&byte| byte == b'/')
            .next()
            .unwrap_or_default()
    }

    /// Whether [`Path::path`] starts with a slash.
    pub fn is_absolute(&self) -> bool {
        self.path().starts_with(b"/")
    }

    /// The number of components, as Hadoop counts them: 0 for a root, and 1 for `.`.
    pub fn depth(&self) -> usize {
        match self.path() {
            b"/" => 0,
            path => path
                .strip_prefix(b"/")
                .unwrap_or(path)
                .split(|&byte| byte == b'/')
                .count(),
        }
    }

    /// The directory that holds this path; `None` for a root and for `.`.
    pub fn parent(&self) -> Option<Self> {
        let path = self.path();
        let name_start = path.len() - self.name().len();
        (name_start < path.len()).then(|| self.with_path(&path[..name_start]))
    }

    /// The path of `name` inside this directory. `name` may hold slashes, and is never read as a
    /// scheme or an absolute path.
    pub fn child(&self, name: impl AsRef<[u8]>) -> Self {
        let name = name.as_ref();
        let is_plain = !matches!(name, b"" | b"." | b"..") && !name.contains(&b'/');
        if is_plain && self.is_absolute() {
            let separator: &[u8] = if self.path() == b"/" { b"" } else { b"/" };
            return Self {
                bytes: [&self.bytes, separator, name].concat().into(),
                ..*self
            };
        }
        let directory = if self.bytes.is_empty() {
            b"."
        } else {
            self.path()
        };
        self.with_path(&[directory, b"/", name].concat())
    }

    /// Resolves `other` against this directory, as Hadoop's `new Path(parent, child)` does: whatever
    /// `other` states of scheme, authority and absolute path wins.
    pub fn join(&self, other: &Self) -> Self {
        if other.scheme_len > 0 {
            other.clone()
        } else if other.path_start > 0 {
            Self::assemble(self.scheme_bytes(), other.authority_bytes(), other.path())
        } else if other.is_absolute() {
            self.with_path(other.path())
        } else {
            self.child(other.path())
        }
    }

    /// This path with `suffix` added to its last component.
    pub fn with_suffix(&self, suffix: impl AsRef<[u8]>) -> Self {
        self.with_path(&[self.path(), suffix.as_ref()].concat())
    }

    /// Another path with the same scheme and authority.
    pub fn with_path(&self, path: &[u8]) -> Self {
        Self::assemble(self.scheme_bytes(), self.authority_bytes(), path)
    }

    /// Makes the path absolute from `working_directory`, and takes a missing scheme or authority from
    /// `root`, as Hadoop's `makeQualified` does.
    pub fn qualify(&self, root: &Self, working_directory: &Self) -> Self {
        let joined;
        let path = if self.is_absolute() {
            self
        } else {
            joined = working_directory.join(self);
            &joined
        };
        let scheme = if path.scheme_len > 0 { path } else { root }.scheme_bytes();
        let authority = if path.authority_bytes().is_empty() {
            root
        } else {
            path
        }
        .authority_bytes();
        Self::assemble(scheme, authority, path.path())
    }

    /// The components that lead from `ancestor` to this path, joined by slashes; empty if the two are
    /// the same, and `None` if this path is not inside `ancestor`. Links are not followed.
    pub fn strip_prefix(&self, ancestor: &Self) -> Option<&[u8]> {
        if !self.is_on_same_store(ancestor) {
            return None;
        }
        let rest = self.path().strip_prefix(ancestor.path())?;
        if rest.is_empty() || ancestor.path() == b"/" {
            Some(rest)
        } else {
            rest.strip_prefix(b"/")
        }
    }

    /// Whether this path is `ancestor` or lies inside it. Links are not followed.
    pub fn starts_with(&self, ancestor: &Self) -> bool {
        self.strip_prefix(ancestor).is_some()
    }

    /// The path as a URI, escaped as Java escapes it. Hadoop lists cache files in this form.
    pub fn to_uri(&self) -> String {
        let mut uri = String::from_utf8_lossy(&self.bytes[..self.path_start]).into_owned();
        let escape = |bytes: &[u8], uri: &mut String| {
            uri.extend(bytes.iter().map(|&byte| percent_encode_byte(byte)))
        };
        for chunk in self.path().utf8_chunks() {
            for character in chunk.valid().chars() {
                if is_legal_in_uri(character) {
                    uri.push(character);
                } else {
                    escape(character.encode_utf8(&mut [0; 4]).as_bytes(), &mut uri);
                }
            }
            escape(chunk.invalid(), &mut uri);
        }
        uri
    }

    /// Whether both paths have the same scheme and authority, in any case.
    pub fn is_on_same_store(&self, other: &Self) -> bool {
        self.bytes[..self.path_start].eq_ignore_ascii_case(&other.bytes[..other.path_start])
    }

    fn scheme_bytes(&self) -> &[u8] {
        &self.bytes[..self.scheme_len]
    }

    fn authority_bytes(&self) -> &[u8] {
        let start = self.scheme_len + usize::from(self.scheme_len > 0) + "//".len();
        self.bytes.get(start..self.path_start).unwrap_or_default()
    }

    /// An empty scheme or authority is an absent one.
    pub(crate) fn assemble(scheme: &[u8], authority: &[u8], path: &[u8]) -> Self {
        let mut bytes =
            Vec::with_capacity(scheme.len() + authority.len() + path.len() + "://".len());
        if !scheme.is_empty() {
            bytes.extend_from_slice(scheme);
            bytes.push(b':');
        }
        if !authority.is_empty() {
            bytes.extend_from_slice(b"//");
            bytes.extend_from_slice(authority);
        }
        let path_start = bytes.len();
        if path.starts_with(b"/") || (path_start > 0 && !path.is_empty()) {
            bytes.push(b'/');
        }
        push_normalised(path, &mut bytes);
        Self {
            bytes: bytes.into(),
            scheme_len: scheme.len(),
            path_start,
        }
    }
}

/// Appends the components of `path`, resolving `.` and `..` as `java.net.URI` does.
fn push_normalised(path: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    for component in path.split(|&byte| byte == b'/') {
        match component {
            b"" | b"." => continue,
            b".." => {
                let slash = out[start..].iter().rposition(|&byte| byte == b'/');
                let last = &out[start + slash.map_or(0, |slash| slash + 1)..];
                if !matches!(last, b"" | b"..") {
                    out.truncate(start + slash.unwrap_or(0));
                    continue;
                }
            }
            _ => {}
        }
        if out.len() > start {
            out.push(b'/');
        }
        out.extend_from_slice(component);
    }
    let reads_as_scheme = start == 0 && out.iter().find(|byte| b":/".contains(byte)) == Some(&b':');
    if reads_as_scheme {
        out.splice(..0, *b"./");
    }
}

fn is_scheme(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_alphabetic)
        && text
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
}

fn is_legal_in_uri(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_alphanumeric() || "_-!.~'()*,;:$&+=/@".contains(character)
    } else {
        !character.is_control() && !character.is_whitespace()
    }
}

/// The byte that `character` stands for, if it is one of the 128 set aside for that.
fn raw_byte(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(RAW_BYTE_BASE)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

fn restore_raw_bytes(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut bytes = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match raw_byte(character) {
                Some(byte) => bytes.push(byte),
                None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        bytes.extend_from_slice(chunk.invalid());
    }
    Cow::Owned(bytes)
}

/// The characters of a name, with a stand-in for each byte that is not UTF-8.
pub(crate) fn characters(name: &[u8]) -> Vec<char> {
    let stand_ins = |bytes: &[u8], out: &mut Vec<char>| {
        out.extend(
            bytes
                .iter()
                .filter_map(|&byte| char::from_u32(RAW_BYTE_BASE + u32::from(byte))),
        );
    };
    let mut out = Vec::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            match raw_byte(character) {
                // A stand-in that is really in the name goes byte by byte, so that it too comes back.
                Some(_) => stand_ins(character.encode_utf8(&mut [0; 4]).as_bytes(), &mut out),
                None => out.push(character),
            }
        }
        stand_ins(chunk.invalid(), &mut out);
    }
    out
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match str::from_utf8(&self.bytes) {
            Ok(text) if text.is_ascii() => f.pad(text),
            _ => f.pad(&String::from_iter(characters(&self.bytes))),
        }
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Path(")?;
        OsStr::from_bytes(&self.bytes).fmt(f)?;
        f.write_char(')')
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text)
    }
}
