//! `-cat`, `-text`, `-head` and `-tail`.

use std::io::{Cursor, Read};
use std::time::Duration;

use howdah_codec::Codec;
use howdah_formats::sequence;
use howdah_fs::FileReader;

use super::failure::Result;
use super::item::Item;
use super::transfer::Pump;
use super::{Arguments, Shell};

/// How much `-head` and `-tail` print.
const EXCERPT: u64 = 1024;
const FOLLOW_MILLISECONDS: u64 = 5000;

pub(super) fn cat(shell: &mut Shell, arguments: &Arguments) -> Result {
    let mut pump = Pump::default();
    shell.each_match(&arguments.operands, |shell, item| {
        pump.run(item, item.open()?, |bytes| shell.print(bytes))
    })
}

pub(super) fn text(shell: &mut Shell, arguments: &Arguments) -> Result {
    let mut pump = Pump::default();
    shell.each_match(&arguments.operands, |shell, item| {
        let mut input = item.open()?;
        let mut head = Vec::new();
        input
            .by_ref()
            .take(4)
            .read_to_end(&mut head)
            .map_err(|error| item.failure(error))?;
        let input = Cursor::new(&head).chain(input);
        let codec = match head[..] {
            [b'S', b'E', b'Q', ..=6] => return print_records(shell, item, input),
            [b'O', b'b', b'j', 1] => return Err(item.failure("Avro files cannot be shown as text")),
            [0x1F, 0x8B, ..] => Some(Codec::Gzip),
            [] => None,
            _ => Codec::for_path(item.path.name()),
        };
        match codec {
            Some(codec) => pump.run(item, codec.reader(input), |bytes| shell.print(bytes)),
            None => pump.run(item, input, |bytes| shell.print(bytes)),
        }
    })
}

fn print_records(shell: &mut Shell, item: &Item, input: impl Read) -> Result {
    let mut reader = sequence::Reader::new(input).map_err(|error| item.failure(error))?;
    let (key_type, value_type) = reader.types();
    let mut line = Vec::new();
    while let Some((key, value)) = reader.next_record().map_err(|error| item.failure(error))? {
        line.clear();
        for (data_type, stored, end) in [(key_type, key, b'\t'), (value_type, value, b'\n')] {
            if data_type.is_null() {
                line.extend_from_slice(b"(null)");
            } else {
                data_type
                    .write_text(stored, &mut line)
                    .map_err(|error| item.failure(error))?;
            }
            line.push(end);
        }
        shell.print(&line)?;
    }
    Ok(())
}

pub(super) fn head(shell: &mut Shell, arguments: &Arguments) -> Result {
    let item = Item::literal(&shell.context.file_systems, &arguments.operands[0])?;
    Pump::default().run(&item, item.open()?.take(EXCERPT), |bytes| {
        shell.print(bytes)
    })
}

pub(super) fn tail(shell: &mut Shell, arguments: &Arguments) -> Result {
    let pause = arguments
        .number("-s")?
        .filter(|pause| *pause > 0)
        .unwrap_or(FOLLOW_MILLISECONDS);
    let item = Item::literal(&shell.context.file_systems, &arguments.operands[0])?;
    let mut offset = item.file()?.len.saturating_sub(EXCERPT);
    let mut pump = Pump::default();
    loop {
        let file = item.store.open(&item.path)?;
        let end = file.len();
        pump.run(&item, FileReader::at(file, offset.min(end)), |bytes| {
            shell.print(bytes)
        })?;
        if !arguments.has("-f") {
            return Ok(());
        }
        offset = end;
        shell.flush()?;
        std::thread::sleep(Duration::from_millis(pause));
    }
}
