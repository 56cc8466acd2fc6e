//! The levels of `hadoop.rpc.protection`.

use howdah_conf::Configuration;

use super::Reason;

const KEY: &str = "hadoop.rpc.protection";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Protection {
    /// Calls travel as they are, once both sides have proved themselves.
    Authentication,
    /// Calls are signed.
    Integrity,
    /// Calls are signed and encrypted.
    Privacy,
}

const NAMES: [(Protection, &str); 3] = [
    (Protection::Authentication, "authentication"),
    (Protection::Integrity, "integrity"),
    (Protection::Privacy, "privacy"),
];

impl Protection {
    /// The levels that `conf` accepts, most wanted first.
    pub(crate) fn acceptable(conf: &Configuration) -> howdah_conf::Result<Vec<Self>> {
        let named = |text: &str| {
            let found = NAMES
                .iter()
                .find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
            Some(found?.0)
        };
        let expected = "a list of authentication, integrity or privacy";
        let levels = conf.get_with(KEY, expected, |list| list.split(',').map(named).collect())?;
        Ok(levels.unwrap_or(vec![Self::Authentication]))
    }

    /// The first of `acceptable` that the server offers.
    pub(crate) fn choose(
        acceptable: &[Self],
        is_offered: impl Fn(Self) -> bool,
    ) -> Result<Self, Reason> {
        let chosen = acceptable.iter().copied().find(|&level| is_offered(level));
        chosen.ok_or_else(|| {
            let offered = NAMES.iter().filter(|(level, _)| is_offered(*level));
            let offered: Vec<_> = offered.map(|(_, name)| *name).collect();
            format!(
                "it offers only {}, which {KEY} does not list",
                offered.join(", ")
            )
            .into()
        })
    }
}
