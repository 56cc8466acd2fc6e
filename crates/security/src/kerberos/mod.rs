//! Logging in with Kerberos.

mod library;
mod renewal;
mod session;

use std::fmt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use howdah_conf::Configuration;
use ring::rand::SystemRandom;

use self::library::{Library, Ticket};
use self::renewal::Validity;
pub use self::session::KerberosSession;
use crate::{Error, Result};

/// A principal's login, which a thread keeps fresh for as long as this value lives.
///
/// At 80% of a ticket's life, one from a keytab is replaced, and one in a ticket cache is renewed
/// by `kinit -R` (`hadoop.kerberos.kinit.command`).
pub struct Kerberos {
    source: Source,
    /// Dropping this ends the thread.
    _renewing: Sender<()>,
}

#[derive(Clone)]
struct Source {
    library: Arc<Library>,
    principal: String,
    cache: String,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    /// The cache is our own, in memory, and is filled from this keytab.
    Keytab(String),
    /// The cache is the user's, and this command renews its ticket.
    Kinit(String),
}

impl Kerberos {
    /// Gets a ticket from the KDC, and keeps it in memory.
    pub(crate) fn from_keytab(principal: &str, keytab: &str) -> Result<Self> {
        let library = open_library()?;
        let failed = |reason| keytab_error(principal, keytab, reason);
        std::fs::File::open(keytab.strip_prefix("FILE:").unwrap_or(keytab))
            .map_err(|error| failed(error.to_string()))?;
        let unique = ring::rand::generate(&SystemRandom::new()).map_err(|_| Error::Random)?;
        let cache = format!("MEMORY:howdah-{:x}", u128::from_le_bytes(unique.expose()));
        let principal = library.full_name(principal).map_err(failed)?;
        let outcome = library.log_in(&principal, keytab, &cache);
        // Made first, so that dropping it removes the cache.
        let login = Self::start(Source {
            library,
            principal,
            cache,
            origin: Origin::Keytab(keytab.to_owned()),
        });
        outcome.map_err(|reason| keytab_error(login.principal(), keytab, reason))?;
        Ok(login)
    }

    /// Takes the ticket that `kinit` left.
    pub(crate) fn from_cache(conf: &Configuration) -> Result<Self> {
        let library = open_library()?;
        let failed = |reason| Error::Kerberos {
            problem: format!("cannot log in with Kerberos: {reason}"),
            remedy: "run kinit, or set KRB5PRINCIPAL and KRB5KEYTAB".to_owned(),
        };
        let named = conf.get_trimmed("hadoop.security.kerberos.ticket.cache.path")?;
        let cache = match named.or_else(|| conf.environment().var("KRB5CCNAME").map(str::to_owned))
        {
            Some(cache) => cache,
            None => library.default_cache().map_err(failed)?,
        };
        let owner = library.owner_of(&cache).map_err(failed)?;
        let user = crate::login::process_owner(conf.environment());
        let source = Source {
            principal: owner.ok_or_else(|| failed(format!("{user} has no ticket in {cache}")))?,
            cache,
            origin: Origin::Kinit(conf.get_or("hadoop.kerberos.kinit.command", "kinit")?),
            library,
        };
        source.ticket()?;
        Ok(Self::start(source))
    }

    fn start(source: Source) -> Self {
        Self {
            _renewing: renewal::start(source.clone()),
            source,
        }
    }

    /// The full name, such as `alice@EXAMPLE.COM`.
    pub fn principal(&self) -> &str {
        &self.source.principal
    }

    /// The name of the cache that holds the ticket, for another library in this process.
    pub fn cache(&self) -> &str {
        &self.source.cache
    }

    /// Starts a conversation with the principal `server`. Fails if the ticket has expired.
    pub fn session_with(&self, server: &str) -> Result<KerberosSession> {
        KerberosSession::new(self.source.ticket()?, self.principal(), server)
    }
}

impl fmt::Debug for Kerberos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kerberos").field(&self.principal()).finish()
    }
}

impl Source {
    fn ticket(&self) -> Result<Ticket> {
        let Self {
            library,
            principal,
            cache,
            origin,
        } = self;
        library
            .ticket(principal, cache)
            .or_else(|reason| match origin {
                Origin::Keytab(keytab) => library
                    .log_in(principal, keytab, cache)
                    .and_then(|()| library.ticket(principal, cache))
                    .map_err(|reason| keytab_error(principal, keytab, reason)),
                Origin::Kinit(_) => Err(Error::Kerberos {
                    problem: format!("cannot use the ticket of {principal} in {cache}: {reason}"),
                    remedy: format!("run kinit {principal}"),
                }),
            })
    }

    fn renew(&self, ticket: Validity) {
        match &self.origin {
            Origin::Keytab(keytab) => _ = self.library.log_in(&self.principal, keytab, &self.cache),
            Origin::Kinit(kinit) if ticket.renewable_until > ticket.end => {
                let mut kinit = Command::new(kinit);
                _ = kinit
                    .args(["-R", "-c", &self.cache])
                    .stdin(Stdio::null())
                    .output();
            }
            Origin::Kinit(_) => {}
        }
    }

    fn log_out(&self) {
        if let Origin::Keytab(_) = self.origin {
            _ = self.library.destroy(&self.cache);
        }
    }
}

fn open_library() -> Result<Arc<Library>> {
    Library::open().map_err(|reason| Error::Kerberos {
        problem: format!("cannot log in with Kerberos: {reason}"),
        remedy: "install MIT Kerberos (libgssapi-krb5-2 or krb5-libs), and use a build of this \
                 program that is not statically linked"
            .to_owned(),
    })
}

fn keytab_error(principal: &str, keytab: &str, reason: String) -> Error {
    Error::Kerberos {
        problem: format!("cannot log in as {principal} from {keytab}: {reason}"),
        remedy: format!("see what it holds with klist -k {keytab}"),
    }
}
