//! Where each client keeps its hooks, and in what shape.

use std::path::{Path, PathBuf};

use super::{local, plugin};
use crate::{Harness, Machine, Scope, disk};

/// The clients whose hook protocol skillspec supports.
pub const CLIENTS: &[Harness] = &[
    Harness::Claude,
    Harness::Codex,
    Harness::Gemini,
    Harness::Cursor,
    Harness::Copilot,
    Harness::OpenCode,
    Harness::Windsurf,
    Harness::Amp,
];

/// The form of the file that makes a client run the hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    /// Settings in which each event's list holds groups of handlers, under a `hooks` key.
    Grouped,
    /// Settings in which each event's list holds the handlers themselves.
    Flat,
    /// The same, beside `"version": 1`.
    Versioned,
    /// A JavaScript plugin with this source.
    Plugin(&'static str),
}

/// One client's hook support: its events, its settings files and their format.
#[derive(Debug)]
pub struct Support {
    /// The client that this describes.
    pub client: Harness,
    /// The protocol was recorded from the real client, and not only taken from its documentation.
    pub tried: bool,
    /// A sentence that tells the user when a newly installed hook begins to work.
    pub takes_effect: &'static str,
    /// The client puts the session's id in the environment of all its shell commands, its
    /// subagents' included.
    pub names_session: bool,
    /// The client's names for the events to install the hook for. A plugin names its own.
    pub(super) events: &'static [&'static str],
    pub(super) format: Format,
    project_file: &'static str,
    user_file: &'static str,
    /// Other files that can switch hooks off, in the project and in the client's own folder.
    project_switches: &'static [&'static str],
    user_switches: &'static [&'static str],
}

