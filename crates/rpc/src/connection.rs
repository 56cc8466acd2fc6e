//! One socket: its handshake and the framing of calls.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};

use prost::Message;

use crate::proto::{
    ConnectionContext, Kind, RequestHeader, ResponseHeader, Sasl, SaslState, Status,
    UserInformation,
};
use crate::sasl::{self, Mechanism, Outcome};
use crate::settings::{Proof, Settings};
use crate::{Error, Result};

const IPC_VERSION: u8 = 9;
const AUTH_NONE: u8 = 0;
const AUTH_SASL: u8 = 0xDF;
const CONTEXT_CALL_ID: i32 = -3;
const SASL_CALL_ID: i32 = -33;
/// Well within the 64 KiB that a server unwraps at once.
const WRAP_SIZE: usize = 32 << 10;

/// A call, as it is sent each time it is tried.
pub(crate) struct Call<'a> {
    pub kind: Kind,
    pub id: i32,
    pub retry_count: i32,
    pub body: &'a [u8],
}

impl Call<'_> {
    fn handshake(id: i32, body: &[u8]) -> Call<'_> {
        Call {
            kind: Kind::Protobuf,
            id,
            retry_count: -1,
            body,
        }
    }

    fn packet(&self, settings: &Settings) -> Vec<u8> {
        let header = RequestHeader {
            kind: self.kind as i32,
            operation: 0,
            call_id: self.id,
            client_id: settings.client_id.to_vec(),
            retry_count: self.retry_count,
        }
        .encode_length_delimited_to_vec();
        let length = (header.len() + self.body.len()) as u32;
        [&length.to_be_bytes(), &header[..], self.body].concat()
    }
}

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
            let peer = self.socket.stream.get_ref().peer_addr();
            let peer = peer.map_err(|source| self.socket.network(source))?.ip();
            let exchange = |message: Sasl| {
                self.socket.send_sasl(&message, settings)?;
                self.socket.receive_sasl(settings)
            };
            let outcome = sasl::authenticate((&address, peer), offered, settings, exchange);
            match outcome.map_err(|error| explain_refusal(error, &address, settings))? {
                Outcome::Proved(layer) => self.layer = layer,
                Outcome::Trusted => {
                    let allowed = settings.allow_trust();
                    allowed.map_err(|reason| Error::authentication(&address, reason))?;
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

struct Socket {
    address: String,
    stream: BufReader<TcpStream>,
}

impl Socket {
    fn connect(address: &str, settings: &Settings) -> Result<Socket> {
        let address = address.to_owned();
        match connect(&address, settings) {
            Ok(stream) => Ok(Socket {
                address,
                stream: BufReader::new(stream),
            }),
            Err(source) => Err(Error::Network { address, source }),
        }
    }

    fn send_sasl(&mut self, message: &Sasl, settings: &Settings) -> Result<()> {
        let body = message.encode_length_delimited_to_vec();
        self.write(&Call::handshake(SASL_CALL_ID, &body).packet(settings))
    }

    fn receive_sasl(&mut self, settings: &Settings) -> Result<Sasl> {
        let packet = self.receive(settings)?;
        let (header, value) = self.split_reply(packet)?;
        let is_sasl = header.call_id as i32 == SASL_CALL_ID;
        header.into_result()?;
        if !is_sasl {
            return Err(self.bad_reply("it is outside the authenticated conversation"));
        }
        Sasl::decode_length_delimited(&value[..]).map_err(|error| self.bad_reply(error))
    }

    fn split_reply(&self, mut packet: Vec<u8>) -> Result<(ResponseHeader, Vec<u8>)> {
        let mut value = &packet[..];
        let header = ResponseHeader::decode_length_delimited(&mut value)
            .map_err(|error| self.bad_reply(error))?;
        packet.drain(..packet.len() - value.len());
        Ok((header, packet))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.stream.get_mut().write_all(bytes);
        written.map_err(|source| self.network(source))
    }

    fn receive(&mut self, settings: &Settings) -> Result<Vec<u8>> {
        let mut length = [0; 4];
        let read = self.stream.read_exact(&mut length);
        read.map_err(|source| self.network(source))?;
        let length = self.packet_length(length, settings)?;
        // Grows with what arrives, so that a false length allocates nothing.
        let mut packet = Vec::new();
        let read = (&mut self.stream)
            .take(length as u64)
            .read_to_end(&mut packet);
        if read.map_err(|source| self.network(source))? != length {
            return Err(self.network(io::ErrorKind::UnexpectedEof.into()));
        }
        Ok(packet)
    }

    fn packet_length(&self, bytes: [u8; 4], settings: &Settings) -> Result<usize> {
        match u32::from_be_bytes(bytes) {
            _ if &bytes == b"HTTP" => Err(self.bad_reply("this is a web port, not an RPC port")),
            length if u64::from(length) > settings.max_reply_len => Err(self.bad_reply(
                format_args!("its {length} bytes exceed ipc.maximum.response.length"),
            )),
            length => Ok(length as usize),
        }
    }

    fn bad_reply(&self, reason: impl ToString) -> Error {
        Error::BadReply {
            address: self.address.clone(),
            reason: reason.to_string(),
        }
    }

    fn network(&self, source: io::Error) -> Error {
        let source = match source.kind() {
            io::ErrorKind::WouldBlock => {
                io::Error::new(io::ErrorKind::TimedOut, "ipc.client.rpc-timeout.ms passed")
            }
            kind @ io::ErrorKind::UnexpectedEof => io::Error::new(kind, "it closed the connection"),
            _ => source,
        };
        Error::Network {
            address: self.address.clone(),
            source,
        }
    }
}

impl ResponseHeader {
    fn into_result(self) -> Result<()> {
        match self.status == Status::Success as i32 {
            true => Ok(()),
            false => Err(Error::remote(self.exception_class, &self.error_message)),
        }
    }
}

fn connect(address: &str, settings: &Settings) -> io::Result<TcpStream> {
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for candidate in address.to_socket_addrs()? {
        outcome = TcpStream::connect_timeout(&candidate, settings.connect_timeout);
        if outcome.is_ok() {
            break;
        }
    }
    let stream = outcome?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(settings.reply_timeout)?;
    stream.set_write_timeout(settings.reply_timeout)?;
    Ok(stream)
}
