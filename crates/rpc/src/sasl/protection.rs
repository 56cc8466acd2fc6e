//! The levels to which SASL can protect a connection.

use std::fmt;

use howdah_conf::Configuration;

use super::Reason;

pub(crate) const RPC_PROTECTION: &str = "hadoop.rpc.protection";

/// A level of a setting such as `hadoop.rpc.protection`. A greater one protects more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    /// Bytes travel as they are, once both sides have proved themselves.
    Authentication,
    /// They are signed.
    Integrity,
    /// They are signed and encrypted.
    Privacy,
}

impl Protection {
    const ALL: [Self; 3] = [Self::Authentication, Self::Integrity, Self::Privacy];

    /// The levels that the setting `key` lists, most wanted first; none if it is unset or blank.
    pub fn listed(conf: &Configuration, key: &str) -> howdah_conf::Result<Vec<Self>> {
        let named = |name: &String| {
            let mut levels = Self::ALL.into_iter();
            let level = levels.find(|level| level.name().eq_ignore_ascii_case(name));
            level.ok_or_else(|| conf.invalid(key, "a list of authentication, integrity or privacy"))
        };
        conf.get_unique_strings(key)?.iter().map(named).collect()
    }

    /// The first of `acceptable` that the server offers.
    pub(crate) fn choose(
        acceptable: &[Self],
        is_offered: impl Fn(Self) -> bool,
    ) -> Result<Self, Reason> {
        let chosen = acceptable.iter().copied().find(|&level| is_offered(level));
        chosen.ok_or_else(|| {
            let offered = Self::ALL.into_iter().filter(|&level| is_offered(level));
            let offered = offered.map(Self::name).collect::<Vec<_>>().join(", ");
            format!("it offers only {offered}, which {RPC_PROTECTION} does not list").into()
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Authentication => "authentication",
            Self::Integrity => "integrity",
            Self::Privacy => "privacy",
        }
    }
}

impl fmt::Display for Protection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
