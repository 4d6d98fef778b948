//! What a guard run is not asked for. Its agent makes no claims, and owes only what its changes call for.

use skillspec_parser::text::series;
use skillspec_runtime::{Standing, State};

use crate::{Kind, Obligation, Status};

/// Leaves out the obligations that the run does not owe, and says which checks those are.
pub(crate) fn keep_owed(state: &State, obligations: &mut Vec<Obligation>, notes: &mut Vec<String>) {
    let outline = state.outline();
    let mut spared = Vec::new();
    obligations.retain_mut(|one| match one.kind {
        Kind::Forbid => true,
        Kind::Route => false,
        // A phase that is open has its requirements to speak for it.
        Kind::Phase => {
            let mut phases = outline.phases.iter().zip(state.standings());
            phases.any(|(phase, standing)| phase.id == one.id && *standing == Standing::Closed)
                && one.status == Status::Pass
        }
        Kind::Elicitation => {
            one.message = "a guard asks no questions".to_owned();
            state.has_changes()
        }
        _ if one.status == Status::Pass => true,
        _ if !state.owes(one.phase.as_deref(), &one.id) => {
            spared.push(format!("`{}`", one.id));
            false
        }
        _ => {
            let phase = outline.phases.iter().find(|phase| Some(&phase.id) == one.phase.as_ref());
            let mut needs = phase.map_or(&outline.closing, |phase| &phase.needs).iter();
            if needs.any(|need| need.id == one.id && !state.hook_can_see(need)) {
                one.message = "it has no check, file or call that a hook could see".to_owned();
            }
            true
        }
    });
    if !spared.is_empty() {
        notes.push(format!(
            "not owed, as the agent changed no file that they watch: {}",
            series(spared)
        ));
    }
}
