use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "late-obligations",
    group: Group::FollowThrough,
    severity: Severity::Info,
    summary: "Several obligations come after 60% of a long body.",
    explanation: "Where an instruction stands changes how well a model uses it, and the end of a \
        skill's body soon becomes the middle of the conversation. Reported for three or more in \
        a body of at least 1,000 tokens, with a point for every two.",
    help: "state the rules before the material that they govern",
    basis: Basis::measurement("position effects, arXiv:2307.03172"),
    penalty: None,
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let (body, all) = (subject.skill.body_span(), subject.skill.obligations());
    let late = &all[all.partition_point(|o| o.span.start < body.start + body.len() * 6 / 10)..];
    if late.len() >= 3 && subject.body_tokens >= 1_000 {
        let (count, total) = (text::number(late.len()), text::count(all.len(), "obligation"));
        hits.at(late[0].span, format!("{count} of {total} come after 60% of the body"))
            .penalty(late.len() / 2);
    }
}
