//! What a client tells the ResourceManager.

use std::collections::BTreeMap;
use std::time::SystemTime;

use howdah_fs::{FileStatus, Path};
use howdah_security::{Credentials, TokenFileFormat};

use super::{ApplicationId, ReservationId, Resources, proto};
use crate::{Error, Result};

/// An application to run: how to start its master, and where to queue it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Submission {
    /// From [`YarnClient::new_application`](crate::YarnClient::new_application).
    pub id: ApplicationId,
    /// The name that the cluster shows.
    pub name: String,
    /// The kind of application, such as `MAPREDUCE`.
    pub application_type: String,
    /// The queue.
    pub queue: String,
    /// The priority within the queue, higher first; `None` for the queue's default.
    pub priority: Option<i32>,
    /// Tags to find it by.
    pub tags: Vec<String>,
    /// The reservation to run in.
    pub reservation: Option<ReservationId>,
    /// Which nodes its containers may run on.
    pub node_label: Option<String>,
    /// How many times the master may be tried; `None` for the cluster's limit.
    pub max_attempts: Option<i32>,
    /// Who besides the owner may view it, as an ACL's text.
    pub view_acl: String,
    /// Who besides the owner may kill it.
    pub modify_acl: String,
    /// Tokens and secret keys for the master.
    pub credentials: Credentials,
    /// Whether the delegation tokens are cancelled when it ends.
    pub cancel_tokens: bool,
    /// The size of the master's container.
    pub master_size: Resources,
    /// Which nodes the master may run on.
    pub master_node_label: Option<String>,
    /// The master's command, for bash. `<LOG_DIR>` stands for the container's log directory.
    pub command: String,
    /// The master's environment. The node expands `$NAME` and `{{NAME}}` in values.
    pub environment: BTreeMap<String, String>,
    /// What the node puts in the master's directory, by relative name.
    pub resources: BTreeMap<String, LocalResource>,
}

/// A file that a node fetches before it starts a container.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocalResource {
    /// Where it is, fully qualified.
    pub path: Path,
    /// Its length in bytes.
    pub len: u64,
    /// When it was last written. The node refuses a file that has changed since.
    pub modified: SystemTime,
    /// Whether it is unpacked.
    pub kind: ResourceKind,
    /// Who shares the node's copy.
    pub visibility: Visibility,
}

/// What a node does with a file that it has fetched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// Leaves it as it is.
    File,
    /// Unpacks it into a directory.
    Archive,
    /// Keeps the jar, and unpacks beside it the entries that match this Java regular expression.
    Pattern(String),
}

/// Who shares a node's copy of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Every user. The file must be readable by all.
    Public = 1,
    /// The user's applications.
    Private = 2,
    /// This application alone.
    Application = 3,
}

impl LocalResource {
    /// The file that `status` describes.
    pub fn new(status: &FileStatus, kind: ResourceKind, visibility: Visibility) -> Self {
        Self {
            path: status.path.clone(),
            len: status.len,
            modified: status.modified,
            kind,
            visibility,
        }
    }

    fn to_proto(&self) -> Result<proto::LocalResource> {
        let (kind, pattern) = match &self.kind {
            ResourceKind::Archive => (1, ""),
            ResourceKind::File => (2, ""),
            ResourceKind::Pattern(pattern) => (3, pattern.as_str()),
        };
        let modified = self.modified.duration_since(SystemTime::UNIX_EPOCH);
        Ok(proto::LocalResource {
            url: url_of(&self.path).ok_or_else(|| Error::BadResource(self.path.clone()))?,
            size: self.len as i64,
            timestamp: modified.unwrap_or_default().as_millis() as i64,
            kind,
            visibility: self.visibility as i32,
            pattern: pattern.to_owned(),
        })
    }
}

