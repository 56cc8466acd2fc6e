//! The certificates that `ssl-client.xml` says to trust.

use howdah_conf::Configuration;
use howdah_task::Result;
use ureq::tls::{Certificate, PemItem, parse_pem};

pub(crate) const LOCATION: &str = "ssl.client.truststore.location";
const JKS_MAGIC: &[u8] = b"\xFE\xED\xFE\xED\0\0\0\x02";
/// The DER tag with which a PKCS #12 file starts.
const SEQUENCE: u8 = 0x30;

/// Refuses a cluster whose servers want a certificate from their clients.
pub(crate) fn check(conf: &Configuration) -> howdah_conf::Result<()> {
    const KEY: &str = "hadoop.ssl.require.client.cert";
    match conf.get_bool(KEY, false)? {
        true => Err(conf.invalid(KEY, "false, since howdah cannot present a certificate")),
        false => Ok(()),
    }
}

/// Reads the trust store of this machine's site files. Its kind is told by its contents, as Java does.
pub(crate) fn load(conf: &Configuration) -> Result<Vec<Certificate<'static>>> {
    check(conf)?;
    let name = conf.get_or("hadoop.ssl.client.conf", "ssl-client.xml")?;
    let file = conf.environment().conf_dir().map(|dir| dir.join(&name));
    let mut ssl = Configuration::new().with_environment(conf.environment().clone());
    if let Some(file) = file.filter(|file| file.exists()) {
        ssl.add_resource(file)?;
    }
    let path = ssl.get_trimmed(LOCATION)?.or(conf.get_trimmed(LOCATION)?);
    let path = path.ok_or_else(|| format!("the cluster uses TLS, but neither {name} in HADOOP_CONF_DIR nor the job sets {LOCATION}"))?;
    let certificates = std::fs::read(&path)
        .map_err(Into::into)
        .and_then(|bytes| parse(&bytes));
    Ok(certificates.map_err(|error| format!("cannot use {path} ({LOCATION}): {error}"))?)
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<Certificate<'static>>> {
    let certificates = match bytes.strip_prefix(JKS_MAGIC) {
        Some(entries) => Jks(entries)
            .certificates()
            .ok_or("it is cut short or damaged")?,
        None if bytes.first() == Some(&SEQUENCE) => {
            return Err("it is not JKS or PEM; keytool -importkeystore -deststoretype jks converts a PKCS #12 store".into());
        }
        None => {
            let text = encoding_rs::UTF_8.decode(bytes).0;
            let items = parse_pem(text.as_bytes())
                .collect::<Result<Vec<_>, _>>()?
                .into_iter();
            let certificate = |item| match item {
                PemItem::Certificate(certificate) => Some(certificate),
                _ => None,
            };
            items.filter_map(certificate).collect()
        }
    };
    match certificates.is_empty() {
        true => Err("it holds no certificate".into()),
        false => Ok(certificates),
    }
}

/// The rest of a Java key store. Its certificates are in the clear, so no password is needed.
struct Jks<'a>(&'a [u8]);

impl<'a> Jks<'a> {
    /// Java trusts each certificate entry, and the first certificate of each key's chain.
    fn certificates(mut self) -> Option<Vec<Certificate<'static>>> {
        const PRIVATE_KEY: usize = 1;
        let mut trusted = Vec::new();
        for _ in 0..self.number(4)? {
            let (tag, _alias, _date) = (self.number(4)?, self.counted(2)?, self.0.split_off(..8)?);
            let chain_length = match tag {
                PRIVATE_KEY => self.counted(4).and_then(|_key| self.number(4))?,
                _ => 1,
            };
            for position in 0..chain_length {
                let (_kind, der) = (self.counted(2)?, self.counted(4)?);
                trusted.extend((position == 0).then(|| Certificate::from_der(der).to_owned()));
            }
        }
        Some(trusted)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        let bytes = self.0.split_off(..width)?;
        Some(
            bytes
                .iter()
                .fold(0, |number, &byte| number << 8 | usize::from(byte)),
        )
    }

    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.number(width)?;
        self.0.split_off(..length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The secure cluster's tests read a store that `keytool` made.
    #[test]
    fn pem_is_read_and_an_unusable_store_says_why() {
        let pem =
            b"\xEF\xBB\xBF-----BEGIN CERTIFICATE-----\r\nAQID\r\n-----END CERTIFICATE-----\r\n";
        assert_eq!(parse(pem).unwrap()[0].der(), [1, 2, 3]);
        for (bytes, reason) in [
            (
                &[JKS_MAGIC, b"\0\0\0\x01\0\0\0\x02\0\x09ab"].concat()[..],
                "cut short",
            ),
            (b"\x30\x82\x04", "PKCS #12"),
            (b"", "no certificate"),
        ] {
            let error = parse(bytes).unwrap_err().to_string();
            assert!(error.contains(reason), "{error}");
        }
    }
}
