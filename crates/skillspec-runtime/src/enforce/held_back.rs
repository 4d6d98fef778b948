//! The objections that depend on the project's files as they are now: a call that must wait for a
//! requirement, and a change of route that would leave something behind.

use skillspec_contract::boundary::{Effect, Policy};
use skillspec_parser::commands::{CHECK, CHOOSE_ROUTE, RESUME};
use skillspec_parser::text::{list_and_more, shell_quote};

use super::explain::way_out;
use super::guard::{calls, wording};
use super::objection::{ASKING, DENYING, Objection, chosen_routes};
use super::worktrees::Views;
use super::{Hook, ReportedCall, lapse, shell_line};
use crate::state::NeedSlot;
use crate::{Error, HookObservation, Run, spelled};

/// The objections of `run` to `call`. The files are recorded only if the call is one of those two.
pub(super) fn find(
    hook: &Hook,
    call: &ReportedCall,
    run: &mut Run,
    policy: &Policy,
    views: &Views,
) -> Result<Vec<Objection>, Error> {
    let waiting = requirement(hook, call, run, policy, views)?;
    Ok(waiting.into_iter().chain(route(hook, call, run, views)?).collect())
}

/// Denies a call that a requirement's `before` names, if that is not met on the current files.
fn requirement(
    hook: &Hook,
    call: &ReportedCall,
    run: &mut Run,
    policy: &Policy,
    views: &Views,
) -> Result<Option<Objection>, Error> {
    let mut waiting = run.state().setup().additions.requirements.clone();
    waiting.retain(|_, added| !added.before.is_empty());
    if waiting.is_empty() || !lapse::may_act(call) {
        return Ok(None);
    }
    for (id, added) in &waiting {
        let named = added.before.iter().find_map(|name| {
            Some((
                name,
                views.all().find_map(|(reach, place)| policy.part_that_is(name, reach, place))?,
            ))
        });
        let Some((tool, subject)) = named else { continue };
        hook.record(run, HookObservation::FilesAt(hook.cwd()))?;
        let (state, root) = (run.state(), run.latest_root());
        let slots = state.all_slots();
        let slots: Vec<_> = slots.filter(|slot| state.need(*slot).id == *id).collect();
        let checks_first = |slot: &NeedSlot| {
            calls::checks_first(hook, call, run, *slot, (tool, policy, &views.own.1))
        };
        if state.is_guard()
            && slots.iter().any(|slot| state.admit_slot(*slot).is_ok() && checks_first(slot))
        {
            continue;
        }
        // Nothing could meet such a requirement.
        if state.is_guard() && slots.iter().all(|slot| !state.hook_can_see(state.need(*slot))) {
            continue;
        }
        let changed =
            run.changed_files().and_then(Result::ok).map(|paths| run.watched(&added.watch, &paths));
        let about_to_change = run.watched(&added.watch, &views.written_paths());
        // A call that is itself the write cannot be split in two.
        let is_compound = shell_line(call).is_some() && !subject.starts_with("writing");
        let why = match (changed, about_to_change.first().filter(|_| is_compound)) {
            (_, Some(path)) => format!("the same line changes {path}"),
            _ if slots.iter().any(|slot| run.is_met_now(&root, *slot)) => continue,
            (Some(paths), _) if paths.is_empty() => continue,
            (Some(paths), _) => format!("this run has changed {}", list_and_more(&paths, 3)),
            (None, _) => "the files could not be compared".to_owned(),
        };
        let rule = run.quote(id).map(|quote| format!(" The rule is in {}", wording::cited(&quote)));
        let awaited = match slots.first().and_then(|slot| run.state().need(*slot).test.command()) {
            Some(command) => format!("`{command}` has passed"),
            None => format!("`{id}` is met"),
        };
        let reason = format!(
            "{subject} must wait until {awaited} on the current files, and {why}.{}",
            rule.unwrap_or_default()
        );
        let message = format!("{DENYING}: {reason} {} {}", way_to_meet(run, &slots), way_out(run));
        return Ok(Some(Objection {
            violates: true,
            reason: Some(reason),
            ..Objection::own(Effect::Deny, run.id(), id, message)
        }));
    }
    Ok(None)
}

/// A sentence on how to meet the need that stands in each of `slots`.
fn way_to_meet(run: &Run, slots: &[NeedSlot]) -> String {
    let state = run.state();
    let reached = slots.iter().rfind(|slot| state.admit_slot(**slot).is_ok());
    if state.is_guard() {
        let needs =
            reached.map(|slot| wording::demand(run, *slot)).or_else(|| wording::awaited(run));
        return format!(
            "First {}.",
            needs.unwrap_or_else(|| "the current phase must close".to_owned())
        );
    }
    match reached.and_then(|slot| Some((state.name_of(*slot), state.need(*slot).test.command()?))) {
        Some((name, command)) => {
            format!(
                "First run `{CHECK} {} -- {}`, as a call of its own.",
                shell_quote(&name),
                spelled(command)
            )
        }
        None => format!("Go on with the current gate, which `{RESUME}` prints."),
    }
}

/// Asks the user about a `progress route` that would lift a limit or drop proof that is owed.
fn route(
    hook: &Hook,
    call: &ReportedCall,
    run: &mut Run,
    views: &Views,
) -> Result<Option<Objection>, Error> {
    if run.state().is_guard()
        || !shell_line(call)
            .is_some_and(|line| CHOOSE_ROUTE.words.split(' ').all(|word| line.contains(word)))
    {
        return Ok(None);
    }
    let brief = run.brief()?;
    let routes = chosen_routes(&views.own.0, &brief);
    if !routes.is_empty() {
        hook.record(run, HookObservation::FilesAt(hook.cwd()))?;
    }
    let lost = routes.into_iter().find_map(|id| Some((id, run.lost_by_route(&brief, id)?)));
    Ok(lost.map(|(id, lost)| {
        let message =
            format!("{ASKING}: the agent wants to take the route `{id}`, on which {lost}.");
        Objection::own(Effect::Ask, run.id(), "lifts_policy", message)
    }))
}
