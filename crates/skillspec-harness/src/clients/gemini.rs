//! Gemini CLI.

use std::path::PathBuf;

use super::{Client, ClientFacts};
use crate::changes::Change;
use crate::disk::{children, file_name};
use crate::listing::BuiltIn;
use crate::loading::Quirk;
use crate::settings::strings;
use crate::visibility::VisibilityRules;
use crate::{
    Concealment, Harness, Installed, Limits, Machine, Outcome, Root, Scope, View, Visibility,
};

pub(super) struct Gemini;

/// The client's own skills, each with the length of its description.
const BUILT_INS: [(&str, usize); 2] = [("skill-creator", 230), ("antigravity-support", 273)];
/// Where npm usually puts them. Only the length matters.
const BUILT_IN_ROOT: &str = "/usr/local/lib/node_modules/@google/gemini-cli/bundle/builtin";

impl Gemini {
    fn settings_file(&self, machine: &Machine, scope: Scope) -> Option<PathBuf> {
        let folder = if scope == Scope::Project {
            Harness::Gemini.project(machine)?.join(".gemini")
        } else {
            self.config_dir(machine)?
        };
        Some(folder.join("settings.json"))
    }
}

impl Client for Gemini {
    fn facts(&self) -> &'static ClientFacts {
        &ClientFacts {
            measured: Some("0.72.0"),
            project_marker: ".gemini",
            project_root: ".gemini/skills",
            reads_parent_folders: false,
            fields_are_known: true,
            cost_of_turning_off: Some(
                "Gemini CLI can only turn a skill off, so it cannot be activated by name, and its \
                 files outside the project must be read through the shell.",
            ),
            ..ClientFacts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        Some(machine.folder("GEMINI_CLI_HOME", "")?.join(".gemini"))
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let mut roots = Root::in_project(view, &[".agents/skills", ".gemini/skills"]);
        roots.retain(|root| root.path.ancestors().nth(2) == Some(&view.machine.cwd));
        roots.extend(Root::in_home(view.machine, &[".agents/skills"]));
        if let Some(folder) = self.config_dir(view.machine) {
            roots.push(Root::user(folder.join("skills")));
            let extensions =
                children(&folder.join("extensions")).into_iter().filter(|path| path.is_dir());
            roots.extend(
                extensions.map(|path| Root::plugin(path.join("skills"), &file_name(&path))),
            );
        }
        roots
    }

    fn settings_files(&self, machine: &Machine) -> Vec<PathBuf> {
        [Scope::User, Scope::Project]
            .into_iter()
            .filter_map(|scope| self.settings_file(machine, scope))
            .collect()
    }

    fn outcome(&self, quirk: Quirk) -> Outcome {
        match quirk {
            Quirk::ColonOnContinuation => Outcome::Loaded,
            // It falls back to reading the name and description line by line.
            Quirk::UnterminatedQuote | Quirk::DescriptionNotText | Quirk::InvalidYaml => {
                Outcome::Misread
            }
            other => other.by_specification(),
        }
    }

    /// An extension's skills keep their bare names. What a file name cannot hold becomes a hyphen.
    fn id(&self, name: &str, _plugin: Option<&str>) -> String {
        name.replace([':', '/', '\\', '<', '>', '*', '?', '"', '|'], "-")
    }

    fn rules(&self, view: &View) -> VisibilityRules {
        let mut rules = VisibilityRules::default();
        rules.ignores_case = true;
        for file in self.settings_files(view.machine) {
            for name in strings(&view.settings(&file)["skills"]["disabled"]) {
                rules.add_id(name, Visibility::Off);
            }
        }
        rules
    }

    fn limits(&self, view: &View, skills: &[Installed]) -> Option<Limits> {
        Some(Limits {
            built_ins: BuiltIn::remaining(&BUILT_INS, skills, &self.rules(view)),
            built_in_root: BUILT_IN_ROOT.into(),
            ..Limits::none(Harness::Gemini)
        })
    }

    fn hide(&self, view: &View, skill: &Installed, _may_edit: bool) -> Option<Concealment> {
        let file = self.settings_file(view.machine, skill.scope)?;
        let change = Change::item(file, &["skills", "disabled"], skill.id.as_str().into());
        Some(Concealment { change, visibility: Visibility::Off })
    }
}
