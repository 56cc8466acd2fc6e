//! From a bucket's settings to `object_store`'s.

use std::io;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use howdah_fs::{Error, Path, Result};
use http::{HeaderMap, Request};
use object_store::aws::{
    AmazonS3, AmazonS3Builder, AmazonS3ConfigKey, AwsCredentialProvider, Checksum, S3ConditionalPut,
};
use object_store::client::{HttpClient, HttpRequestBody};
use object_store::{BackoffConfig, ClientOptions, RetryConfig, StaticCredentialProvider};

use crate::error::{from_store, innermost};
use crate::retry::{Budget, Retrying};
use crate::role::AssumedRole;
use crate::settings::{Encryption, Endpoint, Identity, Settings};
use crate::transport::Transport;

/// Few, so that a machine with no metadata service soon hears that it has no credentials.
const CREDENTIAL_RETRIES: usize = 2;

/// Where one bucket is, and how to ask it for things.
pub(crate) struct Connection {
    root: Path,
    pub(crate) url: String,
    pub(crate) region: String,
    /// `None` for anonymous requests.
    pub(crate) credentials: Option<AwsCredentialProvider>,
    /// Where the credentials are fetched from, if they are.
    credential_source: Option<&'static str>,
    pub(crate) requester_pays: bool,
    pub(crate) encryption: Encryption,
    /// What is sent with the bytes of each upload, and kept with the object.
    pub(crate) checksum: Option<Checksum>,
    pub(crate) transport: Transport,
    pub(crate) on_failure: Budget,
}

impl Connection {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        let (mut endpoint, encryption) = (Endpoint::new(settings)?, Encryption::new(settings)?);
        let identity = Identity::new(settings)?;
        let credential_source = match &identity {
            Identity::Anonymous | Identity::Keys(_) => None,
            Identity::Fetched { source, .. } => Some(*source),
            Identity::Role(_) => Some("the role in fs.s3a.assumed.role.arn"),
        };
        let transport = || Transport::for_service(settings, endpoint.is_secure());
        let lasting = transport()?;
        if endpoint.is_region_a_guess {
            // A client of its own, since its connections end with the runtime that asks.
            let client = Retrying::around(transport()?.0, settings)?;
            let region = ask_region(&client, &endpoint.bucket_url());
            let region =
                region.map_err(|error| Error::io("find the region of", &settings.root, error))?;
            endpoint.region = region.unwrap_or(endpoint.region);
        }
        Ok(Self {
            root: settings.root.clone(),
            url: endpoint.bucket_url(),
            credentials: provider(identity, settings, &endpoint.region)?,
            region: endpoint.region,
            credential_source,
            requester_pays: settings.flag("requester.pays.enabled", false)?,
            encryption,
            checksum: settings.checksum()?,
            transport: lasting,
            on_failure: Budget::on_failure(settings)?,
        })
    }

    pub(crate) fn bucket(&self) -> &str {
        self.root.authority().unwrap_or_default()
    }

    /// Fetches the credentials now, so that a failure can say what they are.
    pub(crate) async fn check_credentials(&self) -> Result<()> {
        if let Some((provider, source)) = self.credentials.as_ref().zip(self.credential_source)
            && let Err(error) = provider.get_credential().await
        {
            let reason = format!(
                "no credentials came from {source}: {}; fs.s3a.aws.credentials.provider chooses their source, \
                 and by default fs.s3a.access.key and fs.s3a.secret.key come first",
                from_store(error)
            );
            let error = io::Error::new(io::ErrorKind::PermissionDenied, reason);
            return Err(Error::io("connect to", &self.root, error));
        }
        Ok(())
    }

    /// A store that does its own retrying.
    pub(crate) fn into_store(self) -> Result<AmazonS3> {
        let Budget { retries, pause } = self.on_failure;
        let backoff = BackoffConfig {
            init_backoff: pause.max(BackoffConfig::default().init_backoff),
            ..BackoffConfig::default()
        };
        self.store(
            RetryConfig {
                backoff,
                ..retries_up_to(retries)
            },
            HeaderMap::new(),
        )
    }

    /// A store that adds `headers` to every request.
    pub(crate) fn store(&self, retry: RetryConfig, headers: HeaderMap) -> Result<AmazonS3> {
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(self.bucket())
            // This takes the endpoint as it is, wherever the bucket's name is in it.
            .with_virtual_hosted_style_request(true)
            .with_endpoint(&self.url)
            .with_region(&self.region)
            .with_request_payer(self.requester_pays)
            .with_conditional_put(S3ConditionalPut::ETagMatch)
            .with_client_options(ClientOptions::new().with_default_headers(headers))
            .with_http_connector(self.transport.clone())
            .with_retry(retry);
        builder = match &self.credentials {
            Some(credentials) => builder.with_credentials(Arc::clone(credentials)),
            // Empty keys, or `object_store` would stand ready to ask the metadata service for some.
            None => builder
                .with_skip_signature(true)
                .with_access_key_id("")
                .with_secret_access_key(""),
        };
        if let Some(checksum) = self.checksum {
            builder = builder.with_checksum_algorithm(checksum);
        }
        let failed = |error| Error::io("connect to", &self.root, from_store(error));
        match &self.encryption {
            Encryption::Unset => {}
            Encryption::CustomerKey(key) => {
                builder = builder.with_ssec_encryption(STANDARD.encode(key))
            }
            Encryption::Managed { algorithm, kms_key } => {
                if let Some(key) = kms_key {
                    builder = builder.with_sse_kms_encryption(key);
                }
                let setting = "aws_server_side_encryption".parse().map_err(failed)?;
                builder = builder.with_config(setting, *algorithm);
            }
        }
        builder.build().map_err(failed)
    }
}

