//! The messages of `RpcHeader.proto`, `IpcConnectionContext.proto` and `ProtobufRpcEngine2.proto`,
//! with the fields that a client needs.

use prost::{Enumeration, Message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
pub(crate) enum Kind {
    Writable = 1,
    Protobuf = 2,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct RequestHeader {
    #[prost(enumeration = "Kind", required, tag = "1")]
    pub kind: i32,
    /// Always 0: the whole call is in this packet.
    #[prost(int32, required, tag = "2")]
    pub operation: i32,
    #[prost(sint32, required, tag = "3")]
    pub call_id: i32,
    #[prost(bytes, required, tag = "4")]
    pub client_id: Vec<u8>,
    #[prost(sint32, required, tag = "5")]
    pub retry_count: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
pub(crate) enum Status {
    Success = 0,
    Error = 1,
    /// The server closes the connection after this reply.
    Fatal = 2,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ResponseHeader {
    #[prost(uint32, required, tag = "1")]
    pub call_id: u32,
    #[prost(enumeration = "Status", required, tag = "2")]
    pub status: i32,
    #[prost(string, tag = "4")]
    pub exception_class: String,
    #[prost(string, tag = "5")]
    pub error_message: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct MethodHeader {
    #[prost(string, required, tag = "1")]
    pub method: String,
    #[prost(string, required, tag = "2")]
    pub protocol: String,
    #[prost(uint64, required, tag = "3")]
    pub version: u64,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ConnectionContext {
    #[prost(message, optional, tag = "2")]
    pub user: Option<UserInformation>,
    #[prost(string, required, tag = "3")]
    pub protocol: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct UserInformation {
    #[prost(string, required, tag = "1")]
    pub effective: String,
    #[prost(string, optional, tag = "2")]
    pub real: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
pub(crate) enum SaslState {
    Success = 0,
    Negotiate = 1,
    Initiate = 2,
    Challenge = 3,
    Response = 4,
    Wrap = 5,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Sasl {
    #[prost(enumeration = "SaslState", required, tag = "2")]
    pub state: i32,
    #[prost(bytes, optional, tag = "3")]
    pub token: Option<Vec<u8>>,
    #[prost(message, repeated, tag = "4")]
    pub offers: Vec<SaslOffer>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct SaslOffer {
    #[prost(string, required, tag = "1")]
    pub method: String,
    #[prost(string, required, tag = "2")]
    pub mechanism: String,
    #[prost(string, optional, tag = "3")]
    pub protocol: Option<String>,
    #[prost(string, optional, tag = "4")]
    pub server_id: Option<String>,
    #[prost(bytes, optional, tag = "5")]
    pub challenge: Option<Vec<u8>>,
}
