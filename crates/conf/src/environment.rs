use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// What a JVM would take from its process: environment variables and system properties.
///
/// It is a value, so one process can hold configurations for several clusters, and tests need not
/// change the real environment. The default has no variables and no properties.
#[derive(Clone, Default)]
pub struct Environment {
    variables: Arc<BTreeMap<String, String>>,
    properties: Arc<BTreeMap<String, String>>,
    /// Looked up on first use, since that may ask a directory server.
    account: Option<Arc<OnceLock<Account>>>,
}

struct Account {
    name: String,
    home: Option<String>,
}

impl Environment {
    /// An environment with no variables and no properties.
    pub fn new() -> Self {
        Self::default()
    }

    /// A snapshot of this process's variables, with the system properties that site files use.
    ///
    /// Those are `user.name` and `user.home` (from the user database), `user.dir`,
    /// `java.io.tmpdir`, the three separators, `hadoop.home.dir`, and each `-Dname=value` in
    /// `HADOOP_OPTS` and `HADOOP_CLIENT_OPTS`. Variables that are not UTF-8 are left out.
    pub fn from_process() -> Self {
        let variables: BTreeMap<_, _> = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        let directory = std::env::current_dir().ok();
        let standard = [
            ("file.separator", Some("/")),
            ("path.separator", Some(":")),
            ("line.separator", Some("\n")),
            ("java.io.tmpdir", Some("/tmp")),
            ("user.dir", directory.as_deref().and_then(Path::to_str)),
            (
                "hadoop.home.dir",
                variables.get("HADOOP_HOME").map(String::as_str),
            ),
        ];
        let from_options = ["HADOOP_OPTS", "HADOOP_CLIENT_OPTS"]
            .iter()
            .filter_map(|name| variables.get(*name))
            .flat_map(|options| options.split_ascii_whitespace())
            .filter_map(|option| option.strip_prefix("-D"))
            .map(|definition| definition.split_once('=').unwrap_or((definition, "")));
        let properties = standard
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .chain(from_options)
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        Self {
            variables: Arc::new(variables),
            properties: Arc::new(properties),
            account: Some(Arc::default()),
        }
    }

    /// This environment with one variable set.
    #[must_use]
    pub fn with_var(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.variables).insert(name.into(), value.into());
        self
    }

    /// This environment with one system property set.
    #[must_use]
    pub fn with_property(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.properties).insert(name.into(), value.into());
        self
    }

    /// An environment variable, as `${env.NAME}` sees it.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// A system property, as `${name}` sees it.
    pub fn property(&self, name: &str) -> Option<&str> {
        match (self.properties.get(name), name) {
            (Some(value), _) => Some(value),
            (None, "user.name") => Some(&self.account()?.name),
            (None, "user.home") => self.account()?.home.as_deref().or_else(|| self.var("HOME")),
            (None, _) => None,
        }
    }

    /// The directory of site files: `HADOOP_CONF_DIR`, else `$HADOOP_HOME/etc/hadoop`.
    pub fn conf_dir(&self) -> Option<PathBuf> {
        let directory = |name| {
            self.var(name)
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
        };
        directory("HADOOP_CONF_DIR").or_else(|| Some(directory("HADOOP_HOME")?.join("etc/hadoop")))
    }

    fn account(&self) -> Option<&Account> {
        use uzers::os::unix::UserExt;
        Some(self.account.as_ref()?.get_or_init(|| {
            let uid = uzers::get_current_uid();
            match uzers::get_user_by_uid(uid) {
                Some(user) => Account {
                    name: user.name().to_string_lossy().into_owned(),
                    home: user.home_dir().to_str().map(str::to_owned),
                },
                // Containers often run under an id that has no entry.
                None => Account {
                    name: self
                        .var("USER")
                        .map_or_else(|| uid.to_string(), str::to_owned),
                    home: None,
                },
            }
        }))
    }
}

/// Shows names only: environments hold secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment")
            .field("variables", &self.variables.keys())
            .field("properties", &self.properties.keys())
            .finish()
    }
}
