//! The counters of processor time and memory, from Linux's `/proc`. Elsewhere they are left out.

use std::fs;

use howdah_job::{Counters, TaskCounter, TaskKind};

pub(super) fn count(kind: TaskKind, counters: &mut Counters) {
    let (physical_peak, virtual_peak) = match kind {
        TaskKind::Map => (
            TaskCounter::MapPhysicalMemoryBytesMax,
            TaskCounter::MapVirtualMemoryBytesMax,
        ),
        _ => (
            TaskCounter::ReducePhysicalMemoryBytesMax,
            TaskCounter::ReduceVirtualMemoryBytesMax,
        ),
    };
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let bytes = |field: &str| {
        let value = status.lines().find_map(|line| line.strip_prefix(field))?;
        Some(value.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
    };
    let values = [
        (TaskCounter::CpuMilliseconds, processor_millis()),
        (TaskCounter::PhysicalMemoryBytes, bytes("VmRSS:")),
        (TaskCounter::VirtualMemoryBytes, bytes("VmSize:")),
        (physical_peak, bytes("VmHWM:")),
        (virtual_peak, bytes("VmPeak:")),
    ];
    for (counter, value) in values {
        if let Some(value) = value {
            counters.increment(counter, value);
        }
    }
}

/// User and system time, of this process and of the children that it has waited for.
fn processor_millis() -> Option<u64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let (_, after_name) = stat.rsplit_once(") ")?;
    let times = after_name.split(' ').skip(11).take(4);
    let ticks: Option<u64> = times.map(|ticks| ticks.parse::<u64>().ok()).sum();
    Some(ticks? * 1000 / rustix::param::clock_ticks_per_second())
}
