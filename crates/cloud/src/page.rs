//! One page of a listing.

use std::borrow::Cow;
use std::error::Error;
use std::io;
use std::time::SystemTime;

use percent_encoding::percent_decode_str;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use crate::error::not_s3;

/// An object, or with no `object` the start that several keys share.
pub(crate) struct Entry {
    pub(crate) key: String,
    pub(crate) object: Option<Object>,
}

#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub(crate) len: u64,
    pub(crate) modified: SystemTime,
}

pub(crate) struct Page {
    /// In the server's order.
    pub(crate) entries: Vec<Entry>,
    /// Asks for the next page, if there is one.
    pub(crate) token: Option<String>,
}

impl Page {
    /// Reads an answer to `ListObjectsV2`.
    pub(crate) fn parse(body: &[u8]) -> io::Result<Self> {
        Self::from_xml(body).map_err(not_s3)
    }

    /// By events, since serde would take most of the time that planning a large input does.
    fn from_xml(body: &[u8]) -> Result<Self, Box<dyn Error>> {
        let mut reader = Reader::from_str(str::from_utf8(body)?);
        let (mut entries, mut token) = (Vec::new(), None);
        let (mut is_truncated, mut is_encoded) = (None, false);
        let (mut name, mut len, mut modified) = (None, None, None);
        loop {
            match reader.read_event()? {
                Event::Start(tag) => {
                    let mut text = || reader.read_text(tag.name());
                    match tag.local_name().into_inner() {
                        "Contents" | "CommonPrefixes" => (name, len, modified) = (None, None, None),
                        "Key" | "Prefix" => name = Some(unescape(&text()?)?.into_owned()),
                        "Size" => len = Some(text()?.parse()?),
                        "LastModified" => modified = Some(text()?.parse::<jiff::Timestamp>()?),
                        "IsTruncated" => is_truncated = Some(text()?.parse::<bool>()?),
                        "NextContinuationToken" => token = Some(unescape(&text()?)?.into_owned()),
                        "EncodingType" => is_encoded = &*text()? == "url",
                        "ListBucketResult" => {}
                        _ => drop(text()?),
                    }
                }
                Event::End(tag) => {
                    let object = match tag.local_name().into_inner() {
                        "Contents" => Some(Object {
                            len: len.ok_or("an object has no size")?,
                            modified: modified.ok_or("an object has no time")?.into(),
                        }),
                        "CommonPrefixes" => None,
                        _ => break,
                    };
                    let key = name.take().ok_or("an entry has no name")?;
                    entries.push(Entry { key, object });
                }
                Event::Eof => return Err("it is no whole listing".into()),
                _ => {}
            }
        }
        for Entry { key, .. } in &mut entries {
            if is_encoded && key.contains(['%', '+']) {
                let spaced = key.replace('+', " ");
                *key = percent_decode_str(&spaced)
                    .decode_utf8()
                    .map(Cow::into_owned)?;
            }
        }
        let token = match is_truncated.ok_or("it does not say whether it is whole")? {
            true => {
                let token = token.filter(|token| !token.is_empty());
                Some(token.ok_or("it does not use version 2 of listing")?)
            }
            false => None,
        };
        Ok(Self { entries, token })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OBJECT: &str = "<Contents><Key> a+b%2B&amp; </Key><Owner><ID>1</ID></Owner>\
        <LastModified>1970-01-01T00:00:02.500Z</LastModified><Size>7</Size></Contents>";

    fn listing(inside: &str) -> String {
        format!(
            "<?xml version=\"1.0\"?>\n<ListBucketResult xmlns=\"s3\"><Prefix>p</Prefix>{inside}</ListBucketResult>"
        )
    }

    #[test]
    fn keys_are_decoded_only_if_the_server_says_that_it_encoded_them() {
        for (encoding, key, prefix) in [
            ("", " a+b%2B& ", "%41/"),
            ("<EncodingType>url</EncodingType>", " a b+& ", "A/"),
        ] {
            let body = listing(&format!(
                "<IsTruncated>false</IsTruncated>{OBJECT}\n<CommonPrefixes><Prefix>%41/</Prefix></CommonPrefixes>{encoding}"
            ));
            let page = Page::parse(body.as_bytes()).unwrap();
            let entries = page.entries.iter();
            let found = entries.map(|entry| (&*entry.key, entry.object.map(|object| object.len)));
            assert_eq!(Vec::from_iter(found), [(key, Some(7)), (prefix, None)]);
            assert_eq!(page.token, None);
        }
    }

    #[test]
    fn an_empty_page_can_have_a_next() {
        let body = listing(
            "<IsTruncated>true</IsTruncated><NextContinuationToken>1+&amp;</NextContinuationToken>",
        );
        assert_eq!(Page::parse(body.as_bytes()).unwrap().token.unwrap(), "1+&");
    }

    #[test]
    fn nothing_else_passes_for_a_short_listing() {
        let whole = listing(&format!("<IsTruncated>false</IsTruncated>{OBJECT}"));
        let cut = (0..whole.len()).map(|len| whole[..len].to_owned());
        let others = [
            "<html><body>Sign in</body></html>".to_owned(),
            listing(OBJECT),
            listing("<IsTruncated>true</IsTruncated><NextMarker>a</NextMarker>"),
            whole.replace("<Size>7</Size>", ""),
        ];
        for body in cut.chain(others) {
            assert!(Page::parse(body.as_bytes()).is_err(), "{body}");
        }
    }
}
