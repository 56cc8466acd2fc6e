//! An entry point for `cargo xtask fuzz`.

use howdah_conf::Configuration;

use super::{environment, explain};
use crate::{ApplicationId, ReservationId};

/// Reads text as an id, as a container's environment and as the cluster's diagnostics.
pub fn cluster_text(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let _ = text.parse::<ReservationId>();
    if let Ok(id) = text.parse::<ApplicationId>() {
        assert_eq!(id.to_string().parse().ok(), Some(id));
    }
    if let Ok(variables) = environment::read(&Configuration::new(), "unset", &text) {
        environment::expand(&variables, &text);
    }
    explain::attempt_failure(&[text.to_string()]);
    explain::job_failure(&text);
    explain::wait_for_master(&text, "default");
}
