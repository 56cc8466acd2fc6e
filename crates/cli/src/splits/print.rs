//! A plan as text and as JSON.

use std::io::{self, Write};

use howdah_fs::Path;
use howdah_splits::{FileSplit, Split, SplitPlan};
use serde::{Serialize, Serializer};

/// A row for each stretch of a file, so a combined split has several with one number. The path comes last
/// because it may hold anything.
pub(super) fn table(plan: &SplitPlan, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "{:>7} {:>14} {:>14}  {:<12} PATH",
        "SPLIT", "START", "LENGTH", "HOSTS"
    )?;
    for (index, (split, hosts)) in plan.iter().enumerate() {
        let hosts = if hosts.is_empty() {
            "-".to_owned()
        } else {
            hosts.join(",")
        };
        for file in split.files() {
            write!(
                out,
                "{index:>7} {:>14} {:>14}  {hosts:<12} ",
                file.start, file.len
            )?;
            out.write_all(file.path.as_bytes())?;
            writeln!(out)?;
        }
    }
    summary(plan, out)
}

pub(super) fn summary(plan: &SplitPlan, out: &mut impl Write) -> io::Result<()> {
    let count =
        |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    writeln!(
        out,
        "{}, {}",
        count(plan.len() as u64, "split"),
        count(plan.total_bytes(), "byte")
    )
}

pub(super) fn summary_json(plan: &SplitPlan, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        r#"{{"splits":{},"bytes":{}}}"#,
        plan.len(),
        plan.total_bytes()
    )
}

pub(super) fn json_lines(plan: &SplitPlan, out: &mut impl Write) -> io::Result<()> {
    for (split, hosts) in plan.iter() {
        let line = match &split {
            Split::File(file) => Line::File {
                stretch: file.into(),
                hosts,
            },
            _ => Line::Combined {
                parts: split.files().iter().map(Stretch::from).collect(),
                length: split.len(),
                hosts,
            },
        };
        serde_json::to_writer(&mut *out, &line)?;
        writeln!(out)?;
    }
    Ok(())
}

#[derive(Serialize)]
#[serde(untagged)]
enum Line<'a> {
    File {
        #[serde(flatten)]
        stretch: Stretch<'a>,
        hosts: &'a [String],
    },
    Combined {
        parts: Vec<Stretch<'a>>,
        length: u64,
        hosts: &'a [String],
    },
}

#[derive(Serialize)]
struct Stretch<'a> {
    #[serde(serialize_with = "as_text")]
    path: &'a Path,
    start: u64,
    length: u64,
}

impl<'a> From<&'a FileSplit> for Stretch<'a> {
    fn from(file: &'a FileSplit) -> Self {
        Self {
            path: &file.path,
            start: file.start,
            length: file.len,
        }
    }
}

fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(path)
}
