//! Writes fresh random text for `cargo xtask bench`, which is itself built without optimisation.

use std::error::Error;
use std::fs::File;
use std::io::Write;

use howdah_benches::Data;
use howdah_codec::Codec;

const USAGE: &str = "usage: generate KIND BYTES FILE...; a codec's extension compresses the file";

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [kind, length, paths @ ..] = &args[..] else {
        return Err(USAGE.into());
    };
    let mut text = Vec::new();
    let (data, length) = (Data::named(kind).ok_or(USAGE)?, length.parse()?);
    match paths {
        [path] if Codec::for_path(path).is_none() => {
            return Ok(data.write(rand::random(), length, &mut File::create(path)?)?);
        }
        _ => data.write(rand::random(), length, &mut text)?,
    }
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    for (index, path) in paths.iter().enumerate() {
        let boundary = |index| lines.len() * index / paths.len();
        let text = lines[boundary(index)..boundary(index + 1)].concat();
        let mut file = File::create(path)?;
        match Codec::for_path(path) {
            Some(codec) => {
                let mut encoder = codec.writer(file);
                encoder.write_all(&text)?;
                encoder.finish()?;
            }
            None => file.write_all(&text)?,
        }
    }
    Ok(())
}
