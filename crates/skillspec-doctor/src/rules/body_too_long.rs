use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "body-too-long",
    group: Group::FollowThrough,
    severity: Severity::Warning,
    summary: "The body is longer than 500 lines or about 5,000 tokens.",
    explanation: "The whole body enters the context on every use, and stays there. The penalty \
        starts at 6 and grows with the excess. The limits are recommendations, so a body within \
        a tenth of them is only `info`.",
    help: "keep the procedure in `SKILL.md`, and move detail to files under `references/`",
    basis: Basis::SPECIFICATION,
    penalty: None,
    ceiling: 20,
    fixable: false,
    check: Check::Skill(check),
};

const MAX_LINES: usize = 500;
pub(super) const MAX_TOKENS: usize = 5_000;

fn check(subject: &Subject, hits: &mut Hits) {
    let lines = memchr::memchr_iter(b'\n', subject.skill.body().trim().as_bytes()).count() + 1;
    let tokens = subject.body_tokens;
    if lines > MAX_LINES || tokens > MAX_TOKENS {
        let percent = (100 * lines / MAX_LINES).max(100 * tokens / MAX_TOKENS);
        let (lines, tokens) = (text::count(lines, "line"), text::number(tokens));
        let message =
            format!("the body has {lines} and about {tokens} tokens; the limits are 500 and 5,000");
        let hit = hits.at(subject.body_start(), message).penalty(6 + (percent - 100) / 10);
        if percent < 110 {
            hit.severity(Severity::Info);
        }
    }
}
