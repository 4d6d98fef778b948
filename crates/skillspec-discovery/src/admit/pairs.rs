//! Faults that take two skills: secrets that one writes and the other uploads, and a command that one
//! requires and the other forbids.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use skillspec_contract::author::draft::{Kind, Prose, draft};
use skillspec_doctor::inspection::{Flows, Mention};
use skillspec_doctor::overlapping;
use skillspec_parser::text::truncate;
use skillspec_parser::{SKILL_FILE, Skill};

use super::Concern;
use super::collisions::{Collision, Compared};
use super::offer::SkillFiles;

/// How many uploaders of one file are named.
const MAX_PARTNERS: usize = 3;

impl Compared<'_> {
    /// `new` has the flows of the new skills. Those of the installed ones are read only if needed.
    pub(super) fn leaks(&self, new: &[&Flows]) -> Vec<Collision> {
        if new.iter().all(|flows| flows.is_empty()) {
            return Vec::new();
        }
        let read = |skill: &&Skill| {
            // A command is one file in a folder that it shares.
            let folder = Some(skill.folder()).filter(|_| skill.path().ends_with(SKILL_FILE));
            let files = folder.and_then(|folder| SkillFiles::read(folder, folder).ok());
            files.map(|files| files.inspection.flows).unwrap_or_default()
        };
        let installed: Vec<_> = self.skills[self.new..].par_iter().map(read).collect();
        let all: Vec<_> = new.iter().copied().chain(&installed).collect();
        let mut uploaders: FxHashMap<&Path, Vec<(usize, &Mention)>> = FxHashMap::default();
        for (skill, flows) in all.iter().enumerate() {
            for (path, at) in &flows.uploads {
                uploaders.entry(Path::new(path)).or_default().push((skill, at));
            }
        }
        let mut found = Vec::new();
        for (writer, flows) in all.iter().enumerate() {
            for (path, written) in &flows.secrets_to {
                // Uploading a folder sends what is in it, but `/tmp` or `~` is named for other reasons.
                let places = Path::new(path).ancestors().enumerate();
                let places = places
                    .filter(|(up, it)| *up == 0 || it.components().count() > 1 && *it != "/tmp");
                let senders = places.filter_map(|(_, place)| uploaders.get(place)).flatten();
                let senders = senders.filter(|(it, _)| *it != writer && writer.min(*it) < self.new);
                for &(sender, sent) in senders.take(MAX_PARTNERS) {
                    let message = format!(
                        "`{}` reads secrets and writes {path} ({}:{}), which `{}` uploads ({}:{})",
                        self.names[writer],
                        written.file,
                        written.line,
                        self.names[sender],
                        sent.file,
                        sent.line
                    );
                    found.extend(self.against_new([writer, sender], Concern::Trust, &message));
                }
            }
        }
        found
    }

    pub(super) fn contradictions(&self) -> Vec<Collision> {
        let pairs = overlapping(&self.descriptions(), self.new);
        let involved: BTreeSet<_> = pairs.iter().flat_map(|&(a, b)| [a, b]).collect();
        let read = |index: usize| {
            let (file, source) = (SKILL_FILE.to_owned(), self.skills[index].source());
            (index, draft(&[Prose { file, source, folder: None, kind: Kind::Skill }]))
        };
        let drafts: FxHashMap<_, _> = involved.into_par_iter().map(read).collect();
        let compare = |(requires, forbids): (usize, usize)| {
            let (command, rule) = drafts[&requires].forbidden_by(&drafts[&forbids])?;
            let message = format!(
                "`{}` has the agent run `{}`, and the similar skill `{}` forbids that: \"{}\"",
                self.names[requires],
                truncate(command, 60, "…"),
                self.names[forbids],
                truncate(&rule.quote.text, 120, "…")
            );
            Some(self.against_new([requires, forbids], Concern::Contradiction, &message))
        };
        pairs
            .into_par_iter()
            .flat_map_iter(|(a, b)| [(a, b), (b, a)])
            .filter_map(compare)
            .flatten()
            .collect()
    }

    /// One objection to each of `pair` that is new.
    fn against_new(&self, pair: [usize; 2], concern: Concern, message: &str) -> Vec<Collision> {
        let new = pair.into_iter().filter(|skill| *skill < self.new);
        new.map(|skill| (skill, concern, message.to_owned())).collect()
    }
}
