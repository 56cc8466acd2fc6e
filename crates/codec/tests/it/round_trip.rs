use std::io::Write;

use howdah_codec::{Codec, Compressor, Decompressor, Error};

use crate::{codecs, compress, decode, random};

#[test]
fn streams_round_trip_in_any_pieces() {
    let every_byte: Vec<u8> = (0..=255).collect();
    let samples = [
        vec![],
        vec![7],
        random(140_000, &every_byte),
        vec![0; 256 << 10],
    ];
    for codec in codecs() {
        for plain in &samples {
            let mut encoder = codec.writer(Vec::new());
            let (head, tail) = plain.split_at(plain.len().min(1000));
            head.chunks(3)
                .for_each(|piece| encoder.write_all(piece).unwrap());
            encoder.flush().unwrap();
            encoder.write_all(tail).unwrap();
            let file = encoder.finish().unwrap();
            assert!(
                decode(codec, &file).unwrap() == *plain,
                "{codec}, {} bytes",
                plain.len()
            );
        }
    }
}

#[test]
fn reused_compressors_append_streams_that_read_as_one() {
    let pieces = [random(5000, b"abc"), vec![], random(9, b"xyz"), vec![]];
    for codec in codecs() {
        let (mut compressor, mut decompressor) = (Compressor::new(codec), Decompressor::new(codec));
        let (mut file, mut plain) = (Vec::new(), Vec::new());
        for piece in &pieces {
            let start = file.len();
            compressor.compress(piece, &mut file).unwrap();
            decompressor
                .decompress(&file[start..], &mut plain, piece.len())
                .unwrap();
        }
        assert!(plain == pieces.concat(), "{codec}");
        assert!(decode(codec, &file).unwrap() == plain, "{codec}");
    }
}

#[test]
fn the_limit_holds_and_the_decompressor_survives_it() {
    for codec in codecs() {
        let file = compress(codec, &[0; 10_000]);
        let (mut decompressor, mut output) = (Decompressor::new(codec), b"kept".to_vec());
        for limit in [0, 9_999] {
            let error = decompressor
                .decompress(&file, &mut output, limit)
                .unwrap_err();
            assert!(matches!(error, Error::TooLarge { .. }), "{error}");
            assert_eq!(output, b"kept");
        }
        decompressor.decompress(&file, &mut output, 10_000).unwrap();
        assert_eq!(output.len(), 10_004);
    }
}

#[test]
fn levels_are_applied_or_refused() {
    let mut stored = Vec::new();
    Compressor::with_level(Codec::Gzip, 0)
        .unwrap()
        .compress(&[0; 1000], &mut stored)
        .unwrap();
    assert!(stored.len() > 1000 && compress(Codec::Gzip, &[0; 1000]).len() < 100);
    let error = Compressor::with_level(Codec::Bzip2, 0).err().unwrap();
    assert_eq!(error.to_string(), "bzip2 has no level 0: use 1 to 9");
}

#[test]
fn a_chunk_from_a_large_hadoop_buffer_decodes() {
    let plain = random(3000, b"abc").repeat(400);
    let snappy = snap::raw::Encoder::new().compress_vec(&plain).unwrap();
    let mut lz4 = vec![0; lz4_flex::block::get_maximum_output_size(plain.len())];
    let length = lz4_flex::block::compress_into(&plain, &mut lz4).unwrap();
    for (codec, chunk) in [(Codec::Snappy, &snappy[..]), (Codec::Lz4, &lz4[..length])] {
        let lengths = [plain.len(), chunk.len()].map(|length| (length as u32).to_be_bytes());
        assert!(decode(codec, &[lengths.as_flattened(), chunk].concat()).unwrap() == plain);
    }
}

#[cfg(not(feature = "zstd"))]
#[test]
fn zstd_without_its_feature_names_the_feature() {
    assert!(
        decode(Codec::Zstd, b"data")
            .unwrap_err()
            .contains("`zstd` feature")
    );
    assert!(Codec::Zstd.writer(Vec::new()).finish().is_err());
}
