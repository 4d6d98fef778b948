use skillspec_parser::{Block, BlockKind, obligations};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "unstructured-prose",
    group: Group::FollowThrough,
    severity: Severity::Info,
    summary: "A section gives many instructions in running prose, with no steps or labels.",
    explanation: "A step that has no number or label cannot be ticked off, pointed to or \
        checked, and is the easiest to skip. Reported for six or more instructions under one \
        heading that has no list, table or bold label.",
    help: "turn the instructions into a numbered list",
    basis: Basis::POLICY,
    penalty: Some(4),
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

const MANY: usize = 6;

static ORDERS: Words = Words::new(
    "add after always apply ask avoid build call check collect commit compare confirm copy create \
     delete do don ensure finally find first fix generate include install keep list look make never \
     next open push read record remove report review run save send set start stop tell test then \
     update use verify wait write",
);

fn check(subject: &Subject, hits: &mut Hits) {
    let text = subject.text();
    let is_running = |block: &Block| {
        block.kind == BlockKind::Paragraph && !text[block.span.range()].starts_with("**")
    };
    let is_order = |sentence: &Span| {
        text::words(&text[sentence.range()]).next().is_some_and(|first| ORDERS.any_in(first))
    };
    for section in subject.skill.outline().blocks.chunk_by(|a, b| a.heading == b.heading) {
        let bytes: usize = section.iter().map(|block| block.span.len()).sum();
        if bytes < 200 || !section.iter().all(is_running) {
            continue;
        }
        let sentences = section.iter().flat_map(|block| obligations::sentences(text, block.span));
        let orders = sentences.filter(is_order).count();
        // One instruction to a paragraph, often with its command, is as good as a list.
        if orders >= MANY && orders >= 2 * section.len() {
            let message = format!("{orders} instructions run together with no steps or labels");
            hits.at(section[0].span, message);
        }
    }
}
