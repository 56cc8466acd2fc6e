//! Requests to a cluster's own web servers.

use std::sync::Arc;
use std::time::Duration;

use howdah_conf::Configuration;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::trust_store;

/// Whether a server is reached by `http` or by `https`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scheme {
    Http,
    Https,
}

impl Scheme {
    pub(crate) fn of_shuffle(conf: &Configuration) -> howdah_conf::Result<Self> {
        Ok(
            match conf.get_bool("mapreduce.shuffle.ssl.enabled", false)? {
                true => Self::Https,
                false => Self::Http,
            },
        )
    }

    /// By a setting such as `yarn.http.policy`.
    pub(crate) fn of_policy(conf: &Configuration, key: &str) -> howdah_conf::Result<Self> {
        Ok(match conf.get_trimmed(key)? {
            Some(policy) if policy.eq_ignore_ascii_case("HTTPS_ONLY") => Self::Https,
            _ => Self::Http,
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Https => "https",
        }
    }
}

/// An agent that uses no proxy, follows no redirect, and hands back a reply of any status.
/// One for `https` refuses `http`, and trusts only the site's trust store.
pub(crate) fn agent(
    conf: &Configuration,
    scheme: Scheme,
    connect_timeout: Duration,
    read_timeout: Duration,
) -> howdah_task::Result<Agent> {
    let trusted = match scheme {
        Scheme::Https => trust_store::load(conf)?,
        Scheme::Http => Vec::new(),
    };
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, and neither has Hadoop's TLS"
    )]
    let ciphers = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&trusted))
        .unversioned_rustls_crypto_provider(Arc::new(ciphers));
    let unless_zero = |timeout: Duration| Some(timeout).filter(|timeout| !timeout.is_zero());
    Ok(Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .max_idle_connections(0)
        .http_status_as_error(false)
        .https_only(scheme == Scheme::Https)
        .tls_config(tls.build())
        .timeout_connect(unless_zero(connect_timeout))
        .timeout_per_read(unless_zero(read_timeout))
        .build()
        .new_agent())
}

/// Whether a request failed because the server's certificate was refused, or it offers no TLS.
pub(crate) fn is_untrusted(error: &howdah_task::Error) -> bool {
    let tls = match error.downcast_ref() {
        Some(ureq::Error::RequireHttpsOnly(_)) => return true,
        Some(ureq::Error::Rustls(tls)) => Some(tls),
        Some(ureq::Error::Io(error)) => error.get_ref().and_then(|inner| inner.downcast_ref()),
        _ => None,
    };
    matches!(tls, Some(rustls::Error::InvalidCertificate(_)))
}
