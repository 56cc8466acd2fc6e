//! Keys for an assumed role, from the token service.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use http::Request;
use object_store::CredentialProvider;
use object_store::aws::{AwsAuthorizer, AwsCredential, AwsCredentialProvider};
use object_store::client::{HttpClient, HttpRequestBody};
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::requests::{exchange, parse, succeeded};

#[derive(Debug)]
pub(crate) struct AssumedRole {
    pub(crate) client: HttpClient,
    pub(crate) holder: AwsCredentialProvider,
    pub(crate) url: String,
    pub(crate) region: String,
    pub(crate) lifetime: Duration,
    /// The keys in use, and when they were asked for.
    pub(crate) current: Mutex<Option<(Arc<AwsCredential>, Instant)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Answer {
    assume_role_result: Grant,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Grant {
    credentials: Keys,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Keys {
    access_key_id: String,
    secret_access_key: String,
    session_token: String,
}

impl AssumedRole {
    async fn assume(&self, holder: &AwsCredential) -> io::Result<AwsCredential> {
        let request = Request::get(&self.url).body(HttpRequestBody::empty());
        let request = request.map_err(io::Error::other)?;
        let signer = AwsAuthorizer::new(holder, "sts", &self.region);
        let answer = succeeded(exchange(&self.client, request, Some(signer)).await?)?;
        let keys = parse::<Answer>(answer.body())?
            .assume_role_result
            .credentials;
        Ok(AwsCredential {
            key_id: keys.access_key_id,
            secret_key: keys.secret_access_key,
            token: Some(keys.session_token),
        })
    }
}

#[async_trait]
impl CredentialProvider for AssumedRole {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut current = self.current.lock().await;
        // Renewed early, since a request keeps its signature while it is retried.
        if let Some((keys, _)) = current
            .as_ref()
            .filter(|(_, asked)| asked.elapsed() < self.lifetime / 2)
        {
            return Ok(Arc::clone(keys));
        }
        let asked = Instant::now();
        let keys = self.assume(&*self.holder.get_credential().await?).await;
        let keys = keys.map_err(|error| object_store::Error::Generic {
            store: "STS",
            source: error.into(),
        })?;
        Ok(Arc::clone(&current.insert((Arc::new(keys), asked)).0))
    }
}
