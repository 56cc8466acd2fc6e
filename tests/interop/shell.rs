//! `howdah fs` beside Hadoop's `FsShell`: the same output, exit status and files afterwards.

use std::collections::BTreeMap;
use std::fs::{self, File, FileTimes, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use howdah_tests::{case_numbers, from_base64, howdah, oracle, rng, to_base64};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/conformance/files");
const STDIN: &[u8] = b"n\nfrom standard input\n";
/// Every fixture is older than this, and everything that a command makes is newer.
const FIXTURES_BEFORE: i64 = 1_700_000_000;

/// Commands, split at spaces. `_` is a space, `@` the command's own directory and `#` the fixtures.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "-ls", "-ls d", "-ls d/", "-ls ./d/../a", "-ls @/d", "-ls file://@/d", "-ls file:@/d/", "-ls d/* a", "-ls -d d e",
    "-ls -R d", "-ls -R file://@/d", "-ls -C d", "-ls -h d", "-ls -t d", "-ls -t -r d", "-ls -S d", "-ls -S -r d",
    "-ls -r d", "-ls -u -t d/sub", "-ls -q d", "-ls e", "-ls nope", "-ls nope*", "-ls a nope d/sub", "-ls d/{x,y}*",
    "-ls -z", "-ls -lR", "-ls -- a", "-lsr d/sub", "-ls no\\*pe", "ls", "-bogus",
    "-cat a", "-cat a d/x*", "-cat d", "-cat nope a", "-cat", "-cat -ignoreCrc zero",
    "-head big", "-head a", "-head d", "-head d/x*", "-head a a", "-tail big", "-tail a", "-tail nope", "-tail d",
    "-text a zero", "-text #/text/lines.txt*", "-text #/text/twice.txt.*", "-text #/seq/*", "-text d",
    "-text #/total-order/*",
    "-du", "-du d", "-du -s d a", "-du -h d", "-du -s -h -v big d", "-du -v e", "-du nope", "-du -x d/*", "-dus d",
    "-count d a", "-count -h -v d", "-count -q -v d", "-count -u -v d", "-count -x e", "-count", "-count nope",
    "-stat a", "-stat %a_%A_%b_%F_%g_%n_%o_%r_%u_%y_%Y_%%_%z% a d", "-stat %x_%X a", "-stat %n", "-stat -R %n d/sub",
    "-stat nope",
    "-test -e a", "-test -e nope", "-test -e nope*", "-test -d d", "-test -d a", "-test -f a", "-test -f d", "-test -s a",
    "-test -s zero", "-test -z zero", "-test -z a", "-test -r a", "-test -w d/locked", "-test -f d/*", "-test a",
    "-test -e -d a", "-test -e a d",
    "-mkdir n", "-mkdir n/m", "-mkdir -p n/m d", "-mkdir d", "-mkdir -p a", "-mkdir n d/n",
    "-touchz n zero", "-touchz a", "-touchz d", "-touchz n/m", "-touch a n", "-touch -c n",
    "-touch -t 20190102:030405 a n", "-touch -a -t 20190102:030405 a", "-touch -t soon a",
    "-chmod 640 a", "-chmod 1777 d", "-chmod -R go-rx d", "-chmod -R a+X,u-w d/sub", "-chmod u=rw,g=r,o+x a", "-chmod -w a",
    "-chmod +t d", "-chmod 9 a", "-chmod u+q a", "-chmod 2755 a", "-chmod 600 nope",
    "-cp a n", "-cp a d", "-cp a zero", "-cp -f a zero", "-cp -f a a", "-cp a zero e", "-cp a zero n", "-cp a zero big",
    "-cp d n", "-cp d e", "-cp d d", "-cp d d/sub", "-cp d .", "-cp d a", "-cp -f d a", "-cp -p d/sub n", "-cp -pt a n",
    "-cp a n/", "-cp a n/m", "-cp a file://@/n/m", "-cp a n/m_o", "-cp nope n", "-cp a d/*", "-cp d/x* e", "-cp -d a n", "-cp -t 3 d n", "-cp a",
    "-cp d/x1 d/sub", "-cp -f d/x1 d/sub", "-cp a nope e",
    "-put a n", "-put a zero d", "-put d e", "-put - n", "-put - a", "-put -f - a", "-put nope n", "-put d/x* e", "-put d/x1",
    "-put -p -l a file://@/n", "-copyFromLocal a zero", "-get a n", "-get d/x* e", "-get d/x1", "-get a zero",
    "-get -f -p a zero", "-get d n", "-copyToLocal file://@/a ./n", "-get a n/m",
    "-getmerge d n", "-getmerge -nl d/sub a zero n", "-getmerge -nl -skip-empty-file zero a n", "-getmerge d/x* a",
    "-getmerge d e", "-getmerge nope n", "-getmerge e n/m",
    "-moveFromLocal a n", "-moveFromLocal d/sub e", "-moveFromLocal a zero", "-moveFromLocal nope n",
    "-mv a n", "-mv a d", "-mv a zero", "-mv d e", "-mv d d/sub", "-mv a zero e", "-mv a zero n", "-mv d/x1 d/sub",
    "-mv nope n", "-mv a n/m", "-mv d/x* e/",
    "-rm a", "-rm d", "-rm -r d e", "-rm -R -f -skipTrash file://@/d", "-rm nope", "-rm -f nope nope*", "-rm d/x*", "-rm",
    "-rmr d", "-rmdir e", "-rmdir d", "-rmdir a", "-rmdir --ignore-fail-on-non-empty d e",
    "-D fs.trash.interval=10 -rm -r a d/sub", "-D fs.trash.interval=10 -rm -skipTrash a", "-D fs.trash.interval=10 -rm -r home",
    "-D fs.trash.interval=10 -rm home/.Trash/200101000000/old", "-D fs.trash.interval=10 -expunge",
    "-D fs.trash.interval=99999999 -expunge", "-D fs.trash.interval=99999999 -expunge -immediate",
    "-D hadoop.shell.safely.delete.limit.num.files=2 -rm -r -safely d a",
];

