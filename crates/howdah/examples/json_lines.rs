//! Requests and bytes for each path and status, from a log in JSON Lines, written as JSON Lines:
//! `json_lines IN... OUT`.
//!
//! No record spans lines, so one large file is shared among all the cores.

use howdah::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Deserialize)]
struct Request {
    path: String,
    status: u16,
    bytes: u64,
}

/// Keys of your own type sort field by field.
#[derive(Serialize, Deserialize)]
struct Page {
    path: String,
    status: u16,
}

impl Record for Page {}

fn traffic(_: &Configuration) -> Result<Definition> {
    let requests = map_text(|line, out| {
        if line.trim().is_empty() {
            return Ok(());
        }
        let Request {
            path,
            status,
            bytes,
        } = serde_json::from_str(line)?;
        out.emit(&Page { path, status }, (1u64, bytes))
    });
    Ok(requests.sum().reduce(|page, totals, out| {
        totals.try_for_each(|(requests, bytes)| {
            let line = json!({"path": page.path, "status": page.status, "requests": requests, "bytes": bytes});
            out.emit(line.to_string(), ())
        })
    }))
}

fn main() {
    howdah::main(traffic)
}

#[test]
fn requests_are_totalled_by_page() -> Result {
    let log = [
        r#"{"path": "/a\tb", "status": 200, "bytes": 10, "agent": null}"#,
        "",
        r#"{"status": 404, "path": "/", "bytes": 1}"#,
        r#"{"path": "/a\u0009b", "status": 200, "bytes": 5}"#,
    ];
    let job = howdah::testing::TestJob::new(traffic).input(format!("\u{feff}{}", log.join("\r\n")));
    let text = job.run()?.text();
    let lines = text.lines().map(serde_json::from_str);
    assert_eq!(
        lines.collect::<Result<Vec<serde_json::Value>, _>>()?,
        [
            json!({"path": "/", "status": 404, "requests": 1, "bytes": 1}),
            json!({"path": "/a\tb", "status": 200, "requests": 2, "bytes": 15}),
        ]
    );
    Ok(())
}
