use howdah_conf::Configuration;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

fn round_trip(conf: &Configuration) -> Configuration {
    let mut xml = Vec::new();
    conf.write_xml(&mut xml).unwrap();
    Configuration::from_xml("job.xml", &xml).unwrap()
}

#[test]
fn any_text_survives() {
    let pieces = [
        "a",
        " ",
        "\t",
        "\n",
        "\r",
        "\r\n",
        "<",
        ">",
        "&",
        "\"",
        "'",
        "]]>",
        "&amp;",
        "é",
        "🐘",
        "\u{1}",
        "\u{1F}",
        "\u{7F}",
        "\u{85}",
        "\u{2028}",
        "\u{FEFF}",
        "\u{10FF80}",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut text = || -> String {
        (0..random.random_range(0..4))
            .map(|_| *pieces.choose(&mut random).unwrap())
            .collect()
    };
    for _ in 0..2000 {
        let (key, value) = (format!("k{}k", text()), text());
        let mut conf = Configuration::new();
        conf.set(&key, &value);
        assert_eq!(
            round_trip(&conf).iter().collect::<Vec<_>>(),
            [(&*key, &*value)]
        );
    }
}

#[test]
fn defaults_stay_defaults_and_unset_keys_stay_unset() {
    let mut conf = Configuration::with_defaults();
    conf.unset("io.file.buffer.size");
    conf.set("mapreduce.job.reduces", 1);
    let read = round_trip(&round_trip(&conf));
    assert!(read.iter().eq(conf.iter()));
    assert!(read.final_keys().eq(conf.final_keys()));
    assert!(read.is_default("mapreduce.job.maps"));
    assert!(!read.is_default("mapreduce.job.reduces"));
    assert_eq!(read.notices(), []);
}

#[test]
fn nul_is_refused_before_anything_is_written() {
    let mut conf = Configuration::new();
    conf.set_from("separator", "\0", "the command line");
    let mut xml = Vec::new();
    let message = conf.write_xml(&mut xml).unwrap_err().to_string();
    assert!(
        message.starts_with("\"separator\" (from the command line) holds U+0000"),
        "{message}"
    );
    assert!(xml.is_empty());
}

#[test]
fn an_error_in_a_task_names_where_the_value_was_first_given() {
    let mut conf = Configuration::new();
    conf.set_from("verbose", "no", "the command line");
    let message = round_trip(&conf)
        .get_bool("verbose", true)
        .unwrap_err()
        .to_string();
    assert_eq!(
        message,
        "verbose is \"no\" (from the command line), but must be true or false"
    );
}

#[test]
fn a_copy_is_independent() {
    let mut original = Configuration::with_defaults();
    let copy = original.clone();
    original.set("fs.defaultFS", "hdfs://nn");
    assert_eq!(copy.get_raw("fs.defaultFS"), Some("file:///"));
}
