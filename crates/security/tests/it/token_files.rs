//! Credentials, and token files good and bad.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use howdah_security::TokenFileFormat::{Protobuf, Writable};
use howdah_security::{Credentials, ShuffleKey, SpillKey, Token, User};

use crate::{assert_fails, vector};

fn hadoops_files() -> [Vec<u8>; 2] {
    ["writable", "protobuf"]
        .map(|format| fs::read(vector(&format!("files/credentials/2-tokens.{format}"))).unwrap())
}

#[test]
fn every_truncation_and_any_surplus_is_an_error_naming_the_file() {
    for file in hadoops_files() {
        for length in 0..file.len() {
            assert_fails(
                Credentials::from_bytes("t.bin", &file[..length]),
                &["t.bin is not a valid token file"],
            );
        }
        assert_fails(
            Credentials::from_bytes("t.bin", &file.repeat(2)),
            &["past its last entry"],
        );
    }
}

#[test]
fn a_flipped_bit_is_an_error_or_changes_what_is_read() {
    for mut file in hadoops_files() {
        let intact = Credentials::from_bytes("t.bin", &file).unwrap();
        for bit in 0..file.len() * 8 {
            file[bit / 8] ^= 1 << (bit % 8);
            match Credentials::from_bytes("t.bin", &file) {
                Ok(read) => assert_ne!(read, intact),
                Err(error) => assert!(!error.to_string().contains("not-a-secret")),
            }
            file[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

#[test]
fn declared_sizes_are_not_trusted() {
    for (file, reason) in [
        (&b"HDTS\x00\x8c\x7f\xff\xff\xff"[..], "ends in the middle"),
        (b"HDTS\x00\x01\x8c\x7f\xff\xff\xff", "ends in the middle"),
        (b"HDTS\x00\xff\x00", "-1 is out of range for a length"),
        (b"HDTS\x01\xff\xff\xff\xff\x07", "cut short"),
        (b"HDTS\x01\x02\x0a\x00", "required field"),
        (b"HDTS\x02", "format, 2, is unknown"),
        (b"{\"json\": 1}", "does not start with HDTS"),
    ] {
        assert_fails(Credentials::from_bytes("t.bin", file), &[reason]);
    }
    let endless = std::io::Read::chain(&b"HDTS"[..], std::io::repeat(0));
    assert_fails(
        Credentials::read_from("pipe", endless),
        &["pipe", "limit of 4 MiB"],
    );
}

#[test]
fn a_written_file_is_private_whatever_was_there() {
    let dir = tempfile::tempdir().unwrap();
    let [path, public, checksums] = ["t", "public", ".t.crc"].map(|name| dir.path().join(name));
    fs::write(&public, "old").unwrap();
    fs::write(&checksums, "stale").unwrap();
    symlink(&public, &path).unwrap();

    let mut credentials = Credentials::new();
    credentials.add_secret("key", "value");
    for format in [Writable, Protobuf] {
        credentials.write_file(&path, format).unwrap();
        assert_eq!(
            fs::symlink_metadata(&path).unwrap().permissions().mode() & 0o777,
            0o600
        );
        assert_eq!(Credentials::read_file(&path).unwrap(), credentials);
    }
    assert_eq!(fs::read(public).unwrap(), b"old");
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
    assert_fails(
        credentials.write_file(dir.path().join("no/t"), Writable),
        &["cannot write", "no/t"],
    );
}

#[test]
fn tokens_are_selected_by_kind_and_service() {
    let mut credentials = Credentials::new();
    credentials.add_token("a", Token::new("pair", "", "RM", "rm1:8032,rm2:8032"));
    credentials.add_token("b", Token::new("single", "", "RM", "rm2:8032"));
    let selected = |kind, service| {
        credentials
            .select_token(kind, service)
            .map(Token::identifier)
    };
    assert_eq!(selected("RM", "rm1:8032").unwrap(), b"pair");
    assert_eq!(selected("RM", "rm2:8032").unwrap(), b"single");
    assert_eq!(selected("RM", "rm1:803"), None);
    assert_eq!(selected("HDFS", "rm2:8032"), None);
}

#[test]
fn adding_replaces_and_merging_keeps() {
    let with = |value: &str, extra: &str| {
        let mut credentials = Credentials::new();
        credentials.add_secret("shared", value);
        credentials.add_token("shared", Token::new(value, "", "", ""));
        credentials.add_secret(extra, "");
        credentials
    };
    let (mut added, mut merged) = (with("old", "a"), with("old", "a"));
    added.add_all(&with("new", "b"));
    merged.merge_all(&with("new", "b"));
    for (mut credentials, winner) in [(added, b"new"), (merged, b"old")] {
        assert_eq!(credentials.secret("shared").unwrap(), winner);
        assert_eq!(
            credentials.remove_token("shared").unwrap().identifier(),
            winner
        );
        assert!(
            ["shared", "a", "b"]
                .iter()
                .all(|alias| credentials.remove_secret(alias))
        );
        assert!(credentials.is_empty());
    }
}

#[test]
fn debug_output_does_not_depend_on_secrets() {
    let debug = |byte: u8| {
        let (secret, mut user) = ([byte; 16], User::remote("alice").unwrap());
        user.credentials_mut()
            .add_token("token", Token::new(secret, secret, "kind", "service"));
        user.credentials_mut().add_secret("key", secret);
        let spill_key = SpillKey::from_bytes(&secret).unwrap();
        format!(
            "{:?}",
            (
                user,
                ShuffleKey::from_bytes(secret),
                spill_key.opener(&[0; _]),
                spill_key
            )
        )
    };
    assert_eq!(debug(1), debug(2));
}

#[test]
fn identifiers_of_unknown_kinds_stay_opaque_and_damaged_ones_are_errors() {
    let token = |kind| Token::new("abc", "", kind, "nn");
    assert_eq!(token("OTHER").decode_identifier().unwrap(), None);
    for kind in [
        "HDFS_DELEGATION_TOKEN",
        "RM_DELEGATION_TOKEN",
        "mapreduce.job",
    ] {
        assert_fails(token(kind).decode_identifier(), &[kind, "nn"]);
    }
    // RFC 1321's test suite.
    assert_eq!(
        token("OTHER").tracking_id(),
        "900150983cd24fb0d6963f7d28e17f72"
    );
}
