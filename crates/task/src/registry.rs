use std::collections::BTreeMap;

use howdah_conf::Configuration;

use crate::error::catch_panic;
use crate::{Definition, Result};

/// Builds a job's code from its configuration.
///
/// It is a plain function so that it can capture nothing: a task in another process, on another
/// machine, must be able to build the same job.
pub type Define = fn(&Configuration) -> Result<Definition>;

/// The jobs that a program holds, by name. Every runner finds a job's code here.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    definitions: BTreeMap<String, Define>,
}

impl Registry {
    /// The key under which a job's configuration names its definition.
    pub const KEY: &str = "howdah.job.definition";

    /// An empty registry.
    pub fn new() -> Registry {
        Registry::default()
    }

    /// Adds a definition, replacing any other of that name.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, define: Define) -> Registry {
        self.definitions.insert(name.into(), define);
        self
    }

    /// The names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.definitions.keys().map(String::as_str)
    }

    /// Builds the definition that `conf` names under [`Registry::KEY`].
    pub fn build(&self, conf: &Configuration) -> Result<Definition> {
        let Some(name) = conf.get(Self::KEY)? else {
            return Err(format!(
                "{} is not set: this is not a howdah job, and Java jobs run only on YARN",
                Self::KEY
            )
            .into());
        };
        let Some(define) = self.definitions.get(&*name) else {
            let known: Vec<_> = self.names().collect();
            return Err(format!(
                "this program has no job named `{name}`; it has: {}",
                known.join(", ")
            )
            .into());
        };
        catch_panic(|| define(conf))
    }
}
