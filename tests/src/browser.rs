//! Headless Chromium, driven through the DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::from_base64;

/// The protocol is read from descriptor 3 and written to 4.
const LAUNCH: &str = r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --hide-scrollbars \
    --disable-dev-shm-usage";
const PATIENCE: Duration = Duration::from_secs(300);

/// A browser with one tab. `CHROMIUM` names the program, if it is not `chromium` on the `PATH`.
pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// Every URL that the tab has asked for since it last opened one.
    pub requests: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    /// Starts the browser with an empty profile.
    pub fn start() -> Browser {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH, "sh"]).args(FLAGS.split(' '));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium's sandbox does not work for root.
        if profile.path().metadata().unwrap().uid() == 0 {
            command.arg("--no-sandbox");
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn().unwrap();
        let mut browser = Browser {
            replies: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: None,
            calls: 0,
            requests: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        browser.call("Network.enable", json!({}));
        browser.call("Page.enable", json!({}));
        browser
    }

    /// The result of one of the protocol's methods.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.exchange(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn exchange(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        let calls = self.process.stdin.as_mut().unwrap();
        // If the browser is gone, the read below says so.
        let _ = calls.write_all(format!("{call}\0").as_bytes());
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(
                bytes.pop(),
                Some(0),
                "Chromium has ended, or is not installed"
            );
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.calls {
                return message;
            }
            if message["method"] == "Network.requestWillBeSent" {
                let url = message["params"]["request"]["url"].as_str();
                self.requests.extend(url.map(str::to_owned));
            }
        }
    }

    /// Opens a page, and waits until it has loaded.
    pub fn open(&mut self, url: &str) {
        self.requests.clear();
        self.call("Page.navigate", json!({"url": url}));
        let url = Value::from(url);
        self.wait_until(&format!(
            "location.href == {url} && document.readyState == 'complete'"
        ));
    }

    /// The value of a JavaScript expression; null if it throws, or the page goes away meanwhile.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true});
        self.exchange("Runtime.evaluate", params)["result"]["result"]["value"].take()
    }

    /// Waits for a JavaScript condition to hold.
    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        let started = Instant::now();
        while self.evaluate(condition) != true {
            assert!(started.elapsed() < PATIENCE, "never true: {condition}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The text shown by each element that `selector` matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let selector = Value::from(selector);
        let script = format!("[...document.querySelectorAll({selector})].map(e => e.innerText)");
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    /// Gives the tab this size in CSS pixels, and a `light` or `dark` scheme.
    pub fn emulate(&mut self, width: u32, height: u32, scheme: &str) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
        let scheme = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.call("Emulation.setEmulatedMedia", scheme);
    }

    /// The whole page, as a PNG file.
    pub fn screenshot(&mut self) -> Vec<u8> {
        let params = json!({"captureBeyondViewport": true, "optimizeForSpeed": true});
        from_base64(&self.call("Page.captureScreenshot", params)["data"])
    }
}

impl Drop for Browser {
    /// Waiting closes its pipe, which ends it.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
