//! One connection: its handshake, and calls under whatever protection that agreed.

use std::collections::VecDeque;

use prost::Message;

use crate::proto::{ConnectionContext, Sasl, SaslState, Status, UserInformation};
use crate::sasl::{self, Mechanism, Outcome};
use crate::settings::{Proof, Settings};
use crate::socket::{Call, Socket};
use crate::{Error, Result};

const IPC_VERSION: u8 = 9;
const AUTH_NONE: u8 = 0;
const AUTH_SASL: u8 = 0xDF;
const CONTEXT_CALL_ID: i32 = -3;
/// Well within the 64 KiB that a server unwraps at once.
const WRAP_SIZE: usize = 32 << 10;

pub(crate) struct Connection {
    socket: Socket,
    /// If calls are signed or encrypted, what does that. Their packets then travel inside others.
    layer: Option<Box<dyn Mechanism>>,
    /// What has been unwrapped and not yet read.
    unwrapped: VecDeque<u8>,
    usable: bool,
}

impl Connection {
    pub(crate) fn open(address: &str, settings: &Settings) -> Result<Connection> {
        let proof = settings.proof();
        let proof = proof.map_err(|reason| Error::authentication(address, reason))?;
        let mut connection = Connection {
            socket: Socket::connect(address, settings)?,
            layer: None,
            unwrapped: VecDeque::new(),
            usable: true,
        };
        connection.introduce(proof, settings)?;
        Ok(connection)
    }

    /// Whether another call can follow the last.
    pub(crate) fn is_usable(&self) -> bool {
        self.usable
    }

    /// Sends a call and returns its reply's value.
    pub(crate) fn call(&mut self, call: &Call, settings: &Settings) -> Result<Vec<u8>> {
        self.usable = false;
        self.send(call, settings)?;
        let packet = self.receive(settings)?;
        let (header, value) = self.socket.split_reply(packet)?;
        let is_ours = header.call_id as i32 == call.id;
        self.usable = is_ours && header.status != Status::Fatal as i32;
        header.into_result()?;
        match is_ours {
            true => Ok(value),
            false => Err(self.socket.bad_reply("it answers another call")),
        }
    }

    fn introduce(&mut self, mut proof: Option<Proof>, settings: &Settings) -> Result<()> {
        let auth = proof.map_or(AUTH_NONE, |_| AUTH_SASL);
        self.socket
            .write(&[b'h', b'r', b'p', b'c', IPC_VERSION, 0, auth])?;
        if let Some(offered) = proof {
            let address = self.socket.address.clone();
            let peer = self.socket.peer()?;
            let exchange = |message: Sasl| {
                self.socket.send_sasl(&message, settings)?;
                self.socket.receive_sasl(settings)
            };
            let outcome = sasl::authenticate((&address, peer), offered, settings, exchange);
            match outcome.map_err(|error| explain_refusal(error, &address, settings))? {
                Outcome::Proved(layer) => self.layer = layer,
                Outcome::Trusted(choice) => {
                    let allowed = settings.allow_trust();
                    allowed.map_err(|reason| Error::authentication(&address, reason))?;
                    if let Some(choice) = choice {
                        self.socket.send_sasl(&choice, settings)?;
                    }
                    proof = None;
                }
            }
        }
        let user = UserInformation {
            effective: settings.user.name().to_owned(),
            real: settings.user.real_user().map(|real| real.name().to_owned()),
        };
        let context = ConnectionContext {
            user: match proof {
                None => Some(user),
                // The server knows the real user from the ticket, and the whole user from a token.
                Some(Proof::Ticket { .. }) => Some(UserInformation { real: None, ..user }),
                Some(Proof::Token(_)) => None,
            },
            protocol: settings.protocol.clone(),
        };
        let body = context.encode_length_delimited_to_vec();
        self.send(&Call::handshake(CONTEXT_CALL_ID, &body), settings)
    }

    fn send(&mut self, call: &Call, settings: &Settings) -> Result<()> {
        let (packet, socket) = (call.packet(settings), &mut self.socket);
        let Some(layer) = &mut self.layer else {
            return socket.write(&packet);
        };
        packet.chunks(WRAP_SIZE).try_for_each(|chunk| {
            let wrapped = layer.wrap(chunk);
            let wrapped =
                wrapped.map_err(|reason| Error::authentication(&socket.address, reason))?;
            socket.send_sasl(&sasl::message(SaslState::Wrap, Some(wrapped)), settings)
        })
    }

    fn receive(&mut self, settings: &Settings) -> Result<Vec<u8>> {
        let (socket, unwrapped) = (&mut self.socket, &mut self.unwrapped);
        let Some(layer) = &mut self.layer else {
            return socket.receive(settings);
        };
        let mut take = |socket: &mut Socket, count: usize| -> Result<Vec<u8>> {
            while unwrapped.len() < count {
                let bytes = layer.unwrap(socket.receive_sasl(settings)?.token());
                unwrapped.extend(bytes.map_err(|reason| socket.bad_reply(reason))?);
            }
            Ok(unwrapped.drain(..count).collect())
        };
        let length = take(socket, 4)?;
        let length =
            socket.packet_length([length[0], length[1], length[2], length[3]], settings)?;
        take(socket, length)
    }
}

fn explain_refusal(error: Error, address: &str, settings: &Settings) -> Error {
    let user = &settings.user;
    if error.is_remote("SecretManager$InvalidToken") {
        let remedy = "it has expired or was cancelled, so get a new one";
        return Error::authentication(
            address,
            format!("the token of {user} is refused: {error}; {remedy}"),
        );
    }
    error
}
