//! `howdah tokens`. The example in `docs/security.md` covers a delegation token.

use howdah_security::{Credentials, Token, TokenFileFormat};

use crate::support::Sandbox;

const FIXTURES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/conformance/files/credentials"
);

fn hadoops_file(format: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/2-tokens.{format}")).unwrap()
}

fn show(credentials: &Credentials) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("t", credentials.to_bytes(TokenFileFormat::Writable));
    sandbox.run(["tokens", "t"]).success().stdout
}

#[test]
fn lists_both_of_hadoops_formats_alike_without_secrets() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a:b", hadoops_file("writable"))
        .write("p", hadoops_file("protobuf"));
    let listing = sandbox.run(["tokens", "a:b"]).success().stdout;
    let uri = format!("file://{}", sandbox.path("p").display());
    assert_eq!(sandbox.run(["tokens", &uri]).success().stdout, listing);
    assert!(
        listing.starts_with("Tokens: 2\n  alias-0\n    Kind             EXAMPLE_TOKEN\n"),
        "{listing}"
    );
    assert!(
        listing.ends_with("Secret keys: 2\n  clé\n  example.secret\n"),
        "{listing}"
    );
    assert!(
        !listing.contains("not-a-secret") && !listing.contains("fake-identifier"),
        "{listing}"
    );
}

#[test]
fn control_characters_are_shown_as_text() {
    let mut credentials = Credentials::new();
    credentials.add_token("\x1b[2J", Token::new("", "", "two\nlines", ""));
    let listing = show(&credentials);
    assert!(
        listing.contains(r"\u{1b}[2J") && listing.contains(r"two\nlines"),
        "{listing}"
    );
}

#[test]
fn a_bad_file_is_named_and_nothing_is_listed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("cut.bin", &hadoops_file("writable")[..100])
        .write("empty.bin", "")
        .write("folder/x", "");
    for name in ["cut.bin", "empty.bin", "folder", "missing.bin"] {
        let outcome = sandbox.run(["tokens", name]);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (1, ""));
        assert!(outcome.stderr.contains(name), "{outcome:?}");
    }
}

#[test]
fn a_local_file_needs_no_login() {
    let sandbox = Sandbox::new();
    sandbox.write("t", hadoops_file("writable"));
    sandbox
        .run(["tokens", "-Dhadoop.security.authentication=kerberos", "t"])
        .success();
}