/// The same tree for the same seed.
fn plant(directory: &Path, seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    fs::create_dir_all(directory.join("e")).unwrap();
    for name in [
        "a",
        "zero",
        "big",
        "d/x1",
        "d/x 2",
        "d/x#3",
        "d/y\u{7}é",
        "d/.hidden",
        "d/locked",
        "d/sub/x1",
        "d/sub/z",
        "home/.Trash/200101000000/old",
    ] {
        let length = match name {
            "zero" => 0,
            "big" | "d/x1" => *[1024, 1280, 2000, 10_239, 1_048_570]
                .choose(&mut random)
                .unwrap(),
            _ => random.random_range(1..40),
        };
        let path = directory.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let pattern: Vec<u8> = (0..37).map(|_| random.random_range(b'a'..=b'z')).collect();
        fs::write(&path, &pattern.repeat(length / 37 + 1)[..length]).unwrap();
        let mode = match name {
            "d/locked" => 0o444,
            // `-touchz` keeps a file's mode, where Hadoop makes the file anew.
            "zero" => 0o644,
            _ => *[0o644, 0o600, 0o755].choose(&mut random).unwrap(),
        };
        fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    }
    let mut time = || {
        UNIX_EPOCH
            + Duration::from_millis(random.random_range(1_500_000_000_000..1_600_000_000_000))
    };
    for path in walk(directory) {
        File::open(path)
            .unwrap()
            .set_times(FileTimes::new().set_modified(time()).set_accessed(time()))
            .unwrap();
    }
}

/// Everything below `directory` in order, but for Hadoop's checksum files.
fn walk(directory: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    entries.retain(|path| path.extension().is_none_or(|extension| extension != "crc"));
    let below: Vec<_> = entries
        .iter()
        .filter(|path| path.is_dir())
        .flat_map(|path| walk(path))
        .collect();
    entries.extend(below);
    entries.sort();
    entries
}

