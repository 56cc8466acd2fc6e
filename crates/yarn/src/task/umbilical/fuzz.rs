//! An entry point for `cargo xtask fuzz`.

use super::wire::Reader;
use super::{counters, messages, transport};

/// Reads `reply` as each thing that the application master may send. None may panic.
pub fn umbilical(reply: &[u8]) {
    let _ = transport::unwrap_object(reply);
    let _ = messages::read_assignment(&mut Reader(reply));
    let _ = messages::read_map_events(&mut Reader(reply));
    let _ = counters::skip(&mut Reader(reply));
}
