//! Running out of memory is not mistaken for damage. This has its own allocator, and so its own binary.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

use howdah_codec::{Bzip2Blocks, Codec};

static IS_SHORT: AtomicBool = AtomicBool::new(false);

/// Refuses anything as large as bzip2's tables, once memory is short.
struct Scarce;

// SAFETY: it returns null, which is always allowed, or defers to `System`.
unsafe impl GlobalAlloc for Scarce {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > 3 << 20 && IS_SHORT.load(Ordering::Relaxed) {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `System` made every allocation.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Scarce = Scarce;

#[test]
fn a_bzip2_block_is_not_skipped_for_want_of_memory() {
    let mut file = Vec::new();
    Codec::Bzip2.compress(b"a record\n", &mut file).unwrap();
    IS_SHORT.store(true, Ordering::Relaxed);
    let in_split = Bzip2Blocks::new(&file[1..], 1).next_block(&mut Vec::new());
    let whole = Codec::Bzip2.decompress(&file, &mut Vec::new(), 100);
    IS_SHORT.store(false, Ordering::Relaxed);
    for message in [
        in_split.unwrap_err().to_string(),
        whole.unwrap_err().to_string(),
    ] {
        assert_eq!(message, "the bzip2 library failed: out of memory");
    }
}
