//! `warm BYTES` touches that much memory and frees it, so that `cargo xtask bench` gives every
//! program the same start.
//!
//! A virtual machine may hand its free memory back to its host within seconds, and touching it again
//! then costs as much as a whole sort. That cost would fall on whichever program follows a slow one.

use std::error::Error;
use std::thread;

use memmap2::MmapMut;

const PAGE: usize = 4096;

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = std::env::args().nth(1).ok_or("usage: warm BYTES")?;
    let mut memory = MmapMut::map_anon(bytes.parse()?)?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    let share = memory
        .len()
        .div_ceil(thread::available_parallelism()?.get());
    thread::scope(|scope| {
        for share in memory.chunks_mut(share) {
            scope.spawn(|| share.chunks_mut(PAGE).for_each(|page| page[0] = 1));
        }
    });
    Ok(())
}