pub(crate) fn retries_up_to(max_retries: usize) -> RetryConfig {
    RetryConfig {
        max_retries,
        ..RetryConfig::default()
    }
}

fn provider(
    identity: Identity,
    settings: &Settings<'_>,
    region: &str,
) -> Result<Option<AwsCredentialProvider>> {
    Ok(Some(match identity {
        Identity::Anonymous => return Ok(None),
        Identity::Keys(keys) => Arc::new(StaticCredentialProvider::new(keys)),
        Identity::Fetched {
            settings: options, ..
        } => {
            let transport = if options
                .iter()
                .any(|(key, _)| *key == AmazonS3ConfigKey::RoleArn)
            {
                Transport::for_service(settings, true)?
            } else {
                Transport::for_metadata(settings)?
            };
            // `object_store` offers these providers only as part of a store.
            let builder = AmazonS3Builder::new()
                .with_bucket_name(settings.bucket)
                .with_region(region)
                .with_http_connector(transport)
                .with_retry(retries_up_to(CREDENTIAL_RETRIES));
            let builder = options.into_iter().fold(builder, |builder, (key, value)| {
                builder.with_config(key, value)
            });
            Arc::clone(
                builder
                    .build()
                    .map_err(|error| settings.unusable(error))?
                    .credentials(),
            )
        }
        Identity::Role(role) => {
            let transport = Transport::for_service(settings, role.url.scheme() == "https")?;
            let holder = provider(role.holder, settings, region)?;
            Arc::new(AssumedRole {
                client: Retrying::around(transport.0, settings)?,
                holder: holder
                    .ok_or_else(|| settings.unusable("a role cannot be assumed anonymously"))?,
                url: role.url.into(),
                region: role.region,
                lifetime: role.lifetime,
                current: Default::default(),
            })
        }
    }))
}

/// Any region of AWS tells anyone where a bucket is. `None` if there is no such bucket.
fn ask_region(client: &HttpClient, bucket_url: &str) -> io::Result<Option<String>> {
    let ask = || {
        let request = Request::head(bucket_url).body(HttpRequestBody::empty());
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let answer = runtime.block_on(client.execute(request.map_err(io::Error::other)?));
        let answer = answer.map_err(|error| io::Error::other(innermost(&error)))?;
        let region = answer
            .headers()
            .get("x-amz-bucket-region")
            .and_then(|region| region.to_str().ok());
        // It becomes part of a host's name.
        let is_plain = |region: &&str| {
            region
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        Ok(region.filter(is_plain).map(str::to_owned))
    };
    // On a thread of its own, since the caller's may be inside a runtime.
    std::thread::scope(|scope| scope.spawn(ask).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;
    use crate::settings::tests::with;

    #[test]
    fn a_redirect_names_the_region() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/logs", server.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut caller, _) = server.accept().unwrap();
            BufReader::new(&caller)
                .lines()
                .find(|line| line.as_ref().unwrap().is_empty());
            let answer =
                b"HTTP/1.1 301 Moved Permanently\r\nx-amz-bucket-region: ap-south-1\r\n\r\n";
            caller.write_all(answer).unwrap();
        });
        let client = with(&[], Transport::for_metadata).unwrap().0;
        assert_eq!(ask_region(&client, &url).unwrap().unwrap(), "ap-south-1");
    }
}
