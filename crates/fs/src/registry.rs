use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use howdah_conf::Configuration;
use howdah_security::User;

use crate::{Error, FileStatus, FileSystem, FileSystemExt, LocalFileSystem, Path, Result};

const DEFAULT_FS_KEY: &str = "fs.defaultFS";

type Factory = dyn Fn(&Path, &Configuration, &User) -> Result<Arc<dyn FileSystem>> + Send + Sync;

/// The kinds of store that a program can reach, by scheme. The default has `file` alone.
#[derive(Clone)]
pub struct FileSystemRegistry {
    factories: BTreeMap<String, Arc<Factory>>,
}

impl FileSystemRegistry {
    /// Serves `scheme` with `factory`, in place of any earlier one. The factory is given the root of the
    /// store wanted, such as `hdfs://nn:8020/`, whose authority may be absent.
    pub fn register(
        &mut self,
        scheme: &str,
        factory: impl Fn(&Path, &Configuration, &User) -> Result<Arc<dyn FileSystem>>
        + Send
        + Sync
        + 'static,
    ) -> &mut Self {
        self.factories
            .insert(scheme.to_ascii_lowercase(), Arc::new(factory));
        self
    }

    /// Serves the scheme of `file_system`'s root with that one instance, for every user.
    pub fn mount(&mut self, file_system: Arc<dyn FileSystem>) -> &mut Self {
        let scheme = file_system.root().scheme().unwrap_or_default().to_owned();
        self.register(&scheme, move |_, _, _| Ok(Arc::clone(&file_system)))
    }
}

impl Default for FileSystemRegistry {
    fn default() -> Self {
        let mut registry = Self {
            factories: BTreeMap::new(),
        };
        registry.register("file", |_, conf, _| {
            Ok(Arc::new(LocalFileSystem::new(conf)?))
        });
        registry
    }
}

impl fmt::Debug for FileSystemRegistry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.factories.keys()).finish()
    }
}

/// Every store that one user can reach under one configuration.
///
/// Each store is connected on first use and kept. Clones are cheap and share those connections.
#[derive(Clone)]
pub struct FileSystems(Arc<Shared>);

struct Shared {
    registry: FileSystemRegistry,
    conf: Configuration,
    user: User,
    /// Keyed by the root that was asked for.
    connected: Mutex<Vec<(Path, Arc<dyn FileSystem>)>>,
}

impl FileSystems {
    /// Binds `registry` to a configuration and a user.
    pub fn new(registry: FileSystemRegistry, conf: Configuration, user: User) -> Self {
        Self(Arc::new(Shared {
            registry,
            conf,
            user,
            connected: Mutex::default(),
        }))
    }

    /// The same for the user that Hadoop would log in: see [`User::login`].
    pub fn login(registry: FileSystemRegistry, conf: &Configuration) -> Result<Self> {
        Ok(Self::new(registry, conf.clone(), User::login(conf)?))
    }

    /// The registry, to bind to another configuration or user.
    pub fn registry(&self) -> &FileSystemRegistry {
        &self.0.registry
    }

    /// The store that holds `path`: the one it names, else `fs.defaultFS`.
    pub fn get(&self, path: &Path) -> Result<Arc<dyn FileSystem>> {
        if path.scheme().is_some() && (path.authority().is_some() || path.to_local().is_some()) {
            return self.connect(path);
        }
        let default = self.default_root()?;
        match path.scheme().zip(default.scheme()) {
            Some((scheme, default_scheme)) if !scheme.eq_ignore_ascii_case(default_scheme) => {
                self.connect(path)
            }
            _ => self.connect(&default),
        }
    }

    /// The store that `fs.defaultFS` names.
    pub fn default_file_system(&self) -> Result<Arc<dyn FileSystem>> {
        self.connect(&self.default_root()?)
    }

    /// The store for `file:` paths.
    pub fn local(&self) -> Result<Arc<dyn FileSystem>> {
        self.connect(&LocalFileSystem::root_path())
    }

    /// The absolute form of `path`, with its store's scheme and authority.
    pub fn qualify(&self, path: &Path) -> Result<Path> {
        self.get(path)?.qualify(path)
    }

    /// Does [`FileSystemExt::glob`] on the store that holds `pattern`.
    pub fn glob(&self, pattern: &Path) -> Result<Option<Vec<FileStatus>>> {
        self.get(pattern)?.glob(pattern)
    }

    fn default_root(&self) -> Result<Path> {
        let Some(value) = self.0.conf.get(DEFAULT_FS_KEY)? else {
            return Ok(LocalFileSystem::root_path());
        };
        // `local` and a bare `host:port` are old spellings that Hadoop still takes.
        let root = match value.trim() {
            "local" => Ok(LocalFileSystem::root_path()),
            address if !address.is_empty() && !address.contains('/') => {
                Path::new(format!("hdfs://{address}"))
            }
            uri => Path::new(uri),
        };
        root.ok()
            .filter(|root| root.scheme().is_some())
            .ok_or_else(|| {
                self.0
                    .conf
                    .invalid(
                        DEFAULT_FS_KEY,
                        "a URI with a scheme, such as file:/// or hdfs://namenode:8020",
                    )
                    .into()
            })
    }

    fn connect(&self, path: &Path) -> Result<Arc<dyn FileSystem>> {
        let Shared {
            registry,
            conf,
            user,
            connected,
        } = &*self.0;
        let mut connected = connected.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, file_system)) = connected
            .iter()
            .find(|(root, _)| root.is_on_same_store(path))
        {
            return Ok(Arc::clone(file_system));
        }
        let scheme = path.scheme().unwrap_or_default().to_ascii_lowercase();
        let Some(factory) = registry.factories.get(&scheme) else {
            let known = Vec::from_iter(registry.factories.keys().map(String::as_str)).join(", ");
            return Err(Error::UnknownScheme {
                scheme,
                path: path.clone(),
                known,
            });
        };
        let root = path.with_path(b"/");
        let file_system = factory(&root, conf, user)?;
        connected.push((root, Arc::clone(&file_system)));
        Ok(file_system)
    }
}

impl fmt::Debug for FileSystems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileSystems")
            .field("registry", &self.0.registry)
            .field("user", &self.0.user.name())
            .finish_non_exhaustive()
    }
}
