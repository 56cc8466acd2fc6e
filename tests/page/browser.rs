//! The pages of real jobs, in a real browser. Screenshots are left in `target/tmp/job-page`.

use std::fmt::Write;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use howdah_tests::browser::Browser;
use howdah_tests::howdah;
use serde_json::json;
use tempfile::TempDir;

struct Site(TempDir);

impl Site {
    fn new() -> Site {
        Site(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// `howdah`, with the words of `line` and then `more`.
    fn command(&self, line: &str, more: &[&str]) -> Command {
        let mut command = howdah();
        command
            .args(line.split(' '))
            .args(more)
            .current_dir(&self.0);
        command.env("XDG_STATE_HOME", self.0.path());
        command
    }

    /// Runs a job to its end, and gives its tracking URL.
    fn page_of(&self, line: &str, more: &[&str]) -> String {
        let log = self.command(line, more).output().unwrap().stderr;
        let log = String::from_utf8_lossy(&log);
        let url = log.lines().find_map(tracking_url);
        url.unwrap_or_else(|| panic!("no tracking URL in {log}"))
    }
}

fn tracking_url(line: &str) -> Option<String> {
    Some(line.split_once("The url to track the job: ")?.1.to_owned())
}

/// In every look, the page fits the window's width and is legible. It has loaded nothing else.
#[track_caller]
fn check_looks(browser: &mut Browser, name: &str, url: &str) {
    const BRIGHTNESS: &str = "(style => [style.backgroundColor, style.color])(getComputedStyle(document.body))\
        .map(colour => colour.match(/\\d+/g).reduce((sum, part) => sum + +part, 0) > 384)";
    const OVERFLOWING: &str = "[document.documentElement, ...document.querySelectorAll('section')]\
        .filter(e => e.scrollWidth > e.clientWidth).map(e => e.id || e.tagName)";
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("job-page");
    fs::create_dir_all(&directory).unwrap();
    browser.open(url);
    for (width, scheme) in [
        (1200, "light"),
        (1200, "dark"),
        (360, "light"),
        (360, "dark"),
    ] {
        browser.emulate(width, 800, scheme);
        let look = format!("{name}-{width}-{scheme}");
        fs::write(directory.join(format!("{look}.png")), browser.screenshot()).unwrap();
        assert_eq!(browser.evaluate(OVERFLOWING), json!([]), "{look}");
        let is_light = scheme == "light";
        assert_eq!(
            browser.evaluate(BRIGHTNESS),
            json!([is_light, !is_light]),
            "{look}"
        );
    }
    assert_eq!(browser.requests, [url]);
    browser.emulate(1200, 800, "light");
}

/// One browser serves every case, since starting it takes longer than any of them.
#[test]
fn pages_show_their_jobs() {
    let browser = &mut Browser::start();
    three_tasks(browser);
    ten_thousand_tasks(browser);
    skew_and_spills(browser);
    markup_stays_text(browser);
    a_running_job(browser);
}

fn three_tasks(browser: &mut Browser) {
    let site = Site::new();
    site.write("in/a", "to be or\n");
    site.write("in/b", "not to be\n");
    let url = site.page_of("run wordcount -Dhowdah.memory=64m in out", &[]);
    check_looks(browser, "three-tasks", &url);
    assert_eq!(browser.texts("h1, .state"), ["wordcount", "Succeeded"]);
    assert_eq!(browser.texts(".figures .value")[1], "19 B");
    assert_eq!(browser.texts(".worker .Map").len(), 2);
    assert_eq!(browser.texts(".worker .Reduce").len(), 1);
    assert!(browser.texts(".notice, #failure, script").is_empty());
    let chosen = browser.texts("#settings > .settings > div > *");
    assert_eq!(chosen, ["howdah.memory", "64m", "the command line"]);
}

fn ten_thousand_tasks(browser: &mut Browser) {
    let site = Site::new();
    for file in 0..9800 {
        site.write(&format!("in/{file}"), format!("w{file} x{}\n", file % 300));
    }
    let url = site.page_of("run wordcount -Dmapreduce.job.reduces=200 in out", &[]);
    check_looks(browser, "ten-thousand-tasks", &url);
    assert_eq!(
        browser.texts("#overview .progress .muted"),
        ["9,800 tasks", "200 tasks"]
    );
    assert_eq!(browser.texts(".notice h2"), ["Combine the small files"]);
    assert!(fs::metadata(&url["file://".len()..]).unwrap().len() < 500_000);

    let option = browser.texts(".notice code").remove(0);
    browser.open(&site.page_of(&format!("run wordcount {option} in combined"), &[]));
    assert_eq!(
        browser.texts("#overview .progress .muted"),
        ["1 task", "1 task"]
    );
    assert!(browser.texts(".notice").is_empty());
}

fn skew_and_spills(browser: &mut Browser) {
    let site = Site::new();
    let mut visits = String::new();
    for visit in 0..120_000 {
        let page = if visit % 3 > 0 { 0 } else { visit % 1000 };
        writeln!(visits, "/page/{page}").unwrap();
    }
    site.write("in", visits);
    let job = "streaming -input in -numReduceTasks 4 -Dmapreduce.job.maps=6 -Dhowdah.workers=2";
    let steps = ["-mapper", "cat", "-reducer", "uniq -c"];
    let url = site.page_of(&format!("{job} -output out -Dhowdah.memory=1m"), &steps);
    check_looks(browser, "skew-and-spills", &url);
    let advice = [
        "Raise the memory budget",
        "Even out the reducers",
        "Add a combiner",
    ];
    assert_eq!(browser.texts(".notice h2"), advice);
    assert_eq!(browser.texts("#reducers .tag"), ["skew"]);

    let option = browser.texts(".notice code").remove(0);
    browser.open(&site.page_of(&format!("{job} -output roomy {option}"), &steps));
    assert_eq!(
        browser.texts("#memory .headline"),
        ["Nothing spilled to disk"]
    );
}

fn markup_stays_text(browser: &mut Browser) {
    let markup = r#"'"><em id=x>&amp;<!--"#;
    let site = Site::new();
    site.write(&format!("in/{markup}"), "x\n");
    site.write(
        "markup",
        format!("{markup}</pre></title>{}\n", "w".repeat(300)),
    );
    site.write("map.sh", "echo \"reporter:counter:$M,$M,1\" >&2\n");
    site.write("fail.sh", "cat markup >&2; echo $MY_TOKEN >&2; exit 1\n");
    let url = site.page_of(
        "streaming -input in -output out -files markup -cmdenv MY_TOKEN=hunter2 -mapper map.sh -reducer fail.sh",
        &[
            &format!("-Dmapreduce.job.name={markup}"),
            "-cmdenv",
            &format!("M={markup}"),
        ],
    );
    check_looks(browser, "failure", &url);
    assert!(browser.texts("em, #x").is_empty());
    assert_eq!(browser.texts("#failure h2"), ["Reduce 0 failed"]);
    assert_eq!(browser.texts(".worker .Failed").len(), 1);
    for place in [
        "h1",
        "#failure",
        "#log",
        "#counters h3",
        "#counters dt",
        "#settings",
    ] {
        assert!(browser.texts(place)[0].contains(markup), "{place}");
    }
    let tooltip = browser.evaluate("document.querySelector('.worker .Map').title");
    assert!(tooltip.as_str().is_some_and(|text| text.contains(markup)));
    let html = browser.evaluate("document.documentElement.outerHTML");
    assert!(
        html.as_str()
            .is_some_and(|html| html.contains("MY_TOKEN") && !html.contains("hunter2"))
    );
}

fn a_running_job(browser: &mut Browser) {
    let site = Site::new();
    site.write("in", "x\n");
    let gate = site.0.path().join("gate");
    site.write(
        "map.sh",
        format!(
            "until [ -e {gate:?} ] || [ ! -d {:?} ]; do sleep 0.05; done\n",
            site.0.path()
        ),
    );
    let mut command = site.command("streaming -input in -output out -mapper map.sh", &[]);
    let mut job = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(job.stderr.take().unwrap()).lines();
    let url = log.find_map(|line| tracking_url(&line.unwrap())).unwrap();
    while !Path::new(&url["file://".len()..]).exists() {
        assert!(job.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }

    browser.open(&url);
    browser.wait_until("document.title.startsWith('Running') && stale.hidden");
    let later = "{ const now = Date.now; Date.now = () => now() + 60000; }";
    browser.call(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({"source": later}),
    );
    browser.wait_until("!stale.hidden");
    site.write("gate", "");
    browser.wait_until("document.title.startsWith('Succeeded') && !window.stale");
    assert!(job.wait().unwrap().success());
}
