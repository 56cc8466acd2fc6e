//! Entry points for `cargo xtask fuzz`. Each panics if a parser misbehaves on its input.

use std::sync::Arc;

use howdah_conf::Configuration;
use howdah_formats::InputFormat;
use howdah_writable::DataType;

use crate::aggregate::Partial;
use crate::keys::{KeyFields, Partitioner, original_key};
use crate::process::{stderr::Stderr, words};
use crate::protocol::Decoder;
use crate::selection::{Selected, Selection};
use crate::settings;

/// The input format of Streaming's own that `conf` names, if any.
pub fn input_format(conf: &Configuration) -> crate::Result<Option<Arc<dyn InputFormat>>> {
    crate::reader::configured(conf)
}

/// What a command prints, whose records must not depend on how the pipe cuts it.
pub fn pipes(input: &[u8]) {
    for protocol in ["text", "keyonlytext", "rawbytes", "typedbytes"] {
        let mut conf = Configuration::new();
        conf.set(settings::MAP.output_protocol, protocol);
        let decoder = Decoder::new(&conf, &settings::MAP).expect("these protocols exist");
        let records = |cut: usize| {
            let mut records = Vec::new();
            let mut emit = |key: &[u8], value: &[u8]| {
                let _ = Partial::of_record(key, value);
                records.push((key.to_vec(), value.to_vec()));
                Ok(())
            };
            let used = decoder.decode(&input[..cut], false, &mut emit).ok()?;
            decoder.decode(&input[used..], true, &mut emit).ok()?;
            Some(records)
        };
        assert_eq!(records(0), records(input.len() / 2));
    }
    let mut stderr = Stderr::new("reporter:");
    stderr.push(input, |_| ());
    stderr.flush(|_| ());
}

/// Three lines: a command or options that choose fields, a separator, and a key to apply them to.
pub fn keys(input: &[u8]) {
    let mut lines = input.splitn(3, |&byte| byte == b'\n');
    let mut line = || lines.next().unwrap_or_default();
    let [options, separator] = [line(), line()].map(String::from_utf8_lossy);
    let key = line();
    let _ = words::split(&options);

    let mut conf = Configuration::new();
    conf.set("mapreduce.partition.keycomparator.options", &options);
    conf.set("mapreduce.partition.keypartitioner.options", &options);
    conf.set(
        "mapreduce.fieldsel.map.output.key.value.fields.spec",
        &options,
    );
    conf.set(settings::KEY_FIELD_SEPARATOR, &separator);
    conf.set(settings::SELECTION_SEPARATOR, &separator);
    if let Ok(Some(fields)) = KeyFields::for_sorting(&conf, None) {
        let mut sort_key = Vec::new();
        fields.write_sort_key(key, &mut sort_key);
        assert_eq!(original_key(&sort_key).ok(), Some(key));
    }
    if let Ok(Some(partitioner)) = Partitioner::new(&conf, DataType::TEXT, None) {
        assert!(partitioner.partition(key, 7) < 7);
    }
    if let Ok(selection) = Selection::for_map(&conf) {
        selection.apply(key, &mut Selected::default());
    }
}
