//! Plans the smallest change that makes one client's listing fit.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;
use skillspec_harness::{Entry, Harness, View, is_facade};
use skillspec_parser::files::sha256;
use skillspec_parser::text::Lexicon;

use super::candidate::{Candidate, CandidateReader};
use super::domains::Wording;
use super::draft::{Draft, Effects, ScopedChange};
use super::facade::FacadeNamer;
use super::layout::{EntryCost, FacadeGroup, Layout, LayoutItem, LayoutPlanner};
use super::limit::ListingLimit;
use super::meter::{self, Meter};
use super::notes::notes;
use super::{Inputs, Placement, Plan, Size, TierTotal};
use crate::state::{SeenSkill, Snapshot};
use crate::{Request, Tier};

pub(super) struct ClientPlan {
    pub(super) plan: Plan,
    pub(super) changes: Vec<ScopedChange>,
    /// The snapshot of the user's skills, and that of the project's.
    pub(super) snapshots: [Snapshot; 2],
}

pub(super) fn plan(inputs: &Inputs, view: &View, harness: Harness, asked: Request) -> ClientPlan {
    let request = inputs.policy.complete(asked);
    let mut inventory = harness.inventory_in(view);
    inventory.limits.context_window =
        request.context_window.unwrap_or(inventory.limits.context_window);
    let inventory = &inventory;
    let limit = ListingLimit::new(view, inventory, request.budget);
    let meter = &limit.widest;
    let wording = &Wording::new(inputs.policy, &inputs.state.machine, harness);
    let (candidates, lexicon) =
        CandidateReader { inputs, wording, view, inventory, meter, request }.read();
    let namer = FacadeNamer {
        machine: &inputs.state.machine,
        wording,
        program: inputs.program,
        has_user_skills: candidates.iter().any(|candidate| !candidate.item.group.in_project),
        inventory,
    };
    let mut draft = Draft::new(Layout::untouched(candidates.len()), &candidates, &lexicon, &namer);
    let before = limit.actual.size(&draft.listing());
    let (mut after, mut widening) = (before, None);
    if inventory.limits.enabled && !limit.actual.fits(before) {
        (draft, after) = search(draft, &candidates, &lexicon, &namer, meter, request.hot);
        widening = limit.change_for(&draft.listing());
    }
    let Effects { mut changes, facades, mut skills } = draft.effects(view, &namer, &candidates);
    let notes = notes(inventory, inputs.policy, &candidates, &draft.layout, widening.is_some());
    let room_chars = if widening.is_some() { meter.room() } else { limit.actual.room() };
    changes.extend(widening.map(|change| (false, change)));
    let snapshots = [false, true].map(|in_project| {
        let owner = inputs.state.owner(harness, in_project);
        let (skills, plugins) = seen(&candidates, &skills, in_project);
        Snapshot { owner, request: asked, skills, plugins }
    });
    let tiers = totals(meter, &candidates, &draft, &skills);
    let mut is_other_facade = candidates.iter().map(|one| is_facade(&one.skill.skill));
    skills.retain(|_| is_other_facade.next() == Some(false));
    let is_shortened = |skill: &Placement| skill.tier == Tier::Hot && skill.description.is_some();
    let plan = Plan {
        stage: draft.layout.stage,
        fits: meter.fits(after) || !inventory.limits.enabled,
        needs: meter::needs(after),
        share: skills.iter().any(is_shortened).then(|| draft.layout.share()),
        problems: inventory.problems.clone(),
        harness,
        request,
        room_chars,
        before,
        after,
        tiers,
        facades,
        notes,
        skills,
    };
    ClientPlan { plan, changes, snapshots }
}

/// Finds a layout that fits. The costs of entries are only estimates, so the allowance shrinks step
/// by step until the model of the client's listing confirms the fit.
fn search<'a>(
    untouched: Draft<'a>,
    candidates: &[Candidate<'a>],
    lexicon: &Lexicon,
    namer: &FacadeNamer,
    meter: &Meter,
    hot: Option<usize>,
) -> (Draft<'a>, Size) {
    let items: Vec<LayoutItem> =
        candidates.iter().map(|candidate| candidate.item.clone()).collect();
    let mut weights: BTreeMap<FacadeGroup, EntryCost> = BTreeMap::new();
    for group in
        items.iter().flat_map(|item| [item.group, FacadeGroup { domain: None, ..item.group }])
    {
        weights.entry(group).or_insert_with(|| meter.weigh(&namer.entry(group)));
    }
    let planner = LayoutPlanner { items: &items, facade: &|group| weights[&group], hot };
    let (mut draft, mut allowance) = (untouched, meter.allowance());
    let mut smallest = false;
    loop {
        let size = meter.size(&draft.listing());
        if smallest || meter.fits(size) {
            return (draft, size);
        }
        let layout = planner.arrange(allowance);
        smallest = planner.cost(&layout, layout.cap) > allowance || allowance == 0;
        draft = Draft::new(layout, candidates, lexicon, namer);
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
        let members = || {
            (0..skills.len())
                .filter(|&at| skills[at].tier == tier && !is_facade(&candidates[at].skill.skill))
        };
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
) -> (BTreeMap<String, SeenSkill>, BTreeMap<String, PathBuf>) {
    let own = |candidate: &Candidate| {
        candidate.item.group.in_project == in_project && !is_facade(&candidate.skill.skill)
    };
    let see = |(candidate, placed): (&Candidate, &Placement)| {
        let sha256 = sha256(candidate.skill.skill.source().text().as_bytes());
        (candidate.key.clone(), SeenSkill { sha256, tier: placed.tier, since: candidate.since })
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
