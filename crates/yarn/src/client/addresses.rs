//! Where the ResourceManagers are.

use howdah_conf::Configuration;

use crate::Result;

const ADDRESS: &str = "yarn.resourcemanager.address";
const HOST_NAME: &str = "yarn.resourcemanager.hostname";
const IDS: &str = "yarn.resourcemanager.ha.rm-ids";
const DEFAULT_PORT: u16 = 8032;

/// The `host:port` of each ResourceManager that may be the active one.
pub(crate) fn resource_managers(conf: &Configuration) -> Result<Vec<String>> {
    if !conf.get_bool("yarn.resourcemanager.ha.enabled", false)? {
        let address = address(conf, ADDRESS, DEFAULT_PORT)?;
        return Ok(vec![
            address.ok_or_else(|| conf.invalid(ADDRESS, "host:port"))?,
        ]);
    }
    let ids = conf.get_unique_strings(IDS)?;
    if ids.is_empty() {
        return Err(conf
            .invalid(IDS, "a list of ids, since high availability is on")
            .into());
    }
    let locate = |id: &String| {
        let (own, host) = (format!("{ADDRESS}.{id}"), format!("{HOST_NAME}.{id}"));
        let found = address(conf, &own, DEFAULT_PORT)?.or(address(conf, &host, DEFAULT_PORT)?);
        let expected = format_args!("ids that have an address; set {host} or {own}");
        Ok(found.ok_or_else(|| conf.invalid(IDS, expected))?)
    };
    ids.iter().map(locate).collect()
}

/// A setting's `host:port`.
pub(crate) fn address(conf: &Configuration, key: &str, port: u16) -> Result<Option<String>> {
    let address = conf.get_address(key, port)?;
    Ok(address.map(|(host, port)| format!("{host}:{port}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(settings: &[(&str, &str)]) -> Result<Vec<String>> {
        let mut conf = Configuration::with_defaults();
        for (key, value) in settings {
            conf.set(&format!("yarn.resourcemanager.{key}"), value);
        }
        resource_managers(&conf)
    }

    #[test]
    fn a_host_name_is_enough() {
        assert_eq!(check(&[("hostname", "head")]).unwrap(), ["head:8032"]);
    }

    #[test]
    fn each_id_has_an_address_or_a_host_name() {
        let settings = [
            ("ha.enabled", "true"),
            ("ha.rm-ids", "a, b"),
            ("hostname.a", "one"),
            ("hostname.b", "ignored"),
            ("address.b", "two:9000"),
        ];
        assert_eq!(check(&settings).unwrap(), ["one:8032", "two:9000"]);
        let error = check(&settings[..3]).unwrap_err().to_string();
        assert!(error.contains("yarn.resourcemanager.hostname.b"), "{error}");
    }
}
