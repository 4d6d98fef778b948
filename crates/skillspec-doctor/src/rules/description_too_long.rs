use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description-too-long",
    group: Group::Discovery,
    severity: Severity::Error,
    summary: "The description is longer than 1,024 characters.",
    explanation: "Clients cut it there or refuse the skill. The limit counts characters, not \
        bytes.",
    help: "keep what the skill does and when to use it, and move the rest to the body",
    basis: Basis::SPECIFICATION,
    penalty: Some(15),
    ceiling: 15,
    fixable: false,
    check: Check::Skill(check),
};

pub(super) const LONGEST: usize = 1024;

fn check(subject: &Subject, hits: &mut Hits) {
    let Some((description, span)) = subject.field("description") else { return };
    let length = description.chars().count();
    if length > LONGEST {
        let length = text::count(length, "character");
        hits.at(span, format!("the description has {length}, and the limit is 1,024"));
    }
}
