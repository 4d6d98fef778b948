//! The domain of each listed skill, under the settings that apply to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_harness::changes::{Manifest, Selection, identity};
use skillspec_harness::{Harness, Installed, Machine, Scope, View, is_facade};
use skillspec_parser::text::Lexicon;

use crate::profile::{self, Profile};
use crate::taxonomy::{OTHER, Place};
use crate::{Policy, Taxonomy};

/// The user's words for skills and domains, and the project's. A project's settings come from
/// whoever wrote the project, so their text is put only in files inside it.
pub(super) struct Wording<'a> {
    user: (&'a Policy, Taxonomy),
    project: Option<(&'a Policy, Taxonomy)>,
    /// The project, with links resolved.
    folder: Option<PathBuf>,
}

impl<'a> Wording<'a> {
    pub(super) fn new(policy: &'a Policy, machine: &Machine, harness: Harness) -> Self {
        let with_taxonomy = |policy: &'a Policy| (policy, policy.taxonomy());
        let facades = harness.own_root(machine, Scope::Project).map(|root| identity(&root));
        let folder = machine.project().map(identity);
        let folder = folder.filter(|folder| facades.is_some_and(|root| root.starts_with(folder)));
        let project = policy.users().and(folder.as_ref()).map(|_| with_taxonomy(policy));
        Self { user: with_taxonomy(policy.users().unwrap_or(policy)), project, folder }
    }

    /// The project's settings if they exist and are wanted, else the user's.
    fn choose(&self, in_project: bool) -> &(&'a Policy, Taxonomy) {
        self.project.as_ref().filter(|_| in_project).unwrap_or(&self.user)
    }

    fn is_projects(&self, skill: &Installed) -> bool {
        let is_inside = |folder: &Path| skill.real.starts_with(folder);
        skill.scope == Scope::Project && self.folder.as_deref().is_some_and(is_inside)
    }

    /// The domains of the project's facades, or of the user's.
    pub(super) fn taxonomy(&self, in_project: bool) -> &Taxonomy {
        &self.choose(in_project).1
    }

    pub(super) fn profile<'s>(&self, skill: &'s Installed) -> Profile<'s> {
        let mut profile = Profile::of(&skill.skill, &skill.loading.description);
        if let Some(own) = self.choose(self.is_projects(skill)).0.description(&skill.id) {
            profile.short.insert(0, own.to_owned());
        }
        if skill.command {
            profile.name.clone_from(&skill.id);
        }
        // Another client's facade comes and goes with that client's compile, and must not move
        // any skill.
        if is_facade(&skill.skill) { Profile::default() } else { profile }
    }

    /// Where each of `skills` belongs. `profiles` and `lexicon` are theirs.
    pub(super) fn place(
        &self,
        skills: &[&Installed],
        profiles: &[Profile],
        lexicon: &Lexicon,
    ) -> Vec<Place<'_>> {
        let mut places = self.user.1.place_all(profiles, lexicon);
        if let Some((_, taxonomy)) = self.project.as_ref().filter(|(policy, _)| policy.has_words())
        {
            for (at, place) in taxonomy.place_all(profiles, lexicon).into_iter().enumerate() {
                if self.is_projects(skills[at]) {
                    places[at] = place;
                }
            }
        }
        for (skill, place) in skills.iter().zip(&mut places) {
            if let Some(chosen) = self.choose(self.is_projects(skill)).0.domain(&skill.id) {
                *place = Place { domain: Some(chosen).filter(|name| *name != OTHER), family: None };
            }
        }
        places
    }
}

/// The domain that a compile for `harness` gives each skill that it lists, by entry file. It is
/// `None` for a skill that fits no domain.
#[doc(hidden)]
pub fn domains(
    machine: &Machine,
    manifest: &Manifest,
    harness: Harness,
    policy: &Policy,
) -> HashMap<PathBuf, Option<String>> {
    let inventory = harness.inventory_in(&View::without(machine, manifest, &Selection::All));
    let wording = Wording::new(policy, machine, harness);
    let skills: Vec<&Installed> = inventory.listed().collect();
    let profiles: Vec<Profile> = skills.par_iter().map(|skill| wording.profile(skill)).collect();
    let places = wording.place(&skills, &profiles, &profile::lexicon(&profiles));
    let paths = skills.iter().map(|skill| skill.path.clone());
    paths.zip(places.into_iter().map(|place| place.domain.map(str::to_owned))).collect()
}
