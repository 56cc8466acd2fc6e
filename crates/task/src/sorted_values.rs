//! Secondary sort. The engine orders keys only, so a record whose value must be ordered too is
//! shuffled as one key: the job's key in a form that ends itself, and then the value.

use howdah_writable::{DataType, field};

use crate::Result;

#[derive(Clone, Copy)]
pub(crate) struct SortedValues {
    /// A key of fixed length needs no escapes to end itself.
    key_len: Option<usize>,
}

impl SortedValues {
    pub(crate) fn new(key: DataType) -> SortedValues {
        SortedValues {
            key_len: key.fixed_len(),
        }
    }

    /// The key that stands for a record, built in `joined`.
    #[inline]
    pub(crate) fn join<'a>(self, key: &[u8], value: &[u8], joined: &'a mut Vec<u8>) -> &'a [u8] {
        joined.clear();
        match self.key_len {
            Some(_) => joined.extend_from_slice(key),
            None => field::write_bytes(key, joined),
        }
        joined.extend_from_slice(value);
        joined
    }

    /// The job's key, and how many bytes of `joined` it takes.
    #[inline]
    pub(crate) fn key<'a>(
        self,
        joined: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<(&'a [u8], usize)> {
        match self.key_len {
            Some(len) => Ok((
                joined
                    .get(..len)
                    .ok_or("a shuffled key is shorter than its type")?,
                len,
            )),
            None => Ok(field::read_bytes(joined, scratch)?),
        }
    }

    /// The job's key and value.
    #[inline]
    pub(crate) fn split<'a>(
        self,
        joined: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<(&'a [u8], &'a [u8])> {
        let (key, len) = self.key(joined, scratch)?;
        Ok((key, &joined[len..]))
    }
}
