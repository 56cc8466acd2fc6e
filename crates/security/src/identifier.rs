//! What the identifiers of Hadoop's own tokens say.

use howdah_writable::{ErrorKind, vint};
use prost::Message;

use crate::{Error, Result, Token};

/// The decoded identifier of a token.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenIdentifier {
    /// A delegation token of HDFS, WebHDFS, KMS, YARN, the job history server or Hive.
    Delegation(Delegation),
    /// The token with which the tasks of the job with this id reach its application master.
    Job(String),
}

/// Whom a delegation token speaks for, and for how long.
#[derive(Clone, PartialEq, Eq, Message)]
pub struct Delegation {
    /// The user that the bearer acts as.
    #[prost(string, tag = 1)]
    pub owner: String,
    /// Who may extend its life; empty if nobody.
    #[prost(string, tag = 2)]
    pub renewer: String,
    /// Who obtained it as a proxy for the owner; empty if the owner did.
    #[prost(string, tag = 3)]
    pub real_user: String,
    /// When it was issued, in milliseconds since 1970.
    #[prost(int64, tag = 4)]
    pub issue_date: i64,
    /// When it can no longer be renewed, in milliseconds since 1970.
    #[prost(int64, tag = 5)]
    pub max_date: i64,
    /// Its number at the issuer.
    #[prost(int32, tag = 6)]
    pub sequence_number: i32,
    /// Which of the issuer's keys made the password.
    #[prost(int32, tag = 7)]
    pub master_key_id: i32,
}

impl Token {
    /// Decodes the identifier, or gives `None` for a kind whose layout is not known.
    pub fn decode_identifier(&self) -> Result<Option<TokenIdentifier>> {
        let input = self.identifier();
        let decoded = match self.kind() {
            "HDFS_DELEGATION_TOKEN"
            | "WEBHDFS delegation"
            | "SWEBHDFS delegation"
            | "kms-dt"
            | "MR_DELEGATION_TOKEN"
            | "MAPREDUCE_DELEGATION_TOKEN"
            | "HIVE_DELEGATION_TOKEN" => read_delegation(input)
                .map(TokenIdentifier::Delegation)
                .map_err(|error| error.to_string()),
            // YARN moved to protobuf, and still reads the older layout.
            "RM_DELEGATION_TOKEN" | "TIMELINE_DELEGATION_TOKEN" => Delegation::decode(input)
                .or_else(|error| read_delegation(input).map_err(|_| error.to_string()))
                .map(TokenIdentifier::Delegation),
            "mapreduce.job" => read_job(input)
                .map(TokenIdentifier::Job)
                .map_err(|error| error.to_string()),
            _ => return Ok(None),
        };
        decoded.map(Some).map_err(|reason| Error::Corrupt {
            name: format!(
                "the identifier of the {} for {:?}",
                self.kind(),
                self.service()
            ),
            what: "token identifier",
            reason,
        })
    }
}

fn read_job(mut input: &[u8]) -> howdah_writable::Result<String> {
    let job = vint::read_str(&mut input)?;
    match input.len() {
        0 => Ok(job.into()),
        left => Err(ErrorKind::TrailingBytes(left).into()),
    }
}

fn read_delegation(mut input: &[u8]) -> howdah_writable::Result<Delegation> {
    const VERSION: u8 = 0;
    let input = &mut input;
    if input.split_off_first() != Some(&VERSION) {
        return Err(ErrorKind::Malformed("version").into());
    }
    Ok(Delegation {
        owner: vint::read_str(input)?.into(),
        renewer: vint::read_str(input)?.into(),
        real_user: vint::read_str(input)?.into(),
        issue_date: vint::read(input)?,
        max_date: vint::read(input)?,
        sequence_number: vint::read_i32(input)?,
        master_key_id: vint::read_i32(input)?,
    })
}
