//! Codex.

mod listing;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillspec_parser::text::one_line;
use skillspec_parser::{Skill, Source, yaml};

use super::{Client, ClientFacts};
use crate::changes::{Change, Edit};
use crate::disk::{children, file_name, resolve};
use crate::loading::Quirk;
use crate::plugin::{declared_paths, manifest_files};
use crate::visibility::VisibilityRules;
use crate::{
    Concealment, Entry, Installed, Limits, Listing, Machine, Outcome, Retention, Root, Scope, Unit,
    View, Visibility,
};

pub(super) struct Codex;

/// The file beside `SKILL.md` that holds a skill's settings for Codex.
pub const SIDECAR: &str = "agents/openai.yaml";
const IMPLICIT: &str = "allow_implicit_invocation";

impl Codex {
    fn config_file(&self, machine: &Machine) -> Option<PathBuf> {
        Some(self.config_dir(machine)?.join("config.toml"))
    }

    fn config(&self, view: &View) -> Value {
        self.config_file(view.machine).map(|file| view.settings(&file)).unwrap_or_default()
    }

    fn plugin_roots(&self, view: &View) -> Vec<Root> {
        let cache = self.config_dir(view.machine).map(|folder| folder.join("plugins/cache"));
        let Some(cache) = cache.filter(|folder| folder.is_dir()) else { return Vec::new() };
        let mut roots = Vec::new();
        for (key, plugin) in self.config(view)["plugins"].as_object().into_iter().flatten() {
            let Some((name, market)) = key.split_once('@').filter(|_| plugin["enabled"] != false)
            else {
                continue;
            };
            let Some(folder) = newest_version(&cache.join(market).join(name)) else { continue };
            let [claude, codex] = manifest_files(&folder);
            let manifests = [codex, claude].map(|file| view.settings(&file));
            let manifest = manifests.into_iter().find(Value::is_object).unwrap_or_default();
            let mut paths = declared_paths(&folder, &manifest["skills"]);
            if paths.is_empty() {
                paths.push(folder.join("skills"));
            }
            paths.push(folder.join(".codex-plugin/migrated-command-skills"));
            let name = manifest["name"].as_str().unwrap_or(name);
            roots.extend(paths.into_iter().map(|path| Root::plugin(path, name)));
        }
        roots
    }
}

impl Client for Codex {
    fn facts(&self) -> &'static ClientFacts {
        &ClientFacts {
            measured: Some("0.177.3"),
            project_marker: ".codex",
            depth: 6,
            follows_file_links: false,
            lists_namesakes: true,
            fields_are_known: true,
            unit: Unit::Tokens,
            sends_frontmatter: true,
            retention: Some(Retention { each: 0, shared: 0 }),
            cost_of_turning_off: Some(
                "Codex keeps `$name` only for a skill that is hidden by a file in its own folder; \
                 the others are turned off in config.toml.",
            ),
            ..ClientFacts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        machine.folder("CODEX_HOME", ".codex")
    }

    fn user_root(&self, machine: &Machine) -> Option<PathBuf> {
        machine.in_home(".agents/skills")
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let mut roots = Root::in_project(view, &[".codex/skills", ".agents/skills"]);
        roots.extend(self.config_dir(view.machine).map(|folder| Root::user(folder.join("skills"))));
        roots.extend(self.user_root(view.machine).map(Root::user));
        roots.extend(self.plugin_roots(view));
        roots
    }

    fn settings_files(&self, machine: &Machine) -> Vec<PathBuf> {
        self.config_file(machine).into_iter().collect()
    }

    fn outcome(&self, quirk: Quirk) -> Outcome {
        match quirk {
            Quirk::NoName | Quirk::DashesInDescription => Outcome::Loaded,
            Quirk::CutByComment => Outcome::Misread,
            _ if quirk.is_minor() => Outcome::Loaded,
            _ => Outcome::Skipped,
        }
    }

    fn description(&self, skill: &Skill, _quirks: &[Quirk]) -> String {
        one_line(skill.description().unwrap_or_default())
    }

