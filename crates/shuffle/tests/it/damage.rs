//! Spills that change on disk, and callers' code that fails.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use howdah_codec::Codec;
use howdah_security::SpillKey;
use howdah_shuffle::{CallerError, Collector, Encoder, Error, Inbox, Layer, Shuffle, Shuffled};

use crate::support::{read, shuffle};

/// Enough records for exactly one spill.
fn spill_once(shuffle: Shuffle) -> Shuffled {
    let shuffle = Arc::new(shuffle);
    let mut collector = Collector::new(&shuffle);
    for number in 0..100 {
        collector
            .collect(format!("secret{}", number * 37 % 100).as_bytes(), b"value")
            .unwrap();
    }
    assert_eq!(shuffle.spilled().files, 1);
    collector.finish().unwrap().settle(&shuffle).unwrap()
}

fn only_file(dir: &Path) -> std::path::PathBuf {
    dir.read_dir().unwrap().next().unwrap().unwrap().path()
}

fn layers() -> [Layer; 3] {
    let key = Some(SpillKey::generate().unwrap());
    [
        Layer::default(),
        Layer {
            codec: Some(Codec::Snappy),
            key: None,
        },
        Layer { codec: None, key },
    ]
}

#[test]
fn any_flipped_bit_or_cut_in_a_spill_is_an_error_that_names_it() {
    for layer in layers() {
        let dir = tempfile::tempdir().unwrap();
        let mut settings = shuffle(4 << 10, 1, 1, dir.path());
        settings.layer = layer.clone();
        let shuffled = spill_once(settings);
        let path = only_file(dir.path());
        let whole = fs::read(&path).unwrap();
        assert_eq!(
            whole.windows(6).any(|text| text == b"secret"),
            layer.key.is_none()
        );

        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                let error = read(&shuffled, 0).unwrap_err().to_string();
                assert!(
                    error.contains(path.to_str().unwrap()),
                    "{layer:?}, byte {at}: {error}"
                );
            }
        }
        fs::write(&path, whole).unwrap();
        assert_eq!(read(&shuffled, 0).unwrap().0.len(), 100);
    }
}

#[test]
fn a_bad_segment_is_refused_and_can_be_fetched_again() {
    for (layer, memory) in layers().into_iter().zip([1 << 20, 1 << 20, 4 << 10]) {
        let dir = tempfile::tempdir().unwrap();
        let with_layer = |memory| {
            let mut shuffle = shuffle(memory, 1, 1, dir.path());
            shuffle.layer = layer.clone();
            shuffle
        };
        let path = dir.path().join("file.out");
        let index = spill_once(with_layer(4 << 10))
            .write_segments(&fs::File::create(&path).unwrap(), &path)
            .unwrap();
        let (whole, segment) = (fs::read(path).unwrap(), index.segments[0]);
        let mut flipped = whole.clone();
        flipped[50] ^= 1;

        let shuffle = Arc::new(with_layer(memory));
        let inbox = Inbox::new(&shuffle);
        let add = |bytes: &[u8]| inbox.add("map 7", bytes, segment.stored_len, segment.raw_len);
        for bad in [&flipped[..], &whole[..60]] {
            assert!(matches!(add(bad), Err(Error::Read { name, .. }) if name == "map 7"));
        }
        add(&whole).unwrap();
        assert_eq!(
            read(&inbox.finish().settle(&shuffle).unwrap(), 0)
                .unwrap()
                .0
                .len(),
            100
        );
    }
}

#[test]
fn a_missing_spill_directory_and_a_bad_partition_are_named() {
    let mut collector =
        Collector::new(&Arc::new(shuffle(4 << 10, 1, 1, Path::new("/no/such/dir"))));
    let error = (0..1000)
        .try_for_each(|_| collector.collect(b"key", b"value"))
        .unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("cannot write intermediate data to /no/such/dir"),
        "{error}"
    );

    let mut settings = shuffle(4 << 10, 1, 2, Path::new("/no/such/dir"));
    settings.partitioner = Box::new(|_| Ok(2));
    let error = Collector::new(&Arc::new(settings))
        .collect(b"key", b"value")
        .unwrap_err();
    assert!(matches!(
        error,
        Error::Partition {
            partition: 2,
            partitions: 2
        }
    ));
}

struct FailsAt(&'static [u8], bool);

impl Encoder for FailsAt {
    fn record(&mut self, key: &[u8], _: &[u8], _: &mut Vec<u8>) -> Result<(), CallerError> {
        assert!(!(key == self.0 && self.1), "the encoder panicked");
        if key == self.0 {
            Err("the encoder failed".into())
        } else {
            Ok(())
        }
    }
}

#[test]
fn an_error_or_a_panic_on_any_thread_reaches_the_caller() {
    let dir = tempfile::tempdir().unwrap();
    let settings = shuffle(4 << 10, 1, 1, dir.path());
    settings.cores.set_idle(3);
    let shuffled = spill_once(settings);
    for key in [&b"secret0"[..], b"secret42", b"secret99"] {
        let encode = |panics| shuffled.encode(0, || FailsAt(key, panics), |_, _| Ok(()));
        assert_eq!(encode(false).unwrap_err().to_string(), "the encoder failed");
        let panic =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| encode(true))).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"the encoder panicked"));
    }
}
