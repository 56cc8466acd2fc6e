//! Hadoop's layered XML configuration, resolved as Hadoop resolves it.
//!
//! A [`Configuration`] is a stack of [`Resource`]s (built-in defaults, site files, a `job.xml`)
//! under the values set in code. It honours `final`, deprecated keys, XInclude and entities, and
//! expands `${variables}` against itself and an [`Environment`]. Every value remembers its
//! [`Origin`], so an error names the file and line to mend. There is no global state, and a clone
//! is a few reference counts.
//!
//! ```
//! use howdah_conf::{Configuration, Resource};
//!
//! // `Configuration::load(&Environment::from_process())` also reads the site files.
//! let mut conf = Configuration::with_defaults();
//! conf.add(Resource::xml(
//!     "site.xml",
//!     "<configuration>
//!        <property><name>namenode</name><value>nn1:8020</value></property>
//!        <property><name>fs.default.name</name><value>hdfs://${namenode}</value></property>
//!      </configuration>",
//! ))?;
//! conf.set("mapreduce.job.reduces", 8);
//!
//! assert_eq!(conf.get("fs.defaultFS")?.as_deref(), Some("hdfs://nn1:8020"));
//! assert_eq!(conf.origin("fs.defaultFS").unwrap().to_string(), "site.xml:3");
//! assert_eq!(conf.get_i32("mapred.reduce.tasks", 1)?, 8);
//!
//! let mut job_xml = Vec::new();
//! conf.write_xml(&mut job_xml)?;
//! let in_task = Configuration::from_xml("job.xml", &job_xml)?;
//! assert!(in_task.iter().eq(conf.iter()));
//! # Ok::<(), howdah_conf::Error>(())
//! ```

mod configuration;
mod defaults;
mod deprecation;
mod deserialize;
mod environment;
mod error;
mod expand;
mod getters;
mod layers;
pub mod limits;
mod notice;
mod parse;
mod ranges;
mod renamed_keys;
mod resource;
mod secrets;
mod setting;
mod units;
mod xml;

pub use configuration::Configuration;
pub use environment::Environment;
pub use error::{Error, Result};
pub use notice::{Notice, NoticeKind};
pub use ranges::IntegerRanges;
pub use resource::Resource;
pub use secrets::Redactor;
pub use setting::{Origin, Setting};
pub use units::{StorageUnit, TimeUnit};
