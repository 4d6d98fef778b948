//! Plugin folders and their manifests.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillspec_parser::files;

use crate::disk::file_name;
use crate::settings::{self, strings};

/// The folders that can hold a plugin's manifest. Claude Code reads only the first, and Codex
/// prefers the second.
const MANIFEST_FOLDERS: [&str; 2] = [".claude-plugin", ".codex-plugin"];

/// Claude Code's list of plugins, from the top folder of a marketplace.
pub(crate) const MARKETPLACE: &str = ".claude-plugin/marketplace.json";

/// The manifest files that the plugin in `folder` may have: Claude Code's, then Codex's.
pub(crate) fn manifest_files(folder: &Path) -> [PathBuf; 2] {
    MANIFEST_FOLDERS.map(|name| folder.join(name).join("plugin.json"))
}

/// Whether `folder` is the top folder of a plugin, which a client installs as a whole.
pub fn is_plugin(folder: &Path) -> bool {
    MANIFEST_FOLDERS.iter().any(|name| folder.join(name).exists())
}

/// The name in the manifest of the plugin in `folder`, or else the folder's own name. `None` if
/// there is no manifest.
pub fn plugin_name(folder: &Path) -> Option<String> {
    let file = manifest_files(folder).into_iter().find(|file| file.is_file())?;
    let manifest = settings::read(&file).unwrap_or_default();
    Some(manifest["name"].as_str().map_or_else(|| file_name(folder), str::to_owned))
}

/// The paths that a plugin's manifest declares, less any that leave the plugin.
pub(crate) fn declared_paths(plugin: &Path, value: &Value) -> Vec<PathBuf> {
    let paths = strings(value).into_iter().map(|path| files::normalize(&plugin.join(path)));
    paths.filter(|path| path.starts_with(files::normalize(plugin))).collect()
}
