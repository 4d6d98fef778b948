//! The words of a denial: its reason, what the agent may do instead, and the user's way out.

use std::fmt::Write;

use skillspec_contract::boundary::{Cause, Ground};
use skillspec_parser::commands::{ABORT, RESUME, STOP_PROMPT};
use skillspec_parser::text::one_line;

use super::guard::wording;
use super::still_open;
use crate::{Run, registry};

/// Why the call is objected to, in the author's own words if the contract quotes them.
pub(super) fn reason(cause: &Cause, run: &Run) -> String {
    let quote = cause.tool.as_deref().and_then(|name| run.quote(name));
    let subject = &cause.subject;
    let mut text = match (quote.as_ref().map(wording::cited), cause.ground) {
        (Some(rule), Ground::Forbidden) => format!("{subject} breaks a rule in {rule}"),
        (Some(rule), Ground::Computed) => {
            format!("{subject} is partly unknown until it runs, and could break a rule in {rule}")
        }
        (Some(rule), _) => format!("{subject} falls under a rule in {rule}"),
        (None, _) if subject.starts_with('`') => format!("{cause}."),
        (None, _) => run.policy().unwrap_or_default().explain(cause) + ".",
    };
    if let Some(reason) = &cause.reason {
        let _ = write!(text, " Reason: {}.", reason.trim().trim_end_matches('.'));
    }
    let _ = match quote.and_then(|quote| quote.instead) {
        Some(instead) => write!(text, " Instead: {}.", one_line(&instead).trim_end_matches('.')),
        None if cause.instead.is_empty() => Ok(()),
        None => write!(text, " Allowed instead: {}.", cause.instead.join(", ")),
    };
    text
}

/// What follows the reason in a denial. It starts with a space.
pub(super) fn what_next(cause: &Cause, run: &Run) -> String {
    let lifted =
        cause.lifted_in.as_ref().map(|phase| format!(" It becomes possible in phase `{phase}`."));
    let go_on = match run.state().is_guard() {
        true => match lifted.as_ref().and_then(|_| wording::awaited(run)) {
            Some(needs) => format!("first {needs}"),
            None => "go on without it, and tell the user if it is needed".to_owned(),
        },
        false => {
            let id = if registry::has_several_open(run.root()) {
                format!(" {}", run.id())
            } else {
                String::new()
            };
            format!("go on with the current gate{}, which `{RESUME}{id}` prints", still_open(run))
        }
    };
    format!(
        "{} Do not look for another way to do it; {go_on}. {}",
        lifted.unwrap_or_default(),
        way_out(run)
    )
}

pub(super) fn way_out(run: &Run) -> String {
    if run.state().is_guard() { wording::way_out() } else { how_to_abort(run.id()) }
}

pub(super) fn how_to_abort(run: &str) -> String {
    format!(
        "The user can end the run with the prompt `{STOP_PROMPT}`, or from a terminal: `{ABORT} --run {run} --reason stop`"
    )
}
