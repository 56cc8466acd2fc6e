//! Typed mappers: closures, and structs with set-up and clean-up.

use std::marker::PhantomData;

use howdah_writable::{DataType, Datum};

use super::{Mapped, Output, View};
use crate::{Emitter, MapInput, RawMapper, Result, Sharing, TaskContext};

/// A mapper with state. One is made for each split and sees all of its records, in order.
pub trait Mapper: Sized + 'static {
    /// The input's keys. For text, `i64`: the line's offset in its file.
    type InKey: Datum;
    /// The input's values. For text, `Vec<u8>` or `String`.
    type InValue: Datum;
    /// The keys that it emits.
    type Key: Datum;
    /// The values that it emits.
    type Value: Datum;

    /// Makes the mapper, before the split's first record.
    fn setup(context: &TaskContext) -> Result<Self>;

    /// Maps one record.
    fn map(
        &mut self,
        key: View<'_, Self::InKey>,
        value: View<'_, Self::InValue>,
        out: &mut Output<Self::Key, Self::Value>,
    ) -> Result;

    /// Runs after the split's last record, unless the task has failed.
    fn cleanup(self, _out: &mut Output<Self::Key, Self::Value>) -> Result {
        Ok(())
    }
}

/// Starts a job that calls `map` with each line of its input, as bytes, without the line's ending.
pub fn map_lines<K: Datum, V: Datum>(
    map: impl Fn(&[u8], &mut Output<K, V>) -> Result + Send + Sync + 'static,
) -> Mapped<K, V> {
    map_values::<Vec<u8>, K, V>(map)
}

/// Like [`map_lines`], for input that must be UTF-8. Any other line fails the job, by file and offset.
pub fn map_text<K: Datum, V: Datum>(
    map: impl Fn(&str, &mut Output<K, V>) -> Result + Send + Sync + 'static,
) -> Mapped<K, V> {
    map_values::<String, K, V>(map)
}

/// Like [`map_lines`], but gives `map` any number of lines at a time, joined by LFs. It is faster
/// where the ends of lines matter little, as in a search or a count of words. An error is placed at
/// the first of the lines.
pub fn map_blocks<K: Datum, V: Datum>(
    map: impl Fn(&[u8], &mut Output<K, V>) -> Result + Send + Sync + 'static,
) -> Mapped<K, V> {
    Mapped::new(Loop(
        Sharing::StatelessOnValues,
        move |_: &TaskContext, input: &mut MapInput, emitter: &mut Emitter| {
            let mut values = Column::<Vec<u8>>::new("values", input.types().1)?;
            let mut out = Output::new(emitter);
            while let Some((_, line)) = input.next()? {
                map(values.view(line)?, &mut out)?;
                if let Some(lines) = input.next_lines() {
                    map(lines, &mut out)?;
                }
            }
            Ok(())
        },
    ))
}

fn map_values<InValue: Datum, K: Datum, V: Datum>(
    map: impl Fn(View<'_, InValue>, &mut Output<K, V>) -> Result + Send + Sync + 'static,
) -> Mapped<K, V> {
    Mapped::new(Loop(
        Sharing::StatelessOnValues,
        move |_: &TaskContext, input: &mut MapInput, emitter: &mut Emitter| {
            let mut values = Column::<InValue>::new("values", input.types().1)?;
            let mut out = Output::new(emitter);
            while let Some((_, value)) = input.next()? {
                map(values.view(value)?, &mut out)?;
            }
            Ok(())
        },
    ))
}

/// Starts a job that calls `map` with each key and value of its input, whose types must be named:
/// `map_records::<String, i64, _, _>(|word, count, out| ...)`.
pub fn map_records<InKey: Datum, InValue: Datum, K: Datum, V: Datum>(
    map: impl Fn(View<'_, InKey>, View<'_, InValue>, &mut Output<K, V>) -> Result
    + Send
    + Sync
    + 'static,
) -> Mapped<K, V> {
    Mapped::new(Loop(
        Sharing::Stateless,
        move |_: &TaskContext, input: &mut MapInput, emitter: &mut Emitter| {
            let mut out = Output::new(emitter);
            for_each_record::<InKey, InValue>(input, |key, value| map(key, value, &mut out))
        },
    ))
}

/// Starts a job that maps each split with its own `M`.
pub fn map_with<M: Mapper>() -> Mapped<M::Key, M::Value> {
    Mapped::new(Struct::<M>(PhantomData))
}

struct Loop<F>(Sharing, F);

impl<F: Fn(&TaskContext, &mut MapInput, &mut Emitter) -> Result + Send + Sync> RawMapper
    for Loop<F>
{
    fn run(&self, context: &TaskContext, input: &mut MapInput, output: &mut Emitter) -> Result {
        (self.1)(context, input, output)
    }

    fn sharing(&self) -> Sharing {
        self.0
    }
}

struct Struct<M>(PhantomData<fn() -> M>);

impl<M: Mapper> RawMapper for Struct<M> {
    fn run(&self, context: &TaskContext, input: &mut MapInput, emitter: &mut Emitter) -> Result {
        let (mut mapper, mut out) = (M::setup(context)?, Output::new(emitter));
        for_each_record::<M::InKey, M::InValue>(input, |key, value| {
            mapper.map(key, value, &mut out)
        })?;
        mapper.cleanup(&mut out)
    }
}

#[inline(always)]
fn for_each_record<K: Datum, V: Datum>(
    input: &mut MapInput,
    mut map: impl FnMut(View<'_, K>, View<'_, V>) -> Result,
) -> Result {
    let mut keys = Column::<K>::new("keys", input.types().0)?;
    let mut values = Column::<V>::new("values", input.types().1)?;
    while let Some((key, value)) = input.next()? {
        map(keys.view(key)?, values.view(value)?)?;
    }
    Ok(())
}

/// Views the keys or the values of the input, whose type the files decide, as `T`.
struct Column<T: Datum> {
    found: DataType,
    converted: Vec<u8>,
    scratch: T::Scratch,
}

impl<T: Datum> Column<T> {
    fn new(name: &str, found: DataType) -> Result<Self> {
        T::TYPE
            .check_reads(found)
            .map_err(|error| format!("the mapper cannot take the input's {name}: {error}"))?;
        Ok(Column {
            found,
            converted: Vec::new(),
            scratch: T::Scratch::default(),
        })
    }

    #[inline(always)]
    fn view<'a>(&'a mut self, stored: &'a [u8]) -> Result<View<'a, T>> {
        Ok(T::view(
            T::TYPE.convert(self.found, stored, &mut self.converted)?,
            &mut self.scratch,
        )?)
    }
}
