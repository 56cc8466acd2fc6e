//! What users write: XML, values, rules, paths and command lines.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use howdah_conf::{Configuration, Environment, Resource, StorageUnit, TimeUnit};
use howdah_fs::{FileSystemExt, Path};
use howdah_job::{AttemptId, CacheEntry, GenericOptions, JobId, KnownKeys, TaskId};
use howdah_security::{Acl, AuthToLocal, Mechanism};

use crate::support::store;

pub(crate) const DOCUMENTS: &[&str] = &[
    "<?xml version='1.0' encoding='ISO-8859-1'?><configuration><!-- c --><property><name>a</name>\
     <value>${b}&#51;&lt;<![CDATA[x]]></value><final>true</final><tag>T</tag><source>s</source></property>\
     <property name='mapred.reduce.tasks' value='' final='true'/><?pi d?></configuration>",
    "<?xml version='1.1'?><!DOCTYPE configuration [<!ENTITY f '${c}'><!-- c --><!ENTITY % p 'x'>\
     <!ENTITY e '<name>&f;</name>'><!ELEMENT a ANY>]><configuration><property value='&f;'>&e;</property>\
     </configuration>",
    "<!DOCTYPE c [<!ENTITY e SYSTEM 'e'>]><configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\
     <xi:include href='x'><xi:fallback/></xi:include></configuration>",
];

/// Whatever is read can be expanded and written, and reads back the same.
pub(crate) fn xml(input: &[u8]) {
    let resource = Resource::xml("input", input);
    round_trip(match may_name_file(input) {
        true => resource.restricted(),
        false => resource,
    });
}

pub(crate) const INCLUDES: &[&str] = &[
    "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include \x02/>\
     <xi:include \x03><xi:fallback><property name='a' value='1'/></xi:fallback></xi:include>\
     </configuration>\x0c<property><name>b</name><value>2</value></property>",
    "<!DOCTYPE c \x05 [<!ENTITY e \x06>]><configuration>&e;&f;</configuration>\x0c\
     <?xml version='1.0'?><!ENTITY f '<property name=\"f\" value=\"1\"/>'>\x0c<property name='e'/>",
    "<configuration><xi:include \x01/></configuration>",
];

/// Up to three files, parted by form feeds. The bytes 1 to 6 are the only way to name one.
pub(crate) fn includes(input: &[u8]) {
    if may_name_file(input) {
        return;
    }
    let spell = |byte: &u8| match byte {
        1 => b"href='a'".to_vec(),
        2 => b"href='b'".to_vec(),
        3 => b"href='file:%63'".to_vec(),
        4 => b"SYSTEM 'a'".to_vec(),
        5 => b"SYSTEM 'b'".to_vec(),
        6 => b"PUBLIC 'p' 'c'".to_vec(),
        _ => vec![*byte],
    };
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in ["a", "b", "c"]
        .into_iter()
        .zip(input.split(|&byte| byte == 0x0c))
    {
        let text = Vec::from_iter(text.iter().flat_map(spell));
        std::fs::write(directory.path().join(name), text).unwrap();
    }
    round_trip(Resource::file(directory.path().join("a")));
}

/// A random name must not be opened. UTF-16, an escape or a reference could hide these words.
fn may_name_file(xml: &[u8]) -> bool {
    [&b"SYSTEM"[..], b"PUBLIC", b"href", b"\0", b"\x1b", b"&#"]
        .iter()
        .any(|word| xml.windows(word.len()).any(|window| window == *word))
}

fn round_trip(resource: Resource) {
    let mut conf = Configuration::new();
    if conf.add(resource).is_err() {
        return;
    }
    conf.iter()
        .for_each(|(key, _)| drop(conf.redactor().get(key)));
    let mut written = Vec::new();
    if conf.write_xml(&mut written).is_ok() {
        let read = Configuration::from_xml("written", &written).unwrap();
        assert!(read.iter().eq(conf.iter()), "{read:?} is not {conf:?}");
    }
}

pub(crate) const VALUES: &[&str] = &[
    "-0x1F",
    "0x1.8p3f",
    "1.5GB",
    "64m",
    "500ms,7d",
    "0-2,5,10-",
    "a, b\n,c",
    "[::1]:8032",
    "TRUE",
    "${b${env.X:-c}}${env.Y-${k}}",
    "s3://u:password@h",
    "rm:8032",
];

pub(crate) fn getters(input: &[u8]) {
    let mut conf = Configuration::new().with_environment(Environment::new().with_var("X", ""));
    conf.set("k", String::from_utf8_lossy(input));
    conf.set("bc", "${k}${k}");
    let _ = (
        conf.get_i64("k", 0),
        conf.get_u64("k", 0),
        conf.get_i32s("k"),
        conf.get_bool("k", true),
    );
    let _ = (
        conf.get_f32("k", 0.0),
        conf.get_f64("k", 0.0),
        conf.get_signed_bytes("k", 0),
    );
    let _ = (
        conf.get_storage_size("k", StorageUnit::Kilobytes),
        conf.get_ranges("k"),
    );
    let _ = (
        conf.get_time("k", 0, TimeUnit::Nanoseconds),
        conf.get_durations("k", TimeUnit::Days),
    );
    let _ = (
        conf.get_strings("k"),
        conf.get_unique_strings("k"),
        conf.get_address("k", 1),
    );
    let _ = (conf.unresolved_variable("k"), conf.redactor().get("bc"));
    let _ = conf.deserialize::<Vec<(char, Option<f32>)>>("k");
    let _ = conf.deserialize::<(i8, bool, String)>("k");
    let _ = howdah_fs::Permission::for_new_file(&umask(&conf));
}

