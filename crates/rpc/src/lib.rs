//! A blocking client for Hadoop's IPC protocol, version 9.
//!
//! A [`Client`] speaks one protocol to one service, which may have several addresses of which one
//! is active. It connects on first use, authenticates by name, token or Kerberos ticket, and
//! reconnects and fails over as needed. Messages are any [`prost::Message`]. It starts no thread
//! and no async runtime.
//!
//! ```
//! use howdah_conf::Configuration;
//! use howdah_rpc::{Client, Error};
//! use howdah_security::User;
//!
//! let client = Client::new(
//!     &Configuration::new(),
//!     &User::remote("alice")?,
//!     "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB",
//!     ["127.0.0.1:0"],
//! )?;
//! // `()` is the empty message. Nothing can listen on port 0.
//! let reply: Result<(), Error> = client.call("getClusterMetrics", &());
//! assert!(matches!(reply, Err(Error::Network { .. })));
//! # Ok::<(), Error>(())
//! ```
//!
//! Calls are signed or encrypted as `hadoop.rpc.protection` asks. A server that offers less than the
//! configuration accepts is refused, and a failure to authenticate is never retried.

mod client;
mod connection;
mod error;
mod proto;
mod sasl;
mod settings;
mod socket;
mod tokens;

pub use client::Client;
pub use error::{Error, Result};
pub use sasl::Protection;
pub use socket::connect;
pub use tokens::{TokenMessage, token_service};
