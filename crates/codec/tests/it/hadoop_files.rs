use howdah_codec::Codec;

use crate::{codecs, compress, decode, fixture};

#[test]
fn hadoops_files_decode() {
    let text = fixture("lines.txt");
    let check = |name: String, copies| {
        let codec = Codec::for_path(&name).unwrap();
        assert!(
            decode(codec, &fixture(&name)).unwrap() == text.repeat(copies),
            "{name}"
        );
    };
    for extension in ["deflate", "gz", "bz2", "snappy", "lz4"] {
        check(format!("lines.txt.{extension}"), 1);
        check(format!("twice.txt.{extension}"), 2);
    }
    for extension in ["snappy", "lz4"] {
        check(format!("lines-chunked.txt.{extension}"), 1);
    }
}

#[test]
fn an_empty_block_does_not_hide_what_follows() {
    for codec in [Codec::Snappy, Codec::Lz4] {
        let file = [
            &[0; 4],
            &fixture(&format!("lines.txt{}", codec.extension()))[..],
            &[0; 4],
        ]
        .concat();
        assert!(decode(codec, &file).unwrap() == fixture("lines.txt"));
    }
}

#[test]
fn names_select_codecs() {
    assert_eq!(Codec::for_path("logs/a.txt.GZ"), Some(Codec::Gzip));
    assert_eq!(Codec::for_path(b"caf\xe9.zst"), Some(Codec::Zstd));
    assert_eq!(Codec::for_path("logs.gz/a"), None);
    let class = |name| Codec::for_class(&format!("org.apache.hadoop.io.compress.{name}"));
    assert_eq!(class("DeflateCodec"), Some(Codec::Deflate));
    assert_eq!(class("BZip2Codec"), Some(Codec::Bzip2));
    assert_eq!(class("LzoCodec"), None);
}

#[test]
fn signatures_tell_compressed_files_from_text() {
    for codec in codecs() {
        let signed = matches!(codec, Codec::Gzip | Codec::Bzip2 | Codec::Zstd);
        for plain in ["", "text"] {
            assert_eq!(
                Codec::for_signature(&compress(codec, plain.as_bytes())),
                signed.then_some(codec)
            );
        }
    }
    for text in ["", "BZh9", "BZh9 is how it starts"] {
        assert_eq!(Codec::for_signature(text.as_bytes()), None);
    }
}

/// Hadoop's zstd files are ordinary frames. These are from the `zstd` command, the second with
/// `--no-check --long=27`. Between them is a skippable frame, as `pzstd` writes.
#[cfg(feature = "zstd")]
#[test]
fn frames_of_the_zstd_command_decode() {
    let frames = [
        &b"\x28\xb5\x2f\xfd\x04\x58\x21\0\0one\n\xdf\x16\x68\x09"[..],
        b"\x50\x2a\x4d\x18\x02\0\0\0ab",
        b"\x28\xb5\x2f\xfd\0\x88\x5d\0\0\x28two \n\x01\0\xc2\x4b\x04",
    ];
    let text = decode(Codec::Zstd, &frames.concat()).unwrap();
    assert_eq!(text, b"one\ntwo two two two two two two two\n");
}