/// Each path's mode, and a file's contents and its time if that was kept or chosen.
fn snapshot(directory: &Path) -> BTreeMap<PathBuf, (u32, Option<i64>, Vec<u8>)> {
    let describe = |path: PathBuf| {
        let metadata = path.metadata().unwrap();
        let time =
            Some(metadata.mtime()).filter(|time| metadata.is_file() && *time < FIXTURES_BEFORE);
        let contents = if metadata.is_file() {
            fs::read(&path).unwrap()
        } else {
            Vec::new()
        };
        // Hadoop gives the directories that it makes above a trashed file no fixed mode.
        let is_trash_directory = metadata.is_dir() && path.starts_with(directory.join("home"));
        (
            path,
            (
                if is_trash_directory {
                    0
                } else {
                    metadata.mode()
                },
                time,
                contents,
            ),
        )
    };
    walk(directory).into_iter().map(describe).collect()
}

/// Hadoop's local file system gives `-du` and recursive commands their entries in no fixed order.
fn comparable(command: &str, stdout: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(stdout);
    if !["-R", "-lsr", "-du"]
        .iter()
        .any(|word| command.contains(word))
    {
        return text.split_inclusive('\n').map(str::to_owned).collect();
    }
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    lines.sort();
    lines
}

/// The lines that start with the command's name. Usage text and logs are each program's own.
fn complaints(command: &str, stderr: &str) -> Vec<String> {
    let starts = |word: &str| {
        [
            format!("{word}: "),
            format!("{}: ", word.trim_start_matches('-')),
        ]
    };
    let prefixes: Vec<_> = command.split(' ').flat_map(starts).collect();
    stderr
        .lines()
        .filter(|line| prefixes.iter().any(|prefix| line.starts_with(prefix)))
        .map(str::to_owned)
        .collect()
}

#[test]
fn every_command_does_what_hadoops_does() {
    let seed: u64 = rng().random();
    let temporary = tempfile::tempdir().unwrap();
    let root = temporary.path().canonicalize().unwrap();
    let directory = |case: usize| root.join(case.to_string());
    let words = |case: usize| -> Vec<String> {
        let spell = |word: &str| {
            let word = word.replace('_', " ").replace('#', FIXTURES);
            word.replace('@', directory(case).to_str().unwrap())
        };
        COMMANDS[case % COMMANDS.len()]
            .split(' ')
            .map(spell)
            .collect()
    };
    let ask = |case: usize| {
        plant(&directory(case), seed ^ case as u64);
        json!({"directory": directory(case), "args": words(case), "stdin": to_base64(STDIN)})
    };
    let answers = oracle(
        "ShellOracle",
        &case_numbers(COMMANDS.len())
            .map(ask)
            .collect::<Vec<Value>>(),
    );
    fs::write(root.join("stdin"), STDIN).unwrap();

    let mut differences = Vec::new();
    for (case, (command, answer)) in COMMANDS.iter().cycle().zip(answers).enumerate() {
        let directory = directory(case);
        let hadoops_files = snapshot(&directory);
        fs::remove_dir_all(&directory).unwrap();
        plant(&directory, seed ^ case as u64);
        let output = (howdah().arg("fs").args(words(case)).current_dir(&directory))
            .env(
                "HADOOP_OPTS",
                format!("-Duser.home={}/home", directory.display()),
            )
            .stdin(File::open(root.join("stdin")).unwrap())
            .output()
            .unwrap();
        let ours = (
            output.status.code().map(i64::from),
            comparable(command, &output.stdout),
            complaints(command, &String::from_utf8_lossy(&output.stderr)),
        );
        let hadoops = (
            answer["status"].as_i64(),
            comparable(command, &from_base64(&answer["stdout"])),
            complaints(command, answer["stderr"].as_str().unwrap()),
        );
        if ours != hadoops {
            differences.push(format!(
                "{command}\n  howdah: {ours:?}\n  Hadoop: {hadoops:?}"
            ));
        }
        let our_files = snapshot(&directory);
        let paths = our_files.keys().chain(hadoops_files.keys());
        if let Some(path) = paths
            .into_iter()
            .find(|path| our_files.get(*path) != hadoops_files.get(*path))
        {
            differences.push(format!("{command} leaves another {}", path.display()));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
