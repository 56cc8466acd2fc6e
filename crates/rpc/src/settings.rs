use std::time::Duration;

use howdah_conf::Configuration;
use howdah_security::{Token, User};

use crate::Result;
use crate::proto::UserInformation;

/// Everything that a connection needs besides an address.
pub(crate) struct Settings {
    pub protocol: String,
    /// With a call id, this lets a server recognise a call that is sent twice.
    pub client_id: [u8; 16],
    pub user: UserInformation,
    pub token: Option<Token>,
    pub connect_timeout: Duration,
    pub reply_timeout: Option<Duration>,
    pub max_reply_len: u64,
}

impl Settings {
    pub(crate) fn new(conf: &Configuration, user: &User, protocol: &str) -> Result<Settings> {
        howdah_security::require_simple_authentication(conf)?;
        refuse_protection(conf)?;
        let positive = |key, default| -> Result<Option<u64>> {
            let value = u64::try_from(conf.get_i64(key, default)?).ok();
            Ok(value.filter(|&value| value > 0))
        };
        Ok(Settings {
            protocol: protocol.to_owned(),
            client_id: rand::random(),
            user: UserInformation {
                effective: user.name().to_owned(),
                real: user.real_user().map(|real| real.name().to_owned()),
            },
            token: None,
            connect_timeout: positive("ipc.client.connect.timeout", 20_000)?
                .map_or(Duration::MAX, Duration::from_millis),
            reply_timeout: positive("ipc.client.rpc-timeout.ms", 120_000)?
                .map(Duration::from_millis),
            max_reply_len: positive("ipc.maximum.response.length", 128 << 20)?.unwrap_or(u64::MAX),
        })
    }
}

/// The setting lists the levels that are acceptable, and the lowest must be among them.
fn refuse_protection(conf: &Configuration) -> Result<()> {
    const KEY: &str = "hadoop.rpc.protection";
    let levels = conf.get_unique_strings(KEY)?;
    if levels.is_empty()
        || levels
            .iter()
            .any(|level| level.eq_ignore_ascii_case("authentication"))
    {
        return Ok(());
    }
    Err(conf
        .invalid(
            KEY,
            "authentication, since howdah cannot sign or encrypt calls",
        )
        .into())
}
