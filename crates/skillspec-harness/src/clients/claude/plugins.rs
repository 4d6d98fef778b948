//! Claude Code's enabled plugins.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::Claude;
use crate::clients::Client;
use crate::disk::file_name;
use crate::plugin::{MARKETPLACE, declared_paths, manifest_files};
use crate::startup::HookTable;
use crate::{Machine, Root, View};

pub(super) fn registry(machine: &Machine) -> Option<PathBuf> {
    Some(Claude.config_dir(machine)?.join("plugins/installed_plugins.json"))
}

/// The folders of `kind`, `skills`, `commands` or `agents`, in every enabled plugin.
pub(super) fn roots(view: &View, kind: &str) -> Vec<Root> {
    let mut roots = Vec::new();
    for (name, folder, entry) in enabled(view) {
        let [file, _] = manifest_files(&folder);
        let manifest = view.settings(&file);
        let name = manifest["name"].as_str().unwrap_or(&name);
        let (own, listed) =
            (declared_paths(&folder, &manifest[kind]), declared_paths(&folder, &entry[kind]));
        // Plugins that share one repository each take only the skills that their entry lists.
        let default = (listed.is_empty() || !manifest.is_null()).then(|| folder.join(kind));
        for root in
            default.into_iter().chain(own).chain(listed).map(|path| Root::plugin(path, name))
        {
            if !roots.contains(&root) {
                roots.push(root);
            }
        }
    }
    roots
}

/// The hooks of every enabled plugin: those of its `hooks/hooks.json`, and those that its manifest
/// holds or names.
pub(super) fn hooks(view: &View) -> Vec<HookTable> {
    let mut tables = Vec::new();
    for (name, folder, _) in enabled(view) {
        let [file, _] = manifest_files(&folder);
        let manifest = view.settings(&file);
        let plugin = Some((manifest["name"].as_str().unwrap_or(&name).to_owned(), folder.clone()));
        let named = declared_paths(&folder, &manifest["hooks"]);
        for file in [folder.join("hooks/hooks.json"), file].into_iter().chain(named) {
            tables.push(HookTable { plugin: plugin.clone(), ..HookTable::in_settings(view, file) });
        }
    }
    tables
}

/// The name, folder and marketplace entry of each enabled plugin.
fn enabled(view: &View) -> Vec<(String, PathBuf, Value)> {
    let mut plugins = from_marketplaces(view);
    plugins.extend(among_skills(view));
    plugins
}

/// The plugins that lie in a folder of skills, where the client loads them without installation.
fn among_skills(view: &View) -> Vec<(String, PathBuf, Value)> {
    let in_project = Root::in_project(view, &[".claude/skills"]).into_iter();
    let roots = Claude.user_root(view.machine).into_iter().chain(in_project.map(|root| root.path));
    let roots = roots.filter(|root| !(view.is_shallow && root.ends_with(".claude/skills")));
    let folders = roots.flat_map(|root| root.read_dir().into_iter().flatten().flatten());
    let mut plugins: Vec<_> = folders.map(|entry| entry.path()).collect();
    plugins.retain(|folder| folder.join(".claude-plugin/plugin.json").is_file());
    plugins.sort();
    plugins.into_iter().map(|folder| (file_name(&folder), folder, Value::Null)).collect()
}

fn from_marketplaces(view: &View) -> Vec<(String, PathBuf, Value)> {
    let Some(registry) = registry(view.machine).filter(|file| file.exists()) else {
        return Vec::new();
    };
    let mut switches = Map::new();
    for mut layer in Claude.layers(view) {
        if let Some(Value::Object(table)) = layer.get_mut("enabledPlugins").map(Value::take) {
            switches.extend(table);
        }
    }
    let installed = view.settings(&registry);
    let markets = view.settings(&registry.with_file_name("known_marketplaces.json"));
    let mut catalogues = Map::new();
    let on = switches.iter().filter(|(_, on)| **on == true);
    on.filter_map(|(key, _)| {
        let (name, market) = key.split_once('@')?;
        let install = install_here(view.machine, &installed["plugins"][key])?;
        let location = markets[market]["installLocation"].as_str().map(Path::new);
        let catalogue = catalogues.entry(market).or_insert_with(|| {
            location.map(|folder| view.settings(&folder.join(MARKETPLACE))).unwrap_or_default()
        });
        let mut entries = catalogue["plugins"].as_array().into_iter().flatten();
        let entry = entries.find(|entry| entry["name"] == name).cloned().unwrap_or_default();
        // A marketplace that is a local folder is read in place, not from the cache.
        let local = location.filter(|_| markets[market]["source"]["source"] == "directory");
        let folder = local.and_then(|folder| declared_paths(folder, &entry["source"]).pop());
        let folder = folder.or_else(|| install["installPath"].as_str().map(PathBuf::from))?;
        Some((name.to_owned(), folder, entry))
    })
    .collect()
}

/// This project's installation of a plugin, else the user's.
fn install_here<'a>(machine: &Machine, installs: &'a Value) -> Option<&'a Value> {
    let Some(installs) = installs.as_array() else {
        return installs.is_object().then_some(installs);
    };
    let here = |install: &&Value| {
        install["projectPath"].as_str().is_some_and(|project| machine.cwd.starts_with(project))
    };
    let for_user = |install: &&Value| install["projectPath"].is_null();
    installs.iter().find(here).or_else(|| installs.iter().find(for_user))
}
