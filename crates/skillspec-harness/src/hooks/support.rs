//! Where each client keeps its hooks, and in what shape.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Handler;
use crate::{Harness, Machine, Scope};

/// The clients whose hook protocol skillspec supports.
pub const CLIENTS: &[Harness] =
    &[Harness::Claude, Harness::Codex, Harness::Gemini, Harness::Cursor, Harness::Copilot];

const TIMEOUT_SECONDS: u32 = 30;

/// One client's hook support: its events, its settings files and their format.
#[derive(Debug)]
pub struct Support {
    /// The client that this describes.
    pub client: Harness,
    /// The protocol was recorded from the real client, and not only taken from its documentation.
    pub tried: bool,
    /// A sentence that tells the user when a newly installed hook begins to work.
    pub takes_effect: &'static str,
    /// The client puts the session's id in the environment of its shell commands.
    pub names_session: bool,
    /// The client's names for the events to install the hook for. The first is the one before a
    /// tool call.
    pub(super) events: &'static [&'static str],
    /// Each event's list holds groups of handlers, under a `hooks` key, rather than the handlers
    /// themselves.
    pub(super) grouped: bool,
    project_file: &'static str,
    user_file: &'static str,
    /// Other files that can switch hooks off, in the project and in the client's own folder.
    project_switches: &'static [&'static str],
    user_switches: &'static [&'static str],
}

#[rustfmt::skip]
static SUPPORT: [Support; 5] = [
    Support {
        client: Harness::Claude,
        tried: true,
        takes_effect: "Running sessions pick it up within a few seconds.",
        names_session: true,
        events: &["PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit", "UserPromptExpansion", "Stop"],
        grouped: true,
        project_file: ".claude/settings.json",
        user_file: "settings.json",
        project_switches: &[".claude/settings.local.json"],
        user_switches: &[],
    },
    Support {
        client: Harness::Codex,
        tried: true,
        takes_effect: "Codex skips it until you approve it with /hooks, in a project that you trust.",
        names_session: true,
        events: &["PreToolUse", "PostToolUse", "SessionStart", "UserPromptSubmit", "Stop"],
        grouped: true,
        project_file: ".codex/hooks.json",
        user_file: "hooks.json",
        project_switches: &[".codex/config.toml"],
        user_switches: &["config.toml"],
    },
    Support {
        client: Harness::Gemini,
        tried: true,
        takes_effect: "It starts with the next session.",
        names_session: false,
        events: &["BeforeTool", "AfterTool", "SessionStart", "BeforeAgent", "PreCompress", "AfterAgent"],
        grouped: true,
        project_file: ".gemini/settings.json",
        user_file: "settings.json",
        project_switches: &[],
        user_switches: &[],
    },
    Support {
        client: Harness::Cursor,
        tried: false,
        takes_effect: "It starts with the next session.",
        names_session: false,
        events: &["preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "beforeSubmitPrompt", "preCompact", "stop"],
        grouped: false,
        project_file: ".cursor/hooks.json",
        user_file: "hooks.json",
        project_switches: &[],
        user_switches: &[],
    },
    Support {
        client: Harness::Copilot,
        tried: false,
        takes_effect: "It starts with the next session.",
        names_session: false,
        // In this spelling, Copilot's payloads name their event.
        events: &["PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit", "PreCompact", "Stop"],
        grouped: false,
        project_file: ".github/hooks/skillspec.json",
        user_file: "hooks/skillspec.json",
        project_switches: &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
        user_switches: &["settings.json"],
    },
];

impl Support {
    /// `None` for a client that is not in [`CLIENTS`].
    pub fn of(client: Harness) -> Option<&'static Support> {
        SUPPORT.iter().find(|support| support.client == client)
    }

    /// The file that holds the hooks of `scope`; `None` for the user's when there is no home.
    pub fn file(&self, scope: Scope, machine: &Machine, project: &Path) -> Option<PathBuf> {
        match scope {
            Scope::Project => Some(project.join(self.project_file)),
            _ => Some(self.client.config_dir(machine)?.join(self.user_file)),
        }
    }

    /// Every file that can affect whether the client's hooks run, in increasing order of
    /// precedence.
    pub(super) fn all_files(&self, machine: &Machine, project: &Path) -> Vec<PathBuf> {
        let folder = self.client.config_dir(machine);
        let user = [self.user_file].into_iter().chain(self.user_switches.iter().copied());
        let own = [self.project_file].into_iter().chain(self.project_switches.iter().copied());
        user.filter_map(|name| Some(folder.as_ref()?.join(name)))
            .chain(own.map(|name| project.join(name)))
            .collect()
    }

    /// What goes in the list of `event`.
    pub(super) fn entry(&self, event: &str, handler: &Handler) -> Value {
        let guards = event == self.events[0] && !handler.observe;
        let bare = handler.command(self.client);
        let command = if cfg!(windows) { bare.clone() } else { self.with_fallback(&bare, guards) };
        let mut entry = match self.client {
            Harness::Gemini => {
                json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000 })
            }
            Harness::Cursor => json!({ "command": command, "timeout": TIMEOUT_SECONDS }),
            Harness::Copilot => {
                json!({ "type": "command", "bash": command, "powershell": bare, "timeoutSec": TIMEOUT_SECONDS })
            }
            _ => json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS }),
        };
        if guards && !cfg!(windows) && matches!(self.client, Harness::Claude | Harness::Codex) {
            entry["onFailure"] = "block".into();
        }
        if self.grouped { json!({ "hooks": [entry] }) } else { entry }
    }

    /// Adds shell code for the case that the binary is missing or crashes. Calls are then blocked
    /// while a run is open, and allowed otherwise, so that a colleague without skillspec can still
    /// work in a repository that has these settings.
    fn with_fallback(&self, command: &str, guards: bool) -> String {
        let project =
            if self.client == Harness::Claude { "\"${CLAUDE_PROJECT_DIR:-.}\"/" } else { "" };
        if guards {
            let way_out =
                "skillspec failed during a run. The user can lift it: rm .skillspec/open/*";
            format!(
                "{command} || ! ls {project}.skillspec/open/* >/dev/null 2>&1 || {{ echo '{way_out}' >&2; exit 2; }}"
            )
        } else {
            format!("{command} || true")
        }
    }
}

/// The files in which an agent could change or switch off any client's hooks.
pub fn guarded_files(machine: &Machine, project: &Path) -> Vec<PathBuf> {
    SUPPORT.iter().flat_map(|support| support.all_files(machine, project)).collect()
}

/// The folder that the client was opened in, for clients that put it in a hook's environment.
pub fn project_folder(machine: &Machine) -> Option<&Path> {
    let names = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR"];
    names.into_iter().find_map(|name| machine.var(name)).map(Path::new)
}
