//! A fuzz target for each of howdah's parsers. `cargo xtask fuzz` runs them under libFuzzer.
//!
//! Built any other way, `howdah-fuzz TARGET FILE...` gives saved inputs to a target.

#![cfg_attr(fuzzing, no_main)]

mod files;
mod history;
mod network;
mod records;
mod settings;
mod support;
mod values;

use support::{fixtures, texts};

/// A parser under test. `run` panics if it misbehaves on an input, and `seeds` are inputs to start from.
struct Target {
    name: &'static str,
    run: fn(&[u8]),
    #[cfg_attr(not(any(fuzzing, test)), expect(dead_code))]
    seeds: fn() -> Vec<Vec<u8>>,
}

#[rustfmt::skip]
const TARGETS: &[Target] = &[
    Target { name: "xml", run: settings::xml, seeds: || texts(settings::DOCUMENTS) },
    Target { name: "xml-includes", run: settings::includes, seeds: || texts(settings::INCLUDES) },
    Target { name: "getters", run: settings::getters, seeds: || texts(settings::VALUES) },
    Target { name: "principals", run: settings::principals, seeds: || texts(settings::RULES) },
    Target { name: "krb5-conf", run: settings::krb5_conf, seeds: || texts(settings::KRB5_CONFS) },
    Target { name: "s3-settings", run: howdah_cloud::fuzz::settings, seeds: || texts(settings::S3_TEXTS) },
    Target { name: "paths", run: settings::paths, seeds: || texts(settings::PATHS) },
    Target { name: "options", run: settings::options, seeds: || texts(settings::COMMAND_LINES) },
    Target { name: "shell-words", run: howdah_cli::fuzz::shell_words, seeds: || texts(settings::SHELL_LINES) },
    Target { name: "patterns", run: howdah_cli::fuzz::patterns, seeds: || texts(settings::PATTERNS) },
    Target { name: "writables", run: values::writables, seeds: values::seeds },
    Target { name: "tokens", run: files::tokens, seeds: || fixtures("credentials", "") },
    Target { name: "key-stores", run: howdah_cloud::fuzz::key_store, seeds: files::key_store_seeds },
    Target { name: "trust-stores", run: howdah_yarn::fuzz::trust_store, seeds: || texts(files::TRUST_STORES) },
    Target { name: "split-files", run: files::split_files, seeds: files::split_file_seeds },
    Target { name: "codecs", run: files::codecs, seeds: files::codec_seeds },
    Target { name: "sequence-files", run: files::sequence_files, seeds: || fixtures("seq", "") },
    Target { name: "spills", run: files::spills, seeds: files::spill_seeds },
    Target { name: "lines", run: records::lines, seeds: || texts(records::TEXTS) },
    Target { name: "other-records", run: records::others, seeds: || texts(records::OTHERS) },
    Target { name: "streaming-pipes", run: howdah_streaming::fuzz::pipes, seeds: || texts(records::OUTPUTS) },
    Target { name: "streaming-keys", run: howdah_streaming::fuzz::keys, seeds: || texts(records::KEYS) },
    Target { name: "rpc", run: network::rpc, seeds: network::rpc_seeds },
    Target { name: "umbilical", run: howdah_yarn::fuzz::umbilical, seeds: || texts(network::UMBILICAL_REPLIES) },
    Target { name: "cluster-text", run: howdah_yarn::fuzz::cluster_text, seeds: || texts(network::CLUSTER_TEXTS) },
    Target { name: "job-records", run: history::records, seeds: history::seeds },
    Target { name: "page-text", run: history::page_text, seeds: || texts(history::TEXTS) },
];

fn target(name: &str) -> &'static Target {
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("there is no target {name}"))
}

/// The target that `HOWDAH_FUZZ_CORPUS` is named after, with its seeds written there. If that is
/// unset, lists the targets and exits.
#[cfg(fuzzing)]
static CHOSEN: std::sync::LazyLock<&Target> = std::sync::LazyLock::new(|| {
    let Some(corpus) = std::env::var_os("HOWDAH_FUZZ_CORPUS").map(std::path::PathBuf::from) else {
        TARGETS
            .iter()
            .for_each(|target| println!("{}", target.name));
        std::process::exit(0)
    };
    let target = target(&corpus.file_name().unwrap().to_string_lossy());
    for (index, seed) in (target.seeds)().iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
    target
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(init: { std::sync::LazyLock::force(&CHOSEN); }, |input: &[u8]| (CHOSEN.run)(input));

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    let mut args = std::env::args().skip(1);
    let target = target(&args.next().expect("usage: howdah-fuzz TARGET FILE..."));
    args.try_for_each(|file| std::fs::read(file).map(|input| (target.run)(&input)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_target_passes_on_its_seeds() {
        for target in super::TARGETS {
            let seeds = (target.seeds)();
            assert!(!seeds.is_empty(), "{} has no seeds", target.name);
            seeds.iter().for_each(|seed| (target.run)(seed));
        }
    }
}
