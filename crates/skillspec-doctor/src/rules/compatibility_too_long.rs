use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "compatibility-too-long",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "`compatibility` is longer than 500 characters.",
    explanation: "Validators that follow the specification reject the skill.",
    help: "keep the requirements here, and move the set-up steps to the body",
    basis: Basis::SPECIFICATION,
    penalty: Some(5),
    ceiling: 5,
    fixable: false,
    check: Check::Skill(check),
};

const LONGEST: usize = 500;

fn check(subject: &Subject, hits: &mut Hits) {
    let Some((value, span)) = subject.field("compatibility") else { return };
    let length = value.chars().count();
    if length > LONGEST {
        let length = text::count(length, "character");
        hits.at(span, format!("`compatibility` has {length}, and the limit is {LONGEST}"));
    }
}
