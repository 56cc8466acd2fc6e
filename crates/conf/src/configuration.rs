use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use crate::defaults::Defaults;
use crate::layers::Layers;
use crate::parse::trim;
use crate::resource::Contents;
use crate::{Environment, Error, Notice, NoticeKind, Origin, Resource, Result, Setting, xml};

/// Layers of settings: resources in the order added, and above them all the values set in code.
///
/// A later resource overrides an earlier one unless the key is `final`. As in Hadoop, `final` does
/// not bind [`set`](Self::set). Keys are trimmed, and a deprecated key stands for its replacement.
/// Clones share their storage until one is changed. `Debug` masks secrets.
#[derive(Clone)]
pub struct Configuration {
    layers: Arc<Layers>,
    environment: Environment,
}

impl Configuration {
    /// An empty configuration, which expands variables against this process's environment.
    pub fn new() -> Self {
        Self {
            layers: Arc::default(),
            environment: Environment::from_process(),
        }
    }

    /// Hadoop's core, MapReduce and YARN defaults, and no site file.
    pub fn with_defaults() -> Self {
        let mut conf = Self::new();
        for defaults in [Defaults::CORE, Defaults::MAPRED, Defaults::YARN] {
            conf.add_defaults(defaults);
        }
        conf
    }

    /// What a Hadoop client sees: the defaults and then the site file, for core, mapred, yarn and
    /// hdfs in turn, from [`Environment::conf_dir`].
    ///
    /// Site files are optional, but a `HADOOP_CONF_DIR` that is not a directory is an error: the
    /// job would otherwise run on the wrong machine.
    pub fn load(environment: &Environment) -> Result<Self> {
        let directory = environment.conf_dir();
        if let Some(named) = environment
            .var("HADOOP_CONF_DIR")
            .filter(|named| !named.is_empty())
        {
            std::fs::read_dir(named).map_err(|source| Error::Read {
                path: format!("directory {named} (HADOOP_CONF_DIR)").into(),
                source,
            })?;
        }
        let mut conf = Self {
            layers: Arc::default(),
            environment: environment.clone(),
        };
        for (defaults, site_file) in [
            (Some(Defaults::CORE), "core-site.xml"),
            (None, "hadoop-site.xml"),
            (Some(Defaults::MAPRED), "mapred-site.xml"),
            (Some(Defaults::YARN), "yarn-site.xml"),
            (None, "hdfs-site.xml"),
        ] {
            if let Some(defaults) = defaults {
                conf.add_defaults(defaults);
            }
            if let Some(directory) = &directory {
                conf.add_site_file(&directory.join(site_file))?;
            }
        }
        Ok(conf)
    }

    /// The settings of one document, such as a `job.xml`, without the defaults.
    pub fn from_xml(name: &str, bytes: &[u8]) -> Result<Self> {
        let mut conf = Self::new();
        conf.add(Resource::xml(name, bytes))?;
        Ok(conf)
    }

    /// This configuration, expanding variables against another environment.
    #[must_use]
    pub fn with_environment(self, environment: Environment) -> Self {
        Self {
            environment,
            ..self
        }
    }

    /// The environment variables and system properties that go with this configuration.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Reads a local XML file as the next layer. A missing file is an error.
    pub fn add_resource(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.add(Resource::file(path.as_ref()))
    }

    /// Reads a resource as the next layer. After an error the configuration is unchanged.
    pub fn add(&mut self, resource: Resource) -> Result<()> {
        let contents = resource.read(&self.environment)?;
        Arc::make_mut(&mut self.layers).push(resource, contents);
        Ok(())
    }

    /// Reads every resource again. Values set in code stay; unset keys come back.
    pub fn reload(&mut self) -> Result<()> {
        let old = &self.layers;
        let set_in_code = old
            .in_force
            .iter()
            .filter(|(key, _)| old.set_in_code.contains(&***key));
        let mut layers = Layers {
            in_force: set_in_code
                .map(|(key, setting)| (key.clone(), setting.clone()))
                .collect(),
            set_in_code: old.set_in_code.clone(),
            deprecations: old.deprecations.clone(),
            ..Layers::default()
        };
        for (resource, _) in &old.resources {
            layers.push(resource.clone(), resource.read(&self.environment)?);
        }
        self.layers = Arc::new(layers);
        Ok(())
    }

