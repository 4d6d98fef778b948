//! What a client adds to every session besides the skill listing: the output of its session-start
//! hooks, and the descriptions of its subagents. No command is run to find out.

mod estimate;
mod recorded;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use skillspec_parser::commands::PROGRAM;

use crate::disk::children;
use crate::hooks::Support;
use crate::{Harness, Machine, Scope, View};

/// A subagent that the client describes to its model.
#[derive(Debug)]
pub struct Agent {
    /// The name under which it is listed.
    pub name: String,
    /// The file that defines it.
    pub path: PathBuf,
    /// The plugin that it came with.
    pub plugin: Option<String>,
    /// Its text in the list of subagents.
    pub entry: String,
}

/// A hook that runs when a new session starts.
#[derive(Debug)]
pub struct StartHook {
    /// Its command line, as it is configured.
    pub command: String,
    /// The file that configures it.
    pub path: PathBuf,
    /// The plugin that it came with.
    pub plugin: Option<String>,
    /// The text that it adds to the session and how that is known; `None` if it is not known.
    pub output: Option<(String, Basis)>,
}

/// How the output of a hook is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// The transcript of a recent session shows it.
    Transcript,
    /// It is estimated from the text that the command echoes, or the documents that it names.
    Files,
}

/// A table of hooks by event, and where it comes from.
pub(crate) struct HookTable {
    pub(crate) file: PathBuf,
    pub(crate) events: Value,
    /// The name and folder of the plugin that it came with.
    pub(crate) plugin: Option<(String, PathBuf)>,
}

impl HookTable {
    pub(crate) fn in_settings(view: &View, file: PathBuf) -> Self {
        Self { events: view.settings(&file)["hooks"].clone(), file, plugin: None }
    }

    /// The commands that run for a new session, without skillspec's own.
    fn start_commands(&self) -> impl Iterator<Item = &str> {
        let list = |value| Value::as_array(value).into_iter().flatten();
        let is_for_new = |group: &&Value| {
            let matcher = group["matcher"].as_str().unwrap_or_default();
            matcher.is_empty() || matcher.contains('*') || matcher.contains("startup")
        };
        let groups =
            ["SessionStart", "sessionStart"].into_iter().flat_map(move |e| list(&self.events[e]));
        // Some clients have no groups, and list the handlers themselves.
        let handlers =
            groups.filter(is_for_new).flat_map(move |group| list(&group["hooks"]).chain([group]));
        let commands = handlers.filter_map(|one| one["command"].as_str().or(one["bash"].as_str()));
        commands.filter(|command| !(command.contains(PROGRAM) && command.contains(" hook run")))
    }
}

/// The hooks in the user's and the project's hook files. Those of a folder named `hooks` are all read.
fn hook_tables(harness: Harness, view: &View) -> Vec<HookTable> {
    let project = harness.project(view.machine).unwrap_or(&view.machine.cwd);
    let file = |scope| Support::of(harness)?.file(scope, view.machine, project);
    let with_siblings = |file: PathBuf| match file.parent().filter(|f| f.ends_with("hooks")) {
        Some(folder) => children(folder),
        None => vec![file],
    };
    let mut files: Vec<_> = [Scope::User, Scope::Project]
        .into_iter()
        .filter_map(file)
        .flat_map(with_siblings)
        .collect();
    files.dedup();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.into_iter().map(|file| HookTable::in_settings(view, file)).collect()
}

/// The subagents that `harness` lists here, besides its own.
pub fn agents(harness: Harness, machine: &Machine) -> Vec<Agent> {
    harness.client().agents(&View::new(machine))
}

/// The hooks that `harness` runs when a session starts here.
pub fn hooks(harness: Harness, machine: &Machine) -> Vec<StartHook> {
    let tables = harness
        .client()
        .hook_tables(&View::new(machine))
        .unwrap_or_else(|| hook_tables(harness, &View::new(machine)));
    let mut found: Vec<(&HookTable, &str)> = Vec::new();
    for table in &tables {
        for command in table.start_commands() {
            // A client runs a command once, however many of its settings files have it.
            let is_repeat = found.iter().any(|(t, c)| *c == command && t.plugin == table.plugin);
            found.extend((!is_repeat).then_some((table, command)));
        }
    }
    let mut recorded =
        recorded::outputs(harness, machine, found.iter().map(|(_, command)| *command));
    let hook = |(table, command): (&HookTable, &str)| {
        let (plugin, folder) = table.plugin.clone().unzip();
        let seen =
            recorded.get_mut(command).and_then(Vec::pop).map(|text| (text, Basis::Transcript));
        let guessed = || {
            let text = estimate::output(machine, folder.as_deref(), command)?;
            Some((
                if harness == Harness::Claude { estimate::as_sent(&text) } else { text },
                Basis::Files,
            ))
        };
        let output = seen.or_else(guessed);
        StartHook { command: command.to_owned(), path: table.file.clone(), plugin, output }
    };
    found.into_iter().map(hook).collect()
}
