use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "licence-missing",
    group: Group::Trust,
    severity: Severity::Info,
    summary: "No licence file covers the skill.",
    explanation: "Without one, others have no right to copy or change it; the `license` field \
        only makes a claim. The file may be in the skill's folder or any folder above it in the \
        repository.",
    help: "add a `LICENSE` file to the skill or its repository",
    basis: Basis::POLICY,
    penalty: Some(2),
    ceiling: 2,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    if !subject.has_licence {
        let place = Location::File(subject.documents[0].path.clone(), None);
        hits.add(place, "no licence file covers this skill");
    }
}
