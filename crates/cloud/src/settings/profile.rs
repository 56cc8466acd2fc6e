//! Keys in the AWS tools' own files, `~/.aws/credentials` and `~/.aws/config`.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use howdah_fs::Result;

use super::Settings;

pub(super) const NAMES: [&str; 3] = [
    "aws_access_key_id",
    "aws_secret_access_key",
    "aws_session_token",
];

/// Each makes a profile stand for some identity other than its keys'.
const INDIRECT: [&str; 4] = [
    "role_arn",
    "credential_process",
    "sso_session",
    "sso_start_url",
];

/// The chosen profile's values for [`NAMES`].
pub(super) fn read(settings: &Settings<'_>) -> Result<[Option<String>; 3]> {
    let chosen = settings
        .text("auth.profile.name")?
        .or_else(|| settings.variable("AWS_PROFILE"));
    let profile = chosen.as_deref().unwrap_or("default");
    let home = settings.variable("HOME");
    let file = |variable, name| {
        settings
            .variable(variable)
            .or_else(|| Some(format!("{}/.aws/{name}", home.as_ref()?)))
    };
    let files = [
        file("AWS_CONFIG_FILE", "config"),
        settings
            .text("auth.profile.file")?
            .or_else(|| file("AWS_SHARED_CREDENTIALS_FILE", "credentials")),
    ];
    let mut values = BTreeMap::new();
    for file in files.into_iter().flatten() {
        match std::fs::read_to_string(&file) {
            Ok(text) => values.extend(section(&text, profile)),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(settings.unusable(format!("cannot read {file}: {error}"))),
        }
    }
    if let Some(name) = INDIRECT.into_iter().find(|&name| values.contains_key(name)) {
        return Err(settings.unusable(format!(
            "the AWS profile {profile} has {name}, and howdah reads only keys from a profile"
        )));
    }
    if chosen.is_some() && !values.contains_key(NAMES[0]) {
        return Err(settings.unusable(format!("there is no AWS profile {profile} with keys")));
    }
    Ok(NAMES.map(|name| values.remove(name)))
}

pub(super) fn section(text: &str, profile: &str) -> Vec<(String, String)> {
    let mut is_inside = false;
    let mut values = Vec::new();
    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some((title, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            is_inside = title.trim().trim_start_matches("profile ") == profile;
        } else if let Some((name, value)) = line.split_once('=').filter(|_| is_inside) {
            values.push((name.trim().to_ascii_lowercase(), value.trim().to_owned()));
        }
    }
    values
}
