//! Copilot, as its CLI behaves.

mod listing;

use std::path::PathBuf;

use skillspec_parser::Skill;
use skillspec_parser::text::{join, truncate};

use super::{Client, ClientFacts, manual_flag};
use crate::changes::Change;
use crate::loading::{MAX_DESCRIPTION_CHARS, Quirk};
use crate::settings::strings;
use crate::visibility::VisibilityRules;
use crate::{
    Concealment, Entry, Installed, Limits, Listing, Machine, Outcome, Root, Scope, View, Visibility,
};

pub(super) struct Copilot;

const OWN_ROOT: &str = ".github/skills";
const DISABLED: &str = "disabledSkills";

impl Copilot {
    /// The user's settings. A project's have no effect on skills.
    fn settings_file(&self, machine: &Machine) -> Option<PathBuf> {
        Some(self.config_dir(machine)?.join("settings.json"))
    }

    fn setting(&self, view: &View, key: &str) -> Vec<String> {
        let settings = self.settings_file(view.machine).map(|file| view.settings(&file));
        strings(&settings.unwrap_or_default()[key]).into_iter().map(str::to_owned).collect()
    }
}

impl Client for Copilot {
    fn facts(&self) -> &'static ClientFacts {
        &ClientFacts {
            measured: Some("1.0.102"),
            project_marker: OWN_ROOT,
            project_root: OWN_ROOT,
            depth: ClientFacts::ANY_DEPTH,
            searches_skill_folders: false,
            fields: &[
                "name",
                "description",
                "argument-hint",
                "user-invocable",
                "disable-model-invocation",
            ],
            cost_of_turning_off: Some(
                "Copilot's settings can only turn a skill off, so it cannot be activated by name.",
            ),
            ..ClientFacts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        machine.folder("COPILOT_HOME", ".copilot")
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let machine = view.machine;
        let in_project = [OWN_ROOT, ".agents/skills", ".claude/skills"];
        let mut roots: Vec<Root> =
            in_project.iter().flat_map(|path| Root::in_project(view, &[path])).collect();
        roots.extend(self.user_root(machine).map(Root::user));
        roots.extend(Root::in_home(machine, &[".agents/skills"]));
        let from_variable =
            machine.var("COPILOT_SKILLS_DIRS").into_iter().flat_map(|v| v.split(','));
        let named = from_variable.map(str::to_owned).chain(self.setting(view, "skillDirectories"));
        roots.extend(named.filter(|path| !path.is_empty()).map(|path| Root::named(machine, &path)));
        roots
    }

    fn has_plugin(&self, name: &str, view: &View) -> bool {
        let settings = self.settings_file(view.machine).map(|file| view.settings(&file));
        let settings = settings.unwrap_or_default();
        let mut switches = settings["enabledPlugins"].as_object().into_iter().flatten();
        switches.any(|(key, is_on)| key.split('@').next() == Some(name) && *is_on == true)
    }

    fn command_roots(&self, view: &View) -> Vec<Root> {
        Root::in_project(view, &[".claude/commands"])
    }

    /// It reads no subfolder of commands, and prefers the name in the frontmatter.
    fn command_name(&self, from_path: &str, skill: &Skill) -> Option<String> {
        (!from_path.contains(':')).then(|| skill.declared_name().unwrap_or(from_path).to_owned())
    }

    fn settings_files(&self, machine: &Machine) -> Vec<PathBuf> {
        self.settings_file(machine).into_iter().collect()
    }

    fn outcome(&self, quirk: Quirk) -> Outcome {
        match quirk {
            Quirk::NoName | Quirk::ByteOrderMark | Quirk::LegacyEncoding => Outcome::Loaded,
            Quirk::DashesInDescription => Outcome::Loaded,
            Quirk::NoDescription | Quirk::CutByComment => Outcome::Misread,
            _ => Outcome::Skipped,
        }
    }

    fn id(&self, name: &str, _plugin: Option<&str>) -> String {
        join(name.split_whitespace(), "-")
    }

    /// Without a description, it lists the first three lines of the body that are not headings.
    fn description(&self, skill: &Skill, _quirks: &[Quirk]) -> String {
        skill.description().map(str::to_owned).unwrap_or_else(|| {
            let lines = skill.body().lines().map(str::trim);
            let prose = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            truncate(&join(prose.take(3), " "), MAX_DESCRIPTION_CHARS, "")
        })
    }

    fn rules(&self, view: &View) -> VisibilityRules {
        let mut rules = VisibilityRules::default();
        self.setting(view, DISABLED).iter().for_each(|id| rules.add_id(id, Visibility::Off));
        rules
    }

    /// Each root's skills are listed by name.
    fn sort(&self, skills: &mut [Installed]) {
        for root in skills.chunk_by_mut(|a, b| a.root == b.root) {
            root.sort_by(|a, b| a.id.cmp(&b.id));
        }
    }

    fn limits(&self, view: &View, skills: &[Installed]) -> Option<Limits> {
        Some(listing::limits(view, skills))
    }

    fn line(&self, _limits: &Limits, entry: &Entry) -> String {
        listing::line(entry)
    }

    fn list(&self, limits: &Limits, entries: &[Entry]) -> Listing {
        listing::list(limits, entries)
    }

    /// The settings apply in every project, so a project's skill is hidden through its frontmatter.
    /// That is done only in Copilot's own root, as other clients would obey it too.
    fn hide(&self, view: &View, skill: &Installed, may_edit: bool) -> Option<Concealment> {
        if skill.scope == Scope::Project {
            let is_own = skill.root.ends_with(OWN_ROOT) && skill.path == skill.real;
            let change = manual_flag(skill, may_edit && is_own)?;
            return Some(Concealment { change, visibility: Visibility::Manual });
        }
        let file = self.settings_file(view.machine)?;
        let change = Change::item(file, &[DISABLED], skill.id.as_str().into());
        Some(Concealment { change, visibility: Visibility::Off })
    }
}
