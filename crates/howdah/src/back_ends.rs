//! What this crate's features add to a program: file systems, ways to run jobs, and the part of
//! a task that a cluster starts.

use howdah_fs::FileSystemRegistry;
use howdah_job::ProviderRegistry;
use howdah_runner::LocalProvider;
use howdah_task::{Registry, Result};

use crate::Program;

pub(crate) fn file_systems() -> FileSystemRegistry {
    let back_ends: &[fn(&mut FileSystemRegistry)] = &[
        #[cfg(feature = "hdfs")]
        howdah_hdfs::register,
        // After HDFS, where its key stores may be.
        #[cfg(feature = "s3")]
        howdah_cloud::register,
    ];
    let mut registry = FileSystemRegistry::default();
    for register in back_ends {
        register(&mut registry);
    }
    registry
}

pub(crate) fn providers(registry: &Registry) -> ProviderRegistry {
    let mut providers = ProviderRegistry::default();
    providers.register(LocalProvider::new(registry.clone()));
    #[cfg(feature = "yarn")]
    providers.register(howdah_yarn::YarnProvider);
    providers
}

/// Runs the task that a cluster started this process for, if it did.
#[cfg(feature = "yarn")]
pub(crate) fn run_as_task(program: &Program) -> Option<Result> {
    let container = howdah_yarn::Container::detect()?;
    Some(container.run(&program.registry, program.file_systems.clone()))
}

#[cfg(not(feature = "yarn"))]
pub(crate) fn run_as_task(_: &Program) -> Option<Result> {
    None
}
