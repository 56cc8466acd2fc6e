//! Java's `Matcher.replaceFirst` and `replaceAll`, which differ from Rust's in how a replacement
//! names groups (`$2_$1`) and in also replacing an empty match that follows another match.

use regex_lite::{Captures, Regex};

#[derive(Clone, Debug)]
pub(super) struct Substitution {
    pub(super) pattern: Regex,
    pub(super) replacement: String,
    pub(super) global: bool,
}

impl Substitution {
    /// `None` if something matched and the replacement is malformed.
    pub(super) fn apply(&self, text: &str) -> Option<String> {
        let mut out = String::new();
        let (mut copied, mut search) = (0, Some(0));
        while let Some(groups) = search.and_then(|from| self.pattern.captures_at(text, from)) {
            let found = groups.get(0)?;
            out += &text[copied..found.start()];
            self.expand(&groups, &mut out)?;
            copied = found.end();
            search = match (self.global, found.is_empty()) {
                (false, _) => None,
                (true, false) => Some(copied),
                (true, true) => text[copied..]
                    .chars()
                    .next()
                    .map(|next| copied + next.len_utf8()),
            };
        }
        Some(out + &text[copied..])
    }

    fn expand(&self, groups: &Captures, out: &mut String) -> Option<()> {
        let mut rest = self.replacement.chars();
        while let Some(next) = rest.next() {
            match next {
                '\\' => out.push(rest.next()?),
                '$' => {
                    let (index, after) = self.group_reference(rest.as_str())?;
                    out.push_str(groups.get(index).map_or("", |group| group.as_str()));
                    rest = after.chars();
                }
                _ => out.push(next),
            }
        }
        Some(())
    }

    /// The group named by `{name}`, or by as many digits as still name one, and the text after it.
    fn group_reference<'a>(&self, text: &'a str) -> Option<(usize, &'a str)> {
        if let Some(braced) = text.strip_prefix('{') {
            let (name, after) = braced.split_once('}')?;
            return Some((
                self.pattern
                    .capture_names()
                    .position(|group| group == Some(name))?,
                after,
            ));
        }
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        (1..=digits).rev().find_map(|length| {
            let index: usize = text[..length].parse().ok()?;
            (index < self.pattern.captures_len()).then(|| (index, &text[length..]))
        })
    }
}
