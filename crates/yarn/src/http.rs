use std::time::Duration;

use ureq::Agent;

/// An agent for a cluster's own servers: it uses no proxy, follows no redirect, and hands back a
/// reply of any status.
pub(crate) fn agent(connect_timeout: Duration, read_timeout: Duration) -> Agent {
    let unless_zero = |timeout: Duration| Some(timeout).filter(|timeout| !timeout.is_zero());
    Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .max_idle_connections(0)
        .http_status_as_error(false)
        .timeout_connect(unless_zero(connect_timeout))
        .timeout_per_read(unless_zero(read_timeout))
        .build()
        .new_agent()
}
