//! Finding the NameNodes behind the authority of an `hdfs:` path.

use std::io::{self, ErrorKind};
use std::net::ToSocketAddrs;

use howdah_conf::Configuration;
use howdah_fs::{Error, Path, Result};

const DEFAULT_PORT: u16 = 8020;

pub(crate) struct NameService {
    /// The logical name, if the NameNodes are highly available.
    pub(crate) name: Option<String>,
    /// The `host:port` of each NameNode; never empty.
    pub(crate) addresses: Vec<String>,
}

impl NameService {
    pub(crate) fn resolve(root: &Path, conf: &Configuration) -> Result<Self> {
        let Some(authority) = root.authority() else {
            let advice = "no cluster is configured; set HADOOP_CONF_DIR to its site files, set fs.defaultFS, or write hdfs://NAMENODE:PORT/";
            return Err(Error::io(
                "connect to",
                root,
                io::Error::new(ErrorKind::InvalidInput, advice),
            ));
        };
        let ids = conf.get_unique_strings(&format!("dfs.ha.namenodes.{authority}"))?;
        if ids.is_empty() {
            let address = conf.get_trimmed(&format!("dfs.namenode.rpc-address.{authority}"))?;
            return Ok(Self {
                name: None,
                addresses: vec![with_port(address.as_deref().unwrap_or(authority))],
            });
        }

        let names_many_hosts = conf.get_bool(
            &format!("dfs.client.failover.resolve-needed.{authority}"),
            false,
        )?;
        let mut addresses = Vec::new();
        for id in ids {
            let address = with_port(
                conf.require(&format!("dfs.namenode.rpc-address.{authority}.{id}"))?
                    .trim(),
            );
            if names_many_hosts {
                let found = address
                    .to_socket_addrs()
                    .map_err(|error| Error::io("connect to", root, error))?;
                addresses.extend(found.map(|address| address.to_string()));
            } else {
                addresses.push(address);
            }
        }
        Ok(Self {
            name: Some(authority.into()),
            addresses,
        })
    }

    /// The URL under which `hdfs-native` finds these NameNodes, given [`settings`](Self::settings).
    pub(crate) fn url(&self) -> String {
        format!(
            "hdfs://{}",
            self.name.as_ref().unwrap_or(&self.addresses[0])
        )
    }

    /// These NameNodes spelt out, since `hdfs-native` neither trims lists nor adds ports.
    pub(crate) fn settings(&self) -> Vec<(String, String)> {
        let Some(name) = &self.name else {
            // With no other NameNode to fail over to, it would only wait for minutes.
            return vec![("dfs.client.failover.max.attempts".into(), "0".into())];
        };
        let ids = Vec::from_iter((0..self.addresses.len()).map(|index| index.to_string()));
        let mut settings = vec![
            (format!("dfs.ha.namenodes.{name}"), ids.join(",")),
            (
                format!("dfs.client.failover.resolve-needed.{name}"),
                "false".into(),
            ),
        ];
        settings.extend(
            ids.iter()
                .map(|id| format!("dfs.namenode.rpc-address.{name}.{id}"))
                .zip(self.addresses.iter().cloned()),
        );
        settings
    }
}

fn with_port(address: &str) -> String {
    let has_port = address.contains(':') && !address.ends_with(']');
    if has_port {
        address.into()
    } else {
        format!("{address}:{DEFAULT_PORT}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(root: &str, settings: &[(&str, &str)]) -> Result<Vec<String>> {
        let mut conf = Configuration::new();
        settings
            .iter()
            .for_each(|(key, value)| conf.set(key, value));
        Ok(NameService::resolve(&Path::new(root)?, &conf)?.addresses)
    }

    #[test]
    fn a_host_gets_the_default_port() {
        assert_eq!(addresses("hdfs://nn/", &[]).unwrap(), ["nn:8020"]);
        assert_eq!(addresses("hdfs://nn:9000/", &[]).unwrap(), ["nn:9000"]);
        assert_eq!(addresses("hdfs://[::1]/", &[]).unwrap(), ["[::1]:8020"]);
    }

    #[test]
    fn a_name_service_gives_each_of_its_name_nodes() {
        let settings = [
            ("dfs.ha.namenodes.ns", " a,\n b "),
            ("dfs.namenode.rpc-address.ns.a", " one:1 "),
            ("dfs.namenode.rpc-address.ns.b", "two"),
        ];
        assert_eq!(
            addresses("hdfs://ns/", &settings).unwrap(),
            ["one:1", "two:8020"]
        );

        let error = addresses("hdfs://ns/", &settings[..2])
            .unwrap_err()
            .to_string();
        assert!(error.contains("dfs.namenode.rpc-address.ns.b"), "{error}");
    }

    #[test]
    fn no_authority_says_what_to_set() {
        let error = addresses("hdfs:///", &[]).unwrap_err().to_string();
        assert!(
            error.contains("HADOOP_CONF_DIR") && error.contains("fs.defaultFS"),
            "{error}"
        );
    }
}
