//! The names of the settings that describe a job.

/// Which provider runs the job: `local`, `yarn`, or one that was registered.
pub const FRAMEWORK: &str = "mapreduce.framework.name";
/// The job's name.
pub const NAME: &str = "mapreduce.job.name";
/// The short name of who submitted it.
pub const USER: &str = "mapreduce.job.user.name";
/// The queue it runs in.
pub const QUEUE: &str = "mapreduce.job.queuename";
/// The number of map tasks, once the splits are planned.
pub const MAPS: &str = "mapreduce.job.maps";
/// The number of reduce tasks.
pub const REDUCES: &str = "mapreduce.job.reduces";
/// The job's staging directory.
pub const DIRECTORY: &str = "mapreduce.job.dir";
/// Where the job's relative paths start.
pub const WORKING_DIRECTORY: &str = "mapreduce.job.working.dir";
/// The classes of a job written in Java.
pub const JAR: &str = "mapreduce.job.jar";
/// A local token file to add to the job's credentials.
pub const CREDENTIALS_FILE: &str = "mapreduce.job.credentials.binary";
/// Whether maps follow `org.apache.hadoop.mapreduce` rather than `org.apache.hadoop.mapred`.
pub const NEW_MAPPER_API: &str = "mapred.mapper.new-api";
/// The same for reduces.
pub const NEW_REDUCER_API: &str = "mapred.reducer.new-api";
/// What `-files` named, before it is uploaded.
pub const SHIP_FILES: &str = "tmpfiles";
/// What `-libjars` named, before it is uploaded.
pub const SHIP_JARS: &str = "tmpjars";
/// What `-archives` named, before it is uploaded.
pub const SHIP_ARCHIVES: &str = "tmparchives";
