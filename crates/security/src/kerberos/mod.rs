//! Logging in with Kerberos, and proving that login to a server.

mod library;

use std::fmt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use howdah_conf::Configuration;
use ring::rand::SystemRandom;

use self::library::{Context, Library, Ticket};
use crate::{Error, Result};

/// The share of a ticket's remaining life after which it is renewed, as in Hadoop.
const RENEWAL_POINT: f64 = 0.8;

/// A principal's login, which is kept fresh for as long as this value lives.
///
/// A ticket from a keytab is replaced when it is next used after half of its life. One in a ticket
/// cache is renewed at 80%, by `kinit -R` (`hadoop.kerberos.kinit.command`).
pub struct Kerberos {
    source: Source,
    /// Dropping this ends the thread that renews the ticket.
    _renewing: Option<Sender<()>>,
}

#[derive(Clone)]
struct Source {
    library: Arc<Library>,
    principal: String,
    cache: String,
    keytab: Option<String>,
}

impl Kerberos {
    /// Gets a ticket from the KDC, and keeps it in memory.
    pub(crate) fn from_keytab(principal: &str, keytab: &str) -> Result<Self> {
        let library = open_library()?;
        let failed = |reason| keytab_error(principal, keytab, reason);
        std::fs::File::open(keytab.strip_prefix("FILE:").unwrap_or(keytab))
            .map_err(|error| failed(error.to_string()))?;
        let unique = ring::rand::generate(&SystemRandom::new()).map_err(|_| Error::Random)?;
        let source = Source {
            principal: library.full_name(principal).map_err(failed)?,
            cache: format!("MEMORY:howdah-{:x}", u128::from_le_bytes(unique.expose())),
            keytab: Some(keytab.to_owned()),
            library,
        };
        source.ticket()?;
        Ok(Self {
            source,
            _renewing: None,
        })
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
            keytab: None,
            library,
        };
        source.ticket()?;
        let kinit = conf.get_or("hadoop.kerberos.kinit.command", "kinit")?;
        Ok(Self {
            _renewing: Some(source.clone().keep_renewed(kinit)),
            source,
        })
    }

    /// The full name, such as `alice@EXAMPLE.COM`.
    pub fn principal(&self) -> &str {
        &self.source.principal
    }

    /// The name of the cache that holds the ticket, for another library in this process.
    pub fn cache(&self) -> &str {
        &self.source.cache
    }

    /// The keytab that new tickets come from, if there is one.
    pub fn keytab(&self) -> Option<&str> {
        self.source.keytab.as_deref()
    }

    /// Starts a conversation with the principal `server`. Fails if the ticket has expired.
    pub fn session_with(&self, server: &str) -> Result<KerberosSession> {
        let parties = format!("{} and {server}", self.principal());
        let context = Context::new(self.source.ticket()?, server);
        Ok(KerberosSession {
            context: context.map_err(|reason| session_error(&parties, reason))?,
            is_established: false,
            parties,
        })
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
            keytab,
        } = self;
        let reason = match library.ticket(principal, cache, keytab.as_deref()) {
            Ok(ticket) if !ticket.life.is_zero() => return Ok(ticket),
            Ok(_) => "it has expired".to_owned(),
            Err(reason) => reason,
        };
        Err(match keytab {
            Some(keytab) => keytab_error(principal, keytab, reason),
            None => Error::Kerberos {
                problem: format!("cannot use the ticket of {principal} in {cache}: {reason}"),
                remedy: format!("run kinit {principal}"),
            },
        })
    }

    /// A renewal that fails is tried again, ever sooner, until the ticket expires. The next use of
    /// the ticket then says so.
    fn keep_renewed(self, kinit: String) -> Sender<()> {
        let (stop_on_drop, stopped) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Ticket { life, .. }) = self.ticket() {
                let pause = life.mul_f64(RENEWAL_POINT).max(Duration::from_secs(1));
                if stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
                let mut renew = Command::new(&kinit);
                let _ = renew
                    .args(["-R", "-c", &self.cache])
                    .stdin(Stdio::null())
                    .output();
            }
        });
        stop_on_drop
    }
}

/// The client's side of a GSSAPI conversation, in which the server proves itself too.
pub struct KerberosSession {
    context: Context,
    is_established: bool,
    parties: String,
}

impl KerberosSession {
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

fn session_error(parties: &str, reason: String) -> Error {
    Error::Kerberos {
        problem: format!("Kerberos failed between {parties}: {reason}"),
        remedy: "check the server's principal in the site files, and this machine's clock"
            .to_owned(),
    }
}
