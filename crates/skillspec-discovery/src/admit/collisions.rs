//! Finds the descriptions, keywords and contracts of new skills that clash with installed ones.

use rayon::prelude::*;
use skillspec_contract::{Contract, FILE_NAME, conflicts};
use skillspec_doctor::lookalikes;
use skillspec_harness::{Installed, is_facade};
use skillspec_parser::Skill;

use super::Concern;

/// The index of a new skill, and an objection to it.
pub(super) type Collision = (usize, Concern, String);

/// Finds every collision. `installed` must leave out the skills that the new ones replace.
pub(super) fn find(new: &[Skill], installed: &[&Installed]) -> Vec<Collision> {
    let others: Vec<_> = installed.iter().filter(|other| !is_facade(&other.skill)).collect();
    let skills: Vec<&Skill> = new.iter().chain(others.iter().map(|o| &o.skill)).collect();
    let names: Vec<&str> =
        new.iter().map(|skill| skill.name()).chain(others.iter().map(|o| &*o.id)).collect();
    let load = |skill: &&Skill| Contract::load(&skill.folder().join(FILE_NAME)).ok();
    let loaded: Vec<_> = skills.par_iter().map(load).collect();
    let (owners, contracts) =
        loaded.iter().enumerate().filter_map(|(n, c)| Some((n, c.as_ref()?))).unzip();
    let compared = Compared { new: new.len(), skills, names, owners, contracts };
    [compared.descriptions(), compared.keywords(), compared.conflicts()].concat()
}

/// The new skills, then the installed ones.
struct Compared<'a> {
    new: usize,
    skills: Vec<&'a Skill>,
    names: Vec<&'a str>,
    /// The skill of each contract.
    owners: Vec<usize>,
    contracts: Vec<&'a Contract>,
}

impl Compared<'_> {
    fn descriptions(&self) -> Vec<Collision> {
        let texts: Vec<_> = self.skills.iter().map(|s| s.description().unwrap_or("")).collect();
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
        let mut found = Vec::new();
        for (own, mine) in new {
            for (other, theirs) in installed {
                if let Some(shared) = mine.iter().find(|keyword| theirs.contains(keyword)) {
                    let message = format!("{shared:?} also triggers `{}`", self.names[**other]);
                    found.push((**own, Concern::Trigger, message));
                }
            }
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
