//! The order in which Java's `HashMap` yields string keys, on which Hadoop's combined splits depend.

use std::collections::HashMap;

const INITIAL_BUCKETS: usize = 16;

/// Values by name, read back in the order of a `java.util.HashMap` filled the same way.
pub(super) struct JavaMap<'a, V> {
    positions: HashMap<&'a str, usize>,
    entries: Vec<(&'a str, V)>,
}

impl<V> Default for JavaMap<'_, V> {
    fn default() -> Self {
        Self {
            positions: HashMap::new(),
            entries: Vec::new(),
        }
    }
}

impl<'a, V: Default> JavaMap<'a, V> {
    /// The value for `key`, added if it is new.
    pub(super) fn entry(&mut self, key: &'a str) -> &mut V {
        let position = *self.positions.entry(key).or_insert(self.entries.len());
        if position == self.entries.len() {
            self.entries.push((key, V::default()));
        }
        &mut self.entries[position].1
    }

    /// By bucket, and by age within one. The table doubles whenever it is over three quarters full.
    pub(super) fn into_entries(mut self) -> Vec<(&'a str, V)> {
        let buckets = (self.entries.len() * 4)
            .div_ceil(3)
            .next_power_of_two()
            .max(INITIAL_BUCKETS);
        self.entries.sort_by_cached_key(|(key, _)| {
            let hash = key.encode_utf16().fold(0_u32, |hash, unit| {
                hash.wrapping_mul(31).wrapping_add(unit.into())
            });
            (hash ^ hash >> 16) as usize % buckets
        });
        self.entries
    }
}

/// The distinct `names`, in the order of a `java.util.HashSet`.
pub(super) fn as_java_set<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut set = JavaMap::<()>::default();
    for name in names {
        set.entry(name);
    }
    set.into_entries()
        .into_iter()
        .map(|(name, ())| name)
        .collect()
}
