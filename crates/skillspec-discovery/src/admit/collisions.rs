//! Finds the descriptions, keywords and contracts of new skills that clash with installed ones.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use skillspec_contract::{Contract, FILE_NAME, conflicts};
use skillspec_doctor::inspection::Flows;
use skillspec_doctor::lookalikes;
use skillspec_harness::{Installed, is_facade};
use skillspec_parser::Skill;

use super::Concern;

/// How many installed skills are named for one keyword.
const MAX_SHARERS: usize = 20;

/// The index of a new skill, and an objection to it.
pub(super) type Collision = (usize, Concern, String);

/// Finds every collision. `installed` must leave out the skills that the new ones replace.
pub(super) fn find(new: &[Skill], flows: &[&Flows], installed: &[&Installed]) -> Vec<Collision> {
    let others: Vec<_> = installed.iter().filter(|other| !is_facade(&other.skill)).collect();
    let skills: Vec<&Skill> = new.iter().chain(others.iter().map(|o| &o.skill)).collect();
    let names: Vec<&str> =
        new.iter().map(|skill| skill.name()).chain(others.iter().map(|o| &*o.id)).collect();
    let load = |skill: &&Skill| Contract::load(&skill.folder().join(FILE_NAME)).ok();
    let loaded: Vec<_> = skills.par_iter().map(load).collect();
    let (owners, contracts) =
        loaded.iter().enumerate().filter_map(|(n, c)| Some((n, c.as_ref()?))).unzip();
    let compared = Compared { new: new.len(), skills, names, owners, contracts };
    let triggers = [compared.lookalikes(), compared.keywords(), compared.conflicts()];
    [triggers.concat(), compared.leaks(flows), compared.contradictions()].concat()
}

/// The new skills, then the installed ones.
pub(super) struct Compared<'a> {
    /// How many are new.
    pub(super) new: usize,
    pub(super) skills: Vec<&'a Skill>,
    pub(super) names: Vec<&'a str>,
    /// The skill of each contract.
    owners: Vec<usize>,
    contracts: Vec<&'a Contract>,
}

impl Compared<'_> {
    pub(super) fn descriptions(&self) -> Vec<&str> {
        self.skills.iter().map(|skill| skill.description().unwrap_or("")).collect()
    }

    fn lookalikes(&self) -> Vec<Collision> {
        let texts = self.descriptions();
        let (new, known) = texts.split_at(self.new);
        let alike = lookalikes(new, known).into_iter().enumerate().filter_map(|(own, found)| {
            let (other, likeness) = found?;
            let (share, name) = (likeness * 100.0, self.names[self.new + other]);
            let message = format!("its description is {share:.0}% like that of `{name}`");
            Some((own, Concern::Trigger, message))
        });
        alike.collect()
    }

    fn keywords(&self) -> Vec<Collision> {
        let keywords = |contract: &Contract| -> Vec<String> {
            let stated = contract.activation.iter().flat_map(|activation| &activation.keywords);
            stated.map(|keyword| keyword.to_lowercase()).collect()
        };
        let all: Vec<_> =
            self.owners.iter().zip(self.contracts.iter().map(|c| keywords(c))).collect();
        let (new, installed) = all.split_at(all.partition_point(|(owner, _)| **owner < self.new));
        let mut users: FxHashMap<&String, Vec<usize>> = FxHashMap::default();
        for (other, theirs) in installed {
            theirs.iter().for_each(|keyword| users.entry(keyword).or_default().push(**other));
        }
        let mut found = Vec::new();
        for (own, mine) in new {
            let mut shared = BTreeMap::new();
            for keyword in mine {
                for other in users.get(keyword).into_iter().flatten().take(MAX_SHARERS) {
                    shared.entry(*other).or_insert(keyword);
                }
            }
            found.extend(shared.into_iter().map(|(other, keyword)| {
                (
                    **own,
                    Concern::Trigger,
                    format!("{keyword:?} also triggers `{}`", self.names[other]),
                )
            }));
        }
        found
    }

    fn conflicts(&self) -> Vec<Collision> {
        let involved = conflicts(&self.contracts).into_iter().filter_map(|conflict| {
            let sides = [conflict.requiring, conflict.forbidding].map(|side| self.owners[side]);
            let own = sides.into_iter().find(|side| *side < self.new)?;
            Some((own, Concern::Conflict, conflict.diagnostic.message))
        });
        involved.collect()
    }
}
