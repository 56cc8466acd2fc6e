//! Tickets, keytabs and delegation tokens, against a real KDC.

use std::collections::BTreeSet;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use howdah_conf::{Configuration, Environment};
use howdah_fs::Path;
use howdah_security::User;
use howdah_tests::cluster::{
    Submitter, Workspace, assert_holds, connect_as, home, secret, site, wait_for,
};
use howdah_tests::{howdah, java, run};
use howdah_yarn::YarnClient;

/// Puts a ticket of alice's, with `kinit`'s `options`, in a cache of its own.
fn kinit(workspace: &Workspace, options: &[&str]) -> String {
    let cache = workspace.local("tickets");
    let mut kinit = Command::new("kinit");
    kinit
        .args(options)
        .args(["-k", "-t", &secret("alice.keytab"), "-c", &cache, "alice"]);
    // A very short life may be over before the KDC is asked.
    wait_for("kinit", || kinit.status().unwrap().success().then_some(()));
    cache
}

fn howdah_with(variables: &[(&str, &str)], args: &[&str]) -> Command {
    let mut command = howdah();
    command.envs(variables.iter().copied()).args(args);
    command
}

fn text(command: &mut Command) -> String {
    String::from_utf8(run(command)).unwrap()
}

/// Each of these would be tried for minutes if it were taken for a network fault.
#[test]
fn a_missing_or_wrong_credential_fails_at_once_with_its_remedy() {
    let workspace = Workspace::with_input(&["a\n"]);
    let (missing, bobs) = (workspace.local("missing"), secret("bob.keytab"));
    let expired = kinit(&workspace, &["-l", "1s"]);
    sleep(Duration::from_secs(2));
    for (variables, words) in [
        (
            &[("KRB5CCNAME", &*missing), ("HADOOP_USER_NAME", "hadoop")][..],
            ["has no ticket", "run kinit"],
        ),
        (
            &[("KRB5CCNAME", &expired)],
            ["expired", "run kinit alice@HOWDAH.TEST"],
        ),
        (
            &[("KRB5PRINCIPAL", "alice"), ("KRB5KEYTAB", &bobs)],
            ["alice@HOWDAH.TEST", "klist -k"],
        ),
        (
            &[("KRB5PRINCIPAL", "alice"), ("KRB5KEYTAB", &missing)],
            ["alice", "No such file"],
        ),
        (
            &[("HADOOP_PROXY_USER", "hadoop")],
            ["alice@HOWDAH.TEST", "not allowed to impersonate"],
        ),
    ] {
        let job = [
            "run",
            "wordcount",
            &workspace.uri("in"),
            &workspace.uri("out"),
        ];
        for args in [&job[..], &["job", "-list"]] {
            Submitter::start(&mut howdah_with(variables, args))
                .fails()
                .says(&words);
        }
    }
    for (setting, reason) in [
        (
            "-Dhadoop.security.authentication=simple",
            "SIMPLE authentication is not enabled",
        ),
        (
            "-Dyarn.resourcemanager.principal=HTTP/_HOST@HOWDAH.TEST",
            "GSS initiate failed",
        ),
        (
            "-Dyarn.resourcemanager.principal=nobody/_HOST@HOWDAH.TEST",
            "nobody/localhost",
        ),
    ] {
        Submitter::start(&mut howdah_with(&[], &["job", setting, "-list"]))
            .fails()
            .says(&[reason]);
    }
}

/// When the KDC began each ticket that it has granted to `brief`, in seconds since 1970.
fn logins_of_brief() -> Vec<u64> {
    let log = std::fs::read_to_string(home().join("logs/kdc.log")).unwrap();
    let logins = log
        .lines()
        .filter(|line| line.contains("brief@HOWDAH.TEST for krbtgt/"));
    let time = |line: &str| {
        line.split_once("ISSUE: authtime ")?
            .1
            .split(',')
            .next()?
            .parse()
            .ok()
    };
    // The KDC writes each line twice.
    Vec::from_iter(BTreeSet::from_iter(logins.filter_map(time)))
}

/// Its tickets last ten seconds. A slow machine can only make a renewal later; that it is not late
/// by design is the schedule's own test.
#[test]
fn a_keytab_ticket_is_replaced_unasked_and_not_before_four_fifths_of_its_life() {
    let conf = site();
    let user = User::login_from_keytab(&conf, "brief", &secret("brief.keytab")).unwrap();
    let hdfs = wait_for("HDFS", || {
        connect_as(&conf, user.clone()).default_file_system().ok()
    });
    // Neither use nor the lack of it may change the schedule.
    wait_for("a second login", || {
        let _ = user.kerberos().unwrap().session_with("hadoop/localhost");
        logins_of_brief().get(1).copied()
    });
    let count = logins_of_brief().len();
    wait_for("another login", || logins_of_brief().get(count).copied());
    let logins = logins_of_brief();
    // Half its life would show as 4 or 5. The KDC's clock is coarse, and may show 8 as 7.
    assert!(logins[1] - logins[0] >= 7, "{logins:?}");

    // The first ticket has expired, and `hdfs-native` connects only now.
    let root = Path::new("/").unwrap();
    assert!(wait_for("a call", || hdfs.status(&root).ok()).is_dir());
}

