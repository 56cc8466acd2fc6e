//! Writes fresh random text for `cargo xtask bench`, which is itself built without optimisation.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use howdah::formats::sequence::{Compression, Header, Writer};
use howdah::writable::DataType;
use howdah_benches::Data;
use howdah_codec::Codec;

const USAGE: &str = "usage: generate KIND BYTES FILE, or generate KIND BYTES DIR FILES SUFFIX";

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [kind, length, path, cutting @ ..] = &args[..] else {
        return Err(USAGE.into());
    };
    let (data, length) = (Data::named(kind).ok_or(USAGE)?, length.parse()?);
    let [files, suffix] = cutting else {
        return Ok(data.write(rand::random(), length, &mut File::create(path)?)?);
    };
    let mut text = Vec::new();
    data.write(rand::random(), length, &mut text)?;
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let files: usize = files.parse()?;
    let boundary = |index| lines.len() * index / files;
    for index in 0..files {
        let path = format!("{path}/part-{index:06}{suffix}");
        write(&path, &lines[boundary(index)..boundary(index + 1)])?;
    }
    Ok(())
}

/// Writes `lines` in the form that the path's extension names.
fn write(path: &str, lines: &[&[u8]]) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    if path.ends_with(".seq") {
        let header = Header::new(DataType::NULL, DataType::TEXT, Compression::None);
        let mut records = Writer::new(&mut file, &header);
        for line in lines {
            records.append(&[], line.trim_ascii_end())?;
        }
        records.finish()?;
    } else if let Some(codec) = Codec::for_path(path) {
        let mut encoder = codec.writer(&mut file);
        encoder.write_all(&lines.concat())?;
        encoder.finish()?;
    } else {
        file.write_all(&lines.concat())?;
    }
    file.flush()
}
