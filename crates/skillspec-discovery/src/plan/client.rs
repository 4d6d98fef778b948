//! One client's plan: the least that makes its listing fit.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;
use skillspec_harness::{Entry, Harness, View, is_facade};
use skillspec_parser::files::sha256;

use super::candidate::{Candidate, Reader};
use super::draft::{Draft, Outcome, Scoped};
use super::facade::Namer;
use super::layout::{Arranger, Group, Item, Layout, Weight};
use super::meter::{self, CHARS_PER_TOKEN, Meter};
use super::notes::notes;
use super::{Inputs, Placement, Plan, Size, Tier, TierTotal};
use crate::state::{Seen, Snapshot};
use crate::{Lexicon, Request};

pub(super) struct Planned {
    pub(super) plan: Plan,
    pub(super) changes: Vec<Scoped>,
    /// The user's and the project's.
    pub(super) snapshots: [Snapshot; 2],
}

pub(super) fn plan(inputs: &Inputs, view: &View, harness: Harness, asked: Request) -> Planned {
    let request = inputs.policy.complete(asked);
    let mut inventory = harness.inventory_in(view);
    inventory.limits.context_window =
        request.context_window.unwrap_or(inventory.limits.context_window);
    let inventory = &inventory;
    let actual = Meter { limits: inventory.limits.clone(), budget: request.budget };
    // A budget that the user names is theirs to spend, also where the client would leave less.
    let room_for = |chars: usize| request.budget.and_then(|_| inventory.make_room(view, chars));
    let raised = room_for(request.budget.unwrap_or(0).saturating_mul(CHARS_PER_TOKEN));
    let limits = raised.map_or_else(|| actual.limits.clone(), |(_, limits)| limits);
    let meter = Meter { limits, ..actual };
    let (candidates, lexicon) = Reader { inputs, view, inventory, meter: &meter, request }.read();
    let namer = Namer {
        machine: &inputs.state.machine,
        taxonomy: &inputs.taxonomy,
        has_user_skills: candidates.iter().any(|candidate| !candidate.item.group.in_project),
        inventory,
    };
    let mut draft = Draft::new(Layout::untouched(candidates.len()), &candidates, &lexicon, &namer);
    let before = actual.size(&draft.listing());
    let mut after = before;
    if inventory.limits.enabled && !actual.fits(before) {
        (draft, after) = search(draft, &candidates, &lexicon, &namer, &meter, request.hot);
    }
    let Outcome { mut changes, facades, skills } = draft.outcome(view, inventory, &candidates);
    let mut notes = notes(harness, &candidates, &draft.layout);
    let demand = draft.listing().iter().map(|entry| actual.weigh(entry).whole).sum();
    if let Some((change, _)) = room_for(demand).filter(|_| !actual.fits(before)) {
        changes.push((false, change));
        notes.push("The listing's share of the window is raised, so that this budget also holds on the client's smallest models.".to_owned());
    }
    if !inventory.limits.enabled {
        notes.push(format!("{}'s settings turn its listing off.", harness.label()));
    }
    let shortened =
        skills.iter().any(|skill| skill.tier == Tier::Hot && skill.description.is_some());
    let plan = Plan {
        harness,
        request,
        room_chars: meter.room(),
        stage: draft.layout.stage,
        fits: meter.fits(after) || !inventory.limits.enabled,
        needs: meter::needs(after),
        share: shortened.then(|| draft.layout.share()),
        tiers: totals(&meter, &candidates, &draft, &skills),
        problems: inventory.problems.clone(),
        before,
        after,
        facades,
        notes,
        skills,
    };
    let snapshots = [false, true].map(|in_project| {
        let owner = inputs.state.owner(harness, in_project);
        let (skills, plugins) = seen(&candidates, &plan.skills, in_project);
        Snapshot { owner, request: asked, skills, plugins }
    });
    Planned { plan, changes, snapshots }
}

/// Weights are close but not exact, so the allowance shrinks until the client's own model of its
/// listing agrees.
fn search<'a>(
    untouched: Draft<'a>,
    candidates: &[Candidate<'a>],
    lexicon: &Lexicon,
    namer: &Namer,
    meter: &Meter,
    hot: Option<usize>,
) -> (Draft<'a>, Size) {
    let items: Vec<Item> = candidates.iter().map(|candidate| candidate.item.clone()).collect();
    let mut weights: BTreeMap<Group, Weight> = BTreeMap::new();
    for group in items.iter().flat_map(|item| [item.group, Group { domain: None, ..item.group }]) {
        weights.entry(group).or_insert_with(|| meter.weigh(&namer.entry(group)));
    }
    let arranger = Arranger { items: &items, facade: &|group| weights[&group], hot };
    let (mut draft, mut allowance) = (untouched, meter.allowance());
    let mut smallest = false;
    loop {
        let size = meter.size(&draft.listing());
        if smallest || meter.fits(size) {
            return (draft, size);
        }
        draft = Draft::new(arranger.arrange(allowance), candidates, lexicon, namer);
        smallest = arranger.cost(&draft.layout, draft.layout.cap) > allowance || allowance == 0;
        allowance = allowance.saturating_sub(allowance / 40 + 1);
    }
}

fn totals(
    meter: &Meter,
    candidates: &[Candidate],
    draft: &Draft,
    skills: &[Placement],
) -> Vec<TierTotal> {
    let tokens = |entries: &mut dyn Iterator<Item = &Entry>| entries.map(|e| meter.tokens(e)).sum();
    let total = |tier| {
        let members = || (0..skills.len()).filter(|&at| skills[at].tier == tier);
        let facades = draft.facades.iter().filter(|_| tier == Tier::Warm);
        TierTotal {
            tier,
            skills: members().count(),
            tokens_before: tokens(&mut members().map(|at| &candidates[at].entry)),
            tokens_after: tokens(&mut members().flat_map(|at| &draft.entries[at]).chain(facades)),
        }
    };
    let tiers = [Tier::Hot, Tier::Named, Tier::Warm, Tier::Cold, Tier::Manual];
    tiers.into_iter().map(total).filter(|total| total.skills + total.tokens_after > 0).collect()
}

fn seen(
    candidates: &[Candidate],
    skills: &[Placement],
    in_project: bool,
) -> (BTreeMap<String, Seen>, BTreeMap<String, PathBuf>) {
    let own = |candidate: &Candidate| {
        candidate.item.group.in_project == in_project && !is_facade(&candidate.skill.skill)
    };
    let see = |(candidate, placed): (&Candidate, &Placement)| {
        let sha256 = sha256(candidate.skill.skill.source().text().as_bytes());
        (candidate.key.clone(), Seen { sha256, tier: placed.tier, since: candidate.since })
    };
    let plugin = |c: &Candidate| Some((c.skill.plugin.clone()?, c.skill.root.clone()));
    (
        candidates
            .par_iter()
            .zip(skills)
            .filter(|(candidate, _)| own(candidate))
            .map(see)
            .collect(),
        candidates.iter().filter(|candidate| own(candidate)).filter_map(plugin).collect(),
    )
}
