//! Packets on a TCP connection.

use std::io::{self, BufReader, Read, Write};
use std::net::{IpAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use prost::Message;

use crate::proto::{Kind, RequestHeader, ResponseHeader, Sasl, Status};
use crate::settings::Settings;
use crate::{Error, Result};

const SASL_CALL_ID: i32 = -33;

/// A call, as it is sent each time it is tried.
pub(crate) struct Call<'a> {
    pub kind: Kind,
    pub id: i32,
    pub retry_count: i32,
    pub body: &'a [u8],
}

impl Call<'_> {
    pub(crate) fn handshake(id: i32, body: &[u8]) -> Call<'_> {
        Call {
            kind: Kind::Protobuf,
            id,
            retry_count: -1,
            body,
        }
    }

    pub(crate) fn packet(&self, settings: &Settings) -> Vec<u8> {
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

pub(crate) struct Socket {
    pub address: String,
    stream: BufReader<TcpStream>,
}

impl Socket {
    pub(crate) fn connect(address: &str, settings: &Settings) -> Result<Socket> {
        let address = address.to_owned();
        match connect(&address, settings.connect_timeout, settings.reply_timeout) {
            Ok(stream) => Ok(Socket {
                address,
                stream: BufReader::new(stream),
            }),
            Err(source) => Err(Error::Network { address, source }),
        }
    }

    pub(crate) fn peer(&self) -> Result<IpAddr> {
        let peer = self.stream.get_ref().peer_addr();
        Ok(peer.map_err(|source| self.network(source))?.ip())
    }

    pub(crate) fn send_sasl(&mut self, message: &Sasl, settings: &Settings) -> Result<()> {
        let body = message.encode_length_delimited_to_vec();
        self.write(&Call::handshake(SASL_CALL_ID, &body).packet(settings))
    }

    pub(crate) fn receive_sasl(&mut self, settings: &Settings) -> Result<Sasl> {
        let packet = self.receive(settings)?;
        let (header, value) = self.split_reply(packet)?;
        let is_sasl = header.call_id as i32 == SASL_CALL_ID;
        header.into_result()?;
        if !is_sasl {
            return Err(self.bad_reply("it is outside the authenticated conversation"));
        }
        Sasl::decode_length_delimited(&value[..]).map_err(|error| self.bad_reply(error))
    }

    pub(crate) fn split_reply(&self, mut packet: Vec<u8>) -> Result<(ResponseHeader, Vec<u8>)> {
        let mut value = &packet[..];
        let header = ResponseHeader::decode_length_delimited(&mut value)
            .map_err(|error| self.bad_reply(error))?;
        packet.drain(..packet.len() - value.len());
        Ok((header, packet))
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.stream.get_mut().write_all(bytes);
        written.map_err(|source| self.network(source))
    }

    pub(crate) fn receive(&mut self, settings: &Settings) -> Result<Vec<u8>> {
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

    pub(crate) fn packet_length(&self, bytes: [u8; 4], settings: &Settings) -> Result<usize> {
        match u32::from_be_bytes(bytes) {
            _ if &bytes == b"HTTP" => Err(self.bad_reply("this is a web port, not an RPC port")),
            length if u64::from(length) > settings.max_reply_len => Err(self.bad_reply(
                format_args!("its {length} bytes exceed ipc.maximum.response.length"),
            )),
            length => Ok(length as usize),
        }
    }

    pub(crate) fn bad_reply(&self, reason: impl ToString) -> Error {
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
    pub(crate) fn into_result(self) -> Result<()> {
        match self.status == Status::Success as i32 {
            true => Ok(()),
            false => Err(Error::remote(self.exception_class, &self.error_message)),
        }
    }
}

/// Connects to the first address of a `host:port` that accepts, with a limit on the wait for each
/// and one on every later read and write.
pub fn connect(
    address: &str,
    connect_timeout: Option<Duration>,
    io_timeout: Option<Duration>,
) -> io::Result<TcpStream> {
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for candidate in address.to_socket_addrs()? {
        outcome = TcpStream::connect_timeout(&candidate, connect_timeout.unwrap_or(Duration::MAX));
        if outcome.is_ok() {
            break;
        }
    }
    let stream = outcome?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(io_timeout)?;
    stream.set_write_timeout(io_timeout)?;
    Ok(stream)
}
