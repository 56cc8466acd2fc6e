//! What the provider puts in a job for its native tasks to find.

/// A task's `JAVA_HOME`. The application master runs `bin/java` in it, which is our executable.
pub(crate) const FAKE_JAVA_HOME: &str = ".howdah";

/// Holds the `JAVA_HOME` that a task would have had, for the programs that it starts.
pub(crate) const REAL_JAVA_HOME: &str = "HOWDAH_JAVA_HOME";

/// Holds the committer version as the application master sees it. A `final` setting on its node
/// beats `job.xml`, and a master on version 2 deletes whatever tasks commit by version 1.
pub(crate) const COMMITTER_VERSION: &str = "HOWDAH_COMMITTER_VERSION";

/// Under this prefix are the values, for tasks, of settings that were changed for the master.
pub(crate) const TASK_SETTINGS: &str = "howdah.yarn.task.";

/// The size in MiB of a container that the job does not size, as in Hadoop.
pub(crate) const DEFAULT_CONTAINER_MB: i32 = 1024;
