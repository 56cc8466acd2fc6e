//! Files made of pieces, read by libraries that stop after one stream.

use std::io::{Read, Write};

use howdah_codec::{Codec, Compressor, PieceWriter};

use crate::{codecs, random};

/// Every third text is written plainly, and the others as pieces.
fn write(compressor: Compressor, texts: &[Vec<u8>]) -> Vec<u8> {
    let mut writer = PieceWriter::new(compressor, Vec::new());
    let mut pieces = writer.compressor();
    for (index, text) in texts.iter().enumerate() {
        if index % 3 == 1 {
            writer.write_all(text).unwrap();
        } else {
            let mut piece = Vec::new();
            pieces.compress(text, &mut piece).unwrap();
            writer.write_piece(&piece).unwrap();
        }
    }
    writer.finish().unwrap()
}

fn first_stream(codec: Codec, file: &[u8]) -> Vec<u8> {
    let mut reader: Box<dyn Read> = match codec {
        Codec::Deflate => Box::new(flate2::read::ZlibDecoder::new(file)),
        Codec::Gzip => Box::new(flate2::read::GzDecoder::new(file)),
        Codec::Bzip2 => Box::new(bzip2::read::BzDecoder::new(file)),
        _ => Box::new(codec.reader(file)),
    };
    let mut text = Vec::new();
    reader.read_to_end(&mut text).unwrap();
    text
}

#[test]
fn pieces_of_any_number_and_length_read_as_one_stream() {
    let texts = Vec::from_iter((0..40).map(|index| random(index * index % 97, b"abc \n")));
    for codec in codecs() {
        for count in [0, 1, 2, 3, 40] {
            let file = write(Compressor::new(codec), &texts[..count]);
            let expected = texts[..count].concat();
            assert_eq!(first_stream(codec, &file), expected, "{codec}, {count}");
        }
    }
}

#[test]
fn long_pieces_and_long_writes_are_cut_into_blocks() {
    // Runs of four are what bzip2's first step makes longer.
    let runs = Vec::from_iter((0..170_000).map(|index| (index / 4 % 251) as u8));
    let noise = random(600_000, &Vec::from_iter(0..=255));
    for (codec, level, text) in [
        (Codec::Bzip2, 1, &runs[..79_972]),
        (Codec::Bzip2, 1, &runs[..]),
        (Codec::Gzip, 0, &noise[..]),
        (Codec::Deflate, 1, &noise[..]),
    ] {
        let texts = [text.to_vec(), text.to_vec()];
        let file = write(Compressor::with_level(codec, level).unwrap(), &texts);
        assert!(first_stream(codec, &file) == texts.concat(), "{codec}");
    }
}

#[test]
fn what_is_not_a_piece_is_refused() {
    for codec in [Codec::Deflate, Codec::Gzip, Codec::Bzip2] {
        let mut writer = PieceWriter::new(Compressor::new(codec), Vec::new());
        let error = writer.write_piece(b"text").unwrap_err();
        assert!(error.to_string().contains("a piece is damaged"), "{error}");
    }
}
