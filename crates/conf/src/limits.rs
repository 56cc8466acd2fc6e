//! What one resource may ask for. Past a limit, loading fails with an error that states it.

/// Bytes in one resource, with everything that it includes.
pub const RESOURCE_BYTES: usize = 256 << 20;
/// Elements open at once.
pub const ELEMENT_DEPTH: usize = 1000;
/// Includes within includes.
pub const INCLUDE_DEPTH: usize = 16;
/// Files that one resource reads, through includes and external entities.
pub const FILES: usize = 1000;
/// Entities within entities.
pub const ENTITY_DEPTH: usize = 32;
/// References to declared entities in one resource.
pub const ENTITY_REFERENCES: usize = 100_000;
/// Bytes that those references expand to.
pub const ENTITY_BYTES: usize = 16 << 20;
/// `${variable}` substitutions in one value. This one is Hadoop's, and applies at look-up.
pub const SUBSTITUTIONS: usize = 19;
/// [`Notice`](crate::Notice)s kept about the XML of one resource. Later ones are dropped.
pub const NOTICES: usize = 1000;
