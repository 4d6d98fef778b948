//! What an agent may do with skillspec's own commands, whatever the contract says.

use skillspec_parser::commands::{self, Permission};

use super::reach::ShellCommand;
use super::run_pattern::Pattern;
use super::verdict::quoted;
use super::{Cause, Ground, Match};

/// Whether `run` is one of skillspec's own commands that no contract can restrict.
pub(super) fn passes_any_contract(run: &ShellCommand) -> bool {
    run.call.name() == Some(commands::PROGRAM)
        && run
            .call
            .operands
            .first()
            .is_none_or(|first| first.word.literal().is_some_and(commands::passes_any_contract))
}

/// The objection to a skillspec command that would lift the policy, or that is not for agents.
pub(super) fn objection_to_own_command(run: &ShellCommand) -> Option<Cause> {
    let ours = match run.call.name() {
        Some(name) => name == commands::PROGRAM && !run.call.has("-h --help --dry-run"),
        // A computed program name may turn out to be ours.
        None => run.call.subcommand().is_some_and(|name| {
            let mut guarded = [Permission::AskUser, Permission::NotForAgents]
                .into_iter()
                .flat_map(commands::with_permission);
            guarded.any(|command| command.words.split(' ').next() == Some(name))
        }),
    };
    let best = |permission| {
        let patterns =
            commands::with_permission(permission).filter_map(|c| Pattern::new(&c.to_string()));
        Match::best(patterns.map(|pattern| pattern.matches(&run.call)))
    };
    // The words after `progress check --` are another command's, which is judged by itself.
    let verb = run.call.operands.get(1).and_then(|verb| verb.word.literal());
    let is_check = run.wrapper && verb == commands::CHECK.words.split(' ').nth(1);
    if !ours || is_check {
        return None;
    }
    let ground = match (best(Permission::NotForAgents), best(Permission::AskUser)) {
        (Match::Yes, _) => Ground::NotForAgents,
        (Match::No, Match::No) => return None,
        _ => Ground::LiftsPolicy,
    };
    Some(Cause::new(ground, quoted(&run.text)))
}