fn url_of(path: &Path) -> Option<proto::Url> {
    let authority = path.authority().unwrap_or("");
    let (user_info, address) = authority.rsplit_once('@').unwrap_or(("", authority));
    let with_port = address.rsplit_once(':');
    let with_port = with_port.and_then(|(host, port)| Some((host, port.parse().ok()?)));
    let (host, port) = with_port.unwrap_or((address, -1));
    Some(proto::Url {
        scheme: path.scheme()?.to_owned(),
        host: host.to_owned(),
        port,
        file: str::from_utf8(path.path()).ok()?.to_owned(),
        user_info: user_info.to_owned(),
    })
}

impl Submission {
    /// An application whose master runs `command` in 1 GiB, in the default queue, for its owner only.
    pub fn new(id: ApplicationId, command: impl Into<String>) -> Self {
        Self {
            id,
            name: "N/A".to_owned(),
            application_type: "YARN".to_owned(),
            queue: "default".to_owned(),
            priority: None,
            tags: Vec::new(),
            reservation: None,
            node_label: None,
            max_attempts: None,
            view_acl: " ".to_owned(),
            modify_acl: " ".to_owned(),
            credentials: Credentials::new(),
            cancel_tokens: true,
            master_size: Resources {
                memory: 1024,
                cores: 1,
            },
            master_node_label: None,
            command: command.into(),
            environment: BTreeMap::new(),
            resources: BTreeMap::new(),
        }
    }

    pub(super) fn to_proto(&self) -> Result<proto::SubmissionContext> {
        let master_request = proto::ResourceRequest {
            priority: proto::Priority { priority: 0 },
            place: "*".to_owned(),
            capability: proto::Resource {
                memory: self.master_size.memory.try_into().unwrap_or(i64::MAX),
                virtual_cores: self.master_size.cores.try_into().unwrap_or(i32::MAX),
            },
            containers: 1,
            node_label: self.master_node_label.clone(),
        };
        Ok(proto::SubmissionContext {
            id: self.id.into(),
            name: self.name.clone(),
            queue: self.queue.clone(),
            priority: self.priority.map(|priority| proto::Priority { priority }),
            master: self.launch_context()?,
            cancel_tokens: self.cancel_tokens,
            max_attempts: self.max_attempts.unwrap_or(0),
            application_type: self.application_type.clone(),
            tags: self.tags.clone(),
            reservation: self.reservation.map(Into::into),
            node_label: self.node_label.clone(),
            master_requests: vec![master_request],
        })
    }

    fn launch_context(&self) -> Result<proto::LaunchContext> {
        let resources = self.resources.iter().map(|(name, resource)| {
            Ok(proto::NamedResource {
                name: name.clone(),
                resource: resource.to_proto()?,
            })
        });
        let environment = self.environment.clone().into_iter();
        let acls = [(1, self.view_acl.clone()), (2, self.modify_acl.clone())];
        Ok(proto::LaunchContext {
            resources: resources.collect::<Result<_>>()?,
            tokens: self.credentials.to_bytes(TokenFileFormat::Writable),
            environment: environment
                .map(|(name, value)| proto::Variable { name, value })
                .collect(),
            command: vec![self.command.clone()],
            acls: acls
                .map(|(access, acl)| proto::ApplicationAcl { access, acl })
                .into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_taken_apart_as_java_does() {
        let parts = |text| {
            let url = url_of(&Path::new(text).unwrap())?;
            Some((url.user_info, url.host, url.port, url.file))
        };
        let expect = |user: &str, host: &str, port, file: &str| {
            Some((user.into(), host.into(), port, file.into()))
        };
        assert_eq!(parts("hdfs://nn:8020/a b"), expect("", "nn", 8020, "/a b"));
        assert_eq!(parts("hdfs://service/a"), expect("", "service", -1, "/a"));
        assert_eq!(
            parts("abfs://box@account/a"),
            expect("box", "account", -1, "/a")
        );
        assert_eq!(parts("file:/a"), expect("", "", -1, "/a"));
        assert_eq!(parts("/a"), None);
    }
}
