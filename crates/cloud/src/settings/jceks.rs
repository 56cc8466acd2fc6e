//! The secret keys in a Java key store of type JCEKS.

use std::collections::BTreeMap;

use bytes::Buf;
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, KeyIvInit};
use md5::{Digest, Md5};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA1_OUTPUT_LEN, digest};

use super::java_object::{byte_arrays, long_bytes, short_bytes, take};

/// The magic number, and version 2.
const HEADER: &[u8] = b"\xce\xce\xce\xce\0\0\0\x02";
/// Java hashes this between the password and the contents.
const CHECKSUM_PHRASE: &[u8] = b"Mighty Aphrodite";
/// The most that Java accepts.
const MAX_ROUNDS: u64 = 5_000_000;

const PRIVATE_KEY: u32 = 1;
const CERTIFICATE: u32 = 2;
const SECRET_KEY: u32 = 3;

pub(super) struct Jceks {
    password: String,
    /// Still encrypted, since each takes a great many rounds of hashing to open.
    secrets: BTreeMap<Vec<u8>, Sealed>,
}

pub(super) struct Sealed {
    /// The salt and the number of rounds, in DER.
    pub(super) parameters: Vec<u8>,
    content: Vec<u8>,
}

impl Jceks {
    pub(super) fn parse(bytes: &[u8], password: String) -> Result<Self, &'static str> {
        let (contents, checksum) = bytes
            .split_last_chunk::<SHA1_OUTPUT_LEN>()
            .filter(|(contents, _)| contents.starts_with(HEADER))
            .ok_or("it is not a JCEKS file")?;
        let mut hashed = Vec::from_iter(password.encode_utf16().flat_map(u16::to_be_bytes));
        hashed.extend([CHECKSUM_PHRASE, contents].concat());
        if digest(&SHA1_FOR_LEGACY_USE_ONLY, &hashed).as_ref() != checksum {
            return Err("it is damaged, or its password is another; set HADOOP_CREDSTORE_PASSWORD");
        }
        let secrets =
            entries(&mut &contents[HEADER.len()..]).ok_or("it has an entry of an unknown form")?;
        Ok(Self { password, secrets })
    }

    pub(super) fn get(&self, alias: &str) -> Result<Option<Vec<u8>>, &'static str> {
        let sealed = self.secrets.get(alias.to_lowercase().as_bytes());
        sealed
            .map(|sealed| {
                sealed
                    .open(&self.password)
                    .ok_or("a secret in it does not open with its password")
            })
            .transpose()
    }
}

pub(super) fn entries(input: &mut &[u8]) -> Option<BTreeMap<Vec<u8>, Sealed>> {
    let skip_certificate = |input: &mut &[u8]| short_bytes(input).and(long_bytes(input)).map(drop);
    let mut secrets = BTreeMap::new();
    for _ in 0..input.try_get_u32().ok()? {
        let kind = input.try_get_u32().ok()?;
        let alias = short_bytes(input)?;
        let _created = take(input, 8)?;
        match kind {
            PRIVATE_KEY => {
                long_bytes(input)?;
                (0..input.try_get_u32().ok()?).try_for_each(|_| skip_certificate(input))?;
            }
            CERTIFICATE => skip_certificate(input)?,
            SECRET_KEY => {
                let [parameters, content] = <[&[u8]; 2]>::try_from(byte_arrays(input)?)
                    .ok()?
                    .map(<[u8]>::to_vec);
                secrets.insert(
                    alias.to_vec(),
                    Sealed {
                        parameters,
                        content,
                    },
                );
            }
            _ => return None,
        }
    }
    Some(secrets)
}

impl Sealed {
    /// Undoes Java's `PBEWithMD5AndTripleDES`: each half of the salt is hashed into half of the key and IV.
    pub(super) fn open(&self, password: &str) -> Option<Vec<u8>> {
        let [0x30, _, 0x04, 8, rest @ ..] = &self.parameters[..] else {
            return None;
        };
        let (salt, [0x02, _, rounds @ ..]) = rest.split_at_checked(8)? else {
            return None;
        };
        let rounds = rounds.iter().try_fold(0, |sum, &byte| {
            Some(sum << 8 | u64::from(byte)).filter(|&sum| sum <= MAX_ROUNDS)
        })?;
        let hash = |bytes: &[u8]| {
            Md5::new_with_prefix(bytes)
                .chain_update(password)
                .finalize()
        };
        let stretch = |half| (1..rounds).fold(hash(half), |state, _| hash(&state));
        let material = Vec::from_iter(salt.chunks(4).flat_map(stretch));
        let (key, iv) = material.split_at(24);

        let mut content = self.content.clone();
        let cipher = cbc::Decryptor::<des::TdesEde3>::new_from_slices(key, iv).ok()?;
        let mut object = cipher.decrypt_padded::<Pkcs7>(&mut content).ok()?;
        byte_arrays(&mut object)?.pop().map(<[u8]>::to_vec)
    }
}
