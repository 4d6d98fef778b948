//! The listed skills, each with what is known of it and what may be done to it.

use std::collections::HashMap;

use rayon::prelude::*;
use skillspec_harness::changes::Change;
use skillspec_harness::{
    Concealment, Entry, Installed, Inventory, Scope, View, Visibility, is_facade, needs_activation,
};
use skillspec_parser::files::slashed;
use skillspec_parser::text::Lexicon;

use super::Inputs;
use super::access::{self, Access};
use super::domains::Wording;
use super::layout::{BRIEF, EntryCost, FacadeGroup, LayoutItem, Role};
use super::meter::Meter;
use crate::Request;
use crate::history::Activity;
use crate::profile::{self, Profile};
use crate::taxonomy::Place;

pub(super) struct Candidate<'a> {
    pub(super) skill: &'a Installed,
    pub(super) entry: Entry,
    /// Identifies it among skills of the same name, and stays the same when its plugin is updated.
    pub(super) key: String,
    /// What `skillspec load` finds it by.
    pub(super) handle: String,
    pub(super) profile: Profile<'a>,
    /// The name of its product family, if it is in one.
    pub(super) family: Option<String>,
    pub(super) access: Access,
    pub(super) pinned: bool,
    pub(super) hide: Option<Concealment>,
    /// Whether editing its file, which is not allowed, would hide it from the model and still let
    /// the user invoke it.
    pub(super) editing_hides: bool,
    pub(super) by_name: Option<Change>,
    /// When a compile first saw it, in Unix seconds.
    pub(super) since: i64,
    pub(super) item: LayoutItem<'a>,
}

/// Builds the candidates for one client.
pub(super) struct CandidateReader<'a> {
    pub(super) inputs: &'a Inputs<'a>,
    pub(super) wording: &'a Wording<'a>,
    pub(super) view: &'a View<'a>,
    pub(super) inventory: &'a Inventory,
    pub(super) meter: &'a Meter,
    pub(super) request: Request,
}

impl<'a> CandidateReader<'a> {
    /// The candidates in the client's order, and the terms of their names and descriptions.
    pub(super) fn read(&self) -> (Vec<Candidate<'a>>, Lexicon) {
        let skills: Vec<&Installed> = self.inventory.listed().collect();
        let profiles: Vec<Profile> =
            skills.par_iter().map(|skill| self.wording.profile(skill)).collect();
        let lexicon = profile::lexicon(&profiles);
        let places = self.wording.place(&skills, &profiles, &lexicon);
        let access = access::of(skills.iter().map(|s| s.real.as_path()), self.request.edit_tracked);
        let mut candidates: Vec<Candidate> = (skills, profiles, places, access)
            .into_par_iter()
            .map(|(skill, profile, place, access)| self.candidate(skill, profile, place, access))
            .collect();
        self.disambiguate(&mut candidates);
        self.add_history(&mut candidates);
        (candidates, lexicon)
    }

    fn candidate(
        &self,
        skill: &'a Installed,
        profile: Profile<'a>,
        Place { domain, family }: Place<'a>,
        access: Access,
    ) -> Candidate<'a> {
        let Self { inputs, view, inventory, meter, .. } = self;
        let entry = inventory.entry(skill);
        let pinned = skill.pinned || inputs.policy.pins(&skill.id);
        let may_edit = access == Access::Editable && !is_facade(&skill.skill);
        let mut weight = meter.weigh(&entry);
        if pinned || !may_edit || inventory.describe(skill, "").is_none() {
            weight = EntryCost { chars: 0, ..weight };
        }
        let (hide, by_name) =
            (inventory.hide(view, skill, may_edit), inventory.list_by_name(view, skill));
        let named = match by_name {
            Some(_) => meter.weigh(&name_only(&entry)).whole,
            None => weight.at(BRIEF),
        };
        let role = if pinned { Role::Fixed } else { self.role(skill, hide.is_some()) };
        let group = FacadeGroup { in_project: skill.scope == Scope::Project, domain };
        Candidate {
            editing_hides: !may_edit
                && inventory
                    .hide(view, skill, true)
                    .is_some_and(|h| h.visibility == Visibility::Manual),
            key: skill.id.clone(),
            handle: skill.declared_id(),
            since: inputs.history.now,
            item: LayoutItem { role, group, weight, named, use_score: 0.0, idle: false },
            skill,
            entry,
            profile,
            family,
            access,
            pinned,
            hide,
            by_name,
        }
    }

    fn role(&self, skill: &Installed, can_hide: bool) -> Role {
        let is_manual = skill.skill.frontmatter().flag("disable-model-invocation") == Some(true);
        if skill.visibility == Visibility::NameOnly {
            Role::Fixed
        } else if skill.command {
            Role::Command
        } else if !can_hide {
            Role::Fixed
        } else if skill.refused || is_manual || is_facade(&skill.skill) {
            Role::Unwanted
        } else if !self.inputs.choices.routable(&skill.path, &skill.skill) {
            // It is turned off for another client, so the router would not find it here either.
            Role::Fixed
        } else if self.inventory.harness.activates() && needs_activation(&skill.skill) {
            Role::Native
        } else {
            Role::Free
        }
    }

    /// Identifies each skill by its folder if other skills share its name.
    fn disambiguate(&self, candidates: &mut [Candidate]) {
        let (mut ids, mut handles) = (HashMap::new(), HashMap::new());
        for skill in &self.inventory.skills {
            *ids.entry(&skill.id).or_insert(0) += usize::from(skill.is_listed());
            *handles.entry(skill.declared_id().to_lowercase()).or_insert(0) += 1;
        }
        for candidate in candidates {
            let folder = || slashed(candidate.skill.folder());
            if ids[&candidate.skill.id] > 1 {
                candidate.key = format!("{} ({})", candidate.key, folder());
            }
            if handles[&candidate.handle.to_lowercase()] > 1 {
                candidate.handle = folder();
            }
        }
    }

    /// Sets each skill's use score and whether it is idle. One that was never used counts as idle
    /// since a compile first saw it.
    fn add_history(&self, candidates: &mut [Candidate]) {
        let Inputs { state, history, policy, .. } = self.inputs;
        let snapshots: Vec<_> = state.snapshots_here(self.inventory.harness).collect();
        let records = history.by_skill();
        for candidate in candidates {
            let seen = snapshots.iter().find_map(|snapshot| snapshot.skills.get(&candidate.key));
            candidate.since = seen.map_or(history.now, |seen| seen.since);
            let skill = candidate.skill;
            let mut names = vec![skill.id.clone(), skill.declared_id(), skill.folder_id()];
            names.truncate(if skill.command { 1 } else { names.len() });
            names.sort();
            names.dedup();
            let known = names.iter().filter_map(|name| records.get(name.as_str()).copied());
            let Activity { use_score, idle_days } = known.fold(Activity::default(), Activity::plus);
            let idle_for = idle_days.unwrap_or(history.days_since(candidate.since));
            (candidate.item.use_score, candidate.item.idle) =
                (use_score, idle_for >= policy.idle_days().into());
        }
    }
}

pub(super) fn name_only(entry: &Entry) -> Entry {
    Entry { alias: None, description: None, ..entry.clone() }
}
