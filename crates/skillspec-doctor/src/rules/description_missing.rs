use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description-missing",
    group: Group::Discovery,
    severity: Severity::Error,
    summary: "`description` is absent or blank.",
    explanation: "The description is all that a model sees when it chooses a skill. Most clients \
        skip a skill without one.",
    help: "add a `description` that says what the skill does and when to use it",
    basis: Basis::SPECIFICATION,
    penalty: Some(35),
    ceiling: 35,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    if let Some(span) = subject.missing_field("description") {
        hits.at(span, "the skill has no `description`");
    }
}
