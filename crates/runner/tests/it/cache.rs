use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;

use flate2::Compression;
use flate2::write::GzEncoder;
use howdah_conf::Configuration;
use howdah_task::{Definition, Result, map_text};
use tar::EntryType::{self, Directory, Fifo, GNULongName, Link, Regular, Symlink};
use zip::write::SimpleFileOptions;

use crate::fixture::Fixture;

/// Emits each name in its input with the mode and contents that it has in the task's directory.
fn show(_: &Configuration) -> Result<Definition> {
    let mapped = map_text(|name, out| {
        let path = out.context().cache_file(name)?;
        let mode = path.metadata()?.permissions().mode() & 0o777;
        out.emit(name, format!("{mode:o} {}", std::fs::read_to_string(path)?))
    });
    Ok(mapped.sorted())
}

fn shown(fixture: &Fixture, names: &str, settings: &[(&str, &str)]) -> String {
    fixture.write("in", names.replace(' ', "\n"));
    fixture
        .submit("out", settings)
        .unwrap()
        .wait_for_completion()
        .unwrap();
    fixture.assert_clean();
    fixture.read("out/part-r-00000")
}

/// Each entry's last field is its contents or its target. Names are written unchecked.
fn tar(entries: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(kind, name, text) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        let data = match kind {
            Link | Symlink => header.set_link_name_literal(text).map(|()| "").unwrap(),
            _ => text,
        };
        header.set_size(data.len() as u64);
        header.set_cksum();
        archive.append(&header, data.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(name: &str, text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file(name, SimpleFileOptions::default())
        .unwrap();
    archive.write_all(text.as_bytes()).unwrap();
    archive
        .add_symlink("alias", name, SimpleFileOptions::default())
        .unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn files_and_directories_are_private_copies_that_can_be_run() {
    let fixture = Fixture::new(show);
    let (table, jar) = (fixture.write("table v2", "T"), fixture.write("a.jar", "J"));
    fixture.write("package/sub/m.py", "M");
    let files = format!("{table}#data/table,{}", fixture.path("package").display());
    let seen = shown(
        &fixture,
        "a.jar data/table package/sub/m.py",
        &[("tmpfiles", &files), ("tmpjars", &jar)],
    );
    assert_eq!(
        seen,
        "a.jar\t500 J\ndata/table\t500 T\npackage/sub/m.py\t500 M\n"
    );
    assert_eq!(
        [fixture.read("table v2"), fixture.read("package/sub/m.py")],
        ["T", "M"]
    );
}

#[test]
fn a_task_finds_job_xml_with_the_local_paths_and_no_secrets() {
    let fixture = Fixture::new(show);
    let file = fixture.write("table", "T");
    let xml = shown(
        &fixture,
        "job.xml",
        &[("tmpfiles", &file), ("db.password", "hush")],
    );
    let conf =
        Configuration::from_xml("job.xml", xml.split_once(' ').unwrap().1.as_bytes()).unwrap();
    let copy = conf.get_raw("mapreduce.job.cache.local.files").unwrap();
    assert!(
        copy.contains("/temp/mapred/local/job_") && copy.ends_with("/table"),
        "{copy}"
    );
    assert!(!xml.contains("hush"));
}

#[test]
fn every_kind_of_archive_is_unpacked() {
    let fixture = Fixture::new(show);
    let tarball = tar(&[
        (Directory, "./", ""),
        (Symlink, "soft", "d/f"),
        (Regular, "./d/f", "old"),
        (Regular, "d/f", "tar"),
        (Link, "hard", "d/f"),
    ]);
    let archives = [
        fixture.write("a.zip", zip("d/f", "zip")),
        fixture.write("b.JAR", zip("f", "jar")) + "#j",
        fixture.write("c.tar", &tarball),
        fixture.write("d.tgz", gzip(&tarball)),
    ];
    let framework = fixture.write("release.tar.gz", gzip(&tarball));
    std::os::unix::fs::symlink(framework, fixture.path("current")).unwrap();
    let framework = format!("{}#mr", fixture.path("current").display());
    let settings = [
        ("tmparchives", &*archives.join(",")),
        ("mapreduce.application.framework.path", &framework),
    ];
    assert_eq!(
        shown(
            &fixture,
            "a.zip/alias c.tar/soft d.tgz/hard j/f mr/d/f",
            &settings
        ),
        "a.zip/alias\t500 zip\nc.tar/soft\t500 tar\nd.tgz/hard\t500 tar\nj/f\t500 jar\nmr/d/f\t500 tar\n"
    );
}

#[test]
fn an_archive_cannot_write_outside_its_directory() {
    let fixture = Fixture::new(show);
    fixture.write("in", "");
    let kept = fixture.write("outside/kept", "kept");
    let outside = kept.strip_suffix("/kept").unwrap();
    let climbing = "../../../../../../../outside/new";
    for (name, archive) in [
        ("up.tar", tar(&[(Regular, climbing, "x")])),
        ("up.zip", zip(climbing, "x")),
        ("absolute.tar", tar(&[(Regular, &kept, "x")])),
        (
            "through.tar",
            tar(&[(Symlink, "door", outside), (Regular, "door/new", "x")]),
        ),
        (
            "links.tar",
            tar(&[(Symlink, "door", outside), (Symlink, "door/new", "x")]),
        ),
        (
            "over.tar",
            tar(&[(Symlink, "f", &kept), (Regular, "f", "x")]),
        ),
        ("hard.tar", tar(&[(Link, "f", &kept)])),
        ("pipe.tar", tar(&[(Fifo, "f", "")])),
    ] {
        let message = fixture
            .failure(&[("tmparchives", &fixture.write(name, archive))])
            .to_string();
        assert!(
            message.contains(&format!("{name} to the tasks: it cannot be unpacked")),
            "{message}"
        );
        assert_eq!(std::fs::read_dir(outside).unwrap().count(), 1);
        assert_eq!(fixture.read("outside/kept"), "kept");
    }
}

#[test]
fn a_damaged_or_oversized_archive_is_refused() {
    let fixture = Fixture::new(show);
    fixture.write("in", "");
    let text = "x".repeat(2000);
    let whole = tar(&[(Regular, "a", &text), (Regular, "b", &text)]);
    let mut bad_checksum = gzip(&whole);
    *bad_checksum.iter_mut().nth_back(5).unwrap() ^= 1;
    let long_name = tar(&[
        (GNULongName, "././@LongLink", &"n".repeat(2 << 20)),
        (Regular, "f", ""),
    ]);
    let (bytes, entries) = (
        "howdah.cache.archive.max-bytes",
        "howdah.cache.archive.max-entries",
    );
    for (name, archive, limit, cause) in [
        (
            "big.tgz",
            gzip(&whole),
            (bytes, "3k"),
            "more than 3072 bytes; raise howdah.cache.archive.max-bytes",
        ),
        (
            "big.zip",
            zip("a", &text),
            (bytes, "1999"),
            "more than 1999 bytes",
        ),
        (
            "many.tar",
            whole.clone(),
            (entries, "1"),
            "more than 1 entries",
        ),
        (
            "name.tar",
            long_name,
            (entries, "9"),
            "header is over 1 MiB",
        ),
        (
            "cut.tar",
            whole[..1500].to_vec(),
            (entries, "9"),
            "cannot be unpacked",
        ),
        ("flipped.tgz", bad_checksum, (entries, "9"), "checksum"),
        (
            "text.zip",
            b"not a zip".to_vec(),
            (entries, "9"),
            "cannot be unpacked",
        ),
    ] {
        let message = fixture
            .failure(&[("tmparchives", &fixture.write(name, archive)), limit])
            .to_string();
        assert!(
            message.contains(name) && message.contains(cause),
            "{message}"
        );
    }
}
