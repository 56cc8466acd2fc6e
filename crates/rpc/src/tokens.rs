//! The calls for delegation tokens, which are the same in every protocol that has them.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::{Duration, SystemTime};

use howdah_conf::Configuration;
use howdah_security::Token;
use prost::Message;

use crate::{Client, Result};

/// Hadoop's `TokenProto`, for use in other messages.
#[derive(Clone, PartialEq, Message)]
#[prost(skip_debug)]
pub struct TokenMessage {
    #[prost(bytes, required, tag = "1")]
    identifier: Vec<u8>,
    #[prost(bytes, required, tag = "2")]
    password: Vec<u8>,
    #[prost(string, required, tag = "3")]
    kind: String,
    #[prost(string, required, tag = "4")]
    service: String,
}

impl std::fmt::Debug for TokenMessage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Token::from(self.clone()).fmt(f)
    }
}

impl From<TokenMessage> for Token {
    fn from(token: TokenMessage) -> Self {
        Token::new(token.identifier, token.password, token.kind, token.service)
    }
}

#[derive(Message)]
struct Renewer {
    #[prost(string, required, tag = "1")]
    name: String,
}

#[derive(Message)]
struct OneToken {
    #[prost(message, optional, tag = "1")]
    token: Option<TokenMessage>,
}

impl OneToken {
    fn of(token: &Token) -> Self {
        let token = TokenMessage {
            identifier: token.identifier().to_vec(),
            password: token.password().to_vec(),
            kind: token.kind().to_owned(),
            service: token.service().to_owned(),
        };
        Self { token: Some(token) }
    }
}

impl Client {
    /// A new token for the client's user, which `renewer` may extend; `None` if the server issues
    /// none. Its service is for the caller to set.
    pub fn delegation_token(&self, renewer: &str) -> Result<Option<Token>> {
        let request = Renewer {
            name: renewer.to_owned(),
        };
        let reply: OneToken = self.call("getDelegationToken", &request)?;
        Ok(reply.token.map(Token::from))
    }

    /// Extends a token whose renewer is the client's user, and gives when it now expires.
    pub fn renew_token(&self, token: &Token) -> Result<SystemTime> {
        let millis: u64 = self.call("renewDelegationToken", &OneToken::of(token))?;
        Ok(SystemTime::UNIX_EPOCH + Duration::from_millis(millis))
    }

    /// Ends a token whose owner or renewer is the client's user.
    pub fn cancel_token(&self, token: &Token) -> Result<()> {
        self.call("cancelDelegationToken", &OneToken::of(token))
    }
}

/// The name under which Hadoop files tokens for the server at `address`, a `host:port`.
pub fn token_service(conf: &Configuration, address: &str) -> Result<String> {
    if !conf.get_bool("hadoop.security.token.service.use_ip", true)? {
        return Ok(address.to_ascii_lowercase());
    }
    // Java prefers IPv4. A name that does not resolve is reported when it is connected to.
    let resolved = address.to_socket_addrs().into_iter().flatten();
    let first = resolved.min_by_key(SocketAddr::is_ipv6);
    Ok(first.map_or_else(|| address.to_ascii_lowercase(), |first| first.to_string()))
}
