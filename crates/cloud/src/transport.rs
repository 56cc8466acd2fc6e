//! HTTP clients.

use std::sync::Arc;
use std::time::Duration;

use howdah_fs::Result;
use object_store::ClientOptions;
use object_store::client::{HttpClient, HttpConnector};
use reqwest::{ClientBuilder, Proxy, redirect};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::settings::Settings;

/// Where there is no metadata service, nothing answers at all.
const METADATA_CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
/// S3A raises shorter ones to this, so site files that hold them work there.
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(15);

/// Hands `object_store` a client of ours. Its own would need a process-wide choice of cryptography.
#[derive(Clone, Debug)]
pub(crate) struct Transport(pub(crate) HttpClient);

impl HttpConnector for Transport {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(self.0.clone())
    }
}

impl Transport {
    /// A client for S3 or the token service. Unless `is_secure`, it loads no certificates and trusts none.
    pub(crate) fn for_service(settings: &Settings<'_>, is_secure: bool) -> Result<Self> {
        let patience = timeout(settings, "connection.establish.timeout", 30)?;
        let mut client = builder(settings, is_secure)?.connect_timeout(patience);
        if let Some(proxy) = proxy(settings)? {
            client = client.proxy(proxy);
        }
        Self::build(settings, client)
    }

    /// A client for a credentials service on this machine, which must not be asked through a proxy.
    pub(crate) fn for_metadata(settings: &Settings<'_>) -> Result<Self> {
        let client = builder(settings, false)?.no_proxy();
        Self::build(settings, client.connect_timeout(METADATA_CONNECT_TIMEOUT))
    }

    fn build(settings: &Settings<'_>, client: ClientBuilder) -> Result<Self> {
        let client = client.build().map_err(|error| settings.unusable(error))?;
        Ok(Self(HttpClient::new(client)))
    }
}

fn builder(settings: &Settings<'_>, is_secure: bool) -> Result<ClientBuilder> {
    let tls = tls(is_secure).map_err(|error| settings.unusable(error))?;
    Ok(ClientBuilder::new()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("howdah/", env!("CARGO_PKG_VERSION")))
        .read_timeout(timeout(settings, "connection.timeout", 200)?)
        // A signature is for one host, and a request may carry an encryption key.
        .redirect(redirect::Policy::none())
        .http1_only())
}

fn timeout(settings: &Settings<'_>, name: &str, default_seconds: u64) -> Result<Duration> {
    let chosen = settings.duration(name, Duration::from_secs(default_seconds))?;
    Ok(chosen.max(SHORTEST_TIMEOUT))
}

fn tls(is_secure: bool) -> Result<ClientConfig, rustls::Error> {
    #[allow(
        deprecated,
        reason = "the provider that rustls prefers is a second C library beside ring"
    )]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ClientConfig::builder_with_provider(cryptography).with_safe_default_protocol_versions()?;
    let config = if is_secure {
        config.with_platform_verifier()?
    } else {
        config.with_root_certificates(RootCertStore::empty())
    };
    Ok(config.with_no_client_auth())
}

fn proxy(settings: &Settings<'_>) -> Result<Option<Proxy>> {
    let Some(host) = settings.text("proxy.host")? else {
        return Ok(None);
    };
    let scheme = if settings.flag("proxy.ssl.enabled", false)? {
        "https"
    } else {
        "http"
    };
    let port = settings.text("proxy.port")?.map(|port| format!(":{port}"));
    let proxy =
        Proxy::all(format!("{scheme}://{host}{}", port.unwrap_or_default())).map_err(|_| {
            settings.invalid(
                "proxy.host",
                "a host's name, with its port in fs.s3a.proxy.port",
            )
        })?;
    match (
        settings.secret(&["proxy.username"])?,
        settings.secret(&["proxy.password"])?,
    ) {
        (None, None) => Ok(Some(proxy)),
        (Some(user), Some(password)) => Ok(Some(proxy.basic_auth(&user, &password))),
        _ => Err(settings.unusable("fs.s3a.proxy.username and fs.s3a.proxy.password go together")),
    }
}
