//! The default Kerberos realm.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use howdah_conf::Environment;

/// The property `java.security.krb5.realm`, else `default_realm` in `krb5.conf`. As in Hadoop, a
/// file that cannot be read leaves the realm unknown, and `DEFAULT` then matches nobody.
pub(super) fn default_realm(environment: &Environment) -> Option<String> {
    if let Some(realm) = environment.property("java.security.krb5.realm") {
        return Some(realm.to_owned());
    }
    let paths = environment
        .property("java.security.krb5.conf")
        .or_else(|| environment.var("KRB5_CONFIG"));
    let (paths, mut seen) = (paths.unwrap_or("/etc/krb5.conf"), HashSet::new());
    paths
        .split(':')
        .find_map(|path| search_file(path.as_ref(), &mut seen))
}

/// The first value wins. `seen` keeps files that include each other from being read for ever.
fn search_file(path: &Path, seen: &mut HashSet<PathBuf>) -> Option<String> {
    if !path.is_file() || !seen.insert(path.canonicalize().ok()?) {
        return None;
    }
    let bytes = fs::read(path).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let mut section = "";
    text.lines().map(str::trim).find_map(|line| {
        match line.split_once([' ', '\t']) {
            Some(("include", file)) => return search_file(file.trim().as_ref(), seen),
            Some(("includedir", dir)) => return search_dir(dir.trim().as_ref(), seen),
            _ if line.starts_with('[') => section = line,
            _ => {}
        }
        let (key, value) = line.split_once('=')?;
        let wanted = section == "[libdefaults]" && key.trim() == "default_realm";
        wanted.then(|| value.trim().trim_matches('"').to_owned())
    })
}

/// Kerberos passes over what editors and package managers leave beside the real files.
fn search_dir(dir: &Path, seen: &mut HashSet<PathBuf>) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let entries = fs::read_dir(dir).ok()?.flatten();
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| {
            name.chars().all(is_plain) || (name.ends_with(".conf") && !name.starts_with('.'))
        })
        .collect();
    names.sort();
    names
        .iter()
        .find_map(|name| search_file(&dir.join(name), seen))
}
