use crate::renamed_keys::RENAMED_KEYS;

/// Hadoop's renamed keys, and those that one configuration has added.
#[derive(Clone, Default)]
pub(crate) struct Deprecations {
    /// Old and new key. An old key with several replacements has several rows.
    added: Vec<(String, String)>,
}

impl Deprecations {
    /// As in Hadoop, the first declaration of an old key stands.
    pub(crate) fn add(&mut self, old: &str, new: &[&str]) {
        if !self.is_deprecated(old) {
            self.added
                .extend(new.iter().map(|&new| (old.to_owned(), new.to_owned())));
        }
    }

    pub(crate) fn is_deprecated(&self, key: &str) -> bool {
        self.replacements(key).next().is_some()
    }

    /// The keys that replace `old`; none if it is current.
    pub(crate) fn replacements<'a>(&'a self, old: &str) -> impl Iterator<Item = &'a str> {
        let row = RENAMED_KEYS.binary_search_by_key(&old, |row| row.0).ok();
        let added = self.added.iter().filter(move |row| row.0 == old);
        row.map(|row| RENAMED_KEYS[row].1)
            .into_iter()
            .chain(added.map(|row| row.1.as_str()))
    }

    /// The old keys that `new` replaces.
    pub(crate) fn predecessors<'a>(&'a self, new: &str) -> impl Iterator<Item = &'a str> {
        let added = self
            .added
            .iter()
            .map(|(old, new)| (old.as_str(), new.as_str()));
        RENAMED_KEYS
            .iter()
            .copied()
            .chain(added)
            .filter(move |row| row.1 == new)
            .map(|row| row.0)
    }

    /// The key under which the value of `key` is found. Of several, Hadoop reads the last.
    pub(crate) fn current<'a>(&'a self, key: &'a str) -> &'a str {
        self.replacements(key).last().unwrap_or(key)
    }

    /// The current keys that setting or unsetting `key` changes: its replacements, or else itself
    /// and the keys that were split from the same old one.
    pub(crate) fn current_group(&self, key: &str) -> Vec<String> {
        let old = match self.is_deprecated(key) {
            true => Some(key),
            false => self.predecessors(key).last(),
        };
        match old {
            Some(old) => self.replacements(old).map(str::to_owned).collect(),
            None => vec![key.to_owned()],
        }
    }

    pub(crate) fn advice(&self, old: &str) -> String {
        let new: Vec<_> = self.replacements(old).collect();
        format!("{old} is deprecated. Instead, use {}", new.join(", "))
    }
}
