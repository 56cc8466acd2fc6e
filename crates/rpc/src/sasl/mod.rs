//! Hadoop's SASL negotiation, apart from any one mechanism.

mod digest;

use howdah_security::Token;

use crate::proto::{Sasl, SaslOffer, SaslState};
use crate::{Error, Result};

/// The client's side of one SASL mechanism. Errors are reasons to show the user.
trait Mechanism {
    /// Answers a challenge. The first is empty if the server had none.
    fn respond(&mut self, challenge: &[u8]) -> Result<Vec<u8>, String>;

    /// Takes the server's last word, and fails unless the server has proved itself.
    fn finish(&mut self, proof: &[u8]) -> Result<(), String>;
}

#[derive(PartialEq)]
pub(crate) enum Authenticated {
    ByToken,
    /// The server takes no tokens and trusts the name it is given.
    ByName,
}

/// The mechanism for an offer, if the client has the credentials for it.
fn mechanism_for(offer: &SaslOffer, token: &Token) -> Option<Box<dyn Mechanism>> {
    match (offer.method.as_str(), offer.mechanism.as_str()) {
        ("TOKEN", "DIGEST-MD5") => Some(Box::new(digest::DigestMd5::for_token(token, offer))),
        _ => None,
    }
}

/// Runs the negotiation; `exchange` sends one message and returns the server's reply.
pub(crate) fn authenticate(
    address: &str,
    token: &Token,
    mut exchange: impl FnMut(Sasl) -> Result<Sasl>,
) -> Result<Authenticated> {
    let refuse = |reason| Error::Authentication {
        address: address.to_owned(),
        reason,
    };
    let mut reply = exchange(message(SaslState::Negotiate, None))?;
    if reply.state == SaslState::Success as i32 {
        return Ok(Authenticated::ByName);
    }
    let mut offers = reply.offers.iter();
    let (mut mechanism, mut offer) = offers
        .find_map(|offer| Some((mechanism_for(offer, token)?, offer.clone())))
        .ok_or_else(|| refuse(no_common_mechanism(&reply.offers)))?;
    let challenge = offer.challenge.take().unwrap_or_default();
    let response = mechanism.respond(&challenge).map_err(refuse)?;
    reply = exchange(Sasl {
        offers: vec![offer],
        ..message(SaslState::Initiate, Some(response))
    })?;
    while reply.state == SaslState::Challenge as i32 {
        let response = mechanism.respond(reply.token()).map_err(refuse)?;
        reply = exchange(message(SaslState::Response, Some(response)))?;
    }
    if reply.state != SaslState::Success as i32 {
        return Err(refuse(format!("unexpected SASL state {}", reply.state)));
    }
    mechanism.finish(reply.token()).map_err(refuse)?;
    Ok(Authenticated::ByToken)
}

fn message(state: SaslState, token: Option<Vec<u8>>) -> Sasl {
    Sasl {
        state: state as i32,
        token,
        offers: Vec::new(),
    }
}

fn no_common_mechanism(offers: &[SaslOffer]) -> String {
    let describe = |offer: &SaslOffer| format!("{} ({})", offer.method, offer.mechanism);
    let offers: Vec<String> = offers.iter().map(describe).collect();
    format!(
        "it offers {}, and howdah has only TOKEN (DIGEST-MD5)",
        offers.join(", ")
    )
}
