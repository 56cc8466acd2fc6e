//! Living within `ulimit -v`, as batch schedulers set it.

/// glibc reserves 64 MiB of address space for each thread that allocates, until none is left for
/// stacks or records. This holds those arenas to a quarter of any limit.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub(crate) fn limit_arenas() {
    use rustix::process::{Resource, getrlimit};

    const ARENA: u64 = 64 << 20;

    if let Some(limit) = getrlimit(Resource::As).current {
        let arenas = (limit / 4 / ARENA).clamp(1, 1024);
        // SAFETY: the call takes no pointer, and only bounds the arenas that are made from now on.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as i32) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn limit_arenas() {}
