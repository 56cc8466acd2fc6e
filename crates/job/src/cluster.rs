//! Finding the provider that a configuration asks for.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{
    ClientContext, ClientProtocol, ClientProtocolProvider, Error, JobId, JobStatus, Result,
    RunningJob, keys,
};

const PROGRESS_INTERVAL: &str = "mapreduce.client.progressmonitor.pollinterval";
const COMPLETION_INTERVAL: &str = "mapreduce.client.completion.pollinterval";

/// The ways to run jobs that a program has, by name. The default has none.
#[derive(Clone, Default)]
pub struct ProviderRegistry {
    providers: BTreeMap<String, Arc<dyn ClientProtocolProvider>>,
}

impl ProviderRegistry {
    /// Adds a provider, in place of any with the same name.
    pub fn register(&mut self, provider: impl ClientProtocolProvider + 'static) -> &mut Self {
        self.providers
            .insert(provider.name().to_owned(), Arc::new(provider));
        self
    }
}

impl fmt::Debug for ProviderRegistry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.providers.keys()).finish()
    }
}

/// A connection, as one user, to whatever `mapreduce.framework.name` names.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) protocol: Arc<dyn ClientProtocol>,
    pub(crate) progress_interval: Duration,
    pub(crate) completion_interval: Duration,
}

impl Cluster {
    /// Connects through the provider that the context's configuration names.
    pub fn connect(providers: &ProviderRegistry, context: &ClientContext) -> Result<Self> {
        let conf = &context.conf;
        let name = conf
            .get_trimmed(keys::FRAMEWORK)?
            .unwrap_or_else(|| "local".to_owned());
        let Some(provider) = providers.providers.get(&name) else {
            let known: Vec<_> = providers.providers.keys().map(String::as_str).collect();
            return Err(Error::UnknownFramework {
                name,
                known: known.join(", "),
            });
        };
        let protocol = provider.connect(context)?;
        let interval = |key| -> Result<Duration> {
            let millis = match conf.is_default(key) {
                true => None,
                false => conf.get_parsed::<std::num::NonZeroU64>(key)?,
            };
            Ok(millis.map_or(protocol.poll_interval(), |millis| {
                Duration::from_millis(millis.get())
            }))
        };
        Ok(Self {
            progress_interval: interval(PROGRESS_INTERVAL)?,
            completion_interval: interval(COMPLETION_INTERVAL)?,
            protocol,
        })
    }

    /// Every job that the cluster still knows, complete or not.
    pub fn jobs(&self) -> Result<Vec<JobStatus>> {
        self.protocol.jobs()
    }

    /// A handle on a job. If there is no such job, its methods give [`Error::UnknownJob`].
    pub fn job(&self, id: JobId) -> RunningJob {
        RunningJob::new(self.clone(), id)
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").finish_non_exhaustive()
    }
}
