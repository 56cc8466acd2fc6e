//! The groups that a user belongs to.

use howdah_conf::Configuration;

use crate::Result;

const OVERRIDES: &str = "hadoop.user.group.static.mapping.overrides";
const MAPPING: &str = "hadoop.security.group.mapping";

/// The groups of the user with this short name, primary group first.
pub(crate) fn look_up(conf: &Configuration, user: &str) -> Result<Vec<String>> {
    if let Some(groups) = overridden(conf, user)? {
        return Ok(groups);
    }
    let mapping = conf.get_trimmed(MAPPING)?;
    match mapping
        .as_deref()
        .map(|class| class.strip_prefix("org.apache.hadoop.security."))
    {
        None
        | Some(Some(
            "JniBasedUnixGroupsMappingWithFallback"
            | "JniBasedUnixGroupsMapping"
            | "ShellBasedUnixGroupsMapping",
        )) => Ok(from_system(user)),
        Some(Some("NullGroupsMapping")) => Ok(Vec::new()),
        _ => {
            let expected = format!(
                "one of Hadoop's Unix group mappings; otherwise list {user} in {OVERRIDES}"
            );
            Err(conf.invalid(MAPPING, expected).into())
        }
    }
}

/// Reads `user1=group1,group2;user2=;`, in which a later entry replaces an earlier one.
fn overridden(conf: &Configuration, user: &str) -> Result<Option<Vec<String>>> {
    fn parts(text: &str, separator: char) -> impl Iterator<Item = &str> {
        text.split(separator).filter(|part| !part.is_empty())
    }
    let found = conf.get_with(
        OVERRIDES,
        "entries such as `alice=staff,dev;bob=`",
        |entries| {
            let mut found = None;
            for entry in parts(entries, ';') {
                let (name, groups) = match parts(entry, '=').collect::<Vec<_>>()[..] {
                    [name] => (name, ""),
                    [name, groups] => (name, groups),
                    _ => return None,
                };
                if name == user {
                    found = Some(distinct(parts(groups, ',').map(str::to_owned)));
                }
            }
            Some(found)
        },
    )?;
    Ok(found.flatten())
}

/// Someone the system does not know has no groups.
fn from_system(user: &str) -> Vec<String> {
    let Some(account) = uzers::get_user_by_name(user) else {
        return Vec::new();
    };
    let primary = uzers::get_group_by_gid(account.primary_group_id());
    let groups = primary
        .into_iter()
        .chain(account.groups().unwrap_or_default());
    distinct(groups.map(|group| group.name().to_string_lossy().into_owned()))
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}
