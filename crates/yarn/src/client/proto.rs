//! The messages of `yarn_protos.proto` and `yarn_service_protos.proto`, with the fields in use.
//!
//! A field is `required` here when it must be sent even if it holds its type's default.

use prost::Message;

/// Many requests and replies wrap a single message, as field 1.
macro_rules! wrapper {
    ($name:ident, $inner:ty) => {
        #[derive(Clone, PartialEq, prost::Message)]
        pub(crate) struct $name {
            #[prost(message, optional, tag = "1")]
            pub value: Option<$inner>,
        }
    };
}
#[cfg(feature = "mapreduce")]
pub(crate) use wrapper;

wrapper!(ApplicationRequest, ApplicationId);
wrapper!(ReportReply, ApplicationReport);
wrapper!(SubmitRequest, SubmissionContext);

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct ApplicationId {
    #[prost(int32, required, tag = "1")]
    pub id: i32,
    #[prost(int64, required, tag = "2")]
    pub cluster_timestamp: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ReservationId {
    #[prost(int64, required, tag = "1")]
    pub id: i64,
    #[prost(int64, required, tag = "2")]
    pub cluster_timestamp: i64,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct Resource {
    #[prost(int64, required, tag = "1")]
    pub memory: i64,
    #[prost(int32, required, tag = "2")]
    pub virtual_cores: i32,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct Priority {
    #[prost(int32, required, tag = "1")]
    pub priority: i32,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct NewApplicationReply {
    #[prost(message, required, tag = "1")]
    pub id: ApplicationId,
    #[prost(message, required, tag = "2")]
    pub maximum: Resource,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Url {
    #[prost(string, tag = "1")]
    pub scheme: String,
    #[prost(string, tag = "2")]
    pub host: String,
    #[prost(int32, required, tag = "3")]
    pub port: i32,
    #[prost(string, tag = "4")]
    pub file: String,
    #[prost(string, tag = "5")]
    pub user_info: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct LocalResource {
    #[prost(message, required, tag = "1")]
    pub url: Url,
    #[prost(int64, required, tag = "2")]
    pub size: i64,
    #[prost(int64, required, tag = "3")]
    pub timestamp: i64,
    #[prost(int32, tag = "4")]
    pub kind: i32,
    #[prost(int32, tag = "5")]
    pub visibility: i32,
    #[prost(string, tag = "6")]
    pub pattern: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct NamedResource {
    #[prost(string, required, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub resource: LocalResource,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Variable {
    #[prost(string, required, tag = "1")]
    pub name: String,
    #[prost(string, required, tag = "2")]
    pub value: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ApplicationAcl {
    /// 1 to view, 2 to modify.
    #[prost(int32, tag = "1")]
    pub access: i32,
    #[prost(string, required, tag = "2")]
    pub acl: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct LaunchContext {
    #[prost(message, repeated, tag = "1")]
    pub resources: Vec<NamedResource>,
    #[prost(bytes, tag = "2")]
    pub tokens: Vec<u8>,
    #[prost(message, repeated, tag = "4")]
    pub environment: Vec<Variable>,
    #[prost(string, repeated, tag = "5")]
    pub command: Vec<String>,
    #[prost(message, repeated, tag = "6")]
    pub acls: Vec<ApplicationAcl>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ResourceRequest {
    #[prost(message, required, tag = "1")]
    pub priority: Priority,
    #[prost(string, tag = "2")]
    pub place: String,
    #[prost(message, required, tag = "3")]
    pub capability: Resource,
    #[prost(int32, tag = "4")]
    pub containers: i32,
    #[prost(string, optional, tag = "6")]
    pub node_label: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct SubmissionContext {
    #[prost(message, required, tag = "1")]
    pub id: ApplicationId,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(string, tag = "3")]
    pub queue: String,
    #[prost(message, optional, tag = "4")]
    pub priority: Option<Priority>,
    #[prost(message, required, tag = "5")]
    pub master: LaunchContext,
    #[prost(bool, required, tag = "6")]
    pub cancel_tokens: bool,
    #[prost(int32, tag = "8")]
    pub max_attempts: i32,
    #[prost(string, tag = "10")]
    pub application_type: String,
    #[prost(string, repeated, tag = "12")]
    pub tags: Vec<String>,
    #[prost(message, optional, tag = "15")]
    pub reservation: Option<ReservationId>,
    #[prost(string, optional, tag = "16")]
    pub node_label: Option<String>,
    #[prost(message, repeated, tag = "17")]
    pub master_requests: Vec<ResourceRequest>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct UsageReport {
    #[prost(int32, tag = "1")]
    pub used_containers: i32,
    #[prost(int32, tag = "2")]
    pub reserved_containers: i32,
    #[prost(message, required, tag = "3")]
    pub used: Resource,
    #[prost(message, required, tag = "4")]
    pub reserved: Resource,
    #[prost(message, required, tag = "5")]
    pub needed: Resource,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ApplicationReport {
    #[prost(message, required, tag = "1")]
    pub id: ApplicationId,
    #[prost(string, tag = "2")]
    pub user: String,
    #[prost(string, tag = "3")]
    pub queue: String,
    #[prost(string, tag = "4")]
    pub name: String,
    #[prost(string, tag = "5")]
    pub host: String,
    #[prost(int32, tag = "6")]
    pub rpc_port: i32,
    #[prost(message, optional, tag = "7")]
    pub master_token: Option<howdah_rpc::TokenMessage>,
    #[prost(int32, tag = "8")]
    pub state: i32,
    #[prost(string, tag = "9")]
    pub tracking_url: String,
    #[prost(string, tag = "10")]
    pub diagnostics: String,
    #[prost(int64, tag = "11")]
    pub start_time: i64,
    #[prost(int64, tag = "12")]
    pub finish_time: i64,
    #[prost(int32, tag = "13")]
    pub final_status: i32,
    #[prost(message, required, tag = "14")]
    pub usage: UsageReport,
    #[prost(message, required, tag = "16")]
    pub attempt: ApplicationAttemptId,
    #[prost(float, tag = "17")]
    pub progress: f32,
    #[prost(string, repeated, tag = "20")]
    pub tags: Vec<String>,
    #[prost(message, required, tag = "23")]
    pub priority: Priority,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct ApplicationAttemptId {
    #[prost(message, required, tag = "1")]
    pub application: ApplicationId,
    #[prost(int32, tag = "2")]
    pub number: i32,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ListRequest {
    #[prost(string, repeated, tag = "1")]
    pub types: Vec<String>,
    #[prost(string, repeated, tag = "10")]
    pub tags: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct ListReply {
    #[prost(message, repeated, tag = "1")]
    pub applications: Vec<ApplicationReport>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct KillReply {
    #[prost(bool, tag = "1")]
    pub completed: bool,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct QueueAcl {
    #[prost(string, tag = "1")]
    pub queue: String,
    /// 1 to submit, 2 to administer.
    #[prost(int32, repeated, packed = "false", tag = "2")]
    pub rights: Vec<i32>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct QueueAclsReply {
    #[prost(message, repeated, tag = "1")]
    pub queues: Vec<QueueAcl>,
}
