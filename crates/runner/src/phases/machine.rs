//! What this process may use of the machine.

use std::num::NonZeroUsize;

use rustix::process::{Resource, getrlimit};

pub(super) fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The least of the machine's memory and every limit on this process.
pub(super) fn memory() -> u64 {
    // Stacks and the allocator's arenas take address space far beyond what they use.
    let limits = [Resource::As, Resource::Data]
        .map(|resource| getrlimit(resource).current.map(|bytes| bytes / 2));
    (limits.into_iter().flatten())
        .chain(group_limit())
        .fold(installed(), u64::min)
}

/// The machine's memory.
#[cfg(target_os = "linux")]
pub(super) fn installed() -> u64 {
    let system = rustix::system::sysinfo();
    system.totalram as u64 * u64::from(system.mem_unit)
}

/// With no portable way to ask, assumes a small laptop.
#[cfg(not(target_os = "linux"))]
pub(super) fn installed() -> u64 {
    4 << 30
}

/// The least limit among this process's control groups.
fn group_limit() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    limit_files(&groups)
        .filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok())
        .min()
}

/// The files that may hold a memory limit, for the groups in `/proc/self/cgroup` and their ancestors.
fn limit_files(groups: &str) -> impl Iterator<Item = String> {
    groups
        .lines()
        .filter_map(|line| line.split_once(':')?.1.split_once(':'))
        .flat_map(|(controllers, group)| {
            let (mount, file) = match controllers {
                "" => ("/sys/fs/cgroup", "memory.max"),
                _ if controllers.split(',').any(|name| name == "memory") => {
                    ("/sys/fs/cgroup/memory", "memory.limit_in_bytes")
                }
                _ => return Vec::new(),
            };
            let ancestors = std::path::Path::new(group).ancestors();
            ancestors
                .map(|dir| format!("{mount}{}", dir.join(file).display()))
                .collect()
        })
}

#[cfg(test)]
mod tests {
    #[test]
    fn limits_are_looked_for_in_both_versions_and_in_ancestors() {
        let files: Vec<String> =
            super::limit_files("5:cpu,cpuacct:/a\n4:memory:/b\n0::/c/d\n").collect();
        let expected = [
            "/sys/fs/cgroup/memory/b/memory.limit_in_bytes",
            "/sys/fs/cgroup/memory/memory.limit_in_bytes",
            "/sys/fs/cgroup/c/d/memory.max",
            "/sys/fs/cgroup/c/memory.max",
            "/sys/fs/cgroup/memory.max",
        ];
        assert_eq!(files, expected);
    }
}
