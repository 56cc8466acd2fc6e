//! The GSSAPI mechanism (RFC 4752), by which Hadoop checks Kerberos tickets.

use std::net::IpAddr;

use hadoop_native::glob::GlobPattern;
use howdah_conf::Configuration;
use howdah_security::{Kerberos, KerberosSession};

use super::{Mechanism, Protection, Reason};
use crate::proto::SaslOffer;

pub(super) struct Gssapi {
    session: KerberosSession,
    acceptable: Vec<Protection>,
    chosen: Option<Protection>,
}

impl Gssapi {
    pub(super) fn new(
        login: &Kerberos,
        server: &str,
        acceptable: &[Protection],
    ) -> Result<Self, Reason> {
        Ok(Self {
            session: login.session_with(server)?,
            acceptable: acceptable.to_vec(),
            chosen: None,
        })
    }

    fn is_private(&self) -> bool {
        self.chosen == Some(Protection::Privacy)
    }
}

fn bit(protection: Protection) -> u8 {
    match protection {
        Protection::Authentication => 1,
        Protection::Integrity => 2,
        Protection::Privacy => 4,
    }
}

impl Mechanism for Gssapi {
    fn respond(&mut self, challenge: &[u8]) -> Result<Vec<u8>, Reason> {
        if !self.session.is_established() {
            return Ok(self.session.step(challenge)?);
        }
        // Each side's last message has its levels, and then the longest message that it takes.
        let (None, &[offered, _, _, _]) =
            (self.chosen, &self.session.unwrap(challenge, false)?[..])
        else {
            return Err("it did not offer protection levels when it should".into());
        };
        let chosen = Protection::choose(&self.acceptable, |level| offered & bit(level) != 0)?;
        let longest = if chosen == Protection::Authentication {
            0
        } else {
            u8::MAX
        };
        self.chosen = Some(chosen);
        Ok(self
            .session
            .wrap(&[bit(chosen), longest, longest, longest], false)?)
    }

    fn finish(&mut self, _: &[u8]) -> Result<Protection, Reason> {
        Ok(self.chosen.ok_or("it did not prove itself")?)
    }

    fn wrap(&mut self, message: &[u8]) -> Result<Vec<u8>, Reason> {
        Ok(self.session.wrap(message, self.is_private())?)
    }

    fn unwrap(&mut self, wrapped: &[u8]) -> Result<Vec<u8>, Reason> {
        Ok(self.session.unwrap(wrapped, self.is_private())?)
    }
}

/// The principal that the server at `host` must prove itself to be, by the setting `key`.
///
/// A server's own word for its name counts only where `key.pattern` allows it.
pub(super) fn server_principal(
    conf: &Configuration,
    key: &str,
    offer: &SaslOffer,
    (host, peer): (&str, IpAddr),
    client: &str,
) -> Result<String, Reason> {
    let setting = |key| Ok::<_, Reason>(conf.get_trimmed(key)?.filter(|text| !text.is_empty()));
    let pattern_key = format!("{key}.pattern");
    match (setting(key)?, setting(&pattern_key)?) {
        (Some(configured), pattern) if pattern.is_none() || conf.is_default(&pattern_key) => {
            let host = match host.eq_ignore_ascii_case(offer.server_id()) {
                true => host.to_owned(),
                false => dns_lookup::lookup_addr(&peer).unwrap_or_else(|_| host.to_owned()),
            };
            Ok(howdah_security::principal_at(&configured, &host))
        }
        (configured, Some(pattern)) => {
            let with_realm = configured.as_deref().unwrap_or(client);
            let realm = with_realm.rfind('@').map_or("", |at| &with_realm[at..]);
            let claimed = format!("{}/{}{realm}", offer.protocol(), offer.server_id());
            match GlobPattern::new(&pattern)?.matches(&claimed) {
                true => Ok(claimed),
                false => Err(format!(
                    "it says it is {claimed}, which {pattern_key} does not allow"
                )
                .into()),
            }
        }
        (_, None) => Err(format!("{key} must name its Kerberos principal").into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expected(settings: &[(&str, &str)]) -> Result<String, String> {
        let mut conf = Configuration::new();
        settings
            .iter()
            .for_each(|(key, value)| conf.set(key, value));
        let offer = SaslOffer {
            protocol: Some("other".into()),
            server_id: Some("head".into()),
            ..SaslOffer::default()
        };
        let place = ("Head", [127, 0, 0, 1].into());
        server_principal(&conf, "rm", &offer, place, "alice@OURS")
            .map_err(|reason| reason.to_string())
    }

    #[test]
    fn a_server_is_held_to_the_configured_name_or_pattern() {
        assert_eq!(expected(&[("rm", "yarn/_HOST@R")]).unwrap(), "yarn/head@R");
        assert_eq!(
            expected(&[("rm.pattern", "*/h*@OURS")]).unwrap(),
            "other/head@OURS"
        );
        assert!(
            expected(&[("rm.pattern", "yarn/*")])
                .unwrap_err()
                .contains("rm.pattern")
        );
        assert!(expected(&[]).unwrap_err().contains("rm must name"));
    }
}
