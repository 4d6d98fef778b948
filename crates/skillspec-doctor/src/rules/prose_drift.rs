use skillspec_contract::{Code, Diagnostic, PROJECT_FILE_NAME};

use super::prelude::*;
use crate::subject::contract;

pub(crate) static RULE: Rule = Rule {
    id: "prose-drift",
    group: Group::Contract,
    severity: Severity::Warning,
    summary: "The prose has changed since its contract was drafted.",
    explanation: "A rule or a step that was added to the prose is not enforced, and one that was \
        taken out still is. This covers a skill's contract, and an `AGENTS.spec.yml` at the top of \
        the audited folder.",
    help: "run `skillspec guard --update`, or `skillspec import-skill --update`",
    basis: Basis::POLICY,
    penalty: Some(5),
    ceiling: 5,
    fixable: false,
    check: Check::Both(check, check_library),
};

fn drifts(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::ProseDrift)
}

fn check(subject: &Subject, hits: &mut Hits) {
    for drift in subject.contract.iter().flat_map(|reading| drifts(&reading.diagnostics)) {
        let (file, mark) = contract::locate(drift, subject.skill.folder());
        hits.add(Location::File(file, Some(mark)), &drift.message).help(drift.help.clone());
    }
}

fn check_library(library: &Library, hits: &mut Hits) {
    for (target, root) in library.roots.iter().enumerate() {
        let checked = skillspec_contract::check(&root.path.join(PROJECT_FILE_NAME));
        for drift in checked.iter().flat_map(|checked| drifts(&checked.diagnostics)) {
            let place = Location::Collection(target, PROJECT_FILE_NAME.to_owned(), None);
            hits.add(place, &drift.message).help(drift.help.clone());
        }
    }
}
