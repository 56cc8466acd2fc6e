//! How a map output record is held in the shuffle, which orders keys by their bytes alone.

use howdah_task::Emitter;
use howdah_writable::field;

use crate::aggregate::Partial;
use crate::error::Result;
use crate::keys::{KeyFields, original_key};

#[derive(Default)]
pub(crate) struct Layout {
    /// Replaces each key by one that sorts in this order.
    pub(crate) order: Option<KeyFields>,
    /// Appends the record's item to the key, and replaces the value by a [`Partial`].
    pub(crate) aggregates: bool,
}

impl Layout {
    /// Whether records are shuffled as they are.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.order.is_none() && !self.aggregates
    }

    pub(crate) fn packer<'a>(&'a self, output: &'a mut Emitter) -> Packer<'a> {
        Packer {
            layout: self,
            output,
            sort_key: Vec::new(),
            joined: Vec::new(),
        }
    }

    /// The key and the item that a shuffle key holds. `scratch` is needed only for rare keys.
    #[inline]
    pub(crate) fn unpack<'a>(
        &self,
        packed: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<(&'a [u8], &'a [u8])> {
        let (key, length) = match self.aggregates {
            true => field::read_bytes(packed, scratch)?,
            false => (packed, packed.len()),
        };
        let key = if self.order.is_some() {
            original_key(key)?
        } else {
            key
        };
        Ok((key, &packed[length..]))
    }
}

/// Emits records in a [`Layout`].
pub(crate) struct Packer<'a> {
    layout: &'a Layout,
    output: &'a mut Emitter,
    sort_key: Vec<u8>,
    joined: Vec<u8>,
}

impl Packer<'_> {
    #[inline(always)]
    pub(crate) fn emit(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        match self.layout.is_plain() {
            true => Ok(self.output.emit(key, value)?),
            false => self.pack(key, value),
        }
    }

    /// The emitter, if it would only join keys and values into lines again, with `separator`.
    pub(crate) fn joining_with(&mut self, separator: &[u8]) -> Option<&mut Emitter> {
        let joins = self.layout.is_plain() && self.output.line_separator() == Some(separator);
        joins.then_some(self.output)
    }

    fn pack(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let mut sort_key = key;
        if let Some(order) = &self.layout.order {
            self.sort_key.clear();
            order.write_sort_key(key, &mut self.sort_key);
            sort_key = &self.sort_key;
        }
        if !self.layout.aggregates {
            return Ok(self.output.emit(sort_key, value)?);
        }
        let (item, partial) = Partial::of_record(key, value)?;
        self.joined.clear();
        field::write_bytes(sort_key, &mut self.joined);
        self.joined.extend_from_slice(item);
        Ok(self.output.emit(&self.joined, &partial.to_bytes())?)
    }
}
