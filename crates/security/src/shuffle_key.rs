//! The secret that a job's reducers share with the shuffle service.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use howdah_conf::Configuration;
use ring::hmac;

use crate::Result;
use crate::secret::Secret;

const LENGTH: &str = "mapreduce.shuffle-key-length";

/// Signs requests for map output and checks the replies, as Hadoop's `SecureShuffleUtils` does.
///
/// ```
/// # use howdah_security::ShuffleKey;
/// let key = ShuffleKey::from_bytes([0, 1, 2, 3, 4, 5, 6, 7]);
/// let url_hash = key.url_hash(13562, "/mapOutput?job=job_1_0001&reduce=0&map=attempt_1_0001_m_000000_0");
/// // Sent as the `UrlHash` header. The service answers with the hash of that, as `ReplyHash`.
/// assert!(key.verify(&url_hash, "r1AqLTxK3pGZAPP61ozwjstyEnM="));
/// ```
#[derive(Clone, Debug)]
pub struct ShuffleKey(Secret);

impl ShuffleKey {
    /// A new random key of `mapreduce.shuffle-key-length` bits: 64 by default, as in Hadoop.
    pub fn generate(conf: &Configuration) -> Result<Self> {
        match conf.get_i32(LENGTH, 64)? {
            bits @ 64..=4096 => Secret::random((bits as usize).div_ceil(8)).map(Self),
            _ => Err(conf
                .invalid(LENGTH, "a number of bits from 64 to 4096")
                .into()),
        }
    }

    /// An existing key.
    pub fn from_bytes(key: impl Into<Vec<u8>>) -> Self {
        Self(Secret::new(key))
    }

    /// The key itself.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.expose()
    }

    /// The HMAC-SHA1 of `message`, in base64.
    pub fn hash(&self, message: &str) -> String {
        BASE64_STANDARD.encode(hmac::sign(&self.hmac_key(), message.as_bytes()))
    }

    /// The hash that goes with a request. It covers the port, path and query, but not the host.
    pub fn url_hash(&self, port: u16, path_and_query: &str) -> String {
        self.hash(&format!("{port}{path_and_query}"))
    }

    /// Whether `hash` is the hash of `message`, compared in constant time.
    #[must_use]
    pub fn verify(&self, message: &str, hash: &str) -> bool {
        let tag = BASE64_STANDARD.decode(hash);
        tag.is_ok_and(|tag| hmac::verify(&self.hmac_key(), message.as_bytes(), &tag).is_ok())
    }

    fn hmac_key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, self.as_bytes())
    }
}