    fn authored(&self, view: &View, skill: &Skill) -> Visibility {
        let manual = sidecar(view, skill.folder())
            .is_some_and(|(_, value)| value["policy"][IMPLICIT] == false);
        if manual { Visibility::Manual } else { Visibility::Listed }
    }

    fn rules(&self, view: &View) -> VisibilityRules {
        let mut rules = VisibilityRules::default();
        for rule in self.config(view)["skills"]["config"].as_array().into_iter().flatten() {
            let visibility =
                if rule["enabled"] == false { Visibility::Off } else { Visibility::Listed };
            match (rule["path"].as_str(), rule["name"].as_str()) {
                (Some(path), _) => {
                    let in_home =
                        path.strip_prefix("~/").and_then(|rest| view.machine.in_home(rest));
                    rules.add_path(resolve(&in_home.unwrap_or_else(|| path.into())), visibility);
                }
                (None, Some(name)) => rules.add_id(name, visibility),
                (None, None) => {}
            }
        }
        rules
    }

    fn sort(&self, skills: &mut [Installed]) {
        skills.sort_by_cached_key(|s| (s.scope != Scope::Project, s.id.clone(), s.path.clone()));
    }

    fn limits(&self, view: &View, _skills: &[Installed]) -> Option<Limits> {
        Some(listing::limits(view))
    }

    fn line(&self, limits: &Limits, entry: &Entry) -> String {
        listing::line(limits, entry)
    }

    fn list(&self, limits: &Limits, entries: &[Entry]) -> Listing {
        listing::list(limits, entries)
    }

    /// Prefers to edit `agents/openai.yaml`, because the user can then still invoke `$name`. The
    /// settings can only turn a skill off.
    fn hide(&self, view: &View, skill: &Installed, may_edit: bool) -> Option<Concealment> {
        if let Some(edit) = may_edit.then(|| manual_policy(view, skill.folder())).flatten() {
            let change = Change { path: skill.real.with_file_name(SIDECAR), edit };
            return Some(Concealment { change, visibility: Visibility::Manual });
        }
        let rule = json!({ "path": skill.real.to_str()?, "enabled": false });
        let change = Change::item(self.config_file(view.machine)?, &["skills", "config"], rule);
        Some(Concealment { change, visibility: Visibility::Off })
    }
}

/// The sidecar's text and value; the value is null if it is not valid YAML.
fn sidecar(view: &View, folder: &Path) -> Option<(String, Value)> {
    let text = Source::decode(view.bytes(&folder.join(SIDECAR))?).into_text();
    let value = yaml::parse(&text).map(|node| node.to_json()).unwrap_or_default();
    Some((text, value))
}

/// The edit that turns implicit invocation off and keeps the rest of the policy.
fn manual_policy(view: &View, folder: &Path) -> Option<Edit> {
    // A shared `agents` folder or file would hide other skills too.
    let agents = folder.join("agents");
    if agents.is_symlink() || agents.is_file() || folder.join(SIDECAR).is_symlink() {
        return None;
    }
    let mut policy = match sidecar(view, folder) {
        None => Default::default(),
        Some((text, value))
            if value.is_object()
                && !text.trim_start().starts_with('{')
                && !text.contains(": &") =>
        {
            value["policy"].as_object().cloned().unwrap_or_default()
        }
        Some(_) => return None,
    };
    policy.insert(IMPLICIT.to_owned(), false.into());
    let lines: String = policy.iter().map(|(key, value)| format!("  {key}: {value}\n")).collect();
    Some(Edit::Block { key: "policy".to_owned(), text: format!("policy:\n{lines}") })
}

/// The folder of a plugin's highest version. `local` is a development copy, and wins over any
/// number.
fn newest_version(plugin: &Path) -> Option<PathBuf> {
    children(plugin).into_iter().filter(|path| path.is_dir()).max_by_key(|path| {
        let name = file_name(path);
        let numbers = name.split(['.', '-', '+']).map_while(|part| part.parse::<u64>().ok());
        (name == "local", numbers.collect::<Vec<_>>())
    })
}
