//! A DataNode's SASL handshake, made only to see how it ends.

use std::io::{self, BufReader, Read, Write};
use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};
use hadoop_native::security::DigestSaslSession;
use hadoop_native::security::sasl::SaslSession;
use howdah_rpc::Protection;
use howdah_security::Token;
use prost::Message;

const MAGIC: &[u8] = b"\xDE\xAD\xBE\xEF";
/// Far more than a challenge takes.
const MAX_MESSAGE_LEN: usize = 64 << 10;

/// `DataTransferEncryptorMessageProto`.
#[derive(Message)]
struct Step {
    /// 0 for success.
    #[prost(int32, required, tag = "1")]
    status: i32,
    #[prost(bytes, required, tag = "2")]
    payload: Vec<u8>,
    #[prost(string, tag = "3")]
    error: String,
    #[prost(message, optional, tag = "5")]
    dictated: Option<DictatedLevel>,
}

/// `HandshakeSecretProto`.
#[derive(Message)]
struct DictatedLevel {
    #[prost(string, required, tag = "1")]
    quality: String,
    #[prost(string, required, tag = "2")]
    pool: String,
}

/// The level that `hdfs-native` will get from this DataNode, since it is chosen by the same code.
pub(super) fn best_protection(
    stream: TcpStream,
    token: &Token,
    pool: &str,
) -> io::Result<Protection> {
    let mut session = DigestSaslSession::new(
        "hdfs".into(),
        "0".into(),
        BASE64_STANDARD.encode(token.identifier()),
        BASE64_STANDARD.encode(token.password()),
    );
    let mut stream = BufReader::new(stream);
    stream.get_mut().write_all(MAGIC)?;
    let mut step = Step {
        dictated: dictated_quality(token).map(|quality| DictatedLevel {
            quality: quality.into(),
            pool: pool.into(),
        }),
        ..Step::default()
    };
    loop {
        let reply = exchange(&mut stream, &step)?;
        match session.step(Some(&reply)).map_err(io::Error::other)? {
            (_, true) if session.supports_encryption() => return Ok(Protection::Privacy),
            (_, true) if session.has_security_layer() => return Ok(Protection::Integrity),
            (_, true) => return Ok(Protection::Authentication),
            (payload, false) => {
                step = Step {
                    payload,
                    ..Step::default()
                }
            }
        }
    }
}

/// Under `dfs.namenode.send.qop.enabled` a block token names a level, which replaces the
/// DataNode's own. In both of a token's layouts it comes last, after its length.
fn dictated_quality(token: &Token) -> Option<&'static str> {
    ["auth", "auth-int", "auth-conf"]
        .into_iter()
        .find(|quality| {
            let rest = token.identifier().strip_suffix(quality.as_bytes());
            rest.is_some_and(|rest| rest.ends_with(&[quality.len() as u8]))
        })
}

fn exchange(stream: &mut BufReader<TcpStream>, step: &Step) -> io::Result<Vec<u8>> {
    stream
        .get_mut()
        .write_all(&step.encode_length_delimited_to_vec())?;
    let mut prefix = Vec::new();
    for byte in stream.by_ref().bytes().take(4) {
        prefix.push(byte?);
        if prefix.last() < Some(&0x80) {
            break;
        }
    }
    let length = prost::decode_length_delimiter(&prefix[..]).ok();
    let length = length.filter(|&length| length <= MAX_MESSAGE_LEN);
    let mut bytes =
        vec![0; length.ok_or_else(|| io::Error::other("it does not answer with SASL"))?];
    stream.read_exact(&mut bytes)?;
    match Step::decode(&bytes[..]).map_err(io::Error::other)? {
        Step {
            status: 0, payload, ..
        } => Ok(payload),
        Step { error, .. } => Err(io::Error::other(error)),
    }
}
