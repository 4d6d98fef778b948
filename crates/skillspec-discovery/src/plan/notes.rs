//! What a plan cannot do, and what it costs the user, in plain sentences.

use skillspec_harness::{Inventory, Visibility};
use skillspec_parser::text::list_and_more;

use super::Stage;
use super::access::Access;
use super::candidate::Candidate;
use super::layout::{EntryForm, Layout, Role};
use crate::Policy;

const EXAMPLES: usize = 3;

pub(super) fn notes(
    inventory: &Inventory,
    policy: &Policy,
    candidates: &[Candidate],
    layout: &Layout,
    widens: bool,
) -> Vec<String> {
    let (harness, client) = (inventory.harness, inventory.harness.label());
    let mut notes = Vec::new();
    let mut note = |applies: &dyn Fn(&Candidate, EntryForm) -> bool, text: &str| {
        let matching = candidates.iter().zip(&layout.forms).filter(|(c, form)| applies(c, **form));
        let names: Vec<&str> = matching.map(|(c, _)| c.skill.id.as_str()).collect();
        notes.extend(
            (!names.is_empty()).then(|| format!("{}: {text}", list_and_more(&names, EXAMPLES))),
        );
    };
    let folds = layout.stage == Stage::Facades;
    let turned_off = |c: &Candidate, form| {
        form == EntryForm::Hidden
            && c.item.role != Role::Unwanted
            && c.hide.as_ref().is_some_and(|h| h.visibility == Visibility::Off)
    };
    let stuck = |c: &Candidate, form| form == EntryForm::Listed && !c.pinned && c.hide.is_none();
    if let Some(cost) = harness.cost_of_turning_off() {
        note(&turned_off, &format!("turned off, and reached with `skillspec load`. {cost}"));
    }
    if folds {
        note(&stuck, &format!("still listed. {client} has no setting that hides such a skill."));
    }
    let held_back = |c: &Candidate, form, access| {
        let is_long = c.entry.description.as_ref().is_some_and(|d| d.len() > layout.share());
        let loses = match form {
            EntryForm::Hidden => turned_off(c, form) && c.editing_hides,
            EntryForm::Listed | EntryForm::Named => {
                is_long || folds && stuck(c, form) && c.editing_hides
            }
        };
        c.access == access && !c.pinned && loses
    };
    note(
        &|c, form| held_back(c, form, Access::Tracked),
        "tracked by git, so not edited. `--edit-tracked` allows it.",
    );
    note(&|c, form| held_back(c, form, Access::Signed), "signed, so not edited.");
    note(
        &|c, form| c.item.role == Role::Native && form == EntryForm::Hidden,
        "no room even for the name. `skillspec load` prints such a skill, but does not fork, add \
         its hooks or run its commands.",
    );
    if layout.stage != Stage::Nothing && policy.users().is_some() && policy.has_words() {
        note(
            &|c, _| !c.item.group.in_project,
            "not in this project, so its descriptions and domains do not apply. Put yours in \
             `~/.skillspec/skillspec.toml`.",
        );
    }
    let general = [
        (
            !harness.can_hide() && layout.stage != Stage::Nothing,
            "has no measured way to hide a skill, so descriptions can only be shortened",
        ),
        (
            widens,
            "gets a larger listing budget, so that nothing is cut on a model with a small window",
        ),
        (!inventory.limits.enabled, "sends no listing under its present settings"),
    ];
    let applying = general.into_iter().filter(|(applies, _)| *applies);
    notes.extend(applying.map(|(_, text)| format!("{client} {text}.")));
    notes
}
