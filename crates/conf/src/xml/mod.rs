//! Configuration XML, in and out.
//!
//! [`Loader`] owns the files and limits of one resource. It has `decode` turn each file into text,
//! `document` check that text and expand its entities, and `properties` collect the settings.

mod decode;
mod document;
mod dtd;
mod loader;
mod properties;
mod write;

pub(crate) use loader::Loader;
pub(crate) use write::write;
