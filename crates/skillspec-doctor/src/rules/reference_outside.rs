use rustc_hash::FxHashSet;
use skillspec_parser::SKILL_FILE;

use super::prelude::*;
use crate::subject::references::Resolution;

pub(crate) static RULE: Rule = Rule {
    id: "reference-outside",
    group: Group::Files,
    severity: Severity::Warning,
    summary: "A reference leaves the skill's folder, or reaches a bundled file through a \
        fixed path.",
    explanation: "Skills are installed one folder at a time, in a place that depends on the \
        client. A path that climbs out of the folder, or goes through the author's home or one \
        client's install folder, breaks there. A plugin is installed whole, so a path to a file \
        elsewhere in it is only `info`.",
    help: "copy the file into the skill, link to its URL, or name the other skill instead",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: Some(4),
    ceiling: 12,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let mut reported = FxHashSet::default();
    for reference in &subject.references {
        let place = Location::Text(reference.document, reference.span);
        match &reference.target {
            Resolution::Outside { path, in_plugin } if reported.insert(path) => {
                let hit = hits.add(place, format!("{} is outside the skill's folder", quote(path)));
                if *in_plugin {
                    hit.severity(Severity::Info).penalty(1);
                }
            }
            Resolution::ThroughFixedPath(path) if path != SKILL_FILE && reported.insert(path) => {
                hits.add(place, format!("{} is reached through a fixed path", quote(path)))
                    .help("write the path from the skill's own folder");
            }
            _ => {}
        }
    }
}
