//! Who is acting.

use std::fmt;
use std::sync::{Arc, OnceLock};

use howdah_conf::Configuration;

use crate::{Credentials, Kerberos, Result, auth_to_local, groups};

/// An identity and its credentials. Cloning is cheap, and clones change independently.
///
/// It comes from [`login`](Self::login), or is simply asserted, as it is under Hadoop's simple
/// authentication.
#[derive(Clone)]
pub struct User {
    identity: Arc<Identity>,
    credentials: Arc<Credentials>,
    kerberos: Option<Arc<Kerberos>>,
}

struct Identity {
    name: String,
    short_name: String,
    real_user: Option<User>,
    /// Says how names are shortened and groups found.
    conf: Configuration,
    groups: OnceLock<Vec<String>>,
}

impl User {
    /// The user with this name and no credentials, under Hadoop's default settings.
    pub fn remote(name: &str) -> Result<Self> {
        Self::named(&Configuration::new(), name)
    }

    /// As [`remote`](Self::remote), under the `auth_to_local` rules and group mapping of `conf`.
    pub fn named(conf: &Configuration, name: &str) -> Result<Self> {
        Self::new(conf, name, None)
    }

    /// `name`, for whom `real_user` acts. Whether it may is for each service to decide.
    pub fn proxy(name: &str, real_user: User) -> Result<Self> {
        let conf = real_user.identity.conf.clone();
        Self::new(&conf, name, Some(real_user))
    }

    pub(crate) fn with_ticket(conf: &Configuration, login: Kerberos) -> Result<Self> {
        let mut user = Self::named(conf, login.principal())?;
        user.kerberos = Some(Arc::new(login));
        Ok(user)
    }

    fn new(conf: &Configuration, name: &str, real_user: Option<User>) -> Result<Self> {
        let kerberos = real_user.as_ref().and_then(|real| real.kerberos.clone());
        let identity = Identity {
            name: name.to_owned(),
            short_name: auth_to_local::short_name(conf, name)?,
            real_user,
            conf: conf.clone(),
            groups: OnceLock::new(),
        };
        Ok(Self {
            identity: Arc::new(identity),
            credentials: Arc::default(),
            kerberos,
        })
    }

    /// The full name, such as `nn/host@EXAMPLE.COM`.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// The name that owns files and appears in ACLs, such as `nn`.
    pub fn short_name(&self) -> &str {
        &self.identity.short_name
    }

    /// Who is acting for this user, if it is a proxy user.
    pub fn real_user(&self) -> Option<&User> {
        self.identity.real_user.as_ref()
    }

    /// The Kerberos login that proves who this is; for a proxy user, who the real user is.
    pub fn kerberos(&self) -> Option<&Kerberos> {
        self.kerberos.as_deref()
    }

    /// The user's groups, primary group first. They are looked up once, on first use.
    pub fn groups(&self) -> Result<&[String]> {
        let Identity {
            groups,
            conf,
            short_name,
            ..
        } = &*self.identity;
        if let Some(known) = groups.get() {
            return Ok(known);
        }
        let found = groups::look_up(conf, short_name)?;
        Ok(groups.get_or_init(|| found))
    }

    /// The user's tokens and secret keys.
    pub fn credentials(&self) -> &Credentials {
        &self.credentials
    }

    /// The user's tokens and secret keys, to change.
    pub fn credentials_mut(&mut self) -> &mut Credentials {
        Arc::make_mut(&mut self.credentials)
    }
}

/// The full name, and `via` whom for a proxy user.
impl fmt::Display for User {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.real_user()
            .map_or(Ok(()), |real| write!(f, " via {real}"))
    }
}

impl fmt::Debug for User {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("User")
            .field("name", &self.name())
            .field("real_user", &self.real_user())
            .field("credentials", &self.credentials)
            .finish_non_exhaustive()
    }
}
