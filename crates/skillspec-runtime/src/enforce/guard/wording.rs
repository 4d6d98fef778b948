//! What a guard says to the agent.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use skillspec_contract::v2::Quote;
use skillspec_parser::commands::{STOP_PROMPT, VALIDATE};
use skillspec_parser::files;
use skillspec_parser::text::{join, one_line, truncate};

use super::GuardSession;
use crate::state::NeedSlot;
use crate::{Error, Run, Test};

const MAX_QUOTE_CHARS: usize = 400;

/// The cycle and the gate of each guard run, by id.
pub(in crate::enforce) type Positions = BTreeMap<String, (u32, usize)>;

pub(in crate::enforce) fn positions(runs: &[Run]) -> Positions {
    let guards = runs.iter().filter(|run| run.state().is_guard());
    guards.map(|run| (run.id().to_owned(), (run.state().cycle(), run.state().gate()))).collect()
}

impl GuardSession {
    /// Queues a line for each run that is in another phase than it was `before`.
    pub(in crate::enforce) fn tell_of_phases(&mut self, before: &Positions, runs: &[Run]) {
        let now = positions(runs);
        let has_moved =
            |run: &&Run| before.get(run.id()).is_some_and(|then| now.get(run.id()) != Some(then));
        runs.iter().filter(has_moved).for_each(|run| self.tell_phase(run));
    }

    /// Queues a line on where the run stands, if it has more than one phase.
    pub(in crate::enforce) fn tell_phase(&mut self, run: &Run) {
        if let Some(phase) = phase(run) {
            self.for_agent
                .insert(run.id().to_owned(), format!("skillspec: {} is now in {phase}", name(run)));
        }
    }
}

pub(super) fn path(file: &Path, root: &Path) -> String {
    files::slashed(file.strip_prefix(root).unwrap_or(file))
}

fn name(run: &Run) -> String {
    format!("`{}`", one_line(&run.guard_name()))
}

/// The one line that says that a skill's guard holds.
pub(super) fn opened(run: &Run) -> String {
    let phase = phase(run).map(|phase| format!(" It is in {phase}")).unwrap_or_default();
    format!(
        "skillspec now enforces the rules of {}; you need not run any skillspec command.{phase}",
        name(run)
    )
}

pub(super) fn not_opened(file: &str, error: &Error) -> String {
    let hint = match error {
        Error::Contract(_) => format!(" `{VALIDATE} {file}` shows what is wrong."),
        _ => String::new(),
    };
    format!(
        "skillspec is not enforcing {file}: {}.{hint}",
        one_line(&error.to_string()).trim_end_matches('.')
    )
}

/// The current phase and what it waits for, unless it is the only one.
fn phase(run: &Run) -> Option<String> {
    let state = run.state();
    let id = state.phase().filter(|_| state.standings().len() > 1)?;
    let about = run.brief().ok().and_then(|brief| brief.phase(Some(id))?.description.clone());
    let about = about
        .map(|text| format!(" ({})", one_line(&text).trim_end_matches('.')))
        .unwrap_or_default();
    Some(format!(
        "phase `{id}`{about}{}.",
        awaited(run).map(|needs| format!(": {needs}")).unwrap_or_default()
    ))
}

/// What the current phase waits for, as clauses.
pub(in crate::enforce) fn awaited(run: &Run) -> Option<String> {
    let needs = run.state().awaited(run.state().gate()).map(|slot| demand(run, slot));
    Some(join(needs, ", and ")).filter(|needs| !needs.is_empty())
}

/// What must happen for a need to be met, as a clause.
pub(in crate::enforce) fn demand(run: &Run, slot: NeedSlot) -> String {
    let (state, need) = (run.state(), run.state().need(slot));
    one_line(&match &need.test {
        Test::Changed(glob) => format!("a file in `{}` must change", truncate(glob, 80, "…")),
        _ => state.demand(need).replace("must exit 0", "must pass"),
    })
}

/// `AGENTS.md:12: “Never push.”`
pub(in crate::enforce) fn cited(quote: &Quote) -> String {
    let text = truncate(&one_line(&quote.text), MAX_QUOTE_CHARS, "…");
    format!("{}:{}: “{text}”", one_line(&quote.file), quote.line)
}

/// A line for each need that the agent owes.
pub(super) fn due(run: &Run) -> Vec<String> {
    let state = run.state();
    let line = |slot: NeedSlot| {
        let (id, mut line) = (&state.need(slot).id, format!("- {}", demand(run, slot)));
        if state.need(slot).test.command().is_some() && !state.added_to(state.need(slot)).fails {
            line += ", in full and from the project root";
        }
        let _ = match (
            state.proof_at(slot),
            state.withdrawn(state.outline().phase_id(slot.gate), id),
        ) {
            (Some(_), _) => write!(line, "; its last run failed"),
            (None, Some(why)) => write!(line, "; {}", one_line(why)),
            _ => Ok(()),
        };
        let source = run
            .quote(id)
            .map_or_else(|| format!("{} requires it", name(run)), |quote| cited(&quote));
        format!("{line} ({source})")
    };
    state.due().into_iter().map(line).collect()
}

pub(super) fn reminder(due: impl IntoIterator<Item = String>) -> String {
    format!(
        "skillspec: before you finish,\n{}\nIf that cannot be done now, tell the user why, and stop.",
        join(due, "\n")
    )
}

pub(in crate::enforce) fn way_out() -> String {
    format!("The user can lift these rules with the prompt `{STOP_PROMPT}`.")
}
