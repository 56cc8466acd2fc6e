//! Keys as integers, so that hot loops compare and hash them without following pointers.

use std::hint::select_unpredictable;

/// The first 16 bytes of `bytes` in little-endian order, padded with zeros.
///
/// Lengths of short keys are as good as random, so nothing here branches on them: loads that would
/// not fit are pointed at zeros, and those that overlap supply the same bits twice.
#[inline(always)]
pub(crate) fn first_16(bytes: &[u8]) -> u128 {
    if let Some(head) = bytes.first_chunk() {
        return u128::from_le_bytes(*head);
    }
    let len = bytes.len();

    let wide: &[u8] = select_unpredictable(len >= 8, bytes, &[0; 8]);
    let (head, tail) = ends(wide);
    let low = u64::from_le_bytes(head);
    let high = u64::from_le_bytes(tail) >> 8 >> ((15 - wide.len()) * 8);

    let narrow: &[u8] = select_unpredictable(len >= 4, &bytes[..len.min(8)], &[0; 4]);
    let (head, tail) = ends(narrow);
    let low = low
        | u64::from(u32::from_le_bytes(head))
        | u64::from(u32::from_le_bytes(tail)) << ((narrow.len() - 4) * 8);

    let byte = |at: usize| {
        u64::from(*select_unpredictable(
            at < len,
            bytes.get(at).unwrap_or(&0),
            &0,
        )) << (at * 8)
    };
    u128::from(low | byte(0) | byte(1) | byte(2)) | u128::from(high) << 64
}

#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> ([u8; N], [u8; N]) {
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(head), Some(tail)) => (*head, *tail),
        _ => ([0; N], [0; N]),
    }
}

/// Copies `from` to `to`, which is as long, with no call for the sizes that numbers have.
#[inline(always)]
pub(crate) fn copy_short(from: &[u8], to: &mut [u8]) {
    match from.len() {
        0 => {}
        4..=16 => {
            // Four overlapping moves cover all these lengths without a branch.
            let (inner, last) = ((from.len() / 8).min(1) * 4, from.len() - 4);
            for at in [0, inner.min(last), last - inner.min(last), last] {
                to[at..at + 4].copy_from_slice(&from[at..at + 4]);
            }
        }
        _ => to.copy_from_slice(from),
    }
}

/// Appends `from` to `to`, with no call for the sizes that numbers have.
#[inline(always)]
pub(crate) fn append_short(from: &[u8], to: &mut Vec<u8>) {
    if let Some(long) = from.as_array::<8>() {
        to.extend(*long);
    } else if from.len() <= 4 {
        for &byte in from {
            to.push(byte);
        }
    } else {
        to.extend_from_slice(from);
    }
}

/// Whether `a` and `b` are equal, with no call for the sizes that numbers have.
#[inline(always)]
pub(crate) fn is_same_short(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        len if len != b.len() => false,
        0..4 => a.iter().zip(b).all(|(a, b)| a == b),
        4..=8 => ends::<4>(a) == ends::<4>(b),
        _ => a == b,
    }
}

/// How many leading bytes `a` and `b` share.
#[inline]
pub(crate) fn shared_len(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let whole = 8 * words.take_while(|(a, b)| a == b).count();
    whole
        + a[whole..]
            .iter()
            .zip(&b[whole..])
            .take_while(|(a, b)| a == b)
            .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_copies_are_whole_at_every_length() {
        let bytes: Vec<u8> = (1..40).collect();
        for len in 0..=bytes.len() {
            let (mut copied, mut appended) = (vec![0; len], Vec::new());
            copy_short(&bytes[..len], &mut copied);
            append_short(&bytes[..len], &mut appended);
            assert_eq!([copied, appended], [&bytes[..len]; 2]);
        }
    }

    #[test]
    fn short_values_differ_in_any_byte_and_in_length() {
        for len in 0..20 {
            let value = vec![7; len];
            assert!(is_same_short(&value, &value.clone()));
            assert!(!is_same_short(&value, &vec![7; len + 1]));
            for at in 0..len {
                let mut other = value.clone();
                other[at] = 8;
                assert!(!is_same_short(&value, &other), "byte {at} of {len}");
            }
        }
    }

    #[test]
    fn first_16_pads_every_length() {
        let bytes: Vec<u8> = (200..220).collect();
        for len in 0..=bytes.len() {
            let mut padded = bytes[..len].to_vec();
            padded.resize(16, 0);
            assert_eq!(
                first_16(&bytes[..len]).to_le_bytes()[..],
                padded,
                "{len} bytes"
            );
        }
    }
}
