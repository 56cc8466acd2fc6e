//! The names of users and groups, each asked of the system once.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

type Cache = Mutex<BTreeMap<u32, Arc<str>>>;

#[derive(Default, Debug)]
pub(super) struct AccountNames {
    users: Cache,
    groups: Cache,
}

impl AccountNames {
    pub(super) fn user(&self, id: u32) -> Arc<str> {
        cached(&self.users, id, || {
            Some(uzers::get_user_by_uid(id)?.name().to_owned())
        })
    }

    pub(super) fn group(&self, id: u32) -> Arc<str> {
        cached(&self.groups, id, || {
            Some(uzers::get_group_by_gid(id)?.name().to_owned())
        })
    }
}

pub(super) fn user_id(name: &str) -> io::Result<u32> {
    id_of(name, uzers::get_user_by_name(name).map(|user| user.uid()))
}

pub(super) fn group_id(name: &str) -> io::Result<u32> {
    id_of(
        name,
        uzers::get_group_by_name(name).map(|group| group.gid()),
    )
}

/// An account without a name goes by its number.
fn id_of(name: &str, found: Option<u32>) -> io::Result<u32> {
    let unknown = || {
        io::Error::new(
            io::ErrorKind::InvalidInput,
            format!("this machine has no account named {name}"),
        )
    };
    found.or_else(|| name.parse().ok()).ok_or_else(unknown)
}

fn cached(cache: &Cache, id: u32, look_up: impl FnOnce() -> Option<OsString>) -> Arc<str> {
    let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
    let name = cache.entry(id).or_insert_with(|| {
        look_up()
            .and_then(|name| name.into_string().ok())
            .unwrap_or_else(|| id.to_string())
            .into()
    });
    Arc::clone(name)
}
