use howdah_conf::Configuration;

use crate::Result;

/// The text between a key and its value, a tab unless `key` is set. A shell passes `\t` as two
/// characters, which nobody means.
pub(crate) fn configured(conf: &Configuration, key: &str) -> Result<String> {
    Ok(conf
        .get(key)?
        .filter(|separator| separator != r"\t")
        .unwrap_or_else(|| "\t".to_owned()))
}
