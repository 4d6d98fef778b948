use rustc_hash::FxHashSet;
use skillspec_parser::SKILL_FILE;

use super::prelude::*;
use crate::subject::references::{Reference, Resolution, has_extension};

pub(crate) static RULE: Rule = Rule {
    id: "reference-outside",
    group: Group::Files,
    severity: Severity::Warning,
    summary: "A reference leaves the skill's folder, or reaches a bundled file through a \
        fixed path.",
    explanation: "Skills are installed one folder at a time, in a place that depends on the \
        client. A path that climbs out of the folder, or goes through the author's home or one \
        client's install folder, breaks there. It is only `info` if it points to another skill \
        as a whole, or stays within the skill's plugin or the project that the skill is \
        installed in. A list of several places to look for one file is fine.",
    help: "copy the file into the skill, link to its URL, or name the other skill instead",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: Some(4),
    ceiling: 12,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let mut reported = FxHashSet::default();
    let mut fixed = Vec::new();
    for reference in &subject.references {
        match &reference.target {
            Resolution::Outside { path, travels } if reported.insert(path) => {
                let place = Location::Text(reference.document, reference.span);
                let hit = hits.add(place, format!("{} is outside the skill's folder", quote(path)));
                // An agent finds another skill by its name, wherever that is installed.
                if *travels || text::file_name(path) == SKILL_FILE || !has_extension(path) {
                    hit.severity(Severity::Info).penalty(1);
                }
            }
            Resolution::ThroughFixedPath(path) if path != SKILL_FILE => fixed.push(reference),
            _ => {}
        }
    }
    if !fixed.is_empty() {
        fixed_paths(subject, fixed, hits);
    }
}

/// Reports each folder once through which `fixed` reach bundled files.
fn fixed_paths<'a>(subject: &'a Subject, mut fixed: Vec<&'a Reference>, hits: &mut Hits) {
    let file = |it: &'a Reference| it.target.bundled().unwrap_or_default();
    let folder = |it: &'a Reference| {
        let written = subject.documents[it.document].source().slice(it.span);
        written.strip_suffix(file(it)).unwrap_or(written)
    };
    // A file that is sought in several folders is found wherever the skill is installed.
    let candidates = subject.references.iter().filter(|it| folder(it).contains('/'));
    let searched: FxHashSet<_> = group_by(candidates, |it| (it.document, file(it)))
        .into_iter()
        .filter(|(_, same)| same.iter().any(|it| folder(it) != folder(same[0])))
        .map(|(key, _)| key)
        .collect();
    fixed.retain(|it| !searched.contains(&(it.document, file(it))));
    for (_, same) in group_by(fixed, |it| folder(it)) {
        let (first, more) = (same[0], text::and_more(same.len()));
        let message = format!("{} is reached through a fixed path{more}", quote(file(first)));
        hits.add(Location::Text(first.document, first.span), message)
            .help("write the path from the skill's own folder");
    }
}
