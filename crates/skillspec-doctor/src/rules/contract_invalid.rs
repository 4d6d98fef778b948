use skillspec_contract::{Code, FILE_NAME};

use super::prelude::*;
use crate::subject::contract;

pub(crate) static RULE: Rule = Rule {
    id: "contract-invalid",
    group: Group::Contract,
    severity: Severity::Error,
    summary: "The skill's `skill.spec.yml` has errors.",
    explanation: "No run can start from it. These are the errors of `skillspec validate`; its \
        warnings are `info` here, and add nothing to the score.",
    help: "run `skillspec validate` on the skill",
    basis: Basis::specification("the skillspec contract grammar"),
    penalty: Some(10),
    ceiling: 20,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let Some(reading) = &subject.contract else { return };
    if let Some(failure) = &reading.failure {
        hits.add(Location::File(FILE_NAME.to_owned(), None), failure);
    }
    for diagnostic in reading.diagnostics.iter().filter(|it| it.code != Code::ProseDrift) {
        let (file, mark) = contract::locate(diagnostic, subject.skill.folder());
        let message = format!("{} ({})", diagnostic.message, diagnostic.code.as_str());
        let hit = hits.add(Location::File(file, Some(mark)), message).help(diagnostic.help.clone());
        if diagnostic.severity != skillspec_contract::Severity::Error {
            hit.severity(Severity::Info).penalty(0);
        }
    }
}
