//! Hadoop's user identity, access lists, credentials and shuffle keys.
//!
//! - A [`User`] is Hadoop's `UserGroupInformation` as a plain value. There is no current user:
//!   pass the one to act as, and one process can be many.
//! - [`Credentials`] hold a user's or a job's [`Token`]s and secret keys, and are read from and
//!   written to Hadoop's token files.
//! - An [`Acl`] says which users may do something; [`AuthToLocal`] shortens principal names.
//! - A [`ShuffleKey`] signs requests for map output, and a [`SpillKey`] encrypts it on disk.
//!
//! ```
//! use howdah_conf::{Configuration, Environment};
//! use howdah_security::{Acl, Credentials, Token, TokenFileFormat, User};
//!
//! let environment = Environment::new()
//!     .with_var("HADOOP_USER_NAME", "oozie/gateway@EXAMPLE.COM")
//!     .with_var("HADOOP_PROXY_USER", "alice");
//! let user = User::login(&Configuration::with_defaults().with_environment(environment))?;
//! assert_eq!(user.name(), "alice");
//! assert_eq!(user.real_user().unwrap().short_name(), "oozie");
//! assert!(Acl::parse("alice,bob").allows(&user)?);
//!
//! let mut credentials = Credentials::new();
//! credentials.add_token("nn:8020", Token::new(b"id", b"password", "EXAMPLE", "nn:8020"));
//! let file = credentials.to_bytes(TokenFileFormat::Writable);
//! let read = Credentials::from_bytes("example", &file)?;
//! assert!(read.select_token("EXAMPLE", "nn:8020").is_some());
//! # Ok::<(), howdah_security::Error>(())
//! ```
//!
//! Secrets are left out of `Debug` and of errors, and are wiped when the value holding them is
//! dropped. Only a [`Kerberos`] login uses the network or starts a process; it loads the system's
//! Kerberos library when it is first needed.

mod acl;
mod auth_to_local;
mod credentials;
mod error;
mod groups;
mod identifier;
mod kerberos;
mod login;
mod secret;
mod shuffle_key;
mod spill_key;
mod token;
mod token_file;
mod user;

pub use acl::Acl;
pub use auth_to_local::{AuthToLocal, Mechanism};
pub use credentials::Credentials;
pub use error::{Error, Result};
pub use howdah_conf as conf;
pub use identifier::{Delegation, TokenIdentifier};
pub use kerberos::{Kerberos, KerberosSession};
pub use login::{is_secure, principal_at, remove_token_settings};
pub use shuffle_key::ShuffleKey;
pub use spill_key::{Opener, Sealer, SpillKey};
pub use token::Token;
pub use token_file::TokenFileFormat;
pub use user::User;
