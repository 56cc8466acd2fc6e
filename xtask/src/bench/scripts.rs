//! The Streaming jobs: as options, as a shell pipeline, and as their scripts alone.

use std::path::Path;
use std::process::Command;

/// A job whose commands name their files relative to `benches/peers`.
#[derive(Debug, PartialEq)]
pub(super) struct Scripts {
    pub(super) mapper: &'static str,
    pub(super) reducer: Option<&'static str>,
    /// An order other than that of the bytes, in the form that Hadoop and `sort` share.
    pub(super) key_fields: Option<&'static str>,
}

pub(super) const AWK: Scripts = Scripts {
    mapper: "awk -f map.awk",
    reducer: Some("awk -f reduce.awk"),
    key_fields: None,
};

pub(super) const AWK_MAP_ONLY: Scripts = Scripts {
    reducer: None,
    ..AWK
};

pub(super) const PYTHON: Scripts = Scripts {
    mapper: "python3 map.py",
    reducer: Some("python3 reduce.py"),
    key_fields: None,
};

pub(super) const CAT: Scripts = Scripts {
    mapper: "cat",
    reducer: Some("cat"),
    key_fields: None,
};

pub(super) const CAT_BY_FIELDS: Scripts = Scripts {
    key_fields: Some("-k1,1nr"),
    ..CAT
};

impl Scripts {
    /// The options that `howdah streaming` and Hadoop's Streaming share, up to `-input`.
    pub(super) fn add_options(&self, command: &mut Command, directory: &Path) {
        if let Some(fields) = self.key_fields {
            command.args([
                "-Dmapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
                &format!("-Dmapreduce.partition.keycomparator.options={fields}"),
            ]);
        }
        let commands = [self.mapper].into_iter().chain(self.reducer);
        let files = commands.filter_map(|command| Some(command.rsplit_once(' ')?.1));
        let files = Vec::from_iter(files.map(|file| directory.join(file).display().to_string()));
        if !files.is_empty() {
            command.arg("-files").arg(files.join(","));
        }
        let reducer = self.reducer.unwrap_or("NONE");
        command.args(["-mapper", self.mapper, "-reducer", reducer]);
    }

    /// From the file `$1` to standard output.
    pub(super) fn pipeline(&self, sort: &str) -> String {
        let (mapper, fields) = (self.mapper, self.key_fields.unwrap_or_default());
        match self.reducer {
            Some(reducer) => format!(r#"{mapper} <"$1" | {sort} {fields} | {reducer}"#),
            None => format!(r#"{mapper} <"$1""#),
        }
    }
}
