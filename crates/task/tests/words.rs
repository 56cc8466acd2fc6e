//! The tokeniser's vector loads stay inside their text: one byte too far would fault here.

#![allow(unsafe_code)]

/// A multiple of every page size.
const PAGE: usize = 64 << 10;

/// Writable memory with none that can be read on either side of it.
fn fenced_page() -> &'static mut [u8] {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the mapping is new and is never unmapped, and the slice is its middle third, which
    // has just been made readable and writable, and is zeroed.
    unsafe {
        let all = libc::mmap(
            std::ptr::null_mut(),
            3 * PAGE,
            libc::PROT_NONE,
            flags,
            -1,
            0,
        );
        assert_ne!(all, libc::MAP_FAILED);
        let middle = all.byte_add(PAGE);
        assert_eq!(
            libc::mprotect(middle, PAGE, libc::PROT_READ | libc::PROT_WRITE),
            0
        );
        std::slice::from_raw_parts_mut(middle.cast(), PAGE)
    }
}

#[test]
fn text_may_touch_either_end_of_its_memory() {
    let page = fenced_page();
    page.iter_mut()
        .zip(b"one two ".iter().cycle())
        .for_each(|(byte, letter)| *byte = *letter);
    for len in 0..=200 {
        for text in [&page[..len], &page[PAGE - len..]] {
            let expected = text
                .split(|&byte| byte == b' ')
                .filter(|word| !word.is_empty());
            assert!(howdah_task::words(text).eq(expected), "{len}");
        }
    }
}
