//! Hadoop's token storage: `HDTS`, a format byte, then the credentials.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use howdah_writable::vint;
use prost::Message;
use zeroize::Zeroizing;

use crate::{Credentials, Error, Result, Token};

const MAGIC: &[u8] = b"HDTS";

/// Why bytes are not a token file.
type Fault = Box<dyn std::error::Error>;

/// The two layouts of a token file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TokenFileFormat {
    /// What Hadoop writes unless told otherwise, and every version reads.
    #[default]
    Writable = 0,
    /// Read by Hadoop 3, and written by `hadoop dtutil`.
    Protobuf = 1,
}

impl Credentials {
    /// The size in bytes of the largest token file that is read.
    pub const MAX_FILE_LEN: usize = 4 << 20;

    /// Reads a local token file in either format.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(io_error("read", path))?;
        Self::read_from(&path.display().to_string(), file)
    }

    /// Reads a token file from a stream, stopping at the size limit. `name` is for errors.
    pub fn read_from(name: &str, input: impl Read) -> Result<Self> {
        // Room for a usual file, so that growing leaves no copy of it behind.
        let mut bytes = Zeroizing::new(Vec::with_capacity(16 << 10));
        let mut input = input.take(Self::MAX_FILE_LEN as u64 + 1);
        input
            .read_to_end(&mut bytes)
            .map_err(io_error("read", name.as_ref()))?;
        Self::from_bytes(name, &bytes)
    }

    /// Parses the contents of a token file in either format. `name` is for errors.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        parse(bytes).map_err(|fault| Error::Corrupt {
            name: name.to_owned(),
            what: "token file",
            reason: fault.to_string(),
        })
    }

    /// The contents of a token file, secrets included.
    pub fn to_bytes(&self, format: TokenFileFormat) -> Vec<u8> {
        let mut out = [MAGIC, &[format as u8]].concat();
        match format {
            TokenFileFormat::Writable => write_writable(self, &mut out),
            TokenFileFormat::Protobuf => write_protobuf(self, &mut out),
        }
        out
    }

    /// Writes a local token file that only its owner can read, replacing any old one in one step.
    pub fn write_file(&self, path: impl AsRef<Path>, format: TokenFileFormat) -> Result<()> {
        let path = path.as_ref();
        replace_privately(path, &Zeroizing::new(self.to_bytes(format)))
            .map_err(io_error("write", path))
    }
}

fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        action,
        path: path.to_owned(),
        cause,
    }
}

/// Writing over the old file would keep its permissions, and follow a link planted in its place.
fn replace_privately(path: &Path, contents: &[u8]) -> io::Result<()> {
    let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(contents)?;
    // Hadoop would check the new file against the old one's checksums.
    let checksums = OsString::from_iter([".".as_ref(), name, ".crc".as_ref()]);
    match fs::remove_file(directory.join(checksums)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => file.persist(path).map(drop).map_err(|failed| failed.error),
    }
}

fn parse(bytes: &[u8]) -> Result<Credentials, Fault> {
    let mut input = bytes
        .strip_prefix(MAGIC)
        .ok_or("it does not start with HDTS")?;
    if bytes.len() > Credentials::MAX_FILE_LEN {
        return Err(format!(
            "it is over the limit of {} MiB",
            Credentials::MAX_FILE_LEN >> 20
        )
        .into());
    }
    let credentials = match input.split_off_first().ok_or("it ends after HDTS")? {
        0 => read_writable(&mut input)?,
        1 => read_protobuf(&mut input)?,
        other => return Err(format!("its format, {other}, is unknown").into()),
    };
    // A damaged count, or two files joined with `cat`, would otherwise lose tokens unnoticed.
    match input.len() {
        0 => Ok(credentials),
        left => Err(format!("it goes on past its last entry (bytes left: {left})").into()),
    }
}

