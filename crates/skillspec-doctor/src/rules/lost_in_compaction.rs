use skillspec_parser::tokens;

use super::body_too_long::MAX_TOKENS;
use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "lost-in-compaction",
    group: Group::FollowThrough,
    severity: Severity::Warning,
    summary: "Hard rules lie past the 5,000 tokens that survive compaction.",
    explanation: "When a long session is compacted, a client puts back at most the first 5,000 \
        tokens of each skill in use. The run then goes on without the later rules.",
    help: "move the rules to the top, or into a contract, whose state is kept on disk",
    basis: Basis::CLIENTS,
    penalty: None,
    ceiling: 12,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    if subject.body_tokens <= MAX_TOKENS {
        return;
    }
    let Some(kept) = tokens::offset_of(subject.skill.body(), MAX_TOKENS) else { return };
    let cut = subject.skill.body_span().start + kept;
    let lost: Vec<_> = subject.hard_rules().filter(|rule| rule.span.start >= cut).collect();
    if let Some(first) = lost.first() {
        let (line, rules) =
            (subject.skill.source().line(cut), text::count(lost.len(), "hard rule"));
        hits.at(
            first.span,
            format!("compaction cuts the body near line {line}, and loses {rules}"),
        )
        .penalty(4 + lost.len() / 2);
    }
}
