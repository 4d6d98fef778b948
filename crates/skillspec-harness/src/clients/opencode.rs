//! OpenCode.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use skillspec_parser::glob::matches_name;

use super::{Client, ClientFacts, xml_entry};
use crate::changes::Change;
use crate::listing::BuiltIn;
use crate::loading::Quirk;
use crate::settings::strings;
use crate::visibility::VisibilityRules;
use crate::{
    Concealment, Entry, Harness, Installed, Limits, Machine, Outcome, Root, Scope, View, Visibility,
};

pub(super) struct OpenCode;

/// In the order in which they are merged.
const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// The client's own skills, each with the length of its description.
const BUILT_INS: [(&str, usize); 1] = [("customize-opencode", 386)];
const TOOL: &str = "skill";
/// A second key for the same tool. As a new key it comes last, and so wins over a wildcard that
/// follows `skill`.
const TOOL_AGAIN: &str = "skill*";

impl OpenCode {
    /// The rules of all settings files. `added` is a file, and permissions to merge into its own.
    fn rules_with(&self, view: &View, added: Option<(&Path, &Value)>) -> VisibilityRules {
        let mut permissions = Value::Null;
        for file in self.settings_files(view.machine) {
            let mut own = as_table(view.settings(&file)["permission"].clone());
            if let Some((_, more)) = added.filter(|(target, _)| *target == file) {
                own = own.into_iter().map(|(tool, rule)| (tool, as_table(rule).into())).collect();
                let mut both = Value::from(own);
                merge(&mut both, more.clone());
                own = as_table(both);
            }
            merge(&mut permissions, own.into());
        }
        let mut rules = VisibilityRules::default();
        rules.knows_question_marks = true;
        let for_tool =
            as_table(permissions).into_iter().filter(|(tool, _)| matches_name(tool, TOOL));
        for (name, action) in for_tool.flat_map(|(_, rule)| as_table(rule)) {
            let visibility = if action == "deny" { Visibility::Off } else { Visibility::Listed };
            rules.add_pattern(&name, visibility);
        }
        rules
    }
}

impl Client for OpenCode {
    fn facts(&self) -> &'static ClientFacts {
        &ClientFacts {
            measured: Some("1.19.5"),
            project_marker: ".opencode",
            project_root: ".opencode/skills",
            depth: ClientFacts::ANY_DEPTH,
            reads_dot_folders: true,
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
        let machine = view.machine;
        let shared = [".opencode/skills", ".opencode/skill", ".agents/skills", ".claude/skills"];
        let mut roots = Root::in_project(view, &shared);
        let own = self.config_dir(machine).into_iter();
        roots
            .extend(own.flat_map(|own| ["skills", "skill"].map(|name| Root::user(own.join(name)))));
        roots.extend(Root::in_home(machine, &shared));
        let layers =
            self.settings_files(machine).into_iter().rev().map(|file| view.settings(&file));
        let paths = layers.map(|layer| layer["skills"]["paths"].clone()).find(Value::is_array);
        for path in strings(&paths.unwrap_or_default()) {
            let in_home = path.strip_prefix("~/").and_then(|rest| machine.in_home(rest));
            roots.push(in_home.map_or_else(|| Root::named(machine, path), Root::user));
        }
        roots
    }

    fn settings_files(&self, machine: &Machine) -> Vec<PathBuf> {
        let project_folders = machine.project_folders();
        let project = || project_folders.iter().copied().rev();
        let own = project().map(|folder| folder.join(".opencode"));
        let folders = self.config_dir(machine).into_iter().chain(project().map(Path::to_owned));
        folders.chain(own).flat_map(|folder| FILES.map(|name| folder.join(name))).collect()
    }

    fn outcome(&self, quirk: Quirk) -> Outcome {
        match quirk {
            Quirk::RepeatedKey | Quirk::UnquotedSymbol | Quirk::NameNotText => Outcome::Skipped,
            other => other.by_specification(),
        }
    }

    fn rules(&self, view: &View) -> VisibilityRules {
        self.rules_with(view, None)
    }

    fn sort(&self, skills: &mut [Installed]) {
        skills.sort_by_cached_key(|skill| skill.id.to_lowercase());
    }

    fn limits(&self, view: &View, skills: &[Installed]) -> Option<Limits> {
        let built_ins = BuiltIn::remaining(&BUILT_INS, skills, &self.rules(view));
        Some(Limits { built_ins, ..Limits::none(Harness::OpenCode) })
    }

    fn line(&self, _limits: &Limits, entry: &Entry) -> String {
        xml_entry(
            entry,
            if entry.is_built_in() { "&lt;built-in&gt;".as_ref() } else { &entry.path },
        )
    }

    /// The last matching permission wins, so a denial is tried out before it is proposed.
    fn hide(&self, view: &View, skill: &Installed, _may_edit: bool) -> Option<Concealment> {
        let folder = match skill.scope {
            Scope::Project => view.machine.project()?.to_owned(),
            Scope::User | Scope::Plugin => self.config_dir(view.machine)?,
        };
        let [json, jsonc] = FILES.map(|name| folder.join(name));
        let (file, id) = (if jsonc.exists() { jsonc } else { json }, &skill.id);
        let denies = |tool: &&str| {
            let rules = self.rules_with(view, Some((&file, &json!({ *tool: { id: "deny" } }))));
            rules.visibility(id, &skill.real, false) == Visibility::Off
        };
        let tool =
            [TOOL, TOOL_AGAIN].into_iter().find(denies).filter(|_| !id.contains(['*', '?']))?;
        let change = Change::entry(file, &["permission", tool], id, "deny".into()).under_wildcard();
        Some(Concealment { change, visibility: Visibility::Off })
    }
}

/// A table of permissions, for which a single action is shorthand.
fn as_table(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(table) => table,
        Value::String(_) => Map::from_iter([("*".to_owned(), value)]),
        _ => Map::new(),
    }
}

/// Merges settings as the client does: a key keeps the place where it first appeared.
fn merge(base: &mut Value, later: Value) {
    match (base, later) {
        (Value::Object(base), Value::Object(later)) => {
            for (key, value) in later {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, later) => *base = later,
    }
}