fn read_writable(input: &mut &[u8]) -> howdah_writable::Result<Credentials> {
    let mut credentials = Credentials::new();
    for _ in 0..vint::read_len(input)? {
        credentials.add_token(vint::read_str(input)?, Token::read_writable(input)?);
    }
    for _ in 0..vint::read_len(input)? {
        credentials.add_secret(vint::read_str(input)?, vint::read_text(input)?);
    }
    Ok(credentials)
}

fn write_writable(credentials: &Credentials, out: &mut Vec<u8>) {
    vint::write(out, credentials.tokens().len() as i64);
    for (alias, token) in credentials.tokens() {
        vint::write_text(out, alias);
        token.write_writable(out);
    }
    vint::write(out, credentials.secrets().len() as i64);
    for (alias, secret) in credentials.secrets() {
        vint::write_text(out, alias);
        vint::write_text(out, secret);
    }
}

/// The keys of the two repeated fields of `CredentialsProto`. Entries are decoded one at a time,
/// so that a run of empty ones fails at the first rather than fill memory.
const TOKEN_ENTRY: u8 = 1 << 3 | 2;
const SECRET_ENTRY: u8 = 2 << 3 | 2;

/// `CredentialsKVProto`. Required fields are optional here because prost would not miss them.
#[derive(Message)]
#[prost(skip_debug)]
struct Entry {
    #[prost(string, optional, tag = 1)]
    alias: Option<String>,
    #[prost(message, optional, tag = 2)]
    token: Option<TokenProto>,
    #[prost(bytes, optional, tag = 3)]
    secret: Option<Vec<u8>>,
}

#[derive(Message)]
#[prost(skip_debug)]
struct TokenProto {
    #[prost(bytes, optional, tag = 1)]
    identifier: Option<Vec<u8>>,
    #[prost(bytes, optional, tag = 2)]
    password: Option<Vec<u8>>,
    #[prost(string, optional, tag = 3)]
    kind: Option<String>,
    #[prost(string, optional, tag = 4)]
    service: Option<String>,
}

fn read_protobuf(input: &mut &[u8]) -> Result<Credentials, Fault> {
    const INCOMPLETE: &str = "an entry lacks a required field";
    let length = prost::decode_length_delimiter(&mut *input)?;
    let mut entries = input.split_off(..length).ok_or("it is cut short")?;
    let mut credentials = Credentials::new();
    while let Some(&key) = entries.split_off_first() {
        let entry = Entry::decode_length_delimited(&mut entries)?;
        let alias = entry.alias.ok_or(INCOMPLETE)?;
        match key {
            TOKEN_ENTRY => {
                let token = entry.token.and_then(|token| {
                    Some(Token::new(
                        token.identifier?,
                        token.password?,
                        token.kind?,
                        token.service?,
                    ))
                });
                credentials.add_token(alias, token.ok_or(INCOMPLETE)?);
            }
            SECRET_ENTRY => credentials.add_secret(alias, entry.secret.ok_or(INCOMPLETE)?),
            _ => return Err("an entry is neither a token nor a secret".into()),
        }
    }
    Ok(credentials)
}

fn write_protobuf(credentials: &Credentials, out: &mut Vec<u8>) {
    let mut entries = Zeroizing::new(Vec::new());
    let mut append = |key, alias: &str, token, secret| {
        entries.push(key);
        entries.extend(
            Entry {
                alias: Some(alias.into()),
                token,
                secret,
            }
            .encode_length_delimited_to_vec(),
        );
    };
    for (alias, token) in credentials.tokens() {
        let token = TokenProto {
            identifier: Some(token.identifier().into()),
            password: Some(token.password().into()),
            kind: Some(token.kind().into()),
            service: Some(token.service().into()),
        };
        append(TOKEN_ENTRY, alias, Some(token), None);
    }
    for (alias, secret) in credentials.secrets() {
        append(SECRET_ENTRY, alias, None, Some(secret.into()));
    }
    prost::encode_length_delimiter(entries.len(), out).expect("a vector grows as needed");
    out.extend_from_slice(&entries);
}
