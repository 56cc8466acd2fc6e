//! Encryption of map output on disk.

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hkdf;

use crate::secret::{Secret, fill_random};
use crate::{Error, Result};

/// A job's key for encrypted spills.
///
/// Data is sealed as streams of chunks, with AES-256-GCM. Each stream has a random salt, from which
/// its own key is derived, and a chunk's nonce is its number. So no nonce is used twice under one
/// key, even by attempts in other processes. The nonce also marks the last chunk, so chunks cannot
/// be dropped, reordered or moved between streams unnoticed.
///
/// ```
/// # use howdah_security::SpillKey;
/// let key = SpillKey::generate()?;
/// let mut sealer = key.sealer()?;
/// let mut chunk = b"records".to_vec();
/// sealer.seal(&mut chunk, true);
///
/// // The salt is not secret: store it before the chunks.
/// let opener = key.opener(sealer.salt());
/// assert_eq!(opener.open(0, &mut chunk, true)?, b"records");
/// # Ok::<(), howdah_security::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpillKey(Secret);

impl SpillKey {
    /// The length of a stream's salt.
    pub const SALT_LEN: usize = 32;
    /// How much longer sealing makes a chunk.
    pub const TAG_LEN: usize = 16;

    /// A new random key.
    pub fn generate() -> Result<Self> {
        Secret::random(32).map(Self)
    }

    /// An existing key of at least 128 bits, such as the one Hadoop's application master makes.
    pub fn from_bytes(key: &[u8]) -> Result<Self> {
        let (bits, minimum) = (key.len() * 8, 128);
        if bits < minimum {
            return Err(Error::ShortKey {
                what: "spill key",
                bits,
                minimum,
            });
        }
        Ok(Self(Secret::new(key)))
    }

    /// The key itself.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.expose()
    }

    /// Starts a new stream.
    pub fn sealer(&self) -> Result<Sealer> {
        let mut salt = [0; Self::SALT_LEN];
        fill_random(&mut salt)?;
        Ok(Sealer {
            key: self.derive(&salt),
            salt,
            sealed: 0,
        })
    }

    /// Reads the stream that has this salt.
    pub fn opener(&self, salt: &[u8; Self::SALT_LEN]) -> Opener {
        Opener(self.derive(salt))
    }

    fn derive(&self, salt: &[u8]) -> LessSafeKey {
        let material = hkdf::Salt::new(hkdf::HKDF_SHA256, salt).extract(self.as_bytes());
        let key = material.expand(&[b"howdah spill 1"], &AES_256_GCM);
        LessSafeKey::new(UnboundKey::from(
            key.expect("an AES key is a length that HKDF can give"),
        ))
    }
}

/// Seals the chunks of one stream in order. It cannot be cloned, which would repeat nonces.
#[derive(Debug)]
pub struct Sealer {
    key: LessSafeKey,
    salt: [u8; SpillKey::SALT_LEN],
    sealed: u64,
}

impl Sealer {
    /// What [`SpillKey::opener`] needs to read this stream.
    pub fn salt(&self) -> &[u8; SpillKey::SALT_LEN] {
        &self.salt
    }

    /// Encrypts the next chunk in place and appends its tag. `last` marks the end of the stream.
    ///
    /// # Panics
    /// If the chunk is 64 GiB or longer.
    pub fn seal(&mut self, chunk: &mut Vec<u8>, last: bool) {
        self.seal_from(chunk, 0, last);
    }

    /// [`seal`](Self::seal) for a chunk that is the end of `buffer`, from `start` on.
    pub fn seal_from(&mut self, buffer: &mut Vec<u8>, start: usize, last: bool) {
        let nonce = nonce(self.sealed, last);
        self.sealed += 1;
        let tag = (self.key).seal_in_place_separate_tag(nonce, Aad::empty(), &mut buffer[start..]);
        buffer.extend_from_slice(
            tag.expect("a chunk is within AES-GCM's length limit")
                .as_ref(),
        );
    }
}

/// Opens the chunks of one stream, in any order.
#[derive(Debug)]
pub struct Opener(LessSafeKey);

impl Opener {
    /// Checks and decrypts, in place, the chunk with this number (from 0), and gives its contents.
    /// `last` says whether the stream ends with it.
    pub fn open<'a>(&self, index: u64, chunk: &'a mut [u8], last: bool) -> Result<&'a mut [u8]> {
        self.open_within(index, chunk, 0, last)
    }

    /// [`open`](Self::open) for a chunk that is the end of `buffer`, from `start` on. Its contents
    /// move to the front of `buffer`.
    pub fn open_within<'a>(
        &self,
        index: u64,
        buffer: &'a mut [u8],
        start: usize,
        last: bool,
    ) -> Result<&'a mut [u8]> {
        self.0
            .open_within(nonce(index, last), Aad::empty(), buffer, start..)
            .map_err(|_| Error::Unsealing)
    }
}

fn nonce(index: u64, last: bool) -> Nonce {
    let mut bytes = [0; NONCE_LEN];
    bytes[..8].copy_from_slice(&index.to_be_bytes());
    bytes[8] = u8::from(last);
    Nonce::assume_unique_for_key(bytes)
}
