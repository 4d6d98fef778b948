//! Turns a layout into the text of each entry, and then into the file changes that put those
//! entries in the listing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use skillspec_harness::changes::{Change, Edit, identity};
use skillspec_harness::{Entry, Installed, View, is_facade};
use skillspec_parser::text::Lexicon;

use super::candidate::{Candidate, name_only};
use super::facade::{self, FacadeNamer};
use super::layout::{BRIEF, EntryForm, FacadeGroup, Layout, Role};
use super::{Facade, Placement};
use crate::Tier;
use crate::distil::Distiller;
use crate::taxonomy::OTHER;

pub(super) struct Draft<'a> {
    pub(super) layout: Layout<'a>,
    /// The new description of each candidate that gets one.
    descriptions: Vec<Option<String>>,
    /// Each candidate's entry, if it keeps one.
    pub(super) entries: Vec<Option<Entry>>,
    /// In the order of the layout's groups.
    pub(super) facades: Vec<Entry>,
}

/// A change, and whether it concerns only this project.
pub(super) type ScopedChange = (bool, Change);

/// The file changes that a draft needs, and where it leaves each skill.
pub(super) struct Effects {
    pub(super) changes: Vec<ScopedChange>,
    pub(super) facades: Vec<Facade>,
    pub(super) skills: Vec<Placement>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        mut layout: Layout<'a>,
        candidates: &[Candidate<'a>],
        lexicon: &Lexicon,
        namer: &FacadeNamer,
    ) -> Self {
        let describe = |(group, members): (&FacadeGroup<'a>, &Vec<usize>)| {
            let members = || members.iter().map(|&at| &candidates[at]);
            let folded: BTreeSet<&str> =
                members().filter_map(|one| one.item.group.domain).collect();
            let unplaced =
                members().filter(|one| one.item.group.domain.is_none() && one.family.is_none());
            let topics = folded.into_iter().chain(unplaced.map(|one| one.profile.name.as_str()));
            let mut sizes = BTreeMap::<&str, usize>::new();
            members()
                .flat_map(|one| &one.family)
                .for_each(|name| *sizes.entry(name).or_default() += 1);
            let mut families: Vec<&str> = sizes.keys().copied().collect();
            families.sort_by_key(|name| Reverse(sizes[name]));
            let description = Some(namer.description(*group, &families, topics, layout.cap));
            Entry { description, ..namer.entry(*group) }
        };
        let mut facades: Vec<Entry> = layout.groups.iter().map(describe).collect();
        let mut replaced = vec![false; candidates.len()];
        let others = candidates.iter().enumerate().filter(|(_, one)| is_facade(&one.skill.skill));
        for (at, other) in others {
            let Some(ours) = facades.iter_mut().find(|ours| ours.id == other.skill.id) else {
                continue;
            };
            // A facade is already at our path, because the user edited it or another client with
            // the same root made it. It is used as it is.
            let serves = identity(&ours.path) == other.skill.real;
            if serves {
                *ours = other.entry.clone();
            }
            // A facade of the same name that ours shadows is not hidden, as hiding that name would
            // hide both.
            if serves || !namer.inventory.harness.lists_namesakes() {
                (layout.forms[at], replaced[at]) = (EntryForm::Listed, true);
            }
        }
        let distil = |distiller: &mut Distiller, (candidate, form): (&Candidate, &EntryForm)| {
            let cap = match form {
                EntryForm::Listed => layout.share(),
                EntryForm::Named if candidate.by_name.is_none() => BRIEF,
                EntryForm::Named | EntryForm::Hidden => return None,
            };
            let is_long = candidate.item.weight.chars > cap;
            is_long.then(|| distiller.distil(&candidate.profile, cap)).filter(|t| !t.is_empty())
        };
        let pairs = candidates.par_iter().zip(&layout.forms).with_min_len(64);
        let descriptions: Vec<Option<String>> =
            pairs.map_init(|| Distiller::new(lexicon), distil).collect();
        let entry = |(at, candidate): (usize, &Candidate)| match layout.forms[at] {
            EntryForm::Hidden => None,
            _ if replaced[at] => None,
            EntryForm::Named if candidate.by_name.is_some() => Some(name_only(&candidate.entry)),
            EntryForm::Listed | EntryForm::Named => Some(Entry {
                description: descriptions[at].clone().or(candidate.entry.description.clone()),
                ..candidate.entry.clone()
            }),
        };
        let entries = candidates.iter().enumerate().map(entry).collect();
        Self { layout, descriptions, entries, facades }
    }

