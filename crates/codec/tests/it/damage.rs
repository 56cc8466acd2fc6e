use std::io::Read;

use howdah_codec::Codec;

use crate::{codecs, compress, decode, fixture};

const TEXT: &[u8] = b"it was the best of times, it was the worst of times\n";

fn has_checksum(codec: Codec) -> bool {
    !matches!(codec, Codec::Snappy | Codec::Lz4)
}

#[test]
fn every_cut_inside_a_stream_is_an_error() {
    for codec in codecs() {
        let stream = compress(codec, TEXT);
        let file = stream.repeat(2);
        for length in (1..file.len()).filter(|&length| length != stream.len()) {
            let error = decode(codec, &file[..length]).unwrap_err();
            assert!(
                error.contains("truncated"),
                "{codec} cut at {length}: {error}"
            );
        }
        assert_eq!(decode(codec, &[]).is_err(), has_checksum(codec));
    }
}

#[test]
fn a_changed_byte_never_passes_a_checksum() {
    for codec in codecs() {
        let file = compress(codec, TEXT);
        for index in 0..file.len() {
            let mut changed = file.clone();
            changed[index] ^= 0x10;
            // Some bytes, such as gzip's time stamp, do not affect the text.
            if let Ok(plain) = decode(codec, &changed) {
                assert_eq!(plain.len(), TEXT.len(), "{codec}, byte {index}");
                assert!(
                    plain == TEXT || !has_checksum(codec),
                    "{codec}, byte {index}"
                );
            }
        }
    }
}

#[test]
fn text_is_refused_alone_or_after_a_stream() {
    for codec in codecs() {
        for before in [vec![], compress(codec, TEXT)] {
            let error = decode(codec, &[&before, TEXT].concat()).unwrap_err();
            assert!(error.contains(&format!("is not {codec}")), "{error}");
        }
    }
}

#[test]
fn an_error_is_not_followed_by_a_clean_end() {
    let mut file = fixture("lines.txt.gz");
    *file.last_mut().unwrap() ^= 1;
    let mut reader = Codec::Gzip.reader(&file[..]);
    assert!(reader.read_to_end(&mut Vec::new()).is_err());
    assert!(reader.read(&mut [0]).is_err());
}

#[test]
fn declared_lengths_are_not_believed() {
    let check = |codec, file: &[u8], cause| {
        let error = decode(codec, file).unwrap_err();
        assert!(error.contains(cause), "{error}");
    };
    check(
        Codec::Lz4,
        b"\x7f\xff\xff\xff\x7f\xff\xff\xff",
        "the limit is 67108864",
    );
    check(Codec::Lz4, b"\x7f\xff\xff\xff\0\0\0\x02\x10a", "truncated");
    check(
        Codec::Snappy,
        b"\x7f\xff\xff\xff\0\0\0\x04\xff\xff\xff\x0f",
        "more bytes than",
    );
}

#[test]
fn the_other_framings_of_snappy_and_lz4_are_named() {
    let lz4 = b"\x04\x22\x4d\x18\x64\x40\xa7\0\0\0\0\x05\x5d\xcc\x02";
    for (codec, file) in [
        (Codec::Lz4, &lz4[..]),
        (Codec::Snappy, b"\xff\x06\0\0sNaPpY"),
    ] {
        assert!(decode(codec, file).unwrap_err().contains("frame format"));
    }
}
