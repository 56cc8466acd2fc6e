//! From Kerberos principals to short user names.

mod realm;
mod rule;
mod substitution;

use howdah_conf::Configuration;

use self::rule::Rule;
use crate::login::AUTHENTICATION;
use crate::{Error, Result};

const RULES: &str = "hadoop.security.auth_to_local";
const MECHANISM: &str = "hadoop.security.auth_to_local.mechanism";

/// What to do with a principal that no rule makes into a plain name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mechanism {
    /// Refuse it.
    #[default]
    Hadoop,
    /// Keep it, `@` and `/` included, as MIT Kerberos does.
    Mit,
}

/// The rules of `hadoop.security.auth_to_local`.
///
/// ```
/// use howdah_security::{AuthToLocal, Mechanism};
///
/// let rules = "RULE:[2:$1@$0]([nd]n@.*)s/.*/hdfs/ DEFAULT";
/// let rules = AuthToLocal::new(rules, Mechanism::Hadoop, Some("EXAMPLE.COM"))?;
/// assert_eq!(rules.short_name("nn/host@EXAMPLE.COM")?, "hdfs");
/// assert_eq!(rules.short_name("alice@EXAMPLE.COM")?, "alice");
/// assert!(rules.short_name("alice@OTHER.ORG").is_err());
/// # Ok::<(), howdah_security::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AuthToLocal {
    /// `None` is the rule `DEFAULT`.
    rules: Vec<Option<Rule>>,
    mechanism: Mechanism,
    default_realm: Option<String>,
}

impl AuthToLocal {
    /// Parses rules. `DEFAULT` shortens the principals of `default_realm`.
    pub fn new(rules: &str, mechanism: Mechanism, default_realm: Option<&str>) -> Result<Self> {
        let default_realm = default_realm.map(str::to_owned);
        Ok(Self {
            rules: rule::parse_all(rules)?,
            mechanism,
            default_realm,
        })
    }

    /// The configured rules, or Hadoop's defaults, with the default realm from `krb5.conf`.
    pub fn from_conf(conf: &Configuration) -> Result<Self> {
        let method = conf
            .get_trimmed(AUTHENTICATION)?
            .unwrap_or_default()
            .to_ascii_lowercase();
        let default_rules = if method.starts_with("kerberos") {
            "DEFAULT"
        } else {
            "RULE:[1:$1] RULE:[2:$1]"
        };
        let mechanism = conf.get_with(MECHANISM, "`hadoop` or `MIT`", |name| {
            match name.trim_ascii().to_ascii_lowercase().as_str() {
                "hadoop" => Some(Mechanism::Hadoop),
                "mit" => Some(Mechanism::Mit),
                _ => None,
            }
        })?;
        let mut rules = Self::new(
            &conf.get_or(RULES, default_rules)?,
            mechanism.unwrap_or_default(),
            None,
        )?;
        if rules.rules.iter().any(Option::is_none) {
            rules.default_realm = realm::default_realm(conf.environment());
        }
        Ok(rules)
    }

    /// The short name that the first matching rule gives. A plain name is its own short name.
    pub fn short_name(&self, name: &str) -> Result<String> {
        let Some(principal) = Principal::parse(name)? else {
            return Ok(name.to_owned());
        };
        let strict = self.mechanism == Mechanism::Hadoop;
        for rule in &self.rules {
            let result = match rule {
                Some(rule) => rule.apply(&principal)?,
                None if principal.realm.is_some()
                    && principal.realm == self.default_realm.as_deref() =>
                {
                    Some(principal.components[0].to_owned())
                }
                None => None,
            };
            match result {
                Some(short) if strict && short.contains(['/', '@']) => {
                    return Err(bad_name(
                        name,
                        format!("{RULES} makes it {short:?}, which still holds / or @"),
                    ));
                }
                Some(short) => return Ok(short),
                None => {}
            }
        }
        if strict {
            let realm = self.default_realm.as_deref().unwrap_or("not known");
            return Err(bad_name(
                name,
                format!("no rule in {RULES} applies (the default realm is {realm})"),
            ));
        }
        Ok(name.to_owned())
    }
}

/// Most names are plain, and need no rules to be parsed.
pub(crate) fn short_name(conf: &Configuration, name: &str) -> Result<String> {
    match Principal::parse(name)? {
        Some(_) => AuthToLocal::from_conf(conf)?.short_name(name),
        None => Ok(name.to_owned()),
    }
}

/// `service[/host][@REALM]`, with a host or a realm or both.
struct Principal<'a> {
    components: Vec<&'a str>,
    realm: Option<&'a str>,
}

impl<'a> Principal<'a> {
    /// `None` for a name that Hadoop takes as it is.
    fn parse(name: &'a str) -> Result<Option<Self>> {
        if name.is_empty() {
            return Err(bad_name(name, "it is empty".into()));
        }
        let (local, realm) = name
            .split_once('@')
            .map_or((name, None), |(local, realm)| (local, Some(realm)));
        let components: Vec<_> = local.split('/').collect();
        let mut parts = components.iter().chain(&realm);
        let well_formed = components.len() <= 2
            && parts.all(|part| !part.is_empty() && !part.contains(['/', '@']));
        match realm {
            Some(_) if !well_formed => Err(bad_name(
                name,
                "it is not of the form name[/host]@REALM".into(),
            )),
            None if !well_formed || components.len() == 1 => Ok(None),
            _ => Ok(Some(Self { components, realm })),
        }
    }
}

fn bad_name(name: &str, reason: String) -> Error {
    Error::Name {
        name: name.to_owned(),
        reason,
    }
}
