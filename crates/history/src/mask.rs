//! Keeps secrets out of a record, so that neither its file nor its page holds one.

use std::mem;

use aho_corasick::{AhoCorasick, MatchKind};
use howdah_conf::{Configuration, Redactor};

use crate::record::{JobRecord, Setting};

const MASK: &str = Redactor::MASK;
/// A shorter value would match all over, and is no secret worth the name.
const SHORTEST_SECRET: usize = 4;
/// A list of 100,000 inputs is a setting too.
const LONGEST_VALUE: usize = 2000;
/// The source that a configuration gives to what code has set.
const SET_IN_CODE: &str = "programmatically";

/// A job's settings as they may be shown, and how to clean other text of the job.
pub(crate) struct Mask<'a> {
    redactor: Redactor<'a>,
    /// Finds the lines of each secret setting. Most jobs have none.
    secrets: Option<AhoCorasick>,
    settings: Vec<Setting>,
}

impl<'a> Mask<'a> {
    pub(crate) fn new(conf: &'a Configuration) -> Self {
        let redactor = conf.redactor();
        let (mut secrets, mut settings) = (Vec::new(), Vec::new());
        for (key, raw) in conf.iter() {
            let origin = conf.sources(key).into_iter().next();
            // An old name has no source. A cluster adds defaults of its own, such as HDFS's.
            let Some(origin) = origin.filter(|name| !name.ends_with("-default.xml")) else {
                continue;
            };
            let shown = redactor.get(key).ok().flatten();
            let value = shown.unwrap_or_else(|| redactor.mask(key, raw).to_owned());
            if value == MASK {
                let secret = conf.get(key).ok().flatten();
                let lines = secret.as_deref().unwrap_or(raw).lines().map(str::trim);
                secrets.extend(lines.filter(|line| is_telling(line)).map(str::to_owned));
            }
            settings.push(Setting {
                key: key.to_owned(),
                value,
                origin: (origin != SET_IN_CODE).then(|| origin.to_owned()),
            });
        }
        let secrets = (!secrets.is_empty()).then(|| {
            let mut finder = AhoCorasick::builder();
            let finder = finder.match_kind(MatchKind::LeftmostLongest).build(secrets);
            finder.expect("a configuration is far smaller than the finder's limit")
        });

        let mut mask = Mask {
            redactor,
            secrets,
            settings: Vec::new(),
        };
        for Setting { value, .. } in &mut settings {
            mask.clean(value);
            if value.len() > LONGEST_VALUE {
                value.replace_range(value.floor_char_boundary(LONGEST_VALUE).., "…");
            }
        }
        mask.settings = settings;
        mask
    }

    pub(crate) fn apply(&self, mut record: JobRecord) -> JobRecord {
        record.settings.clone_from(&self.settings);
        let (job, work) = (&mut record.summary, &mut record.work);
        let spans = work.timeline.workers.iter_mut().flatten();
        (spans.filter_map(|span| span.input.as_mut()))
            .chain(work.log.lines.iter_mut().map(|line| &mut line.text))
            .chain(&mut job.failure)
            .chain([&mut job.name])
            .for_each(|text| self.clean(text));
        for (mut group, members) in job.counters.as_mut().map(mem::take).unwrap_or_default() {
            self.clean(&mut group);
            let cleaned = job
                .counters
                .get_or_insert_default()
                .entry(group)
                .or_default();
            for (mut name, value) in members {
                self.clean(&mut name);
                let total: &mut i64 = cleaned.entry(name).or_default();
                *total = total.saturating_add(value);
            }
        }
        record
    }

    /// Masks the job's own secrets, and whatever is written the way that secrets are.
    fn clean(&self, text: &mut String) {
        if let Some(secrets) = &self.secrets {
            let mut masked = String::new();
            secrets.replace_all_with(text, &mut masked, |_, _, masked| {
                masked.push_str(MASK);
                true
            });
            *text = masked;
        }
        *text = text
            .split_inclusive('\n')
            .map(|line| self.clean_words(line))
            .collect();
    }

    fn clean_words(&self, line: &str) -> String {
        let mut cleaned = String::with_capacity(line.len());
        let mut follows_secret_option = false;
        for piece in line.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            // The patterns are slow, and each of them needs one of these characters.
            let holds_secret = word.contains(['=', '@']) && self.hides("", word);
            if !word.is_empty() && (holds_secret || mem::take(&mut follows_secret_option)) {
                let name = word.split_inclusive('=').next().unwrap_or_default();
                if holds_secret && name.ends_with('=') && !name.contains(':') {
                    cleaned += name;
                }
                cleaned += MASK;
                // A quoted secret may go on past a space.
                if word.contains(['"', '\'']) {
                    return cleaned + if line.ends_with('\n') { "\n" } else { "" };
                }
                cleaned += &piece[word.len()..];
            } else {
                follows_secret_option |= word.starts_with('-') && self.hides(word, "");
                cleaned += piece;
            }
        }
        cleaned
    }

    fn hides(&self, key: &str, value: &str) -> bool {
        self.redactor.mask(key, value) != value
    }
}

/// A switch such as `use.tokens=true` has a secret's name, but not a secret's value.
fn is_telling(value: &str) -> bool {
    value.len() >= SHORTEST_SECRET && value.parse::<bool>().is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_is_left() {
        let mut conf = Configuration::new();
        conf.set("db.password", "hunter2");
        conf.set("my.private.key", "line-one\nline-two");
        conf.set("use.tokens", "true");
        let mask = Mask::new(&conf);
        for (text, expected) in [
            ("login with hunter2 failed", "login with # failed"),
            ("line-two", "#"),
            ("+ API_TOKEN=abc ./run\nnext", "+ API_TOKEN=# ./run\nnext"),
            ("open s3a://me:pw@bucket/a=b now", "open # now"),
            ("curl --password  abc -v", "curl --password  # -v"),
            ("password='a b' c\nnext", "password=#\nnext"),
            (
                "true: day=2024 me@example.com",
                "true: day=2024 me@example.com",
            ),
        ] {
            let mut text = text.to_owned();
            mask.clean(&mut text);
            assert_eq!(text.replace(MASK, "#"), expected);
        }
    }
}
