use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use howdah_conf::Configuration;
use howdah_security::{Token, User};
use prost::Message;

use crate::connection::Connection;
use crate::proto::{Kind, MethodHeader};
use crate::settings::Settings;
use crate::socket::Call;
use crate::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const WARNING_INTERVAL: Duration = Duration::from_secs(10);

/// A client of one Hadoop service. Calls from several threads take turns.
///
/// A call is sent again after a network error, a `StandbyException` or a `RetriableException`: to
/// each address once, and then for as long as [`Client::with_patience`] allows. It keeps its call
/// id, by which a NameNode knows not to apply it twice.
pub struct Client {
    settings: Settings,
    addresses: Vec<String>,
    patience: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    connection: Option<Connection>,
    /// The index of the address that answered last, or is to be tried next.
    active: usize,
    next_call_id: i32,
}

impl Client {
    /// A client for the Java interface named `protocol`, at `addresses` (each `host:port`).
    ///
    /// It reads the `ipc.*` time-outs and size limit and the `hadoop.*` security settings from `conf`.
    pub fn new(
        conf: &Configuration,
        user: &User,
        protocol: &str,
        addresses: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Client> {
        let addresses: Vec<String> = addresses.into_iter().map(Into::into).collect();
        if addresses.is_empty() {
            return Err(Error::NoAddress {
                protocol: protocol.to_owned(),
            });
        }
        Ok(Client {
            settings: Settings::new(conf, user, protocol)?,
            addresses,
            patience: Duration::ZERO,
            state: Mutex::default(),
        })
    }

    /// Authenticates with `token`, if there is one, unless the user's Kerberos ticket can be used.
    pub fn with_token(mut self, token: impl Into<Option<Token>>) -> Client {
        self.settings.token = token.into();
        self
    }

    /// Authenticates with the user's Kerberos ticket, if there is one. The server must prove itself
    /// to be the principal that the setting `key` names, or one that `key.pattern` allows.
    pub fn with_server_principal(mut self, key: &str) -> Client {
        self.settings.server_key = Some(key.to_owned());
        self
    }

    /// Keeps trying a call for this long while no address gives an answer.
    pub fn with_patience(mut self, patience: Duration) -> Client {
        self.patience = patience;
        self
    }

    /// Calls a method of a protobuf protocol.
    pub fn call<R: Message + Default>(&self, method: &str, request: &impl Message) -> Result<R> {
        let mut body = MethodHeader {
            method: method.to_owned(),
            protocol: self.settings.protocol.clone(),
            version: 1,
        }
        .encode_length_delimited_to_vec();
        body.extend(request.encode_length_delimited_to_vec());
        let reply = self.send(Kind::Protobuf, &body)?;
        R::decode_length_delimited(&reply[..]).map_err(|error| Error::BadReply {
            address: self.addresses.join(","),
            reason: format!("{method}: {error}"),
        })
    }

    /// Sends an encoded `WritableRpcEngine` invocation, and returns the encoded result.
    pub fn call_writable(&self, invocation: &[u8]) -> Result<Vec<u8>> {
        self.send(Kind::Writable, invocation)
    }

    fn send(&self, kind: Kind, body: &[u8]) -> Result<Vec<u8>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut call = Call {
            kind,
            id: state.next_call_id,
            retry_count: 0,
            body,
        };
        state.next_call_id = call.id.checked_add(1).unwrap_or(0);
        let started = Instant::now();
        let mut warned = started;
        let mut pause = FIRST_PAUSE;
        loop {
            let error = match self.try_each_address(&mut state, &mut call) {
                Err(error) if is_transient(&error) => error,
                outcome => return outcome,
            };
            let left = self.patience.saturating_sub(started.elapsed());
            if left.is_zero() {
                return Err(error);
            }
            if pause == FIRST_PAUSE || warned.elapsed() >= WARNING_INTERVAL {
                tracing::warn!("{error}; trying for another {} s", left.as_secs());
                warned = Instant::now();
            }
            std::thread::sleep(pause.min(left));
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn try_each_address(&self, state: &mut State, call: &mut Call) -> Result<Vec<u8>> {
        let mut untried = self.addresses.len();
        loop {
            // Servers close idle connections, so a failure on an old one says nothing about them.
            let is_fresh = state.connection.is_none();
            let outcome = self.try_once(state, call);
            if !outcome.as_ref().is_err_and(is_transient) {
                return outcome;
            }
            call.retry_count = call.retry_count.saturating_add(1);
            state.connection = None;
            if is_fresh {
                state.active = (state.active + 1) % self.addresses.len();
                untried -= 1;
                if untried == 0 {
                    return outcome;
                }
            }
        }
    }

    fn try_once(&self, state: &mut State, call: &Call) -> Result<Vec<u8>> {
        let mut connection = match state.connection.take() {
            Some(connection) => connection,
            None => Connection::open(&self.addresses[state.active], &self.settings)?,
        };
        let outcome = connection.call(call, &self.settings);
        state.connection = connection.is_usable().then_some(connection);
        outcome
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client")
            .field("protocol", &self.settings.protocol)
            .field("addresses", &self.addresses)
            .finish_non_exhaustive()
    }
}

fn is_transient(error: &Error) -> bool {
    match error {
        // A malformed address never gets better.
        Error::Network { source, .. } => source.kind() != std::io::ErrorKind::InvalidInput,
        _ => [
            "StandbyException",
            "RetriableException",
            "ObserverRetryOnActiveException",
        ]
        .iter()
        .any(|class| error.is_remote(class)),
    }
}
