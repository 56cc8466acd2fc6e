//! Proving a login to one server.

use std::fmt;

use super::library::{Context, Ticket};
use crate::{Error, Result};

/// The client's side of a GSSAPI conversation, in which the server proves itself too.
pub struct KerberosSession {
    context: Context,
    is_established: bool,
    parties: String,
}

impl KerberosSession {
    pub(super) fn new(ticket: Ticket, client: &str, server: &str) -> Result<Self> {
        let parties = format!("{client} and {server}");
        Ok(Self {
            context: Context::new(ticket, server)
                .map_err(|reason| session_error(&parties, reason))?,
            is_established: false,
            parties,
        })
    }

    /// Takes the server's last message, which is empty at first, and gives the next one for it.
    pub fn step(&mut self, input: &[u8]) -> Result<Vec<u8>> {
        let (output, is_established) = self.context.step(input).map_err(self.failure())?;
        self.is_established = is_established;
        Ok(output)
    }

    /// Whether the server has proved itself, so that messages can be wrapped.
    pub fn is_established(&self) -> bool {
        self.is_established
    }

    /// Signs a message, and encrypts it if `encrypt` is true.
    pub fn wrap(&mut self, message: &[u8], encrypt: bool) -> Result<Vec<u8>> {
        let outcome = self.context.wrap(message, encrypt);
        require_encrypted(outcome, encrypt).map_err(self.failure())
    }

    /// Checks and opens the server's next message, which must be encrypted if `encrypted` is true.
    pub fn unwrap(&mut self, wrapped: &[u8], encrypted: bool) -> Result<Vec<u8>> {
        let outcome = self.context.unwrap(wrapped);
        require_encrypted(outcome, encrypted).map_err(self.failure())
    }

    fn failure(&self) -> impl FnOnce(String) -> Error {
        |reason| session_error(&self.parties, reason)
    }
}

impl fmt::Debug for KerberosSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KerberosSession")
            .field(&self.parties)
            .finish()
    }
}

fn require_encrypted(
    outcome: Result<(Vec<u8>, bool), String>,
    required: bool,
) -> Result<Vec<u8>, String> {
    match outcome? {
        (_, false) if required => Err("a message is not encrypted".to_owned()),
        (bytes, _) => Ok(bytes),
    }
}

fn session_error(parties: &str, reason: String) -> Error {
    Error::Kerberos {
        problem: format!("Kerberos failed between {parties}: {reason}"),
        remedy: "check the server's principal in the site files, and this machine's clock"
            .to_owned(),
    }
}
