use skillspec_parser::tokens;

use super::body_too_long::MAX_TOKENS;
use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "lost-in-compaction",
    group: Group::FollowThrough,
    severity: Severity::Info,
    summary: "Hard rules lie past the 5,000 tokens that survive compaction.",
    explanation: "When a long session is compacted, a client puts back at most the first 5,000 \
        tokens of each skill in use. The run then goes on without the later rules. The cause is \
        the length of the body, which `body-too-long` warns of.",
    help: "move the rules to the top, or into a contract, whose state is kept on disk",
    basis: Basis::CLIENTS,
    penalty: None,
    ceiling: 12,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    // Only the part that is cut off is counted, from the end of the body to each rule in turn.
    let Some(mut excess) = subject.body_tokens.checked_sub(MAX_TOKENS) else { return };
    let (mut end, mut lost) = (subject.skill.body_span().end, Vec::new());
    for rule in subject.skill.obligations().iter().rev().filter(|rule| rule.hard) {
        let start = rule.span.start.min(end);
        // A token takes at least one byte, so an earlier rule is kept.
        if start < MAX_TOKENS {
            break;
        }
        let count = tokens::estimate(&subject.text()[start..end]);
        let Some(left) = excess.checked_sub(count) else { break };
        (end, excess) = (start, left);
        lost.push(rule.span);
    }
    if let Some(first) = lost.last() {
        let rules = text::count(lost.len(), "hard rule");
        hits.at(*first, format!("compaction cuts the body before this line, and loses {rules}"))
            .penalty(4 + lost.len() / 2);
    }
}
