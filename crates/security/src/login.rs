//! The user that a process runs as, and the tokens it was started with.

use howdah_conf::{Configuration, Environment};

use crate::acl::split_list;
use crate::{Credentials, Error, Kerberos, Result, Token, TokenIdentifier, User};

pub(crate) const AUTHENTICATION: &str = "hadoop.security.authentication";
const USER_NAME: &str = "HADOOP_USER_NAME";
const PROXY_USER: &str = "HADOOP_PROXY_USER";
const PRINCIPAL: &str = "KRB5PRINCIPAL";
const KEYTAB: &str = "KRB5KEYTAB";
const TOKEN_FILES: &str = "hadoop.token.files";
const TOKENS: &str = "hadoop.tokens";

impl User {
    /// Hadoop's login user, as the configuration and its [`Environment`] describe it.
    ///
    /// Under simple authentication that is `HADOOP_USER_NAME`, or else the owner of this process.
    /// Under Kerberos it is `KRB5PRINCIPAL` if `KRB5KEYTAB` is set, or else the owner of the ticket
    /// cache, or else the owner of the tokens; having none of them is an error. Either user acts
    /// for `HADOOP_PROXY_USER` if that is set.
    ///
    /// It holds the tokens in the files named by `hadoop.token.files` and
    /// `HADOOP_TOKEN_FILE_LOCATION`, then those spelled out in `hadoop.tokens` and `HADOOP_TOKEN`.
    pub fn login(conf: &Configuration) -> Result<Self> {
        let environment = conf.environment();
        let given = |name| environment.var(name).or_else(|| environment.property(name));
        let credentials = given_tokens(conf)?;
        let mut user = match given(USER_NAME) {
            _ if is_secure(conf)? => secure_login(conf, &credentials)?,
            Some(name) => Self::named(conf, name).map_err(from(USER_NAME))?,
            None => Self::named(conf, &process_owner(environment))?,
        };
        if let Some(name) = given(PROXY_USER) {
            user = Self::proxy(name, user).map_err(from(PROXY_USER))?;
            if is_secure(conf)? {
                require_ticket_to_impersonate(&user)?;
            }
        }
        *user.credentials_mut() = credentials;
        Ok(user)
    }

    /// Logs `principal` in at the KDC with its key in the file `keytab`. No ticket cache on disk is
    /// read or changed, so one process can be several principals.
    pub fn login_from_keytab(conf: &Configuration, principal: &str, keytab: &str) -> Result<Self> {
        Self::with_ticket(conf, Kerberos::from_keytab(principal, keytab)?)
    }
}

fn secure_login(conf: &Configuration, credentials: &Credentials) -> Result<User> {
    let environment = conf.environment();
    match (environment.var(PRINCIPAL), environment.var(KEYTAB)) {
        (Some(principal), Some(keytab)) => return User::login_from_keytab(conf, principal, keytab),
        (None, Some(keytab)) => {
            return Err(Error::Kerberos {
                problem: format!("{KEYTAB} names {keytab}, but not whom to log in as"),
                remedy: format!("set {PRINCIPAL} too"),
            });
        }
        _ => {}
    }
    let token_owner = credentials
        .tokens()
        .find_map(|(_, token)| match token.decode_identifier() {
            Ok(Some(TokenIdentifier::Delegation(delegation))) => Some(delegation.owner),
            _ => None,
        });
    // A container's tokens say who its job's user is, whatever ticket its OS user has lying about.
    let in_container = environment.var("CONTAINER_ID").is_some();
    match (Kerberos::from_cache(conf), token_owner) {
        (ticket, Some(owner)) if in_container || ticket.is_err() => User::named(conf, &owner),
        (ticket, _) => User::with_ticket(conf, ticket?),
    }
}

/// A server takes whoever shows it a token for the token's owner, and for nobody else.
fn require_ticket_to_impersonate(user: &User) -> Result<()> {
    match user.real_user() {
        Some(owner) if owner.kerberos().is_none() && owner.short_name() != user.short_name() => {
            Err(Error::Kerberos {
                problem: format!(
                    "the tokens of {owner} cannot be used to act for {}",
                    user.name()
                ),
                remedy: format!("run kinit, or unset {PROXY_USER}"),
            })
        }
        _ => Ok(()),
    }
}

fn given_tokens(conf: &Configuration) -> Result<Credentials> {
    let mut credentials = Credentials::new();
    for_each_listed(conf, TOKEN_FILES, "HADOOP_TOKEN_FILE_LOCATION", |path| {
        Credentials::read_file(path).map(|read| credentials.add_all(&read))
    })?;
    for_each_listed(conf, TOKENS, "HADOOP_TOKEN", |text| {
        Token::from_url_string(text)
            .map(|token| credentials.add_token(token.service().to_owned(), token))
    })?;
    Ok(credentials)
}

/// Whether `hadoop.security.authentication` is `kerberos`. Any other method but `simple` is an error.
pub fn is_secure(conf: &Configuration) -> Result<bool> {
    let method = conf.get_with(
        AUTHENTICATION,
        "`simple` or `kerberos`",
        |method| match method.trim_ascii().to_ascii_lowercase().as_str() {
            "simple" => Some(false),
            "kerberos" => Some(true),
            _ => None,
        },
    )?;
    Ok(method.unwrap_or(false))
}

/// A service's principal on one host: `nn/_HOST@REALM` becomes `nn/head.example.com@REALM`.
pub fn principal_at(configured: &str, host: &str) -> String {
    configured.replacen("/_HOST", &format!("/{}", host.to_ascii_lowercase()), 1)
}

/// Unsets `hadoop.tokens`, which holds passwords, and `hadoop.token.files`, which names files on
/// this machine. Call it on a configuration that is about to be written out for a job.
pub fn remove_token_settings(conf: &mut Configuration) {
    conf.unset(TOKENS);
    conf.unset(TOKEN_FILES);
}

pub(crate) fn process_owner(environment: &Environment) -> String {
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
