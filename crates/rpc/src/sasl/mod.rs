//! Hadoop's SASL negotiation, apart from any one mechanism.

mod digest;
mod gssapi;
mod protection;

use std::net::IpAddr;

pub use protection::Protection;
pub(crate) use protection::RPC_PROTECTION;

use crate::proto::{Sasl, SaslOffer, SaslState};
use crate::settings::{Proof, Settings};
use crate::{Error, Result};

/// What to tell the user about a failure.
pub(crate) type Reason = Box<dyn std::error::Error + Send + Sync>;

/// The client's side of one SASL mechanism.
pub(crate) trait Mechanism: Send {
    /// Answers a challenge. The first is empty if the server had none.
    fn respond(&mut self, challenge: &[u8]) -> Result<Vec<u8>, Reason>;

    /// Takes the server's last word, and fails unless the server has proved itself.
    fn finish(&mut self, proof: &[u8]) -> Result<Protection, Reason>;

    /// Signs or encrypts bytes for the server, as was agreed.
    fn wrap(&mut self, message: &[u8]) -> Result<Vec<u8>, Reason>;

    /// Checks and opens the server's next message.
    fn unwrap(&mut self, wrapped: &[u8]) -> Result<Vec<u8>, Reason>;
}

pub(crate) enum Outcome {
    /// The server asks for no proof, and trusts the name it is given. If it offered a choice, it
    /// awaits this message, to which it does not reply.
    Trusted(Option<Sasl>),
    /// Both sides have proved themselves. With a mechanism, all that follows goes through it.
    Proved(Option<Box<dyn Mechanism>>),
}

/// Runs the negotiation; `exchange` sends one message and returns the server's reply.
pub(crate) fn authenticate(
    (address, peer): (&str, IpAddr),
    proof: Proof,
    settings: &Settings,
    mut exchange: impl FnMut(Sasl) -> Result<Sasl>,
) -> Result<Outcome> {
    let refuse = |reason| Error::authentication(address, reason);
    let mut reply = exchange(message(SaslState::Negotiate, None))?;
    if reply.state == SaslState::Success as i32 {
        return Ok(Outcome::Trusted(None));
    }
    let wanted = match proof {
        Proof::Token(_) => ("TOKEN", "DIGEST-MD5"),
        Proof::Ticket { .. } => ("KERBEROS", "GSSAPI"),
    };
    let mut offers = reply.offers.iter();
    let Some(mut offer) = offers
        .find(|offer| (&*offer.method, &*offer.mechanism) == wanted)
        .cloned()
    else {
        // A server without Kerberos lists this beside tokens, if it issues any.
        return match reply.offers.iter().find(|offer| offer.method == "SIMPLE") {
            Some(simple) => Ok(Outcome::Trusted(Some(Sasl {
                offers: vec![simple.clone()],
                ..message(SaslState::Initiate, None)
            }))),
            None => Err(refuse(no_common_mechanism(&reply.offers, wanted))),
        };
    };
    let levels = &settings.protection;
    let mut mechanism: Box<dyn Mechanism> = match proof {
        Proof::Token(token) => Box::new(digest::DigestMd5::new(token, &offer, levels)),
        Proof::Ticket { login, server_key } => {
            let host = address.rsplit_once(':').map_or(address, |(host, _)| host);
            let server = gssapi::server_principal(
                &settings.conf,
                server_key,
                &offer,
                (host, peer),
                login.principal(),
            );
            Box::new(gssapi::Gssapi::new(login, &server.map_err(refuse)?, levels).map_err(refuse)?)
        }
    };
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
        return Err(refuse(
            format!("unexpected SASL state {}", reply.state).into(),
        ));
    }
    let protection = mechanism.finish(reply.token()).map_err(refuse)?;
    Ok(Outcome::Proved(
        (protection != Protection::Authentication).then_some(mechanism),
    ))
}

pub(crate) fn message(state: SaslState, token: Option<Vec<u8>>) -> Sasl {
    Sasl {
        state: state as i32,
        token,
        offers: Vec::new(),
    }
}

fn no_common_mechanism(offers: &[SaslOffer], (method, mechanism): (&str, &str)) -> Reason {
    let describe = |offer: &SaslOffer| format!("{} ({})", offer.method, offer.mechanism);
    let offers: Vec<String> = offers.iter().map(describe).collect();
    format!(
        "it offers {}, but this client has {method} ({mechanism})",
        offers.join(", ")
    )
    .into()
}
