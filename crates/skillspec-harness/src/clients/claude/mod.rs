//! Claude Code.

mod agents;
mod listing;
mod plugins;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skillspec_parser::text::{one_line, truncate};
use skillspec_parser::{Skill, commands, files};

use super::{Client, ClientFacts, declared_visibility, manual_flag};
use crate::changes::Change;
use crate::hooks::local;
use crate::loading::{Quirk, quirks};
use crate::settings::strings;
use crate::startup::{Agent, HookTable};
use crate::visibility::VisibilityRules;
use crate::{
    Concealment, Entry, Installed, Limits, Listing, Machine, Outcome, Retention, Root, Scope, View,
    Visibility,
};

pub(super) struct Claude;

const OVERRIDES: &str = "skillOverrides";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

impl Claude {
    /// The user's settings, then the project's: later ones win. Of the folders above the working
    /// directory, only the repository's local settings are read.
    fn layer_files(&self, machine: &Machine) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.file_for(machine, Scope::User));
        if machine.project().is_some() {
            files.push(machine.cwd.join(".claude/settings.json"));
            files.extend(local::settings_file(machine, &machine.cwd));
            files.push(machine.cwd.join(LOCAL_SETTINGS));
        }
        files.dedup();
        files
    }

    fn layers(&self, view: &View) -> Vec<Value> {
        self.layer_files(view.machine).iter().map(|file| view.settings(file)).collect()
    }

    /// The settings file to edit for a skill of `scope`. It applies wherever the skill does, and is
    /// not shared with a team.
    fn file_for(&self, machine: &Machine, scope: Scope) -> Option<PathBuf> {
        match scope {
            Scope::Project => {
                let at_top = machine.project()?.join(LOCAL_SETTINGS);
                let is_read = local::settings_file(machine, &machine.cwd).as_ref() == Some(&at_top);
                Some(if is_read { at_top } else { machine.cwd.join(LOCAL_SETTINGS) })
            }
            Scope::User | Scope::Plugin => Some(self.config_dir(machine)?.join("settings.json")),
        }
    }

    fn set_override(&self, view: &View, skill: &Installed, value: &str) -> Option<Change> {
        let file = self.file_for(view.machine, skill.scope).filter(|_| skill.plugin.is_none())?;
        Some(Change::entry(file, &[OVERRIDES], &skill.id, value.into()))
    }
}

impl Client for Claude {
    fn facts(&self) -> &'static ClientFacts {
        &ClientFacts {
            measured: Some("2.1.358"),
            project_marker: ".claude",
            project_root: ".claude/skills",
            reads_dot_folders: true,
            fields: &[
                "name",
                "description",
                "when_to_use",
                "arguments",
                "argument-hint",
                "disable-model-invocation",
                "user-invocable",
                "allowed-tools",
                "disallowed-tools",
                "model",
                "effort",
                "context",
                "agent",
                "background",
                "shell",
                "hooks",
                "paths",
            ],
            fields_are_known: true,
            description_addition: Some("when_to_use"),
            retention: Some(Retention { each: 5_000, shared: 25_000 }),
            cost_of_turning_off: Some(
                "Claude Code refuses `/name` for a skill that is turned off.",
            ),
            ..ClientFacts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        machine.folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let mut roots: Vec<Root> =
            self.user_root(view.machine).map(Root::user).into_iter().collect();
        roots.extend(Root::in_project(view, &[".claude/skills"]));
        roots.extend(plugins::roots(view, "skills"));
        roots
    }

    fn command_roots(&self, view: &View) -> Vec<Root> {
        let own = self.config_dir(view.machine).map(|folder| Root::user(folder.join("commands")));
        let mut roots = Vec::from_iter(own);
        roots.extend(Root::in_project(view, &[".claude/commands"]));
        roots.extend(plugins::roots(view, "commands"));
        roots
    }

    fn agents(&self, view: &View) -> Vec<Agent> {
        agents::all(view)
    }

    fn hook_tables(&self, view: &View) -> Option<Vec<HookTable>> {
        if self.layers(view).iter().rev().find_map(|layer| layer["disableAllHooks"].as_bool())
            == Some(true)
        {
            return Some(Vec::new());
        }
        let own = self.layer_files(view.machine).into_iter();
        Some(
            own.map(|file| HookTable::in_settings(view, file))
                .chain(plugins::hooks(view))
                .collect(),
        )
    }

    fn settings_files(&self, machine: &Machine) -> Vec<PathBuf> {
        self.layer_files(machine).into_iter().chain(plugins::registry(machine)).collect()
    }

    fn outcome(&self, quirk: Quirk) -> Outcome {
        match quirk {
            Quirk::FileName => Outcome::Skipped,
            Quirk::ByteOrderMark
            | Quirk::LegacyEncoding
            | Quirk::RepeatedKey
            | Quirk::NoName
            | Quirk::LongName => Outcome::Loaded,
            _ if quirk.is_minor() => Outcome::Loaded,
            _ => Outcome::Misread,
        }
    }

