//! The storage behind a configuration, and the rules by which a setting enters it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::deprecation::Deprecations;
use crate::resource::Contents;
use crate::setting::Text;
use crate::{Notice, NoticeKind, Origin, Resource, Setting};

#[derive(Clone, Default)]
pub(crate) struct Layers {
    pub(crate) resources: Vec<(Resource, Arc<Contents>)>,
    /// The setting in force for each key. Each has a value.
    pub(crate) in_force: BTreeMap<Text, Arc<Setting>>,
    /// The keys whose setting in force was made in code.
    pub(crate) set_in_code: BTreeSet<String>,
    /// The setting that made each final key so.
    pub(crate) finals: BTreeMap<Text, Arc<Setting>>,
    pub(crate) deprecations: Deprecations,
    pub(crate) notices: Vec<Notice>,
}

impl Layers {
    pub(crate) fn push(&mut self, resource: Resource, mut contents: Contents) {
        self.notices.append(&mut contents.notices);
        let mut accepted = Vec::with_capacity(contents.settings.len());
        for setting in &contents.settings {
            if !setting.origin.built_in && self.deprecations.is_deprecated(&setting.key) {
                self.note_deprecated(&setting.key, &setting.origin);
                for key in self.deprecations.current_group(&setting.key) {
                    accepted.extend(self.admit(key.into(), setting));
                }
            } else {
                accepted.extend(self.admit(setting.key.clone(), setting));
            }
        }
        // Building a tree from nearly sorted rows and merging it is several times faster than
        // inserting each. Of equal keys the last stays.
        self.in_force.append(&mut accepted.into_iter().collect());
        self.resources.push((resource, Arc::new(contents)));
    }

    /// Applies `final`, and gives the row to store if the setting takes effect.
    fn admit(&mut self, key: Text, setting: &Arc<Setting>) -> Option<(Text, Arc<Setting>)> {
        if let Some(fixed) = self.finals.get(&key) {
            if !setting.origin.built_in && setting.value.is_some() && setting.value != fixed.value {
                let notice = Notice {
                    kind: NoticeKind::OverriddenFinal,
                    origin: setting.origin.clone(),
                    message: format!(
                        "{key} is final ({}), so this value is ignored",
                        fixed.origin
                    ),
                };
                tracing::warn!("{notice}");
                self.notices.push(notice);
            }
            return None;
        }
        if setting.is_final {
            self.finals.insert(key.clone(), setting.clone());
        }
        (setting.value.is_some() && !self.set_in_code.contains(&*key))
            .then(|| (key, setting.clone()))
    }

    pub(crate) fn set(&mut self, key: &str, value: String, origin: Origin) {
        let mut setting = Setting::new(key.to_owned().into(), Some(value.into()), origin);
        if self.deprecations.is_deprecated(key) {
            setting.source = format!("because {key} is deprecated").into();
        }
        let setting = Arc::new(setting);
        for current in self.deprecations.current_group(key) {
            let aliases = self.deprecations.predecessors(&current);
            let stored = aliases.filter(|old| *old == key || self.in_force.contains_key(*old));
            let names: Vec<_> = stored
                .chain([current.as_str()])
                .map(str::to_owned)
                .collect();
            for name in names {
                self.in_force.insert(name.clone().into(), setting.clone());
                self.set_in_code.insert(name);
            }
        }
    }

    pub(crate) fn note_deprecated(&mut self, key: &str, origin: &Origin) {
        let message = self.deprecations.advice(key);
        let notice = Notice {
            kind: NoticeKind::Deprecated,
            origin: origin.clone(),
            message,
        };
        // Scripts match the whole stderr of `howdah fs`. A job's submitter logs these itself.
        tracing::debug!("{notice}");
        self.notices.push(notice);
    }
}
