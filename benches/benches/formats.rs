//! Each reader, from a local file in the page cache, and the encoders of both output formats.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use howdah_benches::Data;
use howdah_codec::Codec;
use howdah_conf::Configuration;
use howdah_formats::sequence::{Compression, Header, Writer};
use howdah_formats::{
    CombineTextInputFormat, FixedLengthInputFormat, FormatContext, InputFormat,
    KeyValueTextInputFormat, NLineInputFormat, OutputFormat, SequenceFileInputFormat,
    SequenceFileOutputFormat, TextInputFormat, TextOutputFormat, keys,
};
use howdah_fs::{FileSystemRegistry, FileSystems, Path};
use howdah_security::User;
use howdah_writable::DataType;

const LENGTH: usize = 4 << 20;

fn context() -> FormatContext {
    let conf = Configuration::new();
    let file_systems = FileSystems::new(
        FileSystemRegistry::default(),
        conf.clone(),
        User::remote("alice").unwrap(),
    );
    FormatContext { conf, file_systems }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// Plans and reads the whole input, and returns its number of records.
fn read_all(format: &dyn InputFormat, context: &FormatContext) -> u64 {
    let mut count = 0;
    for (split, _) in format.plan(context).unwrap().iter() {
        let mut reader = format.open(context, &split).unwrap();
        while let Some(record) = reader.next().unwrap() {
            black_box(record);
            count += 1;
        }
    }
    count
}

fn readers(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("formats/read");
    let mut bench = |name: &str,
                     format: &dyn InputFormat,
                     setting: Option<(&str, &str)>,
                     extension: &str,
                     files: &[&[u8]]| {
        // The default name starts with a dot, which would hide the input.
        let dir = tempfile::TempDir::with_prefix("input-").unwrap();
        let mut context = context();
        for (index, bytes) in files.iter().enumerate() {
            std::fs::write(dir.path().join(format!("{index}{extension}")), bytes).unwrap();
        }
        howdah_splits::add_input_path(
            &mut context.conf,
            &context.file_systems,
            &Path::from_local(&dir).unwrap(),
        )
        .unwrap();
        if let Some((key, value)) = setting {
            context.conf.set(key, value);
        }
        group.throughput(Throughput::Elements(read_all(format, &context)));
        group.bench_function(name, |bencher| bencher.iter(|| read_all(format, &context)));
    };

    let text = howdah_benches::text(LENGTH);
    let words = Vec::from_iter(
        text.iter()
            .map(|&byte| if byte == b' ' { b'\n' } else { byte }),
    );
    let mut hundreds = Vec::new();
    Data::Random.write(0, LENGTH as u64, &mut hundreds).unwrap();
    bench("text", &TextInputFormat, None, "", &[&text]);
    bench("text, a word a line", &TextInputFormat, None, "", &[&words]);
    bench(
        "text, 100-byte lines",
        &TextInputFormat,
        None,
        "",
        &[&hundreds],
    );
    bench(
        "text, own delimiter",
        &TextInputFormat,
        Some((keys::RECORD_DELIMITER, "a ")),
        "",
        &[&text],
    );
    bench(
        "key-value",
        &KeyValueTextInputFormat,
        Some((keys::KEY_VALUE_SEPARATOR, " ")),
        "",
        &[&text],
    );
    bench(
        "NLine",
        &NLineInputFormat,
        Some((keys::LINES_PER_MAP, "1000")),
        "",
        &[&text],
    );
    bench(
        "combined, 4 KB files",
        &CombineTextInputFormat,
        None,
        "",
        &Vec::from_iter(text.chunks(4 << 10)),
    );
    bench(
        "fixed length",
        &FixedLengthInputFormat,
        Some((keys::FIXED_RECORD_LENGTH, "100")),
        "",
        &[&hundreds],
    );
    for codec in Codec::ALL {
        let mut file = Vec::new();
        codec.compress(&text[..LENGTH / 4], &mut file).unwrap();
        bench(
            &format!("text, {codec}"),
            &TextInputFormat,
            None,
            codec.extension(),
            &[&file],
        );
    }
    for compression in [
        Compression::None,
        Compression::Record(Codec::Lz4),
        Compression::Block(Codec::Lz4),
    ] {
        let mut writer = Writer::new(
            Vec::new(),
            &Header::new(DataType::LONG, DataType::TEXT, compression),
        );
        lines(&text).for_each(|line| writer.append(&[0; 8], line).unwrap());
        bench(
            &format!("SequenceFile, {compression:?}"),
            &SequenceFileInputFormat::Typed,
            None,
            "",
            &[&writer.finish().unwrap()],
        );
    }
}

fn encoders(criterion: &mut Criterion) {
    let text = howdah_benches::text(256 << 10);
    let mut count = Vec::new();
    howdah_writable::Datum::store(&1234_i64, &mut count).unwrap();
    let counts = Vec::from_iter(
        text.split(u8::is_ascii_whitespace)
            .map(|word| (word, &count[..])),
    );
    let bare_lines = Vec::from_iter(lines(&text).map(|line| (line, &[][..])));
    let cases: [(_, &dyn OutputFormat, _, _); 3] = [
        (
            "text, lines",
            &TextOutputFormat,
            DataType::NULL,
            &bare_lines,
        ),
        ("text, counts", &TextOutputFormat, DataType::LONG, &counts),
        (
            "SequenceFile, counts",
            &SequenceFileOutputFormat,
            DataType::LONG,
            &counts,
        ),
    ];
    let mut group = criterion.benchmark_group("formats/encode");
    for (name, format, value_type, records) in cases {
        let dir = tempfile::tempdir().unwrap();
        let path = Path::from_local(dir.path().join("part")).unwrap();
        let mut encoder = format
            .create(&context(), &path, DataType::TEXT, value_type)
            .unwrap()
            .chunk_encoder()
            .unwrap();
        let mut chunk = Vec::new();
        group.throughput(Throughput::Elements(records.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                chunk.clear();
                records
                    .iter()
                    .for_each(|(key, value)| encoder.record(key, value, &mut chunk).unwrap());
                encoder.finish(&mut chunk).unwrap();
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = howdah_benches::criterion!();
    targets = readers, encoders
}
criterion_main!(benches);
