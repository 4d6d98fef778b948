//! Reads which projects and hooks the user has told a client to trust.

use std::path::Path;

use serde_json::{Value, json};
use skillspec_parser::files;

use super::Support;
use crate::settings::{self, SettingsError, strings};
use crate::{Harness, Machine, Scope, disk};

/// Whether the client skips the hooks of `scope` for want of the user's trust in the project.
pub(super) fn is_lacking(
    support: &Support,
    machine: &Machine,
    project: &Path,
    scope: Scope,
) -> Result<bool, SettingsError> {
    let read = |name| user_settings(support.client, machine, name);
    let holds = |folder: &Path| disk::resolve(&machine.cwd).starts_with(disk::resolve(folder));
    Ok(match (support.client, scope) {
        (Harness::Codex, Scope::Project) => {
            let config = read("config.toml")?;
            let level = project
                .ancestors()
                .find_map(|folder| config["projects"][folder.to_str()?]["trust_level"].as_str());
            level != Some("trusted")
        }
        (Harness::Copilot, Scope::Project) => {
            let config = read("config.json")?;
            let folders = ["trustedFolders", "trusted_folders"].map(|key| strings(&config[key]));
            machine.var("COPILOT_ALLOW_ALL") != Some("true")
                && !folders.concat().into_iter().map(Path::new).any(holds)
        }
        // Distrust turns off the user's own hooks too. In a folder that has no rule, Gemini CLI asks
        // the user or refuses to start.
        (Harness::Gemini, _) => match machine.var("GEMINI_CLI_TRUST_WORKSPACE") {
            Some("true") => false,
            Some("false") => true,
            _ if read("settings.json")?["security"]["folderTrust"]["enabled"] == false => false,
            _ => {
                let rules = read("trustedFolders.json")?;
                let rules = rules.as_object().into_iter().flatten().filter(|(folder, level)| {
                    let above = Path::new(folder).parent().filter(|_| *level == "TRUST_PARENT");
                    holds(above.unwrap_or(Path::new(folder)))
                });
                let nearest = rules.max_by_key(|(folder, _)| folder.len());
                nearest.is_some_and(|(_, level)| level == "DO_NOT_TRUST")
            }
        },
        _ => false,
    })
}

/// The settings file `name` in the client's own folder.
pub(super) fn user_settings(
    client: Harness,
    machine: &Machine,
    name: &str,
) -> Result<Value, SettingsError> {
    let read = client.config_dir(machine).map(|folder| settings::read(&folder.join(name)));
    Ok(read.transpose()?.unwrap_or_default())
}

/// Whether the user has approved, in Codex, the `entry` at this position in the list of the event
/// `name`.
pub(super) fn is_approved(
    config: &Value,
    file: &Path,
    name: &str,
    position: (usize, usize),
    entry: &Value,
) -> bool {
    let (key, hash) = approval(file, name, position, entry);
    let state = &config["hooks"]["state"][key];
    state["enabled"] != false && state["trusted_hash"] == hash
}

/// What Codex stores for an approved hook: its key, and the hash of its definition with sorted keys.
pub(crate) fn approval(
    file: &Path,
    name: &str,
    (group, at): (usize, usize),
    entry: &Value,
) -> (String, String) {
    let mut event = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !event.is_empty() {
            event.push('_');
        }
        event.extend(letter.to_lowercase());
    }
    let mut handler = json!({ "async": false, "timeout": 600 });
    for (key, value) in entry.as_object().into_iter().flatten() {
        handler[key] = value.clone();
    }
    let mut identity = json!({ "event_name": event, "hooks": [handler] });
    identity.sort_all_objects();
    let hash = files::sha256(identity.to_string().as_bytes());
    (format!("{}:{event}:{group}:{at}", file.display()), format!("sha256:{hash}"))
}
