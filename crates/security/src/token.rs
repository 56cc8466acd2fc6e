//! One token, and its Writable and URL forms.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use howdah_writable::vint;
use md5::{Digest, Md5};
use zeroize::Zeroizing;

use crate::secret::Secret;
use crate::{Error, Result};

/// Proof, given by a service, that its bearer may act as some user there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Secret too, since some kinds (S3A's) carry access keys in it.
    identifier: Secret,
    password: Secret,
    kind: String,
    service: String,
}

impl Token {
    /// A token from its four parts.
    pub fn new(
        identifier: impl Into<Vec<u8>>,
        password: impl Into<Vec<u8>>,
        kind: impl Into<String>,
        service: impl Into<String>,
    ) -> Self {
        Self {
            identifier: Secret::new(identifier),
            password: Secret::new(password),
            kind: kind.into(),
            service: service.into(),
        }
    }

    /// The issuer's record of the token; see [`decode_identifier`](Self::decode_identifier).
    pub fn identifier(&self) -> &[u8] {
        self.identifier.expose()
    }

    /// The secret that the bearer proves it knows.
    pub fn password(&self) -> &[u8] {
        self.password.expose()
    }

    /// The kind, such as `HDFS_DELEGATION_TOKEN`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Where the token is good, such as `10.0.0.1:8020` or `ha-hdfs:main`.
    pub fn service(&self) -> &str {
        &self.service
    }

    /// This token for another address of its service.
    #[must_use]
    pub fn with_service(self, service: impl Into<String>) -> Self {
        Self {
            service: service.into(),
            ..self
        }
    }

    /// The id by which audit logs know this token: the MD5 of its identifier, in hex.
    pub fn tracking_id(&self) -> String {
        format!(
            "{:032x}",
            u128::from_be_bytes(Md5::digest(self.identifier()).into())
        )
    }

    /// Appends what Hadoop's `Token.write` writes, password included.
    pub fn write_writable(&self, out: &mut Vec<u8>) {
        for part in [
            self.identifier(),
            self.password(),
            self.kind.as_bytes(),
            self.service.as_bytes(),
        ] {
            vint::write_text(out, part);
        }
    }

    /// Reads what [`write_writable`](Self::write_writable) wrote, and advances `input` past it.
    pub fn read_writable(input: &mut &[u8]) -> howdah_writable::Result<Self> {
        let (identifier, password) = (vint::read_text(input)?, vint::read_text(input)?);
        Ok(Self::new(
            identifier,
            password,
            vint::read_str(input)?,
            vint::read_str(input)?,
        ))
    }

    /// The form used in URLs and in `HADOOP_TOKEN`, password included.
    pub fn to_url_string(&self) -> String {
        let mut bytes = Zeroizing::new(Vec::new());
        self.write_writable(&mut bytes);
        BASE64_URL_SAFE_NO_PAD.encode(&bytes)
    }

    /// Reads a URL string. Like Hadoop, it takes either base64 alphabet, padding and line breaks.
    pub fn from_url_string(text: &str) -> Result<Self> {
        let corrupt = |reason: String| Error::Corrupt {
            name: "the text".into(),
            what: "token",
            reason,
        };
        let url_safe = text.bytes().filter_map(|byte| match byte {
            b'+' => Some(b'-'),
            b'/' => Some(b'_'),
            _ => (byte != b'=' && !byte.is_ascii_whitespace()).then_some(byte),
        });
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(Zeroizing::new(url_safe.collect::<Vec<_>>()));
        let bytes = Zeroizing::new(bytes.map_err(|_| corrupt("it is not base64".into()))?);
        Self::read_writable(&mut &bytes[..]).map_err(|error| corrupt(error.to_string()))
    }
}
