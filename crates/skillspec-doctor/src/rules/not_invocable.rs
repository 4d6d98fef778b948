use skillspec_harness::Harness;

use super::prelude::*;
use crate::library::is_listed;

pub(crate) static RULE: Rule = Rule {
    id: "not-invocable",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "Neither the user nor the model may start the skill.",
    explanation: "`disable-model-invocation: true` leaves a skill to the user, and \
        `user-invocable: false` leaves it to the model. With both, a client that reads them \
        lets nobody start it.",
    help: "remove one of the two fields",
    basis: Basis::CLIENTS,
    penalty: Some(30),
    ceiling: 30,
    fixable: false,
    check: Check::Skill(check),
};

const FOR_USER: &str = "user-invocable";

fn check(subject: &Subject, hits: &mut Hits) {
    let frontmatter = subject.skill.frontmatter();
    let is_closed = !is_listed(subject.skill) && frontmatter.flag(FOR_USER) == Some(false);
    let is_read = !subject.harness.is_some_and(|only: Harness| only.ignores(FOR_USER));
    if let Some(field) = frontmatter.get(FOR_USER).filter(|_| is_closed && is_read) {
        hits.at(field.key_span, "the skill is closed to the user and to the model");
    }
}