    fn add_defaults(&mut self, defaults: Defaults) {
        let contents = Contents {
            settings: defaults.settings(),
            notices: Vec::new(),
        };
        Arc::make_mut(&mut self.layers).push(Resource::defaults(defaults), contents);
    }

    fn add_site_file(&mut self, path: &Path) -> Result<()> {
        // A link to nowhere is a site file that its owner believes in, so it is not skipped.
        let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory];
        if path
            .symlink_metadata()
            .is_err_and(|error| absent.contains(&error.kind()))
        {
            return Ok(());
        }
        if path.ends_with("hadoop-site.xml") {
            let notice = Notice {
                kind: NoticeKind::Deprecated,
                origin: Origin::named(path.to_string_lossy()),
                message: "this file is deprecated; move its properties to core-site.xml, \
                          mapred-site.xml and hdfs-site.xml"
                    .to_owned(),
            };
            tracing::warn!("{notice}");
            Arc::make_mut(&mut self.layers).notices.push(notice);
        }
        self.add_resource(path)
    }

    /// Sets a value, above every resource, whether added before or after.
    pub fn set(&mut self, key: &str, value: impl Display) {
        let origin = Origin::named("programmatically");
        Arc::make_mut(&mut self.layers).set(trim(key), value.to_string(), origin);
    }

    /// Sets a value that a user gave, naming where for error messages: `"the command line"`.
    pub fn set_from(&mut self, key: &str, value: impl Display, origin: &str) {
        let (key, origin) = (trim(key), Origin::named(origin));
        let layers = Arc::make_mut(&mut self.layers);
        if layers.deprecations.is_deprecated(key) {
            layers.note_deprecated(key, &origin);
        }
        layers.set(key, value.to_string(), origin);
    }

    /// Sets a value unless the key has one, a default included.
    pub fn set_if_unset(&mut self, key: &str, value: impl Display) {
        if !self.contains(key) {
            self.set(key, value);
        }
    }

    /// Removes a key's value, under its old and new names.
    pub fn unset(&mut self, key: &str) {
        let layers = Arc::make_mut(&mut self.layers);
        for current in layers.deprecations.current_group(trim(key)) {
            for name in layers
                .deprecations
                .predecessors(&current)
                .chain([current.as_str()])
            {
                layers.in_force.remove(name);
                layers.set_in_code.remove(name);
            }
        }
    }

    /// Declares that `new` keys replace `old`, in this configuration and its later clones.
    pub fn deprecate(&mut self, old: &str, new: &[&str]) {
        let layers = Arc::make_mut(&mut self.layers);
        layers.deprecations.add(old, new);
        let Some(setting) = layers.in_force.remove(old) else {
            return;
        };
        let set_in_code = layers.set_in_code.remove(old);
        for key in layers.deprecations.current_group(old) {
            if !layers.in_force.contains_key(&*key) {
                layers.set_in_code.extend(set_in_code.then(|| key.clone()));
                layers.in_force.insert(key.into(), setting.clone());
            }
        }
    }

    /// The keys that replace a deprecated one; none if it is current.
    pub fn replacements(&self, key: &str) -> Vec<&str> {
        self.layers.deprecations.replacements(trim(key)).collect()
    }

    /// The deprecated names of a current key.
    pub fn deprecated_names(&self, key: &str) -> Vec<&str> {
        self.layers.deprecations.predecessors(trim(key)).collect()
    }

    /// The setting in force for a key.
    pub fn setting(&self, key: &str) -> Option<&Setting> {
        let (key, layers) = (trim(key), &*self.layers);
        // An old name is stored only while it agrees with the new one, so a hit is always right.
        let setting = layers.in_force.get(key);
        setting
            .or_else(|| layers.in_force.get(layers.deprecations.current(key)))
            .map(Arc::as_ref)
    }

    /// A key's value, with its `${variables}` unexpanded.
    pub fn get_raw(&self, key: &str) -> Option<&str> {
        self.setting(key)?.value()
    }

    /// Whether a key has a value.
    pub fn contains(&self, key: &str) -> bool {
        self.setting(key).is_some()
    }

    /// Where a key's value was given.
    pub fn origin(&self, key: &str) -> Option<&Origin> {
        self.setting(key).map(Setting::origin)
    }

    /// Whether a key's value comes from the built-in defaults, here or before it went through a
    /// `job.xml`. False for a key that somebody set to the same value, and for an unset one.
    pub fn is_default(&self, key: &str) -> bool {
        let names = [
            Defaults::CORE.name,
            Defaults::MAPRED.name,
            Defaults::YARN.name,
        ];
        let first_source = self
            .setting(key)
            .and_then(|setting| setting.sources().next());
        first_source.is_some_and(|source| names.contains(&source))
    }

    /// The resources that a value has passed through, oldest first: `getPropertySources`.
    pub fn sources(&self, key: &str) -> Vec<&str> {
        let current = !self.layers.deprecations.is_deprecated(key);
        let setting = self.layers.in_force.get(key).filter(|_| current);
        setting.map_or_else(Vec::new, |setting| setting.sources().collect())
    }

    /// Whether a resource has made a key `final`.
    pub fn is_final(&self, key: &str) -> bool {
        self.layers
            .finals
            .contains_key(self.layers.deprecations.current(trim(key)))
    }

    /// The keys that are `final`, in order.
    pub fn final_keys(&self) -> impl Iterator<Item = &str> {
        self.layers.finals.keys().map(|key| &**key)
    }

    /// Every key with its raw value, in key order. A key set in code under a deprecated name
    /// appears under that name too.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.layers
            .in_force
            .iter()
            .filter_map(|(key, setting)| Some((&**key, setting.value()?)))
    }

    /// The number of keys that [`iter`](Self::iter) gives.
    pub fn len(&self) -> usize {
        self.layers.in_force.len()
    }

    /// Whether no key has a value.
    pub fn is_empty(&self) -> bool {
        self.layers.in_force.is_empty()
    }

    /// Every setting of every layer, lowest first, whether or not it is in force.
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        let layers = &*self.layers;
        let current = layers
            .set_in_code
            .iter()
            .filter(|key| !layers.deprecations.is_deprecated(key));
        let in_code = current.filter_map(|key| layers.in_force.get(key.as_str()));
        let in_resources = layers
            .resources
            .iter()
            .flat_map(|(_, contents)| &contents.settings);
        in_resources.chain(in_code).map(Arc::as_ref)
    }

    /// What each layer says about a key, under any of its names, lowest first.
    pub fn history(&self, key: &str) -> Vec<&Setting> {
        let deprecations = &self.layers.deprecations;
        let key = deprecations.current(trim(key));
        let names: Vec<_> = deprecations.predecessors(key).chain([key]).collect();
        self.settings()
            .filter(|setting| names.contains(&setting.key()))
            .collect()
    }

    /// The raw values of the properties that carry a `<tag>`: `getAllPropertiesByTag`.
    pub fn tagged(&self, tag: &str) -> BTreeMap<&str, &str> {
        let has_tag = |tags: &str| tags.split(',').any(|candidate| trim(candidate) == tag);
        self.settings()
            .filter(|setting| setting.tags.as_deref().is_some_and(has_tag))
            .map(|setting| (setting.key(), setting.value().unwrap_or_default()))
            .collect()
    }

    /// What loading passed over, though it looks like a mistake.
    pub fn notices(&self) -> &[Notice] {
        &self.layers.notices
    }

    /// Writes a `job.xml`, in one call of `write_all`: raw values, `final` and sources.
    ///
    /// Both Hadoop and [`from_xml`](Self::from_xml) read back every value unchanged, empty ones
    /// and control characters included. NUL, which XML cannot hold, is an error. Nothing is masked.
    pub fn write_xml(&self, mut out: impl Write) -> Result<()> {
        let layers = &*self.layers;
        let is_alias =
            |key: &str| layers.set_in_code.contains(key) && layers.deprecations.is_deprecated(key);
        let properties = (layers.in_force.iter())
            .filter(|(key, _)| !key.is_empty() && !is_alias(key))
            .map(|(key, setting)| (&**key, &**setting, layers.finals.contains_key(key)));
        out.write_all(xml::write(properties)?.as_bytes())
            .map_err(Error::Write)
    }

    pub(crate) fn is_restricted(&self) -> bool {
        self.layers
            .resources
            .iter()
            .any(|(resource, _)| resource.restricted)
    }
}

impl Default for Configuration {
    fn default() -> Self {
        Self::new()
    }
}

/// Shows the raw values that are not built-in defaults, with secrets masked.
impl fmt::Debug for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let redactor = self.redactor();
        let chosen = self.iter().filter(|(key, _)| !self.is_default(key));
        f.write_str("Configuration ")?;
        f.debug_map()
            .entries(chosen.map(|(key, value)| (key, redactor.mask(key, value))))
            .finish()
    }
}