    pub(super) fn listing(&self) -> Vec<Entry> {
        self.entries.iter().flatten().chain(&self.facades).cloned().collect()
    }

    pub(super) fn effects(
        &self,
        view: &View,
        namer: &FacadeNamer,
        candidates: &[Candidate],
    ) -> Effects {
        let inventory = namer.inventory;
        let mut effects = Effects { changes: Vec::new(), facades: Vec::new(), skills: Vec::new() };
        for (at, candidate) in candidates.iter().enumerate() {
            let (tier, change) = match self.layout.forms[at] {
                EntryForm::Listed => (Tier::Hot, None),
                EntryForm::Named => (Tier::Named, candidate.by_name.clone()),
                EntryForm::Hidden => (
                    if candidate.item.role == Role::Unwanted { Tier::Manual } else { Tier::Cold },
                    candidate.hide.as_ref().map(|hide| hide.change.clone()),
                ),
            };
            let (skill, description) = (candidate.skill, self.descriptions[at].clone());
            let shortening = description.as_ref().and_then(|text| inventory.describe(skill, text));
            let changes = change.into_iter().chain(shortening.into_iter().flatten());
            effects.changes.extend(changes.map(|change| (candidate.item.group.in_project, change)));
            effects.skills.push(Placement {
                name: skill.id.clone(),
                path: skill.path.clone(),
                plugin: skill.plugin.clone(),
                domain: candidate.item.group.domain.unwrap_or(OTHER).to_owned(),
                facade: None,
                tier,
                description,
            });
        }
        self.add_facades(&mut effects, namer, candidates);
        for in_project in [false, true] {
            let groups = self.layout.groups.iter().filter(|(g, _)| g.in_project == in_project);
            let members = groups.flat_map(|(_, members)| members);
            let hidden: Vec<&Installed> = members.map(|&at| candidates[at].skill).collect();
            let grants =
                if hidden.is_empty() { Vec::new() } else { inventory.grants(view, &hidden) };
            effects.changes.extend(grants.into_iter().map(|change| (in_project, change)));
        }
        effects
    }

    fn add_facades(&self, effects: &mut Effects, namer: &FacadeNamer, candidates: &[Candidate]) {
        let groups: Vec<_> = self.layout.groups.iter().zip(&self.facades).collect();
        let write = |&((group, members), entry): &((&FacadeGroup, &Vec<usize>), &Entry)| {
            facade::write(namer, entry, group.domain.unwrap_or(OTHER), members, candidates)
        };
        let texts: Vec<facade::FacadeFile> = groups.par_iter().map(write).collect();
        for (((group, members), entry), text) in groups.into_iter().zip(texts) {
            members.iter().for_each(|&at| effects.skills[at].facade = Some(entry.id.clone()));
            text.catalogued.iter().for_each(|&at| effects.skills[at].tier = Tier::Warm);
            // A file that would be there without this compile belongs to someone else, and is not
            // overwritten.
            if namer.inventory.skills.iter().all(|skill| skill.path != entry.path) {
                let edit = Edit::Create { text: text.file };
                effects.changes.push((group.in_project, Change { path: entry.path.clone(), edit }));
            }
            effects.facades.push(Facade {
                name: entry.id.clone(),
                domain: group.domain.unwrap_or(OTHER).to_owned(),
                path: entry.path.clone(),
                description: entry.description.clone().unwrap_or_default(),
                skills: members.len(),
                body_tokens: text.body_tokens,
            });
        }
    }
}
