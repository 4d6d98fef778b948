//! The settings and environment variables that turn a client's hooks off.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::support::Format;
use super::{Obstacle, Support};
use crate::settings::{self, strings};
use crate::{Harness, Machine, Scope, disk};

/// What turns off all of the client's hooks in `scope`, if anything does.
pub(super) fn obstacle(
    support: &Support,
    machine: &Machine,
    project: &Path,
    scope: Scope,
) -> Option<Obstacle> {
    let variables: &[&str] = match (support.client, scope) {
        (Harness::Claude, _) => &["CLAUDE_CODE_SIMPLE"],
        (Harness::OpenCode, Scope::Project) => {
            &["OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"]
        }
        (Harness::OpenCode, _) => &["OPENCODE_PURE"],
        _ => &[],
    };
    if let Some(name) =
        variables.iter().find(|name| matches!(machine.var(name), Some("1" | "true")))
    {
        return Some(Obstacle::SwitchedOffByVariable(name));
    }
    let managed_only = read(managed_files(support.client, machine)).find(|(_, value)| {
        value["allowManagedHooksOnly"] == true || value["allow_managed_hooks_only"] == true
    });
    if let Some((file, _)) = managed_only {
        return Some(Obstacle::ManagedOnly(file));
    }
    let (file, on) = layers(support, machine, project).rev().find_map(|(file, value)| {
        let claude = value["disableAllHooks"].as_bool().map(|off| !off);
        let codex = value["features"]["hooks"].as_bool();
        let gemini = value["hooksConfig"]["enabled"].as_bool();
        Some((file, claude.or(codex).or(gemini)?))
    })?;
    (!on).then_some(Obstacle::SwitchedOff(file))
}

/// The names or commands of the handlers that Gemini CLI's settings disable one by one.
pub(super) fn disabled_handlers(
    support: &Support,
    machine: &Machine,
    project: &Path,
) -> Vec<String> {
    let mut names = Vec::new();
    if support.client == Harness::Gemini {
        for (_, value) in layers(support, machine, project) {
            names.extend(strings(&value["hooksConfig"]["disabled"]).into_iter().map(str::to_owned));
        }
    }
    names
}

/// The settings of a session that starts in the working directory, in increasing order of precedence.
fn layers(
    support: &Support,
    machine: &Machine,
    project: &Path,
) -> impl DoubleEndedIterator<Item = (PathBuf, Value)> {
    let mut files = Vec::new();
    if !matches!(support.format, Format::Plugin(_)) {
        files.extend(support.user_files(machine));
        files.extend(support.project_files_here(machine, project));
        files.extend(managed_files(support.client, machine));
    }
    read(files)
}

fn read(files: Vec<PathBuf>) -> impl DoubleEndedIterator<Item = (PathBuf, Value)> {
    files.into_iter().filter_map(|file| settings::read(&file).ok().map(|value| (file, value)))
}

/// The administrator's settings files. `SKILLSPEC_SYSTEM_ROOT` names a folder to look for them in,
/// in place of the top of the file system.
fn managed_files(client: Harness, machine: &Machine) -> Vec<PathBuf> {
    let (linux, others, name) = match client {
        Harness::Claude => ("claude-code", "ClaudeCode", "managed-settings.json"),
        Harness::Copilot => ("github-copilot", "GitHubCopilot", "managed-settings.json"),
        Harness::Gemini => match machine.var("GEMINI_CLI_SYSTEM_SETTINGS_PATH") {
            Some(file) => return vec![file.into()],
            None => ("gemini-cli", "GeminiCli", "settings.json"),
        },
        Harness::Codex => ("codex", "", "requirements.toml"),
        _ => return Vec::new(),
    };
    let folder = match (std::env::consts::OS, client) {
        ("windows", Harness::Gemini) => format!("ProgramData/{linux}"),
        ("windows", Harness::Codex) => "ProgramData/OpenAI/Codex".to_owned(),
        ("windows", _) => format!("Program Files/{others}"),
        ("macos", _) if client != Harness::Codex => format!("Library/Application Support/{others}"),
        _ => format!("etc/{linux}"),
    };
    let top = if cfg!(windows) { "C:/" } else { "/" };
    let folder = Path::new(machine.var("SKILLSPEC_SYSTEM_ROOT").unwrap_or(top)).join(folder);
    let mut additions = disk::children(&folder.join("managed-settings.d"));
    additions.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    [vec![folder.join(name)], additions].concat()
}
