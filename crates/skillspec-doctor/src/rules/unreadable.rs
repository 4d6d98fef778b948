use skillspec_parser::files::ReadError;
use skillspec_parser::{MAX_WALK_DEPTH, ProblemKind, WalkProblem, WalkProblemKind};

use super::prelude::*;
use crate::subject::documents;

pub(crate) static RULE: Rule = Rule {
    id: "unreadable",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "A file or folder cannot be read, or is past a limit of the audit.",
    explanation: "What was not read was not checked. The limits are 2 MiB for a file, 32 MiB for \
        the text of one skill, 32 levels of folders, 64 levels of YAML nesting and 8 MiB of YAML \
        alias expansion. It is an error for `SKILL.md`, and a warning for anything else.",
    help: "check the permissions, or make it smaller",
    basis: Basis::POLICY,
    penalty: None,
    ceiling: 60,
    fixable: false,
    check: Check::Both(check, check_library),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let problems = subject.skill.frontmatter().problems.iter();
    for problem in problems.filter(|problem| problem.kind == ProblemKind::OverLimit) {
        hits.at(problem.span, format!("the frontmatter was refused: {}", problem.message))
            .help("write the fields out plainly, without aliases or deep nesting")
            .penalty(60);
    }
    for (path, reason) in &subject.unread {
        report(Location::File(path.clone(), None), reason, hits);
    }
    subject.walk_problems().for_each(|(place, problem)| report_walk(place, problem, hits));
}

fn check_library(library: &Library, hits: &mut Hits) {
    library.walk_problems().for_each(|(place, problem)| report_walk(place, problem, hits));
}

pub(crate) fn entry_file(error: &ReadError, hits: &mut Hits) {
    hits.at(Span::default(), format!("the skill was not read: {}", documents::reason(error)))
        .penalty(60);
}

fn report_walk(place: Location, problem: &WalkProblem, hits: &mut Hits) {
    match &problem.kind {
        WalkProblemKind::Unreadable(reason) => report(place, reason, hits),
        WalkProblemKind::TooDeep => {
            report(place, &format!("it is more than {MAX_WALK_DEPTH} folders deep"), hits);
        }
        _ => {}
    }
}

fn report(place: Location, reason: &str, hits: &mut Hits) {
    hits.add(place, format!("not checked: {reason}")).severity(Severity::Warning).penalty(5);
}
