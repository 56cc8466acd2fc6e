//! DIGEST-MD5 (RFC 2831) without a security layer, by which Hadoop checks tokens.

use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_security::Token;
use md5::{Digest, Md5};

use super::Mechanism;
use crate::proto::SaslOffer;

pub(super) struct DigestMd5 {
    user: String,
    password: String,
    uri: String,
    client_nonce: String,
    /// What a server that knows the password answers, once the client has responded.
    expected_proof: Option<String>,
}

impl DigestMd5 {
    pub(super) fn for_token(token: &Token, offer: &SaslOffer) -> DigestMd5 {
        DigestMd5 {
            user: BASE64_STANDARD.encode(token.identifier()),
            password: BASE64_STANDARD.encode(token.password()),
            uri: format!("{}/{}", offer.protocol(), offer.server_id()),
            client_nonce: BASE64_STANDARD.encode(rand::random::<[u8; 24]>()),
            expected_proof: None,
        }
    }

    /// `method` is `AUTHENTICATE` in the client's digest and empty in the server's.
    fn digest(&self, realm: &str, nonce: &str, method: &str) -> String {
        let client_nonce = &self.client_nonce;
        let secret = Md5::digest(format!("{}:{realm}:{}", self.user, self.password));
        let a1 = md5_hex([&secret[..], format!(":{nonce}:{client_nonce}").as_bytes()].concat());
        let a2 = md5_hex(format!("{method}:{}", self.uri));
        md5_hex(format!("{a1}:{nonce}:00000001:{client_nonce}:auth:{a2}"))
    }
}

impl Mechanism for DigestMd5 {
    fn respond(&mut self, challenge: &[u8]) -> Result<Vec<u8>, String> {
        if self.expected_proof.is_some() {
            return Err("it sent a second challenge".into());
        }
        let challenge = String::from_utf8_lossy(challenge);
        let nonce = directive(&challenge, "nonce").ok_or("its challenge has no nonce")?;
        let realm = directive(&challenge, "realm").unwrap_or("");
        let qop = directive(&challenge, "qop").unwrap_or("auth");
        if !qop.split(',').any(|choice| choice.trim() == "auth") {
            return Err(format!(
                "it requires {qop} (hadoop.rpc.protection), which howdah does not support"
            ));
        }
        self.expected_proof = Some(self.digest(realm, nonce, ""));
        let response = self.digest(realm, nonce, "AUTHENTICATE");
        let DigestMd5 {
            user,
            uri,
            client_nonce,
            ..
        } = self;
        Ok(format!(
            "charset=utf-8,username=\"{user}\",realm=\"{realm}\",nonce=\"{nonce}\",nc=00000001,\
             cnonce=\"{client_nonce}\",digest-uri=\"{uri}\",response={response},qop=auth"
        )
        .into_bytes())
    }

    fn finish(&mut self, proof: &[u8]) -> Result<(), String> {
        let proof = String::from_utf8_lossy(proof);
        match (&self.expected_proof, directive(&proof, "rspauth")) {
            (Some(expected), Some(actual)) if expected == actual => Ok(()),
            _ => Err("it does not know the token's password".into()),
        }
    }
}

/// The value of `name` in a list such as `a=1,b="2,3"`.
fn directive<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    let mut quoted = false;
    list.split(|c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    })
    .filter_map(|pair| pair.split_once('='))
    .find(|(key, _)| key.trim() == name)
    .map(|(_, value)| value.trim().trim_matches('"'))
}

fn md5_hex(data: impl AsRef<[u8]>) -> String {
    format!("{:032x}", u128::from_be_bytes(Md5::digest(data).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The exchange in section 4 of RFC 2831.
    const CHALLENGE: &str = "realm=\"elwood.innosoft.com\",nonce=\"OA6MG9tEQGm2hh\",qop=\"auth\",\
                             algorithm=md5-sess,charset=utf-8";

    fn chris() -> DigestMd5 {
        DigestMd5 {
            user: "chris".into(),
            password: "secret".into(),
            uri: "imap/elwood.innosoft.com".into(),
            client_nonce: "OA6MHXh6VqTrRk".into(),
            expected_proof: None,
        }
    }

    #[test]
    fn follows_the_rfc_example() {
        let mut client = chris();
        let response = String::from_utf8(client.respond(CHALLENGE.as_bytes()).unwrap()).unwrap();
        assert_eq!(
            directive(&response, "response"),
            Some("d388dad90d4bbd760a152321f2143af7")
        );
        client
            .finish(b"rspauth=ea40f60335c427b5527b84dbabcdfffd")
            .unwrap();
    }

    #[test]
    fn refuses_a_server_that_cannot_prove_itself() {
        let mut client = chris();
        assert!(client.finish(b"").is_err());
        client.respond(CHALLENGE.as_bytes()).unwrap();
        assert!(client.finish(b"").is_err());
        assert!(
            client
                .finish(b"rspauth=ea40f60335c427b5527b84dbabcdfffe")
                .is_err()
        );
    }

    #[test]
    fn refuses_a_server_that_requires_protection() {
        let challenge = CHALLENGE.replace("\"auth\"", "\"auth-conf,auth-int\"");
        let reason = chris().respond(challenge.as_bytes()).unwrap_err();
        assert!(reason.contains("hadoop.rpc.protection"), "{reason}");
    }
}
