//! From options to the settings that Hadoop's `StreamJob` would write.

use std::path::Path as LocalPath;

use howdah_formats::keys as formats;
use howdah_fs::Path;
use howdah_job::{CacheEntry, CacheKind, Job, keys};
use howdah_task::Registry;

use crate::classes::{self, Step, Table};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::process::words;
use crate::settings::{self, COMBINER, MAP, MAPPER, REDUCE, REDUCER, Role};
use crate::{NAME, separator, shipping};

/// The options that each fill one setting as they are.
const PLAIN: [(&str, &str); 7] = [
    ("-inputformat", formats::OLD_INPUT_FORMAT),
    ("-outputformat", formats::OLD_OUTPUT_FORMAT),
    ("-partitioner", settings::PARTITIONER_CLASS),
    ("-io", MAP.input_protocol),
    ("-io", MAP.output_protocol),
    ("-io", REDUCE.input_protocol),
    ("-io", REDUCE.output_protocol),
];

const SEPARATORS: [&str; 8] = [
    MAP.input_separator,
    MAP.output_separator,
    REDUCE.input_separator,
    REDUCE.output_separator,
    settings::KEY_FIELD_SEPARATOR,
    settings::SELECTION_SEPARATOR,
    formats::KEY_VALUE_SEPARATOR,
    formats::OUTPUT_SEPARATOR,
];

impl Options {
    /// Makes `job` the Streaming job that these options describe. Its configuration must already
    /// hold the [generic options](Self::generic). Relative paths in commands are looked for in the
    /// current directory, and shipped.
    pub fn configure(&self, job: &mut Job) -> Result<()> {
        job.set(Registry::KEY, NAME)
            .set(keys::NEW_MAPPER_API, false)
            .set(keys::NEW_REDUCER_API, false);
        for (option, setting) in PLAIN {
            if let Some(value) = self.value(option) {
                job.conf_mut().set_from(setting, value, option);
            }
        }
        for setting in SEPARATORS {
            if let Some(meant) = job.conf().get_raw(setting).and_then(separator::unescape) {
                job.set(setting, meant);
            }
        }
        for variable in self.values("-cmdenv") {
            let (name, value) = variable
                .split_once('=')
                .filter(|(name, _)| !name.is_empty())
                .ok_or_else(|| {
                    Error::Usage(format!("-cmdenv needs NAME=VALUE, not `{variable}`"))
                })?;
            let setting = format!("{}{name}", settings::VARIABLE_PREFIX);
            job.conf_mut().set_from(&setting, value, "-cmdenv");
        }
        self.set_input(job)?;
        self.set_output(job)?;
        self.set_cache(job)?;
        self.set_steps(job)
    }

    fn set_input(&self, job: &mut Job) -> Result<()> {
        self.required("-input")?;
        let mut paths = Vec::new();
        for list in self.values("-input") {
            paths.extend(howdah_splits::parse_path_list(list)?);
        }
        job.add_inputs(&paths)?;
        if let Some(spec) = self.value("-inputreader") {
            let mut parts = spec.split(',');
            let class = parts.next().map(|class| ("class", class));
            for (name, value) in class
                .into_iter()
                .chain(parts.map(|part| part.split_once('=').unwrap_or((part, ""))))
            {
                job.set(&format!("{}{name}", settings::READER_PREFIX), value);
            }
            job.set(
                formats::OLD_INPUT_FORMAT,
                "org.apache.hadoop.streaming.StreamInputFormat",
            );
        }
        Ok(())
    }

    fn set_output(&self, job: &mut Job) -> Result<()> {
        job.set_output(&Path::new(self.required("-output")?)?)?;
        if self.has("-lazyOutput") {
            let format = settings::text(job.conf(), formats::OLD_OUTPUT_FORMAT)?;
            job.set(
                formats::LAZY_OUTPUT_FORMAT,
                format
                    .as_deref()
                    .unwrap_or("org.apache.hadoop.mapred.TextOutputFormat"),
            );
            job.set(
                formats::OLD_OUTPUT_FORMAT,
                "org.apache.hadoop.mapred.lib.LazyOutputFormat",
            );
        }
        Ok(())
    }

