//! Tokens and secret keys by alias.

use std::collections::BTreeMap;

use crate::secret::Secret;
use crate::{Result, ShuffleKey, SpillKey, Token};

const SHUFFLE_KEY: &str = "MapReduceShuffleToken";
const SPILL_KEY: &str = "MapReduceEncryptedSpillKey";

/// The tokens and secret keys of a user or a job, each under an alias.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Credentials {
    tokens: BTreeMap<String, Token>,
    secrets: BTreeMap<String, Secret>,
}

impl Credentials {
    /// No tokens and no secrets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether there are no tokens and no secrets.
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty() && self.secrets.is_empty()
    }

    /// The token under `alias`, which by custom is its service.
    pub fn token(&self, alias: &str) -> Option<&Token> {
        self.tokens.get(alias)
    }

    /// Every token with its alias, in order of alias.
    pub fn tokens(&self) -> impl ExactSizeIterator<Item = (&str, &Token)> {
        self.tokens
            .iter()
            .map(|(alias, token)| (alias.as_str(), token))
    }

    /// The token of this kind for this service, whatever its alias.
    ///
    /// A token that lists several addresses, as one for a pair of resource managers does, serves
    /// each of them.
    pub fn select_token(&self, kind: &str, service: &str) -> Option<&Token> {
        let of_kind = || self.tokens.values().filter(|token| token.kind() == kind);
        of_kind()
            .find(|token| token.service() == service)
            .or_else(|| {
                of_kind().find(|token| token.service().split(',').any(|one| one == service))
            })
    }

    /// Puts a token under `alias`, replacing any that was there.
    pub fn add_token(&mut self, alias: impl Into<String>, token: Token) {
        self.tokens.insert(alias.into(), token);
    }

    /// Takes out the token under `alias`.
    pub fn remove_token(&mut self, alias: &str) -> Option<Token> {
        self.tokens.remove(alias)
    }

    /// The secret key under `alias`.
    pub fn secret(&self, alias: &str) -> Option<&[u8]> {
        self.secrets.get(alias).map(Secret::expose)
    }

    /// Every secret key with its alias, in order of alias.
    pub fn secrets(&self) -> impl ExactSizeIterator<Item = (&str, &[u8])> {
        self.secrets
            .iter()
            .map(|(alias, secret)| (alias.as_str(), secret.expose()))
    }

    /// Puts a secret key under `alias`, replacing any that was there.
    pub fn add_secret(&mut self, alias: impl Into<String>, secret: impl Into<Vec<u8>>) {
        self.secrets.insert(alias.into(), Secret::new(secret));
    }

    /// Removes the secret key under `alias`, and says whether there was one.
    pub fn remove_secret(&mut self, alias: &str) -> bool {
        self.secrets.remove(alias).is_some()
    }

    /// Adds everything in `other`; where aliases clash, `other` wins.
    pub fn add_all(&mut self, other: &Credentials) {
        self.tokens.extend(other.tokens.clone());
        self.secrets.extend(other.secrets.clone());
    }

    /// Adds everything in `other`; where aliases clash, what is already here wins.
    pub fn merge_all(&mut self, other: &Credentials) {
        let own = std::mem::replace(self, other.clone());
        self.add_all(&own);
    }

    /// The job's shuffle secret.
    pub fn shuffle_key(&self) -> Option<ShuffleKey> {
        self.secret(SHUFFLE_KEY).map(ShuffleKey::from_bytes)
    }

    /// Stores the shuffle secret where Hadoop's application master looks for it.
    pub fn set_shuffle_key(&mut self, key: &ShuffleKey) {
        self.add_secret(SHUFFLE_KEY, key.as_bytes());
    }

    /// The job's spill key.
    pub fn spill_key(&self) -> Result<Option<SpillKey>> {
        self.secret(SPILL_KEY).map(SpillKey::from_bytes).transpose()
    }

    /// Stores the spill key under Hadoop's alias for it.
    pub fn set_spill_key(&mut self, key: &SpillKey) {
        self.add_secret(SPILL_KEY, key.as_bytes());
    }
}
