//! One socket: its handshake and the framing of calls.

use std::io::{self, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};

use prost::Message;

use crate::proto::{ConnectionContext, Kind, RequestHeader, ResponseHeader, Sasl, Status};
use crate::sasl::{self, Authenticated};
use crate::settings::Settings;
use crate::{Error, Result};

const IPC_VERSION: u8 = 9;
const AUTH_NONE: u8 = 0;
const AUTH_SASL: u8 = 0xDF;
const CONTEXT_CALL_ID: i32 = -3;
const SASL_CALL_ID: i32 = -33;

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
}

pub(crate) struct Connection {
    address: String,
    stream: BufReader<TcpStream>,
    usable: bool,
}

impl Connection {
    pub(crate) fn open(address: &str, settings: &Settings) -> Result<Connection> {
        let stream = connect(address, settings).map_err(|source| Error::Network {
            address: address.to_owned(),
            source,
        })?;
        let mut connection = Connection {
            address: address.to_owned(),
            stream: BufReader::new(stream),
            usable: true,
        };
        connection.introduce(settings)?;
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
        let mut packet = self.receive(settings)?;
        let mut value = &packet[..];
        let header = ResponseHeader::decode_length_delimited(&mut value)
            .map_err(|error| self.bad_reply(error))?;
        let is_ours = header.call_id as i32 == call.id;
        self.usable = is_ours && header.status != Status::Fatal as i32;
        if header.status != Status::Success as i32 {
            return Err(Error::remote(header.exception_class, &header.error_message));
        }
        if !is_ours {
            return Err(self.bad_reply("it answers another call"));
        }
        packet.drain(..packet.len() - value.len());
        Ok(packet)
    }

    pub(crate) fn bad_reply(&self, reason: impl ToString) -> Error {
        Error::BadReply {
            address: self.address.clone(),
            reason: reason.to_string(),
        }
    }

    fn introduce(&mut self, settings: &Settings) -> Result<()> {
        let auth = settings.token.as_ref().map_or(AUTH_NONE, |_| AUTH_SASL);
        self.write(&[b'h', b'r', b'p', b'c', IPC_VERSION, 0, auth])?;
        let mut context = ConnectionContext {
            user: Some(settings.user.clone()),
            protocol: settings.protocol.clone(),
        };
        if let Some(token) = &settings.token {
            let address = self.address.clone();
            let exchange = |message: Sasl| {
                let body = message.encode_length_delimited_to_vec();
                let reply = self.call(&Call::handshake(SASL_CALL_ID, &body), settings)?;
                Sasl::decode_length_delimited(&reply[..]).map_err(|error| self.bad_reply(error))
            };
            if sasl::authenticate(&address, token, exchange)? == Authenticated::ByToken {
                // The token says who the user is.
                context.user = None;
            }
        }
        let body = context.encode_length_delimited_to_vec();
        self.send(&Call::handshake(CONTEXT_CALL_ID, &body), settings)
    }

    fn send(&mut self, call: &Call, settings: &Settings) -> Result<()> {
        let header = RequestHeader {
            kind: call.kind as i32,
            operation: 0,
            call_id: call.id,
            client_id: settings.client_id.to_vec(),
            retry_count: call.retry_count,
        }
        .encode_length_delimited_to_vec();
        let length = (header.len() + call.body.len()) as u32;
        self.write(&[&length.to_be_bytes(), &header[..], call.body].concat())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.stream.get_mut().write_all(bytes);
        written.map_err(|source| self.network(source))
    }

    fn receive(&mut self, settings: &Settings) -> Result<Vec<u8>> {
        let mut length = [0; 4];
        let read = self.stream.read_exact(&mut length);
        read.map_err(|source| self.network(source))?;
        if &length == b"HTTP" {
            return Err(self.bad_reply("this is a web port, not an RPC port"));
        }
        let length = u64::from(u32::from_be_bytes(length));
        if length > settings.max_reply_len {
            return Err(self.bad_reply(format_args!(
                "its {length} bytes exceed ipc.maximum.response.length"
            )));
        }
        // Grows with what arrives, so that a false length allocates nothing.
        let mut packet = Vec::new();
        let read = (&mut self.stream).take(length).read_to_end(&mut packet);
        if read.map_err(|source| self.network(source))? as u64 != length {
            return Err(self.network(io::ErrorKind::UnexpectedEof.into()));
        }
        Ok(packet)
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
