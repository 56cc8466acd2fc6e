//! Prints `tracing` events as Hadoop's client prints its log.

use std::fmt::{self, Write};
use std::sync::Arc;

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use super::Console;

/// The target of lines that a task's child process wrote, which are passed on as they are.
const PASSED_THROUGH: &str = "stderr";

pub(super) struct Logger {
    console: Arc<Console>,
    level: LevelFilter,
}

impl Logger {
    /// The level comes from where Hadoop's scripts take it, as in `HADOOP_ROOT_LOGGER=WARN,console`.
    pub(super) fn new(console: Arc<Console>) -> Self {
        let level = ["HADOOP_ROOT_LOGGER", "HADOOP_LOGLEVEL"]
            .into_iter()
            .find_map(|variable| {
                std::env::var(variable)
                    .ok()?
                    .split(',')
                    .next()
                    .filter(|level| !level.is_empty())?
                    .parse()
                    .ok()
            });
        Self {
            console,
            level: level.unwrap_or(LevelFilter::INFO),
        }
    }
}

impl Subscriber for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= self.level
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.level)
    }

    fn event(&self, event: &Event<'_>) {
        let (level, target) = (event.metadata().level(), event.metadata().target());
        let mut line = match target {
            PASSED_THROUGH => String::new(),
            _ => {
                let time = jiff::Zoned::now().strftime("%Y-%m-%d %H:%M:%S,%3f");
                format!("{time} {level} {}: ", target.replace("::", "."))
            }
        };
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            // Writing to a string fails only if the value cannot print itself.
            let _ = match field.name() {
                "message" => write!(line, "{value:?}"),
                name => write!(line, " {name}={value:?}"),
            };
        });
        line.push('\n');
        self.console.print(&line);
    }

    // No span is ever enabled.
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
