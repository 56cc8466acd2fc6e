//! Listing many keys at once.
//!
//! Each page of a listing names the next, so pages come one after another. But a listing can start after
//! any key. The first page shows how the keys are numbered, which suggests keys further on, and the
//! stretches between those are listed side by side.

use std::collections::BTreeSet;
use std::io;

use futures_util::future::{try_join, try_join_all};

use crate::bucket::Bucket;
use crate::requests::{Entry, Page};

/// How many digits are counted up, beyond those that change within the first page.
const DIGITS_AHEAD: usize = 3;
const MAX_GUESSES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Keys with a further slash are summed up by their start.
    OneLevel,
    Flat,
}

#[derive(Clone, Copy)]
struct Lister<'a> {
    bucket: &'a Bucket,
    prefix: &'a str,
    depth: Depth,
}

impl Bucket {
    /// All the keys that start with `prefix`, in order.
    pub(crate) async fn list(&self, prefix: &str, depth: Depth) -> io::Result<Vec<Entry>> {
        let lister = Lister {
            bucket: self,
            prefix,
            depth,
        };
        let first = lister.page(None, self.page_size).await?;
        let starts = lister.starts_beyond(&first).await?;
        let end = |index| starts.get(index).map(|start: &Entry| &*start.key);
        let stretches = starts.iter().enumerate().map(|(index, start)| async move {
            let page = lister
                .page(Some(("start-after", &start.key)), self.page_size)
                .await?;
            lister.continue_from(page, end(index + 1)).await
        });
        let (first, others) =
            try_join(lister.continue_from(first, end(0)), try_join_all(stretches)).await?;
        let mut entries = Vec::from_iter(
            first
                .into_iter()
                .chain(others.into_iter().flatten())
                .chain(starts),
        );
        entries.sort_by(|a, b| a.key.cmp(&b.key));
        entries.dedup_by(|a, b| a.key == b.key);
        Ok(entries)
    }

    /// Up to `count` of the first entries directly below `prefix`; none only if there are none.
    pub(crate) async fn peek(&self, prefix: &str, count: usize) -> io::Result<Vec<Entry>> {
        let lister = Lister {
            bucket: self,
            prefix,
            depth: Depth::OneLevel,
        };
        let mut page = lister.page(None, count).await?;
        let mut entries = std::mem::take(&mut page.entries);
        // A server may stop early, as when it passes over many deleted objects.
        while let Some(token) = page.token.filter(|_| entries.len() < count) {
            page = lister
                .page(Some(("continuation-token", &token)), count)
                .await?;
            entries.append(&mut page.entries);
        }
        Ok(entries)
    }
}

impl Lister<'_> {
    async fn page(self, start: Option<(&str, &str)>, size: usize) -> io::Result<Page> {
        let size = size.to_string();
        let mut query = vec![("prefix", self.prefix), ("max-keys", &size)];
        query.extend((self.depth == Depth::OneLevel).then_some(("delimiter", "/")));
        query.extend(start);
        self.bucket.list_page(&query).await
    }

    /// Objects that come after `page`, at which other stretches can start.
    async fn starts_beyond(self, page: &Page) -> io::Result<Vec<Entry>> {
        if page.token.is_none() {
            return Ok(Vec::new());
        }
        let objects = page
            .entries
            .iter()
            .filter(|entry| entry.object.is_some() && entry.key != self.prefix);
        let guesses = guess_further(
            &Vec::from_iter(objects.map(|entry| &entry.key[..])),
            self.prefix.len(),
        );
        let pages = try_join_all(
            guesses
                .iter()
                .map(|guess| self.page(Some(("start-after", guess)), 1)),
        )
        .await?;
        let found = pages.into_iter().flat_map(|page| page.entries);
        let mut starts = Vec::from_iter(found.filter(|entry| entry.object.is_some()));
        starts.dedup_by(|a, b| a.key == b.key);
        Ok(starts)
    }

    /// Lists on until it has met the key `end`. It does not compare keys, since servers that keep real
    /// directories order them in their own way, and so it may run past `end` but never misses an entry.
    async fn continue_from(self, mut page: Page, end: Option<&str>) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        loop {
            let has_met_end = page.entries.iter().any(|entry| Some(&*entry.key) == end);
            entries.append(&mut page.entries);
            match page.token {
                Some(token) if !has_met_end => {
                    page = self
                        .page(Some(("continuation-token", &token)), self.bucket.page_size)
                        .await?;
                }
                _ => return Ok(entries),
            }
        }
    }
}

/// Starts of keys that may follow `keys`, in order: after `part-0000` to `part-0999` come `part-1`,
/// `part-2` and so on. The first `fixed` bytes are left alone.
fn guess_further(keys: &[&str], fixed: usize) -> Vec<String> {
    let [first, .., last] = keys else {
        return Vec::new();
    };
    let shared = first
        .bytes()
        .zip(last.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    let changing = keys.iter().flat_map(|key| key.bytes().skip(shared).take(2));
    let digits = BTreeSet::from_iter(changing.filter(u8::is_ascii_alphanumeric));
    let places = (fixed..shared)
        .rev()
        .filter(|&place| digits.contains(&last.as_bytes()[place]));
    let count_up = |place: usize| {
        let higher = digits.range(last.as_bytes()[place] + 1..);
        higher.map(move |&digit| format!("{}{}", &last[..place], char::from(digit)))
    };
    let guesses = Vec::from_iter(places.take(DIGITS_AHEAD).flat_map(count_up));
    let step = guesses.len().div_ceil(MAX_GUESSES).max(1);
    guesses.into_iter().step_by(step).collect()
}

#[cfg(test)]
mod tests {
    use super::guess_further;

    fn guesses(keys: impl Iterator<Item = String>) -> String {
        let keys = Vec::from_iter(keys);
        guess_further(&Vec::from_iter(keys.iter().map(String::as_str)), "7/".len()).join(" ")
    }

    #[test]
    fn guesses_count_on_from_the_last_key() {
        let parts = (700..800).map(|number| format!("7/é-7{number}.gz"));
        assert_eq!(guesses(parts), "7/é-78 7/é-79 7/é-8 7/é-9");
        let hashes = (0xc00..0xd00).map(|number| format!("7/{number:x}"));
        assert_eq!(guesses(hashes), "7/d 7/e 7/f");
        assert_eq!(
            guesses(["7/é".to_owned(), "7/ê".to_owned()].into_iter()),
            ""
        );
    }
}
