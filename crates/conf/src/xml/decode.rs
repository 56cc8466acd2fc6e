//! From a file's bytes to its text, by the encoding that it declares.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use crate::{Error, Origin, Result};

/// A document whose line ends are all `\n`, and which holds only characters that XML allows.
pub(super) struct Decoded<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) version: XmlVersion,
}

pub(super) fn decode<'a>(bytes: &'a [u8], file: &Origin) -> Result<Decoded<'a>> {
    let error = |before: &str, problem| Error::Xml {
        origin: file.at_line(1 + count_lines(before)),
        problem,
    };
    let detected = quick_xml::encoding::detect_encoding(bytes);
    let body = &bytes[detected.as_ref().map_or(0, |detected| detected.bom_len())..];
    let encoding = match detected.map(|detected| detected.encoding()) {
        Some(wide) if wide != UTF_8 => wide,
        // A file that declares UTF-16 in single bytes was converted to UTF-8 by an editor.
        _ => declared_encoding(body)
            .map_err(|problem| error("", problem))?
            .output_encoding(),
    };
    let Some(mut text) = encoding.decode_without_bom_handling_and_without_replacement(body) else {
        let (lossy, _) = encoding.decode_without_bom_handling(body);
        let problem = format!(
            "the text is not valid {}; save the file as UTF-8, or name its encoding as in \
             <?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>",
            encoding.name()
        );
        return Err(error(
            lossy.split('\u{FFFD}').next().unwrap_or_default(),
            problem,
        ));
    };
    let version = match Reader::from_str(&text).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.xml_version().unwrap_or(XmlVersion::Implicit1_0)
        }
        _ => XmlVersion::Implicit1_0,
    };
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if version == XmlVersion::Explicit1_1 {
        text = text.replace(['\u{85}', '\u{2028}'], "\n").into();
    }
    if let Some((at, character)) = first_forbidden(&text) {
        let problem = format!(
            "XML does not allow the character U+{:04X}",
            u32::from(character)
        );
        return Err(error(&text[..at], problem));
    }
    Ok(Decoded { text, version })
}

fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding, String> {
    let head = bytes[..bytes.len().min(1024)]
        .utf8_chunks()
        .next()
        .map_or("", |chunk| chunk.valid());
    let Ok(Event::Decl(declaration)) = Reader::from_str(head).read_event() else {
        return Ok(UTF_8);
    };
    let Some(Ok(label)) = declaration.encoding() else {
        return Ok(UTF_8);
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| format!("unknown encoding {label:?}; save the file as UTF-8"))
}

fn first_forbidden(text: &str) -> Option<(usize, char)> {
    // 0xEF starts U+FFFE and U+FFFF. No early exit, so that the usual case is vectorised.
    let is_suspect = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') | (byte == 0xEF);
    if !text.bytes().fold(false, |any, byte| any | is_suspect(byte)) {
        return None;
    }
    text.char_indices()
        .find(|&(_, character)| !is_allowed(character, XmlVersion::Explicit1_0))
}

/// Whether a document of this version may hold `character`, written as a reference.
pub(super) fn is_allowed(character: char, version: XmlVersion) -> bool {
    !matches!(character, '\0' | '\u{FFFE}' | '\u{FFFF}')
        && (version == XmlVersion::Explicit1_1 || !needs_xml_1_1(character))
}

pub(super) fn needs_xml_1_1(character: char) -> bool {
    character < ' ' && !matches!(character, '\t' | '\n' | '\r')
}

/// The newlines in `text`. The size limit keeps the count within a `u32`.
pub(super) fn count_lines(text: impl AsRef<[u8]>) -> u32 {
    memchr::memchr_iter(b'\n', text.as_ref()).count() as u32
}
