//! Folds: combiners that are applied as records are emitted, in a hash table.

mod folding;
mod packing;
mod pending;
mod shards;
mod table;
mod watched;

use std::sync::Arc;

pub(crate) use folding::Folding;
use pending::Key;
pub(crate) use shards::Shards;
use table::{AnyTable, Keeper, Slot, Table};

use crate::{CallerError, Result};

/// What a state that grows is assumed to take beyond the bytes of each value added to it.
const HEAP_OVERHEAD: usize = 32;

/// Combines values that share a key into one value of the same form.
///
/// It must be associative and commutative: it is applied to any values of a key, in any order, any
/// number of times. A key with a single value may skip it.
pub trait Fold: Send + Sync + 'static {
    /// The value so far.
    type State: Send;

    /// Whether a state may hold heap memory. Such a state is charged to the memory budget for
    /// every value added to it.
    const GROWS: bool = std::mem::needs_drop::<Self::State>();

    /// The state for one value.
    fn start(&self, value: &[u8]) -> Result<Self::State, CallerError>;

    /// Adds another value.
    fn add(&self, state: &mut Self::State, value: &[u8]) -> Result<(), CallerError>;

    /// Appends the state to `value`, which is empty, in the form that `start` and `add` take.
    fn finish(&self, state: Self::State, value: &mut Vec<u8>) -> Result<(), CallerError>;
}

/// A [`Fold`] of any type. The engine calls it once per batch of records rather than per record.
#[derive(Clone)]
pub struct AnyFold(Arc<dyn Erased>);

impl AnyFold {
    /// Hides the type of `fold`.
    pub fn new(fold: impl Fold) -> AnyFold {
        AnyFold(Arc::new(fold))
    }

    fn table(&self, max_bytes: usize) -> Box<dyn AnyTable> {
        self.0.clone().table(max_bytes)
    }

    pub(crate) fn accumulator(&self) -> Box<dyn Accumulator + '_> {
        self.0.accumulator()
    }
}

trait Erased: Send + Sync {
    fn table(self: Arc<Self>, max_bytes: usize) -> Box<dyn AnyTable>;
    fn accumulator(&self) -> Box<dyn Accumulator + '_>;
}

impl<F: Fold> Erased for F {
    fn table(self: Arc<Self>, max_bytes: usize) -> Box<dyn AnyTable> {
        Box::new(Table::new(
            Folder {
                fold: self,
                heap_bytes: 0,
            },
            max_bytes,
        ))
    }

    fn accumulator(&self) -> Box<dyn Accumulator + '_> {
        Box::new(OneKey {
            fold: self,
            state: None,
            value: Vec::new(),
        })
    }
}

/// Keeps a fold's state for each key of a table.
struct Folder<F> {
    fold: Arc<F>,
    /// An estimate of what the states hold on the heap.
    heap_bytes: usize,
}

impl<F: Fold> Folder<F> {
    #[inline(always)]
    fn charge(&mut self, value: &[u8]) {
        if F::GROWS {
            self.heap_bytes += value.len() + HEAP_OVERHEAD;
        }
    }
}

impl<F: Fold> Keeper for Folder<F> {
    type State = F::State;

    #[inline(always)]
    fn start(&mut self, _: Key, value: &[u8]) -> Result<F::State, CallerError> {
        self.charge(value);
        self.fold.start(value)
    }

    #[inline(always)]
    fn add(&mut self, _: Key, state: &mut F::State, value: &[u8]) -> Result<(), CallerError> {
        self.charge(value);
        self.fold.add(state, value)
    }

    fn bytes(&self) -> usize {
        self.heap_bytes
    }

    fn drain(
        &mut self,
        slots: &mut [Slot<F::State>],
        mut put: impl FnMut(Key, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.heap_bytes = 0;
        let mut value = Vec::new();
        for (key, state) in slots.iter_mut().filter_map(Option::take) {
            value.clear();
            self.fold.finish(state, &mut value)?;
            put(key, &value)?;
        }
        Ok(())
    }

    fn fresh(&self) -> Self {
        Folder {
            fold: self.fold.clone(),
            heap_bytes: 0,
        }
    }
}

/// Folds the values of one key at a time, as a merge meets them.
pub(crate) trait Accumulator {
    /// Adds `value`. The first call for a key also brings that key's `first` value.
    fn add(&mut self, first: Option<&[u8]>, value: &[u8]) -> Result<(), CallerError>;
    fn finish(&mut self) -> Result<&[u8], CallerError>;
}

struct OneKey<'a, F: Fold> {
    fold: &'a F,
    state: Option<F::State>,
    value: Vec<u8>,
}

impl<F: Fold> Accumulator for OneKey<'_, F> {
    fn add(&mut self, first: Option<&[u8]>, value: &[u8]) -> Result<(), CallerError> {
        if let Some(first) = first {
            self.state = Some(self.fold.start(first)?);
        }
        self.fold.add(
            self.state
                .as_mut()
                .expect("a key's first value starts its state"),
            value,
        )
    }

    fn finish(&mut self) -> Result<&[u8], CallerError> {
        self.value.clear();
        self.fold.finish(
            self.state
                .take()
                .expect("a key's first value starts its state"),
            &mut self.value,
        )?;
        Ok(&self.value)
    }
}
