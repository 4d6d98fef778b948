//! What every session pays besides the skill listing.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::startup::{self, Agent, Basis, StartHook};
use skillspec_harness::{Harness, Machine};
use skillspec_parser::tokens;

use super::line_tokens;

/// What one client's session-start hooks and subagents add to every session, in estimated o200k
/// tokens. None of it counts against the listing's budget.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct StartupCost {
    /// The tokens of the agents, and of the hooks whose output is known.
    pub tokens: usize,
    /// The hooks that run when a new session starts, without skillspec's own.
    pub hooks: Vec<HookCost>,
    /// The subagents of the project, the user and the plugins.
    pub agents: Vec<AgentCost>,
}

/// What one session-start hook adds.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct HookCost {
    /// Its command line, which is never run to measure it.
    pub command: String,
    /// The file that configures it.
    pub path: PathBuf,
    /// The plugin that it came with.
    pub plugin: Option<String>,
    /// The tokens of its output; null if that could not be measured.
    pub tokens: Option<usize>,
    /// Where the figure comes from.
    pub basis: Option<Basis>,
}

/// What the description of one subagent adds.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AgentCost {
    /// The name under which the client lists it.
    pub name: String,
    /// The file that defines it.
    pub path: PathBuf,
    /// The plugin that it came with.
    pub plugin: Option<String>,
    /// The tokens of its entry.
    pub tokens: usize,
}

impl StartupCost {
    /// Reads the client's hooks, subagents and recent transcripts. It runs nothing.
    pub fn of(harness: Harness, machine: &Machine) -> Self {
        let hook = |StartHook { command, path, plugin, output }| {
            let (tokens, basis) =
                output.map(|(text, basis)| (tokens::estimate(&text), basis)).unzip();
            HookCost { command, path, plugin, tokens, basis }
        };
        let agent = |Agent { name, path, plugin, entry }| AgentCost {
            name,
            path,
            plugin,
            tokens: line_tokens(&entry),
        };
        let hooks: Vec<_> = startup::hooks(harness, machine).into_iter().map(hook).collect();
        let agents: Vec<_> = startup::agents(harness, machine).into_iter().map(agent).collect();
        let known = hooks.iter().filter_map(|hook| hook.tokens);
        Self { tokens: known.chain(agents.iter().map(|agent| agent.tokens)).sum(), hooks, agents }
    }
}
