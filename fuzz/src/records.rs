//! Text cut into records, and seeds for Streaming's targets.

use howdah_conf::Configuration;
use howdah_formats::{
    FixedLengthInputFormat, FormatContext, InputFormat, KeyValueTextInputFormat, NLineInputFormat,
    TextInputFormat, keys,
};

use crate::support::store;

pub(crate) const TEXTS: &[&[u8]] = &[
    b"\x02\x00\x00\xef\xbb\xbf\na\r\nb\rc",
    b"\x03\x03\x05abaxababayaba",
    b"\x01\x00\x00\xff\xfea\0\n\0b\0",
];

/// Three bytes (split size, delimiter length, longest line), the delimiter, then the text. Any
/// split size, and NLine, must give the records of the unsplit file.
pub(crate) fn lines(input: &[u8]) {
    let Some((&[size, width, longest], rest)) = input.split_first_chunk() else {
        return;
    };
    let Some((delimiter, text)) = rest.split_at_checked(usize::from(width % 5)) else {
        return;
    };
    let mut conf = Configuration::new();
    conf.set("mapreduce.input.fileinputformat.inputdir", "mem://fs/in");
    match str::from_utf8(delimiter) {
        Ok("") => {}
        Ok(delimiter) => conf.set(keys::RECORD_DELIMITER, delimiter),
        Err(_) => return,
    }
    if longest > 0 {
        conf.set(keys::MAX_LINE_LENGTH, longest);
    }
    let (_, file_systems) = store(&[("/in", text)]);
    let mut context = FormatContext { conf, file_systems };
    let Ok(whole) = read(&TextInputFormat, &context) else {
        return;
    };
    // A few dozen splits at most, which keeps a long text quick.
    let size = usize::from(size).max(text.len() / 32).max(1);
    context
        .conf
        .set("mapreduce.input.fileinputformat.split.maxsize", size);
    context.conf.set(keys::LINES_PER_MAP, size);
    assert_eq!(read(&TextInputFormat, &context).unwrap(), whole);
    assert_eq!(read(&NLineInputFormat, &context).unwrap(), whole);
}

pub(crate) const OTHERS: &[&[u8]] = &[
    b"\x03<a></a>x<a>1</a>\n<a>2<a>3</a>y",
    b"\x02::ab\n\nk::v\r\nk:",
];

/// A split size, marks of three and four bytes, then text. It is read as key-value lines, as
/// records of a fixed length and as Streaming's XML. Splits that can be read give the same records.
pub(crate) fn others(input: &[u8]) {
    let Some(([size, marks @ ..], text)) = input.split_first_chunk::<8>() else {
        return;
    };
    let [begin, end] = [&marks[..3], &marks[3..]].map(String::from_utf8_lossy);
    let mut conf = Configuration::new();
    conf.set("mapreduce.input.fileinputformat.inputdir", "mem://fs/in");
    conf.set(keys::KEY_VALUE_SEPARATOR, &begin);
    conf.set(keys::FIXED_RECORD_LENGTH, marks[0] % 8);
    conf.set("stream.recordreader.class", "StreamXmlRecordReader");
    conf.set("stream.recordreader.begin", begin);
    conf.set("stream.recordreader.end", end);
    let Ok(xml) = howdah_streaming::fuzz::input_format(&conf) else {
        return;
    };
    let file_systems = store(&[("/in", text)]).1;
    let whole = FormatContext { conf, file_systems };
    let mut split = whole.clone();
    let size = usize::from(*size).max(text.len() / 32).max(1);
    (split.conf).set("mapreduce.input.fileinputformat.split.maxsize", size);
    for format in [
        &*xml.unwrap(),
        &KeyValueTextInputFormat,
        &FixedLengthInputFormat,
    ] {
        if let Ok(records) = read(format, &split) {
            assert_eq!(records, read(format, &whole).unwrap());
        }
    }
}

type Record = (Vec<u8>, Vec<u8>);

fn read(format: &dyn InputFormat, context: &FormatContext) -> howdah_formats::Result<Vec<Record>> {
    let mut records = Vec::new();
    for (split, _) in format.plan(context)?.iter() {
        let mut reader = format.open(context, &split)?;
        while let Some((key, value)) = reader.next()? {
            records.push((key.to_vec(), value.to_vec()));
        }
    }
    Ok(records)
}

pub(crate) const OUTPUTS: &[&[u8]] = &[
    b"a\t1\r\nLongValueSum:b\t-2\nValueHistogram:c\tx\t3",
    b"reporter:counter:G,n,1\nreporter:status:ok\nwarning",
    b"\0\0\0\x02a\n\0\0\0\0",
    b"\x09\x01\xff\xff\x07\0\0\0\x01a",
];

pub(crate) const KEYS: &[&str] = &[
    "-k2.2,3.1nr -k1,1 -n\n\\x2e\na.-1.5e3.b",
    "6,5,1-3:0-\n\\t\na\tb\t",
    "awk 'a \"b\"' c\n\\001\n",
];
