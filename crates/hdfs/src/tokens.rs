//! Delegation tokens: finding the user's, and renewing and cancelling any.

use std::io;
use std::time::SystemTime;

use howdah_conf::Configuration;
use howdah_fs::{Error, Path, Result};
use howdah_security::{Token, User};

use crate::error::from_rpc;
use crate::name_node::NameNode;
use crate::name_service::NameService;

/// The kind of the delegation tokens that HDFS issues.
pub const TOKEN_KIND: &str = "HDFS_DELEGATION_TOKEN";

const LOGICAL_PREFIX: &str = "ha-hdfs:";

/// The name that tokens for `service` are filed under.
pub(crate) fn service_name(
    service: &NameService,
    conf: &Configuration,
) -> howdah_rpc::Result<String> {
    match &service.name {
        Some(name) => Ok(format!("{LOGICAL_PREFIX}{name}")),
        None => howdah_rpc::token_service(conf, &service.addresses[0]),
    }
}

/// Extends a token whose renewer is `user`, and gives when it now expires.
pub fn renew_token(token: &Token, conf: &Configuration, user: &User) -> Result<SystemTime> {
    ask_issuer(
        "renew a token of",
        token,
        conf,
        user,
        howdah_rpc::Client::renew_token,
    )
}

/// Ends a token whose owner or renewer is `user`.
pub fn cancel_token(token: &Token, conf: &Configuration, user: &User) -> Result<()> {
    ask_issuer(
        "cancel a token of",
        token,
        conf,
        user,
        howdah_rpc::Client::cancel_token,
    )
}

fn ask_issuer<T>(
    action: &'static str,
    token: &Token,
    conf: &Configuration,
    user: &User,
    call: fn(&howdah_rpc::Client, &Token) -> howdah_rpc::Result<T>,
) -> Result<T> {
    let authority = token.service().trim_start_matches(LOGICAL_PREFIX);
    let root = Path::new(format!("hdfs://{authority}/"))?;
    NameNode::new(&NameService::resolve(&root, conf)?, conf, user)
        .and_then(|name_node| call(&name_node.rpc, token))
        .map_err(|error| Error::io(action, &root, from_rpc(error, user.name())))
}

/// `hdfs-native` takes tokens only from the file that this process's `HADOOP_TOKEN_FILE_LOCATION`
/// names. Unless that holds the user's, it would act as whoever has the default ticket cache.
pub(crate) fn require_in_token_file(user: &User, service: &str) -> io::Result<()> {
    const VARIABLE: &str = "HADOOP_TOKEN_FILE_LOCATION";
    let refuse = |reason| Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
    let Some(token) = user.credentials().select_token(TOKEN_KIND, service) else {
        return refuse(format!(
            "{user} has no Kerberos ticket, and no token for {service}; run kinit"
        ));
    };
    let in_file = std::env::var_os(VARIABLE)
        .map(howdah_security::Credentials::read_file)
        .transpose()?;
    match in_file.is_some_and(|read| read.select_token(TOKEN_KIND, service) == Some(token)) {
        true => Ok(()),
        false => refuse(format!(
            "HDFS can use a token only from the one file that {VARIABLE} names"
        )),
    }
}
