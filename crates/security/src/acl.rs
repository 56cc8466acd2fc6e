//! Access control lists.

use std::collections::BTreeSet;
use std::fmt;

use crate::{Result, User};

/// Who may do something, written `user1,user2 group1,group2`, or `*` for everyone.
///
/// The first space ends the users, so in `alice, bob` bob is a group, as he is to Hadoop.
/// `~oozie` among the users admits anyone for whom `oozie` is the proxy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Acl {
    everyone: bool,
    users: BTreeSet<String>,
    groups: BTreeSet<String>,
}

impl Acl {
    /// Reads an ACL. Every string is one; the empty string admits nobody.
    pub fn parse(text: &str) -> Self {
        let (users, groups) = text.split_once(' ').unwrap_or((text, ""));
        if [users, groups].iter().any(|part| part.trim_ascii() == "*") {
            return Self {
                everyone: true,
                ..Self::default()
            };
        }
        let names = |list| split_list(list).map(str::to_owned).collect();
        Self {
            everyone: false,
            users: names(users),
            groups: names(groups),
        }
    }

    /// Whether this is `*`.
    pub fn allows_everyone(&self) -> bool {
        self.everyone
    }

    /// The users named, in order.
    pub fn users(&self) -> impl Iterator<Item = &str> {
        self.users.iter().map(String::as_str)
    }

    /// The groups named, in order.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().map(String::as_str)
    }

    /// Whether `user` is admitted. Groups are looked up, and can fail, only if the answer needs them.
    pub fn allows(&self, user: &User) -> Result<bool> {
        let by_proxy = |real: &User| self.users.contains(&format!("~{}", real.short_name()));
        if self.everyone
            || self.users.contains(user.short_name())
            || user.real_user().is_some_and(by_proxy)
        {
            return Ok(true);
        }
        Ok(!self.groups.is_empty()
            && user
                .groups()?
                .iter()
                .any(|group| self.groups.contains(group)))
    }
}

/// The form that [`Acl::parse`] and Hadoop read.
impl fmt::Display for Acl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.everyone {
            return f.write_str("*");
        }
        let join = |names: Vec<&str>| match names[..] {
            // A user who happens to be called `*` must not be read back as everyone.
            ["*"] => "*,".to_owned(),
            _ => names.join(","),
        };
        write!(
            f,
            "{} {}",
            join(self.users().collect()),
            join(self.groups().collect())
        )
    }
}

/// The items of one of Hadoop's lists, which commas or line breaks separate.
pub(crate) fn split_list(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '\n'])
        .map(str::trim_ascii)
        .filter(|item| !item.is_empty())
}
