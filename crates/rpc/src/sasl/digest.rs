//! DIGEST-MD5 (RFC 2831), by which Hadoop checks tokens.

use base64::prelude::{BASE64_STANDARD, Engine};
use hadoop_native::security::DigestSaslSession;
use hadoop_native::security::sasl::SaslSession;
use howdah_security::Token;

use super::{Mechanism, Protection, Reason};
use crate::proto::SaslOffer;

pub(super) struct DigestMd5 {
    session: DigestSaslSession,
    acceptable: Vec<Protection>,
    chosen: Option<Protection>,
    messages_read: u32,
}

impl DigestMd5 {
    pub(super) fn new(token: &Token, offer: &SaslOffer, acceptable: &[Protection]) -> Self {
        Self {
            session: DigestSaslSession::new(
                offer.protocol().to_owned(),
                offer.server_id().to_owned(),
                BASE64_STANDARD.encode(token.identifier()),
                BASE64_STANDARD.encode(token.password()),
            ),
            acceptable: acceptable.to_vec(),
            chosen: None,
            messages_read: 0,
        }
    }
}

fn quality(protection: Protection) -> &'static str {
    match protection {
        Protection::Authentication => "auth",
        Protection::Integrity => "auth-int",
        Protection::Privacy => "auth-conf",
    }
}

impl Mechanism for DigestMd5 {
    fn respond(&mut self, challenge: &[u8]) -> Result<Vec<u8>, Reason> {
        if self.chosen.is_some() {
            return Err("it sent a second challenge".into());
        }
        let (before, rest) = str::from_utf8(challenge)?
            .split_once("qop=\"")
            .ok_or("its challenge offers no protection level")?;
        let (offered, after) = rest.split_once('"').ok_or("its challenge is cut short")?;
        let is_offered = |level| offered.split(',').any(|name| name.trim() == quality(level));
        let chosen = *self
            .chosen
            .insert(Protection::choose(&self.acceptable, is_offered)?);
        // The library would choose for itself, so it is shown only our choice.
        let challenge = format!("{before}qop=\"{}\"{after}", quality(chosen));
        Ok(self.session.step(Some(challenge.as_bytes()))?.0)
    }

    fn finish(&mut self, proof: &[u8]) -> Result<Protection, Reason> {
        match (self.chosen, self.session.step(Some(proof))) {
            (Some(chosen), Ok((_, true))) => Ok(chosen),
            _ => Err("it does not know the token's password".into()),
        }
    }

    fn wrap(&mut self, message: &[u8]) -> Result<Vec<u8>, Reason> {
        Ok(self.session.encode(message)?)
    }

    fn unwrap(&mut self, wrapped: &[u8]) -> Result<Vec<u8>, Reason> {
        // The library checks that the message's number is signed, but not that it is the next.
        if !wrapped.ends_with(&self.messages_read.to_be_bytes()) {
            return Err("a message was repeated, dropped or moved".into());
        }
        self.messages_read = self.messages_read.wrapping_add(1);
        Ok(self.session.decode(wrapped)?)
    }
}

#[cfg(test)]
mod tests {
    use super::Protection::{Authentication, Integrity, Privacy};
    use super::*;

    fn answer(offered: &str, acceptable: &[Protection]) -> (DigestMd5, Result<String, String>) {
        let token = Token::new("id", "password", "KIND", "service");
        let mut client = DigestMd5::new(&token, &SaslOffer::default(), acceptable);
        let challenge = format!(
            "realm=\"default\",nonce=\"abc\",qop=\"{offered}\",charset=utf-8,cipher=\"3des\",algorithm=md5-sess"
        );
        let response = client.respond(challenge.as_bytes());
        let response = response.map(|bytes| String::from_utf8(bytes).unwrap());
        (client, response.map_err(|reason| reason.to_string()))
    }

    #[test]
    fn the_first_acceptable_level_is_chosen_and_no_other() {
        let all = "auth-conf,auth-int,auth";
        assert!(
            answer(all, &[Integrity, Privacy])
                .1
                .unwrap()
                .contains("qop=auth-int,")
        );
        assert!(
            answer(all, &[Authentication])
                .1
                .unwrap()
                .contains("qop=auth,")
        );
        let reason = answer("auth,auth-int", &[Privacy]).1.unwrap_err();
        assert!(reason.contains("hadoop.rpc.protection"), "{reason}");
    }

    #[test]
    fn a_server_that_cannot_prove_itself_is_refused() {
        for proof in ["", "rspauth=ea40f60335c427b5527b84dbabcdfffd"] {
            assert!(
                answer("auth", &[Authentication])
                    .0
                    .finish(proof.as_bytes())
                    .is_err()
            );
        }
    }
}
