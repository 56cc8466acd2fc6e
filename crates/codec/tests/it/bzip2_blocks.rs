use std::io::{self, Read};

use howdah_codec::{Bzip2Blocks, Codec, Compressor};

use crate::{compress, decode, fixture, random};

pub(crate) fn read_from(file: &[u8], offset: usize) -> io::Result<Vec<(u64, Vec<u8>)>> {
    let mut reader = Bzip2Blocks::new(&file[offset..], offset as u64);
    let (mut blocks, mut block) = (Vec::new(), Vec::new());
    while let Some(start) = reader.next_block(&mut block)? {
        blocks.push((start, std::mem::take(&mut block)));
    }
    Ok(blocks)
}

#[test]
fn hadoops_blocks_are_found_where_it_finds_them() {
    let file = fixture("multi-block.txt.bz2");
    let blocks = read_from(&file, 0).unwrap();
    // The manifest has Hadoop's first record in each split of 1,000 bytes. Its key is the split's
    // start plus the rest of the line that the block starts in.
    let firsts = blocks[1..].iter().map(|(start, block)| {
        let skipped = block.iter().position(|&byte| byte == b'\n').unwrap() + 1;
        (
            start / 1000 * 1000 + skipped as u64,
            str::from_utf8(&block[skipped..][..5]).unwrap(),
        )
    });
    let keys: Vec<_> = firsts.collect();
    assert_eq!(
        keys,
        [
            (2029, "02000"),
            (4050, "04000"),
            (6021, "05999"),
            (8042, "07999")
        ]
    );
    let start = blocks[3].0 as usize;
    assert!(read_from(&file, start).unwrap() == blocks[3..]);
    assert!(read_from(&file, start + 1).unwrap() == blocks[4..]);
}

/// Text whose block spells `marker` in its table of the bytes in use, 16 bits to a row.
fn text_that_spells(marker: u64, length: usize) -> Vec<u8> {
    let alphabet: Vec<u8> = (0..48)
        .filter(|bit| marker >> (47 - bit) & 1 == 1)
        .collect();
    let mut text = [random(length, &alphabet), alphabet].concat();
    // A run would bring its length into use as a byte.
    text.dedup();
    text
}

#[test]
fn every_offset_gives_the_blocks_after_it_despite_false_markers() {
    let texts = [
        text_that_spells(0x3141_5926_5359, 30),
        vec![],
        text_that_spells(0x1772_4538_5090, 40),
        b"end".to_vec(),
    ];
    let (mut file, mut expected) = (Vec::new(), Vec::new());
    for text in texts {
        let stream = compress(Codec::Bzip2, &text);
        if text.len() > 3 {
            // The table starts 153 bits into a stream.
            let table = u64::from_be_bytes(stream[19..27].try_into().unwrap()) << 1 >> 16;
            assert!([0x3141_5926_5359, 0x1772_4538_5090].contains(&table));
        }
        if !text.is_empty() {
            expected.push((file.len() as u64 + 4, text));
        }
        file.extend(stream);
    }
    for offset in 0..=file.len() {
        let first = expected.partition_point(|(start, _)| *start < offset as u64);
        assert_eq!(
            read_from(&file, offset).unwrap(),
            expected[first..],
            "from {offset}"
        );
    }
}

#[test]
fn blocks_end_at_every_bit_of_a_byte() {
    for length in 1..60 {
        let text = random(length, b"abcdefg");
        assert_eq!(
            decode(Codec::Bzip2, &compress(Codec::Bzip2, &text)).unwrap(),
            text
        );
    }
}

#[test]
fn damage_is_reported_from_the_block_before() {
    let mut file = Vec::new();
    let text = random(210_000, b"abcdefghijklmnopqrstuvwxyz");
    Compressor::with_level(Codec::Bzip2, 1)
        .unwrap()
        .compress(&text, &mut file)
        .unwrap();
    let starts: Vec<_> = read_from(&file, 0)
        .unwrap()
        .iter()
        .map(|block| block.0 as usize)
        .collect();
    let [_, second, third] = starts[..] else {
        panic!("expected three blocks at {starts:?}")
    };
    for index in [third + 2, third + 500] {
        let mut changed = file.clone();
        changed[index] ^= 1;
        let (mut reader, mut output) = (Bzip2Blocks::new(&changed[4..], 4), Vec::new());
        assert_eq!(reader.next_block(&mut output).unwrap(), Some(4));
        assert!(
            (0..2).any(|_| reader.next_block(&mut output).is_err()),
            "byte {index}"
        );
        assert!(text.starts_with(&output));
    }
    assert!(read_from(&file[..third + 500], second).is_err());
}

#[test]
fn a_failed_read_is_not_taken_for_a_false_marker() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("disk on fire"))
        }
    }
    let input = b"1AY&SY".chain(io::repeat(0).take(100_000)).chain(Broken);
    let error = Bzip2Blocks::new(input, 1)
        .next_block(&mut Vec::new())
        .unwrap_err();
    assert_eq!(error.to_string(), "disk on fire");
}

#[test]
fn the_search_for_a_block_gives_up() {
    for file in [vec![0; 2_500_000], b"1AY&SY".repeat(1000)] {
        assert!(read_from(&file, 1).is_err());
    }
}

#[test]
fn the_bytes_of_the_first_block_are_known_without_decoding_it() {
    let may_start_with = |file: &[u8]| {
        let may = |&byte: &u8| howdah_codec::bzip2_may_start_with(file, byte).unwrap();
        Vec::from_iter((0..=u8::MAX).filter(may))
    };
    let every_byte = Vec::from_iter(0..=u8::MAX);
    for text in [&b"\0\x0f\x10a\xf0\xfe"[..], b"\xff", &every_byte] {
        let mut file = Vec::new();
        Codec::Bzip2.compress(text, &mut file).unwrap();
        assert_eq!(may_start_with(&file), text);
    }
    // Another stream may follow one with no blocks.
    let mut empty = Vec::new();
    Codec::Bzip2.compress(b"", &mut empty).unwrap();
    assert_eq!(may_start_with(&empty), every_byte);
}
