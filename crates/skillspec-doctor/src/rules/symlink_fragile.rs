use skillspec_parser::{SKILL_FILE, WalkProblem, WalkProblemKind};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "symlink-fragile",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "A link dangles or forms a cycle, or `SKILL.md` is itself a link.",
    explanation: "Some clients skip a `SKILL.md` that is a link, and a checkout on Windows turns \
        it into a one-line text file. A dead link is a file or skill that silently went missing, \
        and a cycle can make a client list a skill many times. A working link to a folder is \
        fine. In a cloned repository, a link that leads out of it counts as dangling.",
    help: "point the link at something that exists inside the repository, or remove it",
    basis: Basis::CLIENTS,
    penalty: Some(15),
    ceiling: 20,
    fixable: false,
    check: Check::Both(check, check_library),
};

/// From this many on, the dead links of one folder of skills are one finding.
const MANY: usize = 4;

fn check(subject: &Subject, hits: &mut Hits) {
    if subject.entry_is_link {
        let place = Location::File(subject.documents[0].path.clone(), None);
        hits.add(place, "`SKILL.md` is a link, which some clients skip")
            .help("make it a regular file, and link the skill's folder instead");
    }
    for (place, problem) in subject.walk_problems() {
        report(place, problem, hits);
    }
}

fn check_library(library: &Library, hits: &mut Hits) {
    let is_dangling = |(_, it): &(_, &WalkProblem)| it.kind == WalkProblemKind::DanglingLink;
    let (dangling, others): (Vec<_>, Vec<_>) = library.walk_problems().partition(is_dangling);
    let folders = group_by(dangling, |(_, problem)| {
        let is_entry_file = problem.path.ends_with(SKILL_FILE);
        problem.path.ancestors().nth(1 + usize::from(is_entry_file))
    });
    for (_, mut same) in folders {
        if let more @ MANY.. = same.len() {
            let message = format!("this link leads nowhere, like {} more beside it", more - 1);
            hits.add(same.swap_remove(0).0, message);
        } else {
            same.into_iter().for_each(|(place, problem)| report(place, problem, hits));
        }
    }
    others.into_iter().for_each(|(place, problem)| report(place, problem, hits));
}

fn report(place: Location, problem: &WalkProblem, hits: &mut Hits) {
    let message = match problem.kind {
        WalkProblemKind::DanglingLink => "this link leads nowhere",
        WalkProblemKind::LinkCycle => "this link leads back to itself or a folder above it",
        WalkProblemKind::LinkOutside => "this link leads out of the target, and was not followed",
        _ => return,
    };
    hits.add(place, message);
}