    fn set_cache(&self, job: &mut Job) -> Result<()> {
        for file in self.values("-file") {
            job.add_file(&CacheEntry::named_after(Path::new(file)?)?);
        }
        for (option, kind) in [
            ("-cacheFile", CacheKind::File),
            ("-cacheArchive", CacheKind::Archive),
        ] {
            let mut uris = job.conf().get_strings(kind.key())?;
            uris.extend(self.values(option).map(str::to_owned));
            if !uris.is_empty() {
                job.set(kind.key(), uris.join(","));
            }
        }
        Ok(())
    }

    fn set_steps(&self, job: &mut Job) -> Result<()> {
        if let Some(count) = self.value("-numReduceTasks") {
            let refuse = |_| {
                Error::Usage(format!(
                    "-numReduceTasks needs a whole number, not `{count}`"
                ))
            };
            let count: u32 = count.parse().map_err(refuse)?;
            job.conf_mut()
                .set_from(keys::REDUCES, count, "-numReduceTasks");
        }
        self.set_step(job, "-mapper", &MAPPER, classes::MAPPERS)?;
        self.set_step(job, "-combiner", &COMBINER, classes::COMBINERS)?;
        match self.value("-reducer") {
            Some("NONE") => _ = job.set_reduces(0),
            _ => self.set_step(job, "-reducer", &REDUCER, classes::REDUCERS)?,
        }
        for (option, role) in [("-mapdebug", &MAPPER), ("-reducedebug", &REDUCER)] {
            if let Some(script) = self.value(option) {
                let script = self.prepare_command(job, option, script)?;
                job.set(role.debug_script, script);
            }
        }
        Ok(())
    }

    fn set_step(&self, job: &mut Job, option: &str, role: &Role, table: Table<Step>) -> Result<()> {
        let Some(text) = self.value(option) else {
            return Ok(());
        };
        let is_class = classes::find(table, text).is_some() || classes::looks_like_class(text);
        let is_file = LocalPath::new(text).is_file() || shipping::is_shipped(job, text.as_ref())?;
        let class = match classes::name(table, Step::Aggregate) {
            Some(aggregate) if text.eq_ignore_ascii_case("aggregate") => aggregate,
            _ if is_class && !is_file => text.to_owned(),
            _ => {
                let command = self.prepare_command(job, option, text)?;
                job.conf_mut()
                    .set_from(role.command, settings::encode_command(&command), option);
                if let Some(class) = classes::name(table, Step::Command) {
                    job.set(role.class, class);
                }
                return Ok(());
            }
        };
        job.conf_mut().set_from(role.class, class, option);
        Ok(())
    }

    /// Ships the files that `command` names, and gives the command as a task should run it.
    fn prepare_command(&self, job: &mut Job, option: &str, command: &str) -> Result<String> {
        // A file's name is one word, even if it has spaces.
        let is_one_file = LocalPath::new(command).is_file();
        let program = match is_one_file {
            true => command,
            false => command.split(' ').next().unwrap_or(command),
        };
        // A program that `-file` ships is in the task's directory, wherever it is here.
        let directories = program
            .rfind('/')
            .filter(|_| self.values("-file").any(|file| file == program));
        let command = &command[directories.map_or(0, |slash| slash + 1)..];
        let command = &match is_one_file {
            true => words::quote(command),
            false => command.to_owned(),
        };
        let words = words::split(command)
            .map_err(|problem| Error::Usage(format!("{option} `{command}`: {problem}")))?;
        shipping::ship_named_files(job, &words)?;
        Ok(command.to_owned())
    }

    fn required(&self, option: &str) -> Result<&str> {
        self.value(option)
            .ok_or_else(|| Error::Usage(format!("{option} is required")))
    }
}
