//! The user that a process runs as, and the tokens it was started with.

use howdah_conf::{Configuration, Environment};

use crate::acl::split_list;
use crate::{Credentials, Error, Result, Token, User};

pub(crate) const AUTHENTICATION: &str = "hadoop.security.authentication";
const USER_NAME: &str = "HADOOP_USER_NAME";
const PROXY_USER: &str = "HADOOP_PROXY_USER";
const TOKEN_FILES: &str = "hadoop.token.files";
const TOKENS: &str = "hadoop.tokens";

impl User {
    /// Hadoop's login user, as the configuration and its [`Environment`] describe it.
    ///
    /// That is `HADOOP_USER_NAME`, or else the owner of this process, acting for
    /// `HADOOP_PROXY_USER` if that is set. It holds the tokens in the files named by
    /// `hadoop.token.files` and `HADOOP_TOKEN_FILE_LOCATION`, then those spelled out in
    /// `hadoop.tokens` and `HADOOP_TOKEN`. A configuration that asks for Kerberos is an error.
    pub fn login(conf: &Configuration) -> Result<Self> {
        require_simple_authentication(conf)?;
        let environment = conf.environment();
        let given = |name| environment.var(name).or_else(|| environment.property(name));
        let mut user = match given(USER_NAME) {
            Some(name) => Self::named(conf, name).map_err(from(USER_NAME))?,
            None => Self::named(conf, &process_owner(environment))?,
        };
        if let Some(name) = given(PROXY_USER) {
            user = Self::proxy(name, user).map_err(from(PROXY_USER))?;
        }
        let credentials = user.credentials_mut();
        for_each_listed(conf, TOKEN_FILES, "HADOOP_TOKEN_FILE_LOCATION", |path| {
            Credentials::read_file(path).map(|read| credentials.add_all(&read))
        })?;
        for_each_listed(conf, TOKENS, "HADOOP_TOKEN", |text| {
            Token::from_url_string(text)
                .map(|token| credentials.add_token(token.service().to_owned(), token))
        })?;
        Ok(user)
    }
}

/// Fails unless `hadoop.security.authentication` is unset or `simple`.
///
/// [`User::login`] checks this. Code that takes a ready-made [`User`] to a service should too.
pub fn require_simple_authentication(conf: &Configuration) -> Result<()> {
    let expected = "`simple`, since howdah cannot log in with Kerberos";
    conf.get_with(AUTHENTICATION, expected, |method| {
        method
            .trim_ascii()
            .eq_ignore_ascii_case("simple")
            .then_some(())
    })?;
    Ok(())
}

/// Unsets `hadoop.tokens`, which holds passwords, and `hadoop.token.files`, which names files on
/// this machine. Call it on a configuration that is about to be written out for a job.
pub fn remove_token_settings(conf: &mut Configuration) {
    conf.unset(TOKENS);
    conf.unset(TOKEN_FILES);
}

fn process_owner(environment: &Environment) -> String {
    match uzers::get_current_username() {
        Some(name) => name.to_string_lossy().into_owned(),
        // Containers often run under an id that has no entry.
        None => environment
            .property("user.name")
            .map_or_else(|| uzers::get_current_uid().to_string(), str::to_owned),
    }
}

/// Visits the items listed by the system property `key`, the setting `key`, then `variable`.
fn for_each_listed(
    conf: &Configuration,
    key: &'static str,
    variable: &'static str,
    mut visit: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let (environment, setting) = (conf.environment(), conf.get(key)?);
    let lists = [
        (key, environment.property(key)),
        (key, setting.as_deref()),
        (variable, environment.var(variable)),
    ];
    let mut seen = std::collections::HashSet::new();
    for (origin, list) in lists {
        for item in split_list(list.unwrap_or_default()).filter(|&item| seen.insert(item)) {
            visit(item).map_err(from(origin))?;
        }
    }
    Ok(())
}

fn from(origin: &'static str) -> impl FnOnce(Error) -> Error {
    move |cause| Error::Login {
        origin,
        cause: Box::new(cause),
    }
}
