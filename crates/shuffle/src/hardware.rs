//! Hints to the processor and the kernel. None of them changes a result.

use std::io;

use memmap2::{MmapMut, MmapOptions};

const HUGE_PAGE: usize = 2 << 20;

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults and has no visible effect, whatever the address. SSE is part
    // of every x86-64 processor.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
    // SAFETY: PRFM never faults and has no visible effect, whatever the address.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Reserves `bytes` of address space, which takes memory only as it is written.
pub(crate) fn reserve(bytes: usize) -> io::Result<MmapMut> {
    let region = MmapOptions::new().len(bytes).no_reserve_swap().map_anon()?;
    // A small job touches only the two ends, and should not pay for zeroing huge pages there.
    if let Some(middle) = region.get(HUGE_PAGE / 4..bytes.saturating_sub(HUGE_PAGE / 4)) {
        prefer_huge_pages(middle);
    }
    Ok(region)
}

/// Asks for huge pages under `memory`: fewer page faults, and far fewer TLB misses on random access.
#[allow(unsafe_code)]
pub(crate) fn prefer_huge_pages<T>(memory: &[T]) {
    let start = memory.as_ptr().addr().next_multiple_of(HUGE_PAGE);
    let end = (memory.as_ptr().addr() + size_of_val(memory)) / HUGE_PAGE * HUGE_PAGE;
    #[cfg(target_os = "linux")]
    if start < end {
        let first = memory.as_ptr().with_addr(start).cast_mut().cast();
        // SAFETY: the range is page-aligned and lies inside `memory`, and this advice changes
        // neither its contents nor its validity. A kernel without huge pages only refuses.
        let _ =
            unsafe { rustix::mm::madvise(first, end - start, rustix::mm::Advice::LinuxHugepage) };
    }
    let _ = (start, end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hints_leave_memory_as_it_was_at_every_size() {
        for bytes in [1, HUGE_PAGE / 2 - 1, HUGE_PAGE, 3 * HUGE_PAGE + 1] {
            let mut region = reserve(bytes).unwrap();
            region.fill(7);
            prefer_huge_pages(&region);
            prefer_huge_pages(&region[1..]);
            for address in [0, usize::MAX, region.as_ptr().addr() + bytes] {
                prefetch(address);
            }
            assert!(*region == vec![7; bytes]);
        }
    }
}
