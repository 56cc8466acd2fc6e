//! The default Kerberos realm.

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
    let mut files = paths
        .unwrap_or("/etc/krb5.conf")
        .split(':')
        .flat_map(std::fs::read);
    files.find_map(|bytes| find_realm(&String::from_utf8_lossy(&bytes)))
}

fn find_realm(krb5_conf: &str) -> Option<String> {
    let mut section = "";
    krb5_conf.lines().map(str::trim).find_map(|line| {
        if line.starts_with('[') {
            section = line;
        }
        let (key, value) = line.split_once('=')?;
        let wanted = section == "[libdefaults]" && key.trim() == "default_realm";
        wanted.then(|| value.trim().trim_matches('"').to_owned())
    })
}
