//! What hooks and subagents add to every session, in the terminal.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use skillspec_doctor::budget::{HookCost, StartupCost};
use skillspec_harness::startup::Basis;
use skillspec_parser::text::truncate;

use crate::env::Env;
use crate::output::style::DIM;
use crate::output::{count, number};
use crate::{escape, table};

const COMMAND_CHARS: usize = 60;

pub(super) fn print(env: &Env, cost: &StartupCost, shown: usize) {
    let mut agents = BTreeMap::<String, (usize, usize)>::new();
    for agent in &cost.agents {
        let folder = agent.path.parent().unwrap_or(&agent.path);
        let total = agents.entry(source(agent.plugin.as_deref(), env.show(folder))).or_default();
        *total = (total.0 + 1, total.1 + agent.tokens);
    }
    let agents =
        agents.into_iter().map(|(source, (n, tokens))| (Some(tokens), source, count(n, "agent")));
    let hook = |hook: &HookCost| {
        (hook.tokens, source(hook.plugin.as_deref(), env.show(&hook.path)), describe(hook))
    };
    let mut rows: Vec<_> = cost.hooks.iter().map(hook).chain(agents).collect();
    if rows.is_empty() {
        return;
    }
    rows.sort_by_key(|(tokens, ..)| Reverse(*tokens));
    let more = rows.len().saturating_sub(shown);
    let row = |(tokens, source, what): (Option<usize>, _, _)| {
        [tokens.map_or("?".to_owned(), number), source, what]
    };
    outln!("\n  Also in every session: about {}", count(cost.tokens, "token"));
    table::print_titled(
        "  ><<",
        DIM,
        ["tokens", "source", "what"],
        rows.into_iter().take(shown).map(row),
    );
    if more > 0 {
        outln!("  {DIM}and {more} more (--all){DIM:#}");
    }
    let unknown = cost.hooks.iter().filter(|hook| hook.tokens.is_none()).count();
    if unknown > 0 {
        outln!(
            "  Not measured: {}. skillspec runs none, and found no record of the output.",
            count(unknown, "hook")
        );
    }
}

fn source(plugin: Option<&str>, place: String) -> String {
    plugin.map_or(place, |name| format!("plugin {}", escape::line(name)))
}

fn describe(hook: &HookCost) -> String {
    let basis = match hook.basis {
        Some(Basis::Transcript) => "as in a past session",
        Some(_) => "estimated",
        None => "not measured",
    };
    format!("hook, {basis}: {}", escape::line(&truncate(&hook.command, COMMAND_CHARS, "…")))
}