    fn name<'a>(&self, skill: &'a Skill) -> &'a str {
        skill.folder_name()
    }

    fn alias(&self, skill: &Installed) -> Option<String> {
        let name = skill
            .skill
            .declared_name()
            .filter(|_| !skill.command && !loses_fields(&quirks(&skill.skill)))?;
        Some(self.id(name, skill.plugin.as_deref())).filter(|alias| *alias != skill.id)
    }

    fn description(&self, skill: &Skill, quirks: &[Quirk]) -> String {
        let has = |wanted: &[Quirk]| quirks.iter().any(|quirk| wanted.contains(quirk));
        if has(&[Quirk::NotAtStart, Quirk::Unclosed]) {
            return first_line(skill.source().text());
        }
        if loses_fields(quirks) || has(&[Quirk::NoDescription, Quirk::DescriptionNotText]) {
            return first_line(skill.body());
        }
        let description = skill.description().unwrap_or_default();
        match (description.split_once(" --- "), skill.frontmatter().text("when_to_use")) {
            (Some((kept, _)), _) => one_line(kept),
            (None, Some(when)) => one_line(&format!("{description} - {when}")),
            (None, None) => one_line(description),
        }
    }

    fn authored(&self, _view: &View, skill: &Skill) -> Visibility {
        if loses_fields(&quirks(skill)) {
            Visibility::Listed
        } else {
            declared_visibility(self.facts(), skill)
        }
    }

    fn rules(&self, view: &View) -> VisibilityRules {
        let mut rules = VisibilityRules::default();
        rules.ignores_plugins = true;
        for layer in self.layers(view) {
            for (id, value) in layer[OVERRIDES].as_object().into_iter().flatten() {
                match value.as_str() {
                    Some("on") => rules.add_id(id, Visibility::Listed),
                    Some("name-only") => rules.add_id(id, Visibility::NameOnly),
                    Some("user-invocable-only") => rules.add_id(id, Visibility::Manual),
                    Some("off") => rules.add_id(id, Visibility::Off),
                    _ => {}
                }
            }
            let denied = strings(&layer["permissions"]["deny"]).into_iter();
            let denied = denied.filter_map(|rule| rule.strip_prefix("Skill(")?.strip_suffix(')'));
            rules.refused.extend(denied.map(|pattern| pattern.trim_end_matches(" *").to_owned()));
        }
        rules
    }

    /// Skills, then commands; then the plugins' commands, then their skills.
    fn sort(&self, skills: &mut [Installed]) {
        skills
            .sort_by_key(|skill| (skill.plugin.is_some(), skill.command != skill.plugin.is_some()));
    }

    fn limits(&self, view: &View, skills: &[Installed]) -> Option<Limits> {
        Some(listing::limits(view, skills))
    }

    fn budget(&self, limits: &Limits) -> Option<usize> {
        listing::budget(limits)
    }

    fn line(&self, limits: &Limits, entry: &Entry) -> String {
        listing::line(limits, entry)
    }

    fn list(&self, limits: &Limits, entries: &[Entry]) -> Listing {
        listing::list(limits, entries)
    }

    /// Settings have no effect on a plugin's skills, so those are hidden through their frontmatter.
    fn hide(&self, view: &View, skill: &Installed, may_edit: bool) -> Option<Concealment> {
        let change = self
            .set_override(view, skill, "user-invocable-only")
            .or_else(|| manual_flag(skill, may_edit))?;
        Some(Concealment { change, visibility: Visibility::Manual })
    }

    fn list_by_name(&self, view: &View, skill: &Installed) -> Option<Change> {
        self.set_override(view, skill, "name-only")
    }

    /// Reading outside the project needs permission, even in the client's own folder.
    fn grants(&self, view: &View, hidden: &[&Installed]) -> Vec<Change> {
        let outside: Vec<_> = hidden.iter().filter(|skill| skill.scope != Scope::Project).collect();
        let folders: BTreeSet<&Path> =
            outside.iter().flat_map(|skill| readable_folders(skill)).collect();
        let reads = folders.into_iter().map(|folder| read_rule(view.machine, folder));
        let runs = [commands::ROUTE, commands::LOAD].map(|command| format!("Bash({command}:*)"));
        let scope = if outside.is_empty() { Scope::Project } else { Scope::User };
        let Some(file) = self.file_for(view.machine, scope) else { return Vec::new() };
        let grant =
            |rule: String| Change::item(file.clone(), &["permissions", "allow"], rule.into());
        runs.into_iter().chain(reads).map(grant).collect()
    }

    fn make_room(&self, view: &View, limits: &Limits, demand: usize) -> Option<(Change, Limits)> {
        let (fraction, limits) = listing::fraction_for(view, limits, demand)?;
        let file = self.file_for(view.machine, Scope::User)?;
        Some((Change::entry(file, &[], listing::FRACTION, fraction.into()), limits))
    }
}

/// Whether the client fails to read the frontmatter, and so loses every field.
fn loses_fields(quirks: &[Quirk]) -> bool {
    use Quirk::*;
    let fatal =
        [Utf16, Toml, NotAtStart, Unclosed, ColonOnContinuation, UnterminatedQuote, InvalidYaml];
    quirks.iter().any(|quirk| fatal.contains(quirk))
}

/// The text that the client lists in place of a missing description.
fn first_line(text: &str) -> String {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    truncate(line.trim_start_matches('#').trim_start(), 100, "...")
}

/// The folders that the agent must be able to read: the skill's root and, if the skill is a link,
/// the folder that it leads to.
fn readable_folders(skill: &Installed) -> impl Iterator<Item = &Path> {
    let target = skill.real.parent().filter(|folder| !folder.starts_with(&skill.root));
    let target = target.map(|folder| {
        folder.parent().filter(|parent| parent.ends_with("skills")).unwrap_or(folder)
    });
    [skill.root.as_path()].into_iter().chain(target)
}

/// The permission rule for reading `folder`. Rules spell paths as `~/path` or `//absolute/path`,
/// with the wildcards of `.gitignore`.
fn read_rule(machine: &Machine, folder: &Path) -> String {
    let spelled = match machine.home.as_ref().and_then(|home| folder.strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", files::slashed(inside)),
        None => format!("/{}", files::slashed(folder)),
    };
    let literal =
        ['*', '?', '[', ']'].iter().fold(spelled, |text, &c| text.replace(c, &format!("\\{c}")));
    format!("Read({literal}/**)")
}