#[rustfmt::skip]
static SUPPORT: [Support; 8] = [
    Support {
        client: Harness::Claude,
        tried: true,
        takes_effect: "Running sessions pick it up within a few seconds.",
        names_session: true,
        events: &["PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit", "UserPromptExpansion", "Stop"],
        format: Format::Grouped,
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
        format: Format::Grouped,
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
        format: Format::Grouped,
        project_file: ".gemini/settings.json",
        user_file: "settings.json",
        project_switches: &[],
        user_switches: &["trustedFolders.json"],
    },
    Support {
        client: Harness::Cursor,
        tried: false,
        takes_effect: "It starts with the next session.",
        names_session: false,
        events: &["preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "beforeSubmitPrompt", "preCompact", "stop"],
        format: Format::Versioned,
        project_file: ".cursor/hooks.json",
        user_file: "hooks.json",
        project_switches: &[],
        user_switches: &[],
    },
    Support {
        client: Harness::Copilot,
        tried: true,
        takes_effect: "It starts with the next session. The CLI skips a project's hooks until you trust the folder.",
        names_session: false,
        // In this spelling, Copilot's payloads name their event.
        events: &["PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit", "PreCompact", "Stop"],
        format: Format::Versioned,
        project_file: ".github/hooks/skillspec.json",
        user_file: "hooks/skillspec.json",
        project_switches: &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
        user_switches: &["settings.json", "config.json"],
    },
    Support {
        client: Harness::OpenCode,
        tried: true,
        takes_effect: "It starts when OpenCode is next started.",
        names_session: true,
        events: &[],
        format: Format::Plugin(plugin::OPENCODE),
        project_file: ".opencode/plugins/skillspec.js",
        user_file: "plugins/skillspec.js",
        project_switches: &[],
        user_switches: &[],
    },
    Support {
        client: Harness::Windsurf,
        tried: false,
        takes_effect: "It starts with the next session.",
        names_session: false,
        events: &[
            "pre_run_command", "pre_read_code", "pre_write_code", "pre_mcp_tool_use", "pre_user_prompt",
            "post_run_command", "post_read_code", "post_write_code", "post_mcp_tool_use",
        ],
        format: Format::Flat,
        project_file: ".windsurf/hooks.json",
        user_file: "hooks.json",
        project_switches: &[],
        user_switches: &[],
    },
    Support {
        client: Harness::Amp,
        tried: false,
        takes_effect: "It starts when Amp is next started, or after `plugins: reload`.",
        names_session: false,
        events: &[],
        format: Format::Plugin(plugin::AMP),
        project_file: ".amp/plugins/skillspec.ts",
        user_file: "plugins/skillspec.ts",
        project_switches: &[],
        user_switches: &[],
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

    /// Whether the hook must deny a call by printing its answer to standard error and exiting with
    /// code 2. Other clients read the answer from standard output.
    pub fn denies_by_exit_code(&self) -> bool {
        self.client == Harness::Windsurf
    }

    /// Whether the client reads project settings only from the folder that it was started in.
    pub(super) fn ignores_parent_folders(&self) -> bool {
        matches!(self.client, Harness::Claude | Harness::Gemini)
    }

    /// The project's file of hooks and its other settings in `folder`.
    fn files_in(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let names = [self.project_file].into_iter().chain(self.project_switches.iter().copied());
        names.map(|name| folder.join(name))
    }

    /// The project's settings for a session that starts in the working directory, in increasing
    /// order of precedence.
    pub(super) fn project_files_here(&self, machine: &Machine, project: &Path) -> Vec<PathBuf> {
        let in_subfolder = self.ignores_parent_folders() && machine.cwd.starts_with(project);
        let mut files: Vec<_> =
            self.files_in(if in_subfolder { &machine.cwd } else { project }).collect();
        files.extend(self.repository_file(machine, project).filter(|file| !files.contains(file)));
        files
    }

    /// The settings that apply in every folder of the repository, where the project's own do not.
    pub(super) fn repository_file(&self, machine: &Machine, project: &Path) -> Option<PathBuf> {
        (self.client == Harness::Claude).then(|| local::settings_file(machine, project))?
    }

    /// The file that needs the hook as well as the project's own, for the sake of sessions that
    /// start in a subfolder.
    pub(super) fn subfolder_file(&self, machine: &Machine, project: &Path) -> Option<PathBuf> {
        self.repository_file(machine, project).or_else(|| {
            let here = self.ignores_parent_folders() && machine.cwd != project;
            here.then(|| machine.cwd.join(self.project_file))
        })
    }

    /// The project's files that may hold the hook. The first is [`Self::file`].
    pub(super) fn project_hook_files(&self, machine: &Machine, project: &Path) -> Vec<PathBuf> {
        let mut files = vec![project.join(self.project_file)];
        if self.ignores_parent_folders() {
            files.extend(self.project_files_here(machine, project));
            files.dedup();
        }
        files
    }

    /// The user's file of hooks and other settings.
    pub(super) fn user_files(&self, machine: &Machine) -> impl Iterator<Item = PathBuf> {
        let folder = self.client.config_dir(machine);
        let names = [self.user_file].into_iter().chain(self.user_switches.iter().copied());
        names.filter_map(move |name| Some(folder.as_ref()?.join(name)))
    }
}

/// The files in which an agent could change or switch off any client's hooks. One that is reached
/// through a link is also listed under its real path.
pub fn guarded_files(machine: &Machine, project: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for support in &SUPPORT {
        files.extend(support.user_files(machine).chain(support.files_in(project)));
        files.extend(support.project_files_here(machine, project));
    }
    files.sort();
    files.dedup();
    // This runs for each call during a run. Most of the folders do not exist, so each is resolved
    // once, and only the files of the others are looked at.
    let mut real = Vec::new();
    for group in files.chunk_by(|a, b| a.parent() == b.parent()) {
        let Some(folder) = group[0].parent().filter(|folder| folder.is_dir()) else { continue };
        let folder = disk::resolve(folder);
        let in_folder = group.iter().filter_map(|file| Some(folder.join(file.file_name()?)));
        real.extend(
            in_folder.map(|file| if file.is_symlink() { disk::resolve(&file) } else { file }),
        );
    }
    real.retain(|file| !files.contains(file));
    files.extend(real);
    files
}

/// The folder that the client was opened in, for clients that put it in a hook's environment.
pub fn project_folder(machine: &Machine) -> Option<&Path> {
    let names = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR"];
    names.into_iter().find_map(|name| machine.var(name)).map(Path::new)
}
