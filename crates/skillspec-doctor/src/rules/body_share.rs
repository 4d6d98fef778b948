use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "body-share",
    group: Group::FollowThrough,
    severity: Severity::Info,
    summary: "A large body holds most of the skill's text.",
    explanation: "Models use long contexts less well than short ones, and a body is loaded whole \
        whether the task needs it or not. Reported from 1,500 tokens when the body is at least \
        half of the skill's Markdown. The penalty is a point for every 500 tokens past 1,000.",
    help: "move what only some tasks need to files that the body points to",
    basis: Basis::measurement("usable context, arXiv:2404.06654"),
    penalty: None,
    ceiling: 10,
    fixable: false,
    check: Check::Skill(check),
};

const LARGE: usize = 1_500;

fn check(subject: &Subject, hits: &mut Hits) {
    let tokens = subject.body_tokens;
    if tokens < LARGE {
        return;
    }
    let others = subject.documents[1..].iter().filter(|d| d.language == Language::Markdown);
    let body = subject.skill.body().len();
    let share = 100 * body / (body + others.map(|document| document.text().len()).sum::<usize>());
    if share >= 50 {
        let size = text::number(tokens);
        let message =
            format!("about {size} tokens load on every use, {share}% of the skill's text");
        hits.at(subject.body_start(), message).penalty((tokens - 1_000) / 500);
    }
}
