//! `dumptb` and `loadtb`: files to and from a stream of typed bytes.

use std::io::{Read, Write};

use howdah_conf::Configuration;
use howdah_formats::sequence::{Compression, Header, Writer};
use howdah_formats::{FormatContext, InputFormat};
use howdah_fs::{FileSystemExt, OutputFile, Path};
use howdah_writable::{DataType, typed_bytes};

use crate::error::{Error, Result};
use crate::protocol::Decoder;
use crate::reader::AutoInputFormat;
use crate::settings::MAP;

const CHUNK: usize = 256 << 10;

/// Writes the records of the text files and SequenceFiles that `pattern` names as typed bytes.
pub fn dump_typed_bytes(
    context: &FormatContext,
    pattern: &Path,
    mut output: impl Write,
) -> Result<()> {
    let mut context = context.clone();
    howdah_splits::set_input_paths(
        &mut context.conf,
        &context.file_systems,
        std::slice::from_ref(pattern),
    )?;
    let mut splits: Vec<_> = AutoInputFormat
        .plan(&context)?
        .iter()
        .map(|(split, _)| split)
        .collect();
    splits.sort_by_key(|split| {
        split
            .files()
            .first()
            .map(|file| (file.path.clone(), file.start))
    });

    let failed = |cause| Error::io("write typed bytes", cause);
    let mut bytes = Vec::new();
    for split in splits {
        let mut reader = AutoInputFormat.open(&context, &split)?;
        let types = reader.types();
        while let Some((key, value)) = reader.next()? {
            typed_bytes::write(types.0, key, &mut bytes)?;
            typed_bytes::write(types.1, value, &mut bytes)?;
            if bytes.len() >= CHUNK {
                output.write_all(&bytes).map_err(failed)?;
                bytes.clear();
            }
        }
    }
    output
        .write_all(&bytes)
        .and_then(|()| output.flush())
        .map_err(failed)
}

/// Stores a stream of typed bytes in a new SequenceFile. After an error there is no file.
pub fn load_typed_bytes(context: &FormatContext, path: &Path, input: impl Read) -> Result<()> {
    let file_system = context.file_systems.get(path)?;
    store(input, file_system.create(path)?, path).inspect_err(|_| {
        // The first error is the one to report.
        let _ = file_system.delete(path, false);
    })
}

fn store(mut input: impl Read, file: Box<dyn OutputFile>, path: &Path) -> Result<()> {
    let mut conf = Configuration::new();
    conf.set(MAP.output_protocol, "typedbytes");
    let decoder = Decoder::new(&conf, &MAP)?;
    let failed = |cause| Error::io(format!("write {path}"), cause);
    let mut writer = Writer::new(
        file,
        &Header::new(
            DataType::TYPED_BYTES,
            DataType::TYPED_BYTES,
            Compression::None,
        ),
    );
    let mut bytes = Vec::new();
    loop {
        // Reading as much again as is held keeps the cost of a long record linear.
        let mut more = input.by_ref().take(CHUNK.max(bytes.len()) as u64);
        let last = more
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::io("read typed bytes", cause))?
            == 0;
        let consumed = decoder.decode(&bytes, last, |key, value| {
            writer.append(key, value).map_err(failed)
        })?;
        bytes.drain(..consumed);
        if last {
            return Ok(writer.finish().map_err(failed)?.close()?);
        }
    }
}
