use std::time::Duration;

use howdah_conf::Configuration;
use howdah_security::{Kerberos, Token, User};

use crate::Result;
use crate::sasl::{Protection, RPC_PROTECTION, Reason};

const FALLBACK: &str = "ipc.client.fallback-to-simple-auth-allowed";

/// Everything that a connection needs besides an address.
pub(crate) struct Settings {
    pub conf: Configuration,
    pub protocol: String,
    /// With a call id, this lets a server recognise a call that is sent twice.
    pub client_id: [u8; 16],
    pub user: User,
    pub token: Option<Token>,
    /// The setting that names the server's Kerberos principal.
    pub server_key: Option<String>,
    pub protection: Vec<Protection>,
    pub connect_timeout: Option<Duration>,
    pub reply_timeout: Option<Duration>,
    pub max_reply_len: u64,
}

/// What shows a server who the user is.
#[derive(Clone, Copy)]
pub(crate) enum Proof<'a> {
    Ticket {
        login: &'a Kerberos,
        server_key: &'a str,
    },
    Token(&'a Token),
}

impl Settings {
    pub(crate) fn new(conf: &Configuration, user: &User, protocol: &str) -> Result<Settings> {
        howdah_security::is_secure(conf)?;
        let positive = |key, default| -> Result<Option<u64>> {
            let value = u64::try_from(conf.get_i64(key, default)?).ok();
            Ok(value.filter(|&value| value > 0))
        };
        let mut protection = Protection::listed(conf, RPC_PROTECTION)?;
        if protection.is_empty() {
            protection.push(Protection::Authentication);
        }
        Ok(Settings {
            conf: conf.clone(),
            protocol: protocol.to_owned(),
            client_id: rand::random(),
            user: user.clone(),
            token: None,
            server_key: None,
            protection,
            connect_timeout: positive("ipc.client.connect.timeout", 20_000)?
                .map(Duration::from_millis),
            reply_timeout: positive("ipc.client.rpc-timeout.ms", 120_000)?
                .map(Duration::from_millis),
            max_reply_len: positive("ipc.maximum.response.length", 128 << 20)?.unwrap_or(u64::MAX),
        })
    }

    /// A ticket comes before a token, since only a ticket can get and renew tokens.
    /// `None` means that the user's name alone may be offered.
    pub(crate) fn proof(&self) -> Result<Option<Proof<'_>>, Reason> {
        match (self.user.kerberos(), &self.server_key, &self.token) {
            (Some(login), Some(server_key), _) => Ok(Some(Proof::Ticket { login, server_key })),
            (_, _, Some(token)) => Ok(Some(Proof::Token(token))),
            _ if howdah_security::is_secure(&self.conf)? => Err(format!(
                "hadoop.security.authentication is kerberos, but {} has no ticket or token for it; run kinit",
                self.user
            )
            .into()),
            _ => self.allow_trust().map(|()| None),
        }
    }

    /// Fails unless the settings allow a connection on which neither side has proved anything.
    pub(crate) fn allow_trust(&self) -> Result<(), Reason> {
        if howdah_security::is_secure(&self.conf)? && !self.conf.get_bool(FALLBACK, false)? {
            return Err(format!("it does not use Kerberos, and {FALLBACK} is false").into());
        }
        if !self.protection.contains(&Protection::Authentication) {
            return Err(format!(
                "{RPC_PROTECTION} asks for signed or encrypted calls, which need Kerberos"
            )
            .into());
        }
        Ok(())
    }
}
