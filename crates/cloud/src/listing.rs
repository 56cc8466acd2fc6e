//! Listing many keys at once.
//!
//! Each page of a listing names the next, so pages come one after another. But a listing can start after
//! any key. A page shows how the keys are numbered, which suggests keys further on, and the stretches
//! between those are listed side by side, each in the same way.

use std::collections::BTreeSet;
use std::io;

use futures_util::future::{try_join, try_join_all};

use crate::bucket::Bucket;
use crate::page::{Entry, Page};
use crate::requests::Call;

/// The most that AWS gives. Stretches are about this long, so a larger page would run far into the next.
const STRETCH_PAGE: usize = 1000;
/// For what is left of a stretch once others have been cut from it, which is often a key or two.
const SHORT_PAGE: usize = 32;
const GUESSES_AT_ONCE: usize = 8;
const MAX_GUESSES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Keys with a further slash are summed up by their start.
    OneLevel,
    Flat,
}

#[derive(Clone, Copy)]
enum Start<'a> {
    Beginning,
    After(&'a str),
    Token(&'a str),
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
        let mut entries = lister.stretch(Start::Beginning, None).await?;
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
        let mut page = lister.page(Start::Beginning, count).await?;
        let mut entries = std::mem::take(&mut page.entries);
        // A server may stop early, as when it passes over many deleted objects.
        while let Some(token) = page.token.filter(|_| entries.len() < count) {
            page = lister.page(Start::Token(&token), count).await?;
            entries.append(&mut page.entries);
        }
        Ok(entries)
    }
}

impl Lister<'_> {
    async fn page(self, start: Start<'_>, size: usize) -> io::Result<Page> {
        let size = size.min(self.bucket.page_size).to_string();
        let mut query = vec![
            ("list-type", "2"),
            ("encoding-type", "url"),
            ("prefix", self.prefix),
            ("max-keys", &size),
        ];
        query.extend((self.depth == Depth::OneLevel).then_some(("delimiter", "/")));
        query.extend(match start {
            Start::Beginning => None,
            Start::After(key) => Some(("start-after", key)),
            Start::Token(token) => Some(("continuation-token", token)),
        });
        let call = Call {
            query: &query,
            ..Call::default()
        };
        Page::parse(&self.bucket.connection.send(call).await?)
    }

    /// The entries from `start` to the key `end`, and perhaps more, some of them twice.
    async fn stretch(self, start: Start<'_>, end: Option<&str>) -> io::Result<Vec<Entry>> {
        let first = self.page(start, STRETCH_PAGE).await?;
        if next_token(&first, end).is_none() {
            return Ok(first.entries);
        }
        let mut cuts = self.cuts_beyond(&first, end).await?;
        let end_before = |index| cuts.get(index).map(|cut: &Entry| &*cut.key).or(end);
        let others = cuts.iter().enumerate().map(|(index, cut)| {
            Box::pin(self.stretch(Start::After(&cut.key), end_before(index + 1)))
        });
        let size = match cuts.is_empty() {
            true => STRETCH_PAGE,
            false => SHORT_PAGE,
        };
        let own = self.continue_from(first, size, end_before(0));
        let (mut entries, others) = try_join(own, try_join_all(others)).await?;
        entries.extend(others.into_iter().flatten());
        entries.append(&mut cuts);
        Ok(entries)
    }

    /// Objects between `page` and `end`, at which other stretches can start.
    async fn cuts_beyond(self, page: &Page, end: Option<&str>) -> io::Result<Vec<Entry>> {
        let objects = page.entries.iter().filter(|entry| entry.object.is_some());
        let keys = objects.map(|entry| &*entry.key);
        let keys = Vec::from_iter(keys.filter(|&key| key != self.prefix));
        let is_inside = |key: &str| end.is_none_or(|end| key < end);
        let mut guesses = guess_further(&keys, self.prefix.len());
        guesses.retain(|guess| is_inside(guess));
        guesses.truncate(MAX_GUESSES);

        let mut cuts = Vec::<Entry>::new();
        for round in guesses.chunks(GUESSES_AT_ONCE) {
            let ask = |guess| self.page(Start::After(guess), 1);
            for page in try_join_all(round.iter().map(String::as_str).map(ask)).await? {
                let mut found = page.entries.into_iter();
                let Some(next) = found.find(|entry| is_inside(&entry.key)) else {
                    return Ok(cuts);
                };
                let reached = cuts.last().map(|cut| &*cut.key).or(keys.last().copied());
                if next.object.is_some() && Some(&*next.key) > reached {
                    cuts.push(next);
                }
            }
        }
        Ok(cuts)
    }

    /// Lists on from `page`, at first `size` keys at a time.
    async fn continue_from(
        self,
        mut page: Page,
        mut size: usize,
        end: Option<&str>,
    ) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        while let Some(token) = next_token(&page, end) {
            let next = self.page(Start::Token(token), size).await?;
            entries.extend(std::mem::replace(&mut page, next).entries);
            size = end.map_or(usize::MAX, |_| STRETCH_PAGE);
        }
        entries.extend(page.entries);
        Ok(entries)
    }
}

/// What asks for more, unless `page` is the last or holds `end`. Keys are not compared, since servers that
/// keep real directories order them in their own way: a stretch may run past its end, but never stops short.
fn next_token<'a>(page: &'a Page, end: Option<&str>) -> Option<&'a str> {
    let has_end = page.entries.iter().any(|entry| Some(&*entry.key) == end);
    page.token.as_deref().filter(|_| !has_end)
}

/// Starts of keys that may follow `keys`, in order and no closer together than `keys` reach: after
/// `part-0000` to `part-0999` come `part-1`, `part-2` and so on. The first `fixed` bytes are left alone.
fn guess_further(keys: &[&str], fixed: usize) -> Vec<String> {
    let [first, .., last] = keys else {
        return Vec::new();
    };
    let pairs = Vec::from_iter(first.bytes().zip(last.bytes()));
    let shared = pairs.iter().take_while(|(a, b)| a == b).count();
    let changing = keys.iter().flat_map(|key| key.bytes().skip(shared).take(2));
    let digits = BTreeSet::from_iter(changing.filter(u8::is_ascii_alphanumeric));

    let mut guesses = Vec::new();
    let places = pairs.iter().enumerate().take(shared + 1).skip(fixed);
    for (place, &(low, high)) in places.rev().filter(|(_, (_, high))| digits.contains(high)) {
        let stride = digits.range(low.min(high)..high).count().max(1);
        let higher = digits.range(high..).step_by(stride).skip(1);
        guesses.extend(higher.map(|&digit| format!("{}{}", &last[..place], char::from(digit))));
    }
    guesses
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
        let wide = (0x00..=0x40).map(|number| format!("7/{number:02x}"));
        assert_eq!(guesses(wide), "7/8 7/c");
        assert_eq!(
            guesses(["7/é".to_owned(), "7/ê".to_owned()].into_iter()),
            ""
        );
    }
}