#[test]
fn a_cached_ticket_is_renewed() {
    let workspace = Workspace::with_input(&[""; 0]);
    let (conf, user) = wait_for("a login", || {
        let cache = kinit(&workspace, &["-l", "5s", "-r", "1h"]);
        let environment = Environment::from_process().with_var("KRB5CCNAME", cache);
        let conf = Configuration::load(&environment).unwrap();
        let user = User::login(&conf).ok()?;
        Some((conf, user))
    });
    sleep(Duration::from_secs(6));
    // The ticket that `kinit` got has expired. The KDC forgives a late renewal as clock skew.
    let access = wait_for("a call", || {
        YarnClient::new(&conf, &user).unwrap().queue_access().ok()
    });
    assert!(!access.is_empty());
}

#[test]
fn one_process_is_several_principals_under_the_sites_name_rules() {
    let conf = site();
    let login =
        |name| User::login_from_keytab(&conf, name, &secret(&format!("{name}.keytab"))).unwrap();
    let (robot, alice) = (login("robot"), login("alice"));
    assert_eq!(
        (robot.name(), robot.short_name()),
        ("robot@HOWDAH.TEST", "bob")
    );

    let client = |user| YarnClient::new(&conf, user).unwrap();
    let token = client(&alice).delegation_token("bob").unwrap().unwrap();
    assert_holds(
        &client(&alice).renew_token(&token).unwrap_err().to_string(),
        &["alice"],
    );
    assert!(client(&robot).renew_token(&token).unwrap() > std::time::SystemTime::now());
}

#[test]
fn tokens_stand_in_for_a_ticket_until_they_are_cancelled() {
    let workspace = Workspace::with_input(&["private\n"]);
    let (file, copy) = (workspace.local("tokens"), workspace.local("copy"));
    let got = text(howdah().args(["tokens", "get", "--yarn", &file]));
    assert_holds(
        &got,
        &[
            "HDFS_DELEGATION_TOKEN for 127.0.0.1:8020: got",
            "RM_DELEGATION_TOKEN",
        ],
    );
    std::fs::copy(&file, &copy).unwrap();

    let no_tickets = workspace.local("no-tickets");
    let only_tokens = [
        ("KRB5CCNAME", &*no_tickets),
        ("HADOOP_TOKEN_FILE_LOCATION", &copy),
    ];
    let (cat, list) = (["fs", "-cat", &workspace.uri("in/0")], ["job", "-list"]);
    assert_eq!(text(&mut howdah_with(&only_tokens, &cat)), "private\n");
    assert_holds(
        &text(&mut howdah_with(&only_tokens, &list)),
        &["Total jobs"],
    );
    let mut hadoops = java("org.apache.hadoop.fs.FsShell");
    assert_eq!(text(hadoops.envs(only_tokens).args(&cat[1..])), "private\n");

    let mut as_bob = howdah_with(&only_tokens, &cat);
    Submitter::start(as_bob.env("HADOOP_PROXY_USER", "bob"))
        .fails()
        .says(&["cannot be used to act for bob"]);

    let renewed = text(howdah().args(["tokens", "renew", &file]));
    assert_eq!(renewed.matches("renewed until").count(), 2);
    assert_eq!(
        text(howdah().args(["tokens", "cancel", &file]))
            .matches("cancelled")
            .count(),
        2
    );
    assert_holds(&text(howdah().args(["tokens", &file])), &["Tokens: 0"]);
    for args in [&cat[..], &list] {
        Submitter::start(&mut howdah_with(&only_tokens, args))
            .fails()
            .says(&["alice", "get a new one"]);
    }
}

/// These reach the Kerberos library through `unsafe` calls.
#[test]
fn odd_names_and_messages_are_errors() {
    let (conf, keytab) = (site(), secret("alice.keytab"));
    for name in ["", "ali\0ce", "a@b@c"] {
        assert!(
            User::login_from_keytab(&conf, name, &keytab).is_err(),
            "{name:?}"
        );
    }
    let user = User::login(&conf).unwrap();
    let session = |server| user.kerberos().unwrap().session_with(server);
    assert!(
        session("")
            .and_then(|mut session| session.step(b""))
            .is_err()
    );
    for message in [&[][..], &vec![0xFF; 1 << 20]] {
        let mut session = session("hadoop/localhost").unwrap();
        assert!(session.wrap(message, true).is_err() && session.unwrap(message, false).is_err());
        assert!(!session.step(b"").unwrap().is_empty());
        assert!(session.unwrap(message, false).is_err() && session.step(message).is_err());
        assert!(!session.is_established());
    }
}
