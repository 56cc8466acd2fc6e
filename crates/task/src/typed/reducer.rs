//! Typed reducers and combiners: closures, and structs with set-up and clean-up.

use std::marker::PhantomData;

use howdah_writable::Datum;

use super::{Output, View};
use crate::error::catch_panic;
use crate::{Emitter, Error, RawReducer, ReduceInput, Result, TaskContext};

/// A key is cut to this many characters in an error.
const KEY_IN_MESSAGE: usize = 200;

/// A reducer with state. One is made for each reduce task and sees all of its keys, in order.
pub trait Reducer: Sized + 'static {
    /// The keys that the mapper emits.
    type InKey: Datum;
    /// The values that the mapper emits.
    type InValue: Datum;
    /// The keys that it emits.
    type Key: Datum;
    /// The values that it emits.
    type Value: Datum;

    /// Makes the reducer, before the task's first key.
    fn setup(context: &TaskContext) -> Result<Self>;

    /// Reduces one key.
    fn reduce(
        &mut self,
        key: View<'_, Self::InKey>,
        values: &mut Values<Self::InValue>,
        out: &mut Output<Self::Key, Self::Value>,
    ) -> Result;

    /// Runs after the task's last key, unless the task has failed.
    fn cleanup(self, _out: &mut Output<Self::Key, Self::Value>) -> Result {
        Ok(())
    }
}

/// The values of one key. They are streamed, so there may be more than fit in memory.
///
/// As an iterator it gives owned values, which for numbers costs nothing;
/// [`next_view`](Values::next_view) borrows instead. If a value cannot be read, the values end
/// early and the task fails when the reducer returns.
pub struct Values<'a, V: Datum> {
    group: &'a mut dyn Group,
    scratch: &'a mut V::Scratch,
    failure: Option<Error>,
}

/// Hides the lifetime of [`ReduceInput`] from users' signatures.
trait Group {
    fn next_value(&mut self) -> Result<Option<&[u8]>>;
}

impl Group for ReduceInput<'_> {
    fn next_value(&mut self) -> Result<Option<&[u8]>> {
        ReduceInput::next_value(self)
    }
}

impl<V: Datum> Values<'_, V> {
    /// The next value, borrowed until the next call.
    #[inline]
    pub fn next_view(&mut self) -> Option<View<'_, V>> {
        read(self.group, &mut self.failure, |stored| {
            V::view(stored, self.scratch)
        })
    }
}

impl<V: Datum> Iterator for Values<'_, V> {
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        read(self.group, &mut self.failure, V::decode)
    }
}

#[inline(always)]
fn read<'a, T>(
    group: &'a mut dyn Group,
    failure: &mut Option<Error>,
    decode: impl FnOnce(&'a [u8]) -> howdah_writable::Result<T>,
) -> Option<T> {
    let value = group
        .next_value()
        .and_then(|stored| Ok(stored.map(decode).transpose()?));
    value.unwrap_or_else(|error| {
        failure.get_or_insert(error);
        None
    })
}

pub(super) fn closure<InKey: Datum, InValue: Datum, K: Datum, V: Datum>(
    reduce: impl Fn(View<'_, InKey>, &mut Values<InValue>, &mut Output<K, V>) -> Result
    + Send
    + Sync
    + 'static,
) -> impl RawReducer {
    Loop(move |input: &mut ReduceInput<'_>, emitter: &mut Emitter| {
        let mut out = Output::new(emitter);
        for_each_key::<InKey, InValue>(input, |key, values| reduce(key, values, &mut out))
    })
}

struct Loop<F>(F);

impl<F: Fn(&mut ReduceInput<'_>, &mut Emitter) -> Result + Send + Sync> RawReducer for Loop<F> {
    fn run(&self, _: &TaskContext, input: &mut ReduceInput<'_>, output: &mut Emitter) -> Result {
        (self.0)(input, output)
    }
}

pub(super) struct Struct<R>(pub(super) PhantomData<fn() -> R>);

impl<R: Reducer> RawReducer for Struct<R> {
    fn run(
        &self,
        context: &TaskContext,
        input: &mut ReduceInput<'_>,
        emitter: &mut Emitter,
    ) -> Result {
        let (mut reducer, mut out) = (R::setup(context)?, Output::new(emitter));
        for_each_key::<R::InKey, R::InValue>(input, |key, values| {
            reducer.reduce(key, values, &mut out)
        })?;
        reducer.cleanup(&mut out)
    }
}

#[inline(always)]
fn for_each_key<K: Datum, V: Datum>(
    input: &mut ReduceInput<'_>,
    mut reduce: impl FnMut(View<'_, K>, &mut Values<V>) -> Result,
) -> Result {
    let mut key = Vec::new();
    let (mut key_scratch, mut scratch) = Default::default();
    while input.next_group(&mut key)? {
        let mut values = Values {
            group: input,
            scratch: &mut scratch,
            failure: None,
        };
        let result = catch_panic(|| reduce(K::view(&key, &mut key_scratch)?, &mut values));
        // A failure to read is the cause of whatever the reducer then made of too few values.
        if let Some(error) = values.failure.or(result.err()) {
            return Err(at_key::<K>(&key, &error));
        }
    }
    Ok(())
}

#[cold]
fn at_key<K: Datum>(key: &[u8], error: &Error) -> Error {
    let mut text = Vec::new();
    if K::TYPE.write_text(key, &mut text).is_err() {
        text = key.escape_ascii().collect();
    }
    let text: String = String::from_utf8_lossy(&text)
        .chars()
        .take(KEY_IN_MESSAGE)
        .collect();
    format!("at the key {text:?}: {error}").into()
}