fn umask(conf: &Configuration) -> Configuration {
    let mut umask = Configuration::new();
    umask.set(
        "fs.permissions.umask-mode",
        conf.get_raw("k").unwrap_or_default(),
    );
    umask
}

pub(crate) const RULES: &[&str] = &[
    "nn/h@R\nRULE:[2:$1@$0]([nd]n@.*)s/(.)(.*)/$2\\$$1/g/L\nDEFAULT",
    "a@R\nRULE:[1:$1] DEFAULT",
    "alice,~bob staff, ops",
];

/// A principal's name on the first line, and rules on the rest.
pub(crate) fn principals(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let _ = Acl::parse(&text);
    if let Some((name, rules)) = text.split_once('\n')
        && let Ok(rules) = AuthToLocal::new(rules, Mechanism::Hadoop, Some("R"))
    {
        let _ = rules.short_name(name);
    }
}

pub(crate) const KRB5_CONFS: &[&str] =
    &["[realms]\nR = {\n}\n[libdefaults]\n default_realm = \"R\"\n"];

/// Only the default realm is read here. Keytabs and ticket caches are the Kerberos library's.
pub(crate) fn krb5_conf(input: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let environment = Environment::new().with_var("KRB5_CONFIG", file.path().to_string_lossy());
    let mut conf = Configuration::new().with_environment(environment);
    conf.set("hadoop.security.auth_to_local", "DEFAULT");
    let _ = AuthToLocal::from_conf(&conf).unwrap().short_name("a@R");
}

pub(crate) const S3_TEXTS: &[&str] = &[
    "[profile p]\naws_access_key_id = a\n[q]",
    "https://s3-eu-west-1.example:9000/a/",
    "hdfs@nn:8020/keys",
    "a=b, c=d",
    "BucketOwnerFullControl",
    "SSE-KMS",
];

pub(crate) const PATHS: &[&str] = &[
    "hdfs://nn:8020/a/../b c%20#d",
    "file:///a//b/.",
    "/{a/*,[^b-d]?,\\*}",
    "a,b/{c,d}",
];

/// A path comes back from its text and from its URI, which is how it reaches a task.
pub(crate) fn paths(input: &[u8]) {
    if let Ok(text) = str::from_utf8(input) {
        let _ = (howdah_splits::parse_path_list(text), Path::from_uri(text));
        let mut conf = Configuration::new();
        conf.set("k", text);
        let _ = CacheEntry::read(&conf, "k", |path| Ok(path.clone()));
    }
    let Ok(path) = Path::from_bytes(input) else {
        return;
    };
    let _ = (path.parent(), path.depth(), path.join(&path));
    let (store, _) = store(&[("/a/b", b""), ("/a/é", b""), ("/c", b"")]);
    let _ = store.glob(&path);
    if path.is_absolute() && path.scheme().is_some() {
        assert_eq!(Path::new(path.to_string()).unwrap(), path);
        assert_eq!(Path::from_uri(&path.to_uri()).unwrap(), path);
    }
}

pub(crate) const COMMAND_LINES: &[&str] = &[
    "-D a=b -Dc=d --files=x,y -jt local -input a b -output c -jobconf k=v -- -conf",
    "attempt_local1_0001_m_000002_3 task_1_0001_r_000000 job_1_0001 howdah.memroy",
];

/// Nothing is applied, since that would read files.
pub(crate) fn options(input: &[u8]) {
    static KNOWN: std::sync::LazyLock<KnownKeys> = std::sync::LazyLock::new(KnownKeys::new);
    let words = || input.split(|&byte| byte == b' ').map(OsStr::from_bytes);
    let _ = (
        GenericOptions::parse(words()),
        howdah_streaming::Options::parse(words()),
    );
    for word in words().filter_map(OsStr::to_str) {
        let _ = (word.parse::<JobId>(), word.parse::<TaskId>());
        if let Ok(id) = word.parse::<AttemptId>() {
            assert_eq!(id.to_string().parse::<AttemptId>().unwrap(), id);
        }
    }
    let _ = KNOWN.complaint(&words().next_back().unwrap_or_default().to_string_lossy());
}

pub(crate) const SHELL_LINES: &[&str] = &[
    "-chmod -R u+rwX,go-w,=t 1777 a",
    "-stat %n:%a%A%b%F%g%o%r%u%x%X%y%Y%% 12:30.log",
    "-touch -t 20260102:030405 -- hdfs://nn/a\\*",
    "-cp -ptop -t 2 a b",
];

pub(crate) const PATTERNS: &[&str] = &[
    "^(\\w+)\\s.[^a\\d]*$\nab c\n\nb a1",
    "(?im)\\Qa.\\E|\\p{Alpha}\\x{41}\\b\nA.\r\nbA",
    "(?-m:^)a{1,2}?\\z\na\na",
    "10k",
];
