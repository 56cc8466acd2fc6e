//! From a mapper to a whole definition, with the types between the steps checked.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::sync::Arc;

use howdah_formats::InputFormat;
use howdah_fs::Path;
use howdah_shuffle::AnyFold;
use howdah_writable::Datum;

use super::fold::{Sum, fold};
use super::{Output, Reducer, Values, View, reducer, types};
use crate::{Combiner, Definition, Partitioning, RawMapper, Result, settings};

/// A job so far: its mappers emit keys `K` and values `V`.
///
/// It becomes a [`Definition`] through [`reduce`](Self::reduce), [`reduce_with`](Self::reduce_with),
/// [`sorted`](Self::sorted) or [`map_only`](Self::map_only). A reducer that does not fit the mapper
/// is a compile error:
///
/// ```compile_fail,E0277
/// howdah_task::map_text(|line, out| out.emit(line, line))
///     .reduce(|key, values, out| out.emit(key, values.sum::<i64>()));
/// ```
#[must_use = "a job does nothing until it is made into a definition"]
pub struct Mapped<K, V> {
    definition: Definition,
    types: PhantomData<fn() -> (K, V)>,
}

impl<K: Datum, V: Datum> Mapped<K, V> {
    pub(super) fn new(mapper: impl RawMapper + 'static) -> Self {
        Mapped {
            definition: Definition::new(mapper, types::<K, V>()),
            types: PhantomData,
        }
    }

    /// Gives the mapper, or the last one added, these paths in place of the job's input paths.
    pub fn from_paths(mut self, paths: impl IntoIterator<Item = Path>) -> Self {
        self.last_input().paths = Some(paths.into_iter().collect());
        self
    }

    /// Reads the mapper's input, or the last one added, in `format`, whatever the configuration names.
    pub fn read_as(mut self, format: impl InputFormat + 'static) -> Self {
        self.last_input().format = Some(Arc::new(format));
        self
    }

    /// Gives the mapper, or the last one added, each file as one split, however large it is.
    pub fn whole_files(mut self) -> Self {
        self.last_input().whole_files = true;
        self
    }

    /// Makes the job's submission fail, since a builder's methods cannot.
    fn refuse(&mut self, message: &'static str) {
        let refusal = Box::new(move |_: &_, _: &mut _| Err(message.into()));
        self.definition.preparations.push(refusal);
    }

    fn last_input(&mut self) -> &mut crate::Input {
        self.definition
            .inputs
            .last_mut()
            .expect("a definition has an input")
    }

    /// Adds the mappers of `other`, with their paths and formats, for a join or a union. Combiner,
    /// partitioner and value order are for the whole job, so set them after this.
    pub fn and(mut self, other: Mapped<K, V>) -> Self {
        let Definition {
            inputs,
            combiner,
            partitioning,
            sorts_values,
            ..
        } = other.definition;
        if combiner.is_some() || sorts_values || !matches!(partitioning, Partitioning::Hash) {
            self.refuse(
"a combiner, partitioner or value order is for the whole job: set it after `and`, not inside it");
        }
        self.definition.inputs.extend(inputs);
        self
    }

    /// Adds up each key's values as they are emitted. An integer sum that overflows fails the job.
    pub fn sum(self) -> Self
    where
        V: Sum,
    {
        self.fold_with(fold(|total: &mut V, value| total.add(V::decode(value)?)))
    }

    /// Keeps each key's least value, in the order that `V` has as a key.
    pub fn min(self) -> Self {
        self.keep(Ordering::Less)
    }

    /// Keeps each key's greatest value, in the order that `V` has as a key.
    pub fn max(self) -> Self {
        self.keep(Ordering::Greater)
    }

    fn keep(self, better: Ordering) -> Self {
        self.fold_with(fold(move |best: &mut V, value| {
            if best.lend(&mut Vec::new(), |best| value.cmp(best))? == better {
                *best = V::decode(value)?;
            }
            Ok(())
        }))
    }

    /// Folds each key's values into one as they are emitted, in a hash table: the fastest combiner.
    ///
    /// `add` must be associative and commutative. A reducer then sees one value for each key.
    pub fn fold(self, add: impl Fn(&mut V, View<'_, V>) -> Result + Send + Sync + 'static) -> Self {
        self.fold_with(fold(move |total, value| {
            add(total, V::view(value, &mut V::Scratch::default())?)
        }))
    }

    fn fold_with(self, fold: AnyFold) -> Self {
        self.combine_with(Combiner::Fold(fold))
    }

    /// Runs `combine` on sorted stretches of map output, any number of times, as Hadoop runs a
    /// combiner. Where a [`fold`](Self::fold) can say the same, it is several times faster.
    pub fn combine(
        self,
        combine: impl Fn(View<'_, K>, &mut Values<V>, &mut Output<K, V>) -> Result
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.combine_with(Combiner::Reducer(Arc::new(reducer::closure::<K, V, K, V>(
            combine,
        ))))
    }

    fn combine_with(mut self, combiner: Combiner) -> Self {
        if self.definition.combiner.replace(combiner).is_some() {
            self.refuse("a job can have only one fold or combiner");
        }
        self
    }

    /// Chooses each key's reducer. `choose` is given the number of reducers, and returns less.
    pub fn partition(
        mut self,
        choose: impl Fn(View<'_, K>, u32) -> u32 + Send + Sync + 'static,
    ) -> Self {
        self.definition.partitioning = Partitioning::Custom(Arc::new(move |key, reduces| {
            Ok(choose(K::view(key, &mut K::Scratch::default())?, reduces))
        }));
        self
    }

    /// Gives each reducer a range of keys, so that the part files, one after another, are in order.
    ///
    /// The ranges are chosen at submission by mapping a sample of the input. In that run the
    /// mapper has no cache files, and its counters and named outputs are dropped.
    pub fn total_order(mut self) -> Self {
        self.definition.partitioning = Partitioning::TotalOrder;
        self
    }

    /// Secondary sort: records are still grouped and partitioned by key, and each key's values come
    /// in the order that `V` has as a key. Make `V` a tuple that starts with what to sort by.
    pub fn sort_values(mut self) -> Self {
        self.definition.sorts_values = true;
        self
    }

    /// Ends the job with a reducer, which is called for each key in order.
    pub fn reduce<OutKey: Datum, OutValue: Datum>(
        mut self,
        reduce: impl Fn(View<'_, K>, &mut Values<V>, &mut Output<OutKey, OutValue>) -> Result
        + Send
        + Sync
        + 'static,
    ) -> Definition {
        let reducer = reducer::closure::<K, V, OutKey, OutValue>(reduce);
        self.definition.reducer = Some((Arc::new(reducer), types::<OutKey, OutValue>()));
        self.definition
    }

    /// Ends the job with an `R` for each reduce task.
    pub fn reduce_with<R: Reducer<InKey = K, InValue = V>>(mut self) -> Definition {
        self.definition.reducer = Some((
            Arc::new(reducer::Struct::<R>(PhantomData)),
            types::<R::Key, R::Value>(),
        ));
        self.definition
    }

    /// Ends the job by writing its records in key order, after any fold.
    pub fn sorted(self) -> Definition {
        self.definition
    }

    /// Ends the job with no reduce tasks: each map writes its records as it emits them.
    pub fn map_only(mut self) -> Definition {
        if self.definition.combiner.is_some() || self.definition.sorts_values {
            self.refuse(
                "a map-only job cannot fold, combine or sort; end it with `sorted` or `reduce`",
            );
        }
        self.definition.set(settings::REDUCES, 0)
    }
}
