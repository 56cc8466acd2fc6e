//! Settings that describe a container's environment.

use std::collections::BTreeMap;

use howdah_conf::{Configuration, Result};

pub(super) type Variables = BTreeMap<String, String>;

/// The variables that `key` lists as `A=1,B=2`, and those set one by one as `key.NAME`, which win.
pub(super) fn read(conf: &Configuration, key: &str, default: &str) -> Result<Variables> {
    let list = conf.get_or(key, default)?;
    let pairs = list.split(',').filter_map(|pair| pair.split_once('='));
    let mut variables: Variables = pairs
        .map(|(name, value)| (name.trim().into(), value.into()))
        .collect();
    variables.extend(conf.get_prefixed(&format!("{key}."))?);
    Ok(variables)
}

/// Adds to a variable as to a search path, which is how Hadoop treats every variable.
pub(super) fn append(variables: &mut Variables, name: &str, value: &str) {
    let joined = match variables.get(name) {
        Some(old) => format!("{old}:{value}"),
        None => value.to_owned(),
    };
    variables.insert(name.to_owned(), joined);
}

/// Fills in each `$NAME` that is among `variables`. The node fills in the rest.
pub(super) fn expand(variables: &Variables, value: &str) -> String {
    let mut pieces = value.split('$');
    let mut expanded = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
        match variables.get(name) {
            Some(known) => expanded.extend([known, rest]),
            None => expanded.extend(["$", piece]),
        }
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_variables_beat_the_list_and_unknown_names_are_left_for_the_node() {
        let mut conf = Configuration::new();
        conf.set("env", "A=1,B=x=y,C=old");
        conf.set("env.C", "3,4");
        let mut variables = read(&conf, "env", "D=unused").unwrap();
        let value = expand(&variables, "$A/$AB/$C$");
        append(&mut variables, "B", &value);
        let pairs: Vec<_> = variables
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        assert_eq!(pairs, ["A=1", "B=x=y:1/$AB/3,4$", "C=3,4"]);
    }
}
