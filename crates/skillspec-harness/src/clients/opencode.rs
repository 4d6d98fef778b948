//! OpenCode.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Client, ClientFacts};
use crate::changes::Change;
use crate::loading::Quirk;
use crate::visibility::VisibilityRules;
use crate::{Concealment, Installed, Machine, Outcome, Root, Scope, View, Visibility};

pub(super) struct OpenCode;

/// In the order in which they are merged.
const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

impl Client for OpenCode {
    fn facts(&self) -> &'static ClientFacts {
        &ClientFacts {
            measured: Some("1.19.5"),
            project_marker: ".opencode",
            project_root: ".opencode/skills",
            depth: 6,
            fields_are_known: true,
            cost_of_turning_off: Some(
                "OpenCode can only deny a skill, so its `skill` tool refuses it even by name.",
            ),
            ..ClientFacts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        Some(machine.folder("XDG_CONFIG_HOME", ".config")?.join("opencode"))
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let mut roots = Root::in_project(
            view.machine,
            &[".opencode/skills", ".agents/skills", ".claude/skills"],
        );
        roots.extend(self.user_root(view.machine).map(Root::user));
        roots.extend(Root::in_home(view.machine, &[".agents/skills", ".claude/skills"]));
        roots
    }

    fn settings_files(&self, machine: &Machine) -> Vec<PathBuf> {
        let project = machine.project_folders().into_iter().rev().map(Path::to_owned);
        self.config_dir(machine)
            .into_iter()
            .chain(project)
            .flat_map(|folder| FILES.map(|name| folder.join(name)))
            .collect()
    }

    fn outcome(&self, quirk: Quirk) -> Outcome {
        if quirk == Quirk::RepeatedKey { Outcome::Skipped } else { quirk.by_specification() }
    }

    fn rules(&self, view: &View) -> VisibilityRules {
        let visibility =
            |action: &Value| if action == "deny" { Visibility::Off } else { Visibility::Listed };
        let mut rules = VisibilityRules::default();
        for file in self.settings_files(view.machine) {
            match &view.settings(&file)["permission"]["skill"] {
                Value::Object(table) => table
                    .iter()
                    .for_each(|(name, action)| rules.add_pattern(name, visibility(action))),
                action @ Value::String(_) => rules.add_pattern("*", visibility(action)),
                _ => {}
            }
        }
        rules
    }

    fn hide(&self, view: &View, skill: &Installed, _may_edit: bool) -> Option<Concealment> {
        let folder = match skill.scope {
            Scope::Project => view.machine.project()?.to_owned(),
            Scope::User | Scope::Plugin => self.config_dir(view.machine)?,
        };
        let [json, jsonc] = FILES.map(|name| folder.join(name));
        let file = if jsonc.exists() { jsonc } else { json };
        let change = Change::entry(file, &["permission", "skill"], &skill.id, "deny".into());
        (!skill.id.contains(['*', '?']))
            .then_some(Concealment { change: change.under_wildcard(), visibility: Visibility::Off })
    }
}
