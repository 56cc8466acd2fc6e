use std::marker::PhantomData;

use howdah_writable::{Datum, Encode};

use super::types;
use crate::{Emitter, Result, TaskContext};

/// Where a mapper or a reducer puts its records. What it emits settles `K` and `V`.
pub struct Output<'a, K, V> {
    emitter: &'a mut Emitter,
    key_scratch: Vec<u8>,
    value_scratch: Vec<u8>,
    types: PhantomData<fn(K, V)>,
}

impl<'a, K: Datum, V: Datum> Output<'a, K, V> {
    pub(super) fn new(emitter: &'a mut Emitter) -> Self {
        Output {
            emitter,
            key_scratch: Vec::new(),
            value_scratch: Vec::new(),
            types: PhantomData,
        }
    }

    /// Emits a record. Both parts are copied, so they may be borrowed from anything.
    #[inline(always)]
    pub fn emit(&mut self, key: impl Encode<Datum = K>, value: impl Encode<Datum = V>) -> Result {
        self.encode(
            key,
            value,
            #[inline(always)]
            |emitter, key, value| emitter.emit_as(types::<K, V>(), key, value),
        )
    }

    /// Writes a record to a file of its own in the job's output, in the job's output format:
    /// `NAME-m-00000` from a map, `NAME-r-00000` from a reduce.
    ///
    /// A name with slashes, such as `year=1901/part`, makes directories. Each name may have its own
    /// types, and keeps a file open until the task ends.
    pub fn write_to<A: Encode, B: Encode>(&mut self, name: &str, key: A, value: B) -> Result {
        self.encode(key, value, |emitter, key, value| {
            emitter.write_to(name, types::<A::Datum, B::Datum>(), key, value)
        })
    }

    #[inline(always)]
    fn encode(
        &mut self,
        key: impl Encode,
        value: impl Encode,
        put: impl FnOnce(&mut Emitter, &[u8], &[u8]) -> Result,
    ) -> Result {
        let Output {
            emitter,
            key_scratch,
            value_scratch,
            ..
        } = self;
        let encoded = key.with_stored(
            key_scratch,
            #[inline(always)]
            |key| {
                value.with_stored(
                    value_scratch,
                    #[inline(always)]
                    |value| put(emitter, key, value),
                )
            },
        );
        match encoded {
            Ok(Ok(result)) => result,
            Ok(Err(error)) | Err(error) => Err(emitter.fail(error.into())),
        }
    }

    /// Adds `amount` to one of the job's counters.
    #[inline]
    pub fn count(&mut self, group: &str, name: &str, amount: i64) {
        self.emitter.count(group, name, amount);
    }

    /// The running task: its configuration, split and cache files.
    pub fn context(&self) -> &TaskContext {
        self.emitter.context()
    }
}
