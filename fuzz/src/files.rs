//! Hadoop's binary files.

use std::io::{Cursor, Read};
use std::num::NonZeroUsize;
use std::sync::Arc;

use howdah_codec::{Bzip2Blocks, Codec, bzip2_may_start_with};
use howdah_formats::sequence::Reader;
use howdah_security::{Credentials, Token, TokenFileFormat};
use howdah_shuffle::{Budget, Inbox, Index, Shuffle};
use howdah_splits::{Split, SplitFile};

use crate::support::{fixtures, path, store};

/// Bounds what a small input may expand to, and so the time that it takes.
const LIMIT: usize = 1 << 18;

pub(crate) fn tokens(input: &[u8]) {
    let _ = Token::from_url_string(&String::from_utf8_lossy(input));
    let Ok(credentials) = Credentials::from_bytes("input", input) else {
        return;
    };
    for (_, token) in credentials.tokens() {
        let _ = token.decode_identifier();
        assert_eq!(
            &Token::from_url_string(&token.to_url_string()).unwrap(),
            token
        );
    }
    for format in [TokenFileFormat::Writable, TokenFileFormat::Protobuf] {
        let written = credentials.to_bytes(format);
        assert_eq!(
            Credentials::from_bytes("written", &written).unwrap(),
            credentials
        );
    }
}

pub(crate) fn split_file_seeds() -> Vec<Vec<u8>> {
    let both = |kind| {
        let file = |name| fixtures(&format!("splits-{kind}"), name).concat();
        [file("job.split"), file("job.splitmetainfo")].concat()
    };
    ["combine", "empty", "new-api", "old-api"].map(both).into()
}

/// `job.split`, then `job.splitmetainfo`. The client and a task must find the same splits in them.
pub(crate) fn split_files(input: &[u8]) {
    let Some(cut) = input.windows(4).rposition(|window| window == b"META") else {
        return;
    };
    let (store, _) = store(&[
        ("/job.split", &input[..cut]),
        ("/job.splitmetainfo", &input[cut..]),
    ]);
    let Ok(file) = SplitFile::open(&store, &path("/")) else {
        return;
    };
    for index in 0..file.len() {
        let _ = file.hosts(index);
        let in_task = Split::read(&store, &path("/job.split"), file.offset(index).unwrap());
        if let Ok(split) = file.get(index) {
            assert_eq!(in_task.unwrap(), split);
            let _ = howdah_formats::file_split(&split);
        }
    }
}

pub(crate) fn codec_seeds() -> Vec<Vec<u8>> {
    let seed = |(index, codec): (u8, Codec)| {
        let mut seed = vec![index];
        for text in ["to be or not to be\n".repeat(9), "\0".repeat(300)] {
            codec.compress(text.as_bytes(), &mut seed).unwrap();
        }
        seed
    };
    (0..).zip(Codec::ALL).map(seed).collect()
}

/// A byte that chooses the codec, then its data, on which every way of reading must agree.
pub(crate) fn codecs(input: &[u8]) {
    let Some((&choice, input)) = input.split_first() else {
        return;
    };
    let codec = Codec::ALL[usize::from(choice) % Codec::ALL.len()];
    let (mut whole, mut streamed) = (Vec::new(), Vec::new());
    let outcome = codec.decompress(input, &mut whole, LIMIT);
    if matches!(outcome, Err(howdah_codec::Error::TooLarge { .. })) {
        return;
    }
    let (front, back) = input.split_at(input.len() / 2);
    let read = codec.reader(front.chain(back)).read_to_end(&mut streamed);
    assert_eq!(read.is_ok(), outcome.is_ok(), "{read:?} and {outcome:?}");
    assert!(outcome.is_err() || streamed == whole);

    if codec == Codec::Bzip2 {
        let _ = Bzip2Blocks::new(back, front.len() as u64).next_block(&mut Vec::new());
        let (mut blocks, mut by_block) = (Bzip2Blocks::new(input, 0), Vec::new());
        let end = std::iter::repeat_with(|| blocks.next_block(&mut by_block))
            .find(|block| !matches!(block, Ok(Some(_))));
        assert!(outcome.is_err() || matches!(end, Some(Ok(None))) && by_block == whole);
        let first = by_block.first().copied();
        let may_start = bzip2_may_start_with(input, first.unwrap_or(choice));
        assert!(first.is_none() || may_start.unwrap());
    }
}

