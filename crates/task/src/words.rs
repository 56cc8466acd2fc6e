//! Splitting text into words, 64 bytes at a time.

const BLOCK: usize = 64;

/// The words of `text`. As with Java's `StringTokenizer`, a word ends at a space, tab, line feed,
/// carriage return or form feed, and at nothing else.
///
/// ```
/// let words: Vec<&[u8]> = howdah_task::words(b" to be,\tor not ").collect();
/// assert_eq!(words, [&b"to"[..], b"be,", b"or", b"not"]);
/// ```
#[inline]
pub fn words(text: &[u8]) -> Words<'_> {
    Words {
        text,
        block_end: 0,
        edges: 0,
        ends_in_word: 0,
    }
}

/// The iterator that [`words`] returns.
#[derive(Clone, Debug)]
pub struct Words<'a> {
    text: &'a [u8],
    block_end: usize,
    /// A bit for each byte of the block where a word starts, or has just ended.
    edges: u64,
    ends_in_word: u64,
}

impl Words<'_> {
    #[inline(always)]
    fn next_edge(&mut self) -> Option<usize> {
        while self.edges == 0 {
            // An empty block after the last byte ends the last word.
            let rest = self.text.get(self.block_end..)?;
            let in_word = word_bytes(&rest[..rest.len().min(BLOCK)]);
            self.edges = in_word ^ (in_word << 1 | self.ends_in_word);
            self.ends_in_word = in_word >> (BLOCK - 1);
            self.block_end += BLOCK;
        }
        let edge = self.block_end - BLOCK + self.edges.trailing_zeros() as usize;
        self.edges &= self.edges - 1;
        Some(edge)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let (start, end) = (self.next_edge()?, self.next_edge()?);
        Some(&self.text[start..end])
    }
}

/// A bit for each byte of `block`, which has at most 64, that is part of a word.
#[inline]
#[allow(unsafe_code)]
fn word_bytes(block: &[u8]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bw") {
        // SAFETY: the processor has the feature, as was just checked.
        return unsafe { x86::word_bytes_avx512(block) };
    } else if block.len() >= 16 && is_x86_feature_detected!("ssse3") {
        // SAFETY: as above.
        return unsafe { x86::word_bytes_ssse3(block) };
    }
    word_bytes_portable(block)
}

fn word_bytes_portable(block: &[u8]) -> u64 {
    // Rust's ASCII white space is exactly Java's five delimiters.
    block.iter().enumerate().fold(0, |bits, (at, byte)| {
        bits | u64::from(!byte.is_ascii_whitespace()) << at
    })
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::*;

    /// The five delimiters differ in their low four bits. Each stands at that index, so a byte is
    /// a delimiter exactly if shuffling this table by it gives the byte back.
    #[inline]
    #[target_feature(enable = "ssse3")]
    fn delimiters() -> __m128i {
        _mm_setr_epi8(
            0x20, -1, -1, -1, -1, -1, -1, -1, -1, 0x09, 0x0A, -1, 0x0C, 0x0D, -1, -1,
        )
    }

    #[target_feature(enable = "avx512bw")]
    pub(super) fn word_bytes_avx512(block: &[u8]) -> u64 {
        let present = u64::MAX
            .checked_shl(block.len() as u32)
            .map_or(u64::MAX, |absent| !absent);
        // SAFETY: a masked load touches only the bytes whose bits are set, which are in `block`.
        let bytes = unsafe { _mm512_maskz_loadu_epi8(present, block.as_ptr().cast()) };
        _mm512_mask_cmpneq_epi8_mask(
            present,
            _mm512_shuffle_epi8(_mm512_broadcast_i32x4(delimiters()), bytes),
            bytes,
        )
    }

    /// `block` has at least 16 bytes. The last load overlaps the one before it.
    #[target_feature(enable = "ssse3")]
    pub(super) fn word_bytes_ssse3(block: &[u8]) -> u64 {
        let mut bits = 0;
        for at in [0, 16, 32, 48].map(|at| at.min(block.len() - 16)) {
            let lane = &block[at..at + 16];
            // SAFETY: `lane` has 16 bytes, and this load needs no alignment.
            let bytes = unsafe { _mm_loadu_si128(lane.as_ptr().cast()) };
            let ends =
                _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_shuffle_epi8(delimiters(), bytes), bytes));
            bits |= u64::from(!ends as u16) << at;
        }
        bits
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn texts() -> impl Iterator<Item = Vec<u8>> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        (0..4000).map(move |case| {
            let gaps = [0.0, 0.02, 0.3, 1.0][case / 200 % 4];
            let mut byte = |_| {
                if random.random_bool(gaps) {
                    b" \t\n\r\x0c"[random.random_range(..5usize)]
                } else {
                    random.random()
                }
            };
            (0..case % 200).map(&mut byte).collect()
        })
    }

    #[test]
    fn words_are_those_of_a_plain_split() {
        for text in texts() {
            let expected = text
                .split(|byte| b" \t\n\r\x0c".contains(byte))
                .filter(|word| !word.is_empty());
            assert!(words(&text).eq(expected), "{}", text.escape_ascii());
        }
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    fn the_narrow_vectors_agree_with_the_portable_code() {
        assert!(is_x86_feature_detected!("ssse3"));
        for block in texts().filter(|text| (16..=BLOCK).contains(&text.len())) {
            // SAFETY: the processor has the feature, as was just asserted.
            let found = unsafe { x86::word_bytes_ssse3(&block) };
            assert_eq!(found, word_bytes_portable(&block));
        }
    }
}
