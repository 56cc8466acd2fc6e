//! `cargo xtask settings`: writes `docs/settings.md` from the table of settings and the code that reads them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use crate::process::{self, root};

const PAGE: &str = "docs/settings.md";
const TABLE: &str = "crates/job/src/known_keys/settings.tsv";
const HADOOP_KEYS: &str = "crates/job/src/known_keys/hadoop-keys.txt";

/// Sources that name keys without reading them.
const NOT_READERS: [&str; 3] = ["fuzz.rs", "renamed_keys.rs", "conf/check.rs"];

const INTRODUCTION: &str = "\
# Settings

<!-- Written by `cargo xtask settings`. Edit crates/job/src/known_keys/settings.tsv instead. -->

Set any of these in a site file, with `-conf FILE` or with `-D KEY=VALUE`; [Configuration](configuration.md) gives the
order. Hadoop's deprecated names work too. On a cluster every setting also reaches YARN and the application master,
which honour their own.
";

pub(crate) fn run() -> Result<()> {
    Ok(fs::write(root().join(PAGE), page()?)?)
}

fn page() -> Result<String> {
    let (defaults, mut unlisted) = (hadoop_defaults()?, keys_in_code()?);
    let (mut page, mut unused) = (INTRODUCTION.to_owned(), Vec::new());
    for line in read(TABLE)?.lines() {
        if let Some(heading) = line.strip_prefix("# ") {
            page += &format!("\n## {heading}\n\n| Key | Default | Meaning |\n|---|---|---|\n");
            continue;
        }
        let [key, default, meaning] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("{TABLE} has a row that is not key, default and meaning: {line}");
        };
        let named = unlisted.len();
        unlisted.retain(|found| match key.strip_suffix('*') {
            Some(family) => !found.starts_with(family),
            None => found != key,
        });
        if unlisted.len() == named {
            unused.push(key.to_owned());
        }
        let default = match defaults.get(key) {
            Some(hadoops) if default.is_empty() => format!("`{hadoops}`"),
            _ => default.to_owned(),
        };
        page += &format!("| `{key}` | {default} | {meaning} |\n");
    }
    ensure!(
        unused.is_empty(),
        "{TABLE} lists {unused:?}, which no code names"
    );
    let own = Vec::from_iter(unlisted.iter().filter(|key| key.starts_with("howdah.")));
    ensure!(
        own.is_empty(),
        "add {own:?} to {TABLE}, or jobs will call them typos"
    );

    page += "\n## Hadoop's other keys\n\nhowdah also reads, sets or refuses these. They mean what they do in Hadoop.\n\n";
    page.extend(unlisted.iter().map(|key| format!("- `{key}`\n")));
    Ok(page)
}

fn hadoop_defaults() -> Result<BTreeMap<String, String>> {
    let mut defaults = BTreeMap::new();
    for file in process::files_in(&root().join("crates/conf/data"), "tsv")? {
        for line in fs::read_to_string(file)?.lines() {
            let mut columns = line.split('\t').map(str::to_owned);
            defaults.extend(columns.next().zip(columns.next()));
        }
    }
    Ok(defaults)
}

/// Every string in the crates' sources, outside comments and tests, that is a key of Hadoop's, of
/// howdah's or in the table.
fn keys_in_code() -> Result<BTreeSet<String>> {
    let (hadoop_keys, table) = (read(HADOOP_KEYS)?, read(TABLE)?);
    let listed = table.lines().filter_map(|row| row.split('\t').next());
    let known = BTreeSet::from_iter(hadoop_keys.lines().chain(listed));
    let literal = Regex::new(r#"(?:"|\$\{)([a-z][\w-]*\.[a-z][\w.-]*)["}]"#)?;
    let mut keys = BTreeSet::new();
    for file in process::files_below(&root().join("crates"), "rs")? {
        let relative = file.strip_prefix(root())?;
        let is_source = relative.iter().nth(2).is_some_and(|dir| dir == "src");
        if !is_source || NOT_READERS.iter().any(|name| file.ends_with(name)) {
            continue;
        }
        let source = fs::read_to_string(&file)?;
        let code = source.lines().take_while(|line| *line != "mod tests {");
        let code = code.filter(|line| !line.trim_start().starts_with("//"));
        for found in code.flat_map(|line| literal.captures_iter(line)) {
            let key = &found[1];
            if key.starts_with("howdah.") || known.contains(key) && !key.ends_with('.') {
                keys.insert(key.to_owned());
            }
        }
    }
    Ok(keys)
}

fn read(name: &str) -> Result<String> {
    fs::read_to_string(root().join(name)).with_context(|| format!("cannot read {name}"))
}

#[cfg(test)]
mod tests {
    use super::{PAGE, page, read};

    #[test]
    fn the_page_is_up_to_date() {
        let is_current = page().unwrap() == read(PAGE).unwrap();
        assert!(is_current, "{PAGE} is stale; run `cargo xtask settings`");
    }
}