pub(crate) fn sequence_files(input: &[u8]) {
    let length = input.len() as u64;
    for split in [0..length, length / 2..length] {
        let Ok(reader) = Reader::for_split(Cursor::new(input), split) else {
            continue;
        };
        let mut reader = reader.with_limit(LIMIT);
        let (key_type, value_type) = reader.types();
        while let Ok(Some((key, value))) = reader.next_record() {
            let _ = key_type.write_text(key, &mut Vec::new());
            let _ = value_type.write_text(value, &mut Vec::new());
        }
    }
}

pub(crate) fn spill_seeds() -> Vec<Vec<u8>> {
    let index = fixtures("spill-none", ".index").concat();
    vec![
        b"\x01\x02ab1\x02\x00bc\xff\xff".to_vec(),
        b"\x01\x03a\0\x021\x01\x04b\x02\x011\0\xff\xff".to_vec(),
        index[..index.len() - 8].to_vec(),
    ]
}

/// An IFile segment, or an index, less the checksum that would keep the fuzzer out.
pub(crate) fn spills(input: &[u8]) {
    let checksum = crc32fast::hash(input);
    if let Ok(index) = Index::from_bytes(&[input, &u64::from(checksum).to_be_bytes()].concat()) {
        let _ = index.file_len();
    }
    let stored = [input, &checksum.to_be_bytes()].concat();
    for packs in [false, true] {
        let budget = Budget::new(1 << 20, NonZeroUsize::MIN);
        let mut shuffle = Shuffle::new(budget, std::env::temp_dir());
        shuffle.packs = packs;
        let shuffle = Arc::new(shuffle);
        let inbox = Inbox::new(&shuffle);
        for _ in 0..2 {
            let _ = inbox.add(
                "input",
                &stored[..],
                stored.len() as u64,
                input.len() as u64,
            );
        }
        let _ = inbox.finish().settle(&shuffle).and_then(|shuffled| {
            let mut read = 0;
            let counts = shuffled.read(0, |mut records| {
                while records.next()?.is_some() {
                    read += 1 + records.skip_repeats() as u64;
                }
                Ok::<(), howdah_shuffle::Error>(())
            })?;
            assert_eq!(counts.records, read);
            Ok(())
        });
    }
}

pub(crate) const TRUST_STORES: &[&[u8]] = &[
    b"\xfe\xed\xfe\xed\0\0\0\x02\0\0\0\x02\
      \0\0\0\x02\0\x01a\0\0\0\0\0\0\0\0\0\x05X.509\0\0\0\x01c\
      \0\0\0\x01\0\x01b\0\0\0\0\0\0\0\0\0\0\0\x01k\0\0\0\x01\0\x05X.509\0\0\0\x01c",
    b"-----BEGIN CERTIFICATE-----\nAQID\n-----END CERTIFICATE-----\n",
];

/// A certificate, a private key, and a secret as Java serializes one.
pub(crate) fn key_store_seeds() -> Vec<Vec<u8>> {
    let entries: [&[u8]; 8] = [
        b"\0\0\0\x03",
        b"\0\0\0\x02\0\x01a\0\0\0\0\0\0\0\0\0\x05X.509\0\0\0\x01c",
        b"\0\0\0\x01\0\x01b\0\0\0\0\0\0\0\0\0\0\0\x01k\0\0\0\x01\0\x05X.509\0\0\0\x01c",
        b"\0\0\0\x03\0\x01c\0\0\0\0\0\0\0\0\xac\xed\0\x05s",
        b"r\0\x01S\0\0\0\0\0\0\0\0\x02\0\x03[\0\x01pt\0\x02[B[\0\x01cq\0~\0\x01L\0\x01at\0\x01Lxp",
        b"ur\0\x02[B\0\0\0\0\0\0\0\0\x02\0\0xp\0\0\0\x0f\x30\x0d\x04\x08saltSALT\x02\x01\x02",
        b"uq\0~\0\x05\0\0\0\x08abcdefgh",
        b"t\0\x03PBE",
    ];
    vec![entries.concat()]
}
