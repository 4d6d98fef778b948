use skillspec_parser::{Block, BlockKind, obligations};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "unstructured-prose",
    group: Group::FollowThrough,
    severity: Severity::Info,
    summary: "A section gives many instructions in running prose, with no steps or labels.",
    explanation: "A step that has no number or label cannot be ticked off, pointed to or \
        checked, and is the easiest to skip. Reported for five or more instructions, two or more \
        to a paragraph, with no heading, list, table or bold label between them.",
    help: "turn the instructions into a numbered list",
    basis: Basis::POLICY,
    penalty: Some(4),
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

const MANY: usize = 5;

static ORDERS: WordSet = WordSet::new(
    "add after afterwards always apply ask avoid before begin build call capture check choose \
     collect commit compare confirm copy create decide delete describe do don ensure explain extract \
     finally find first fix follow gather generate get give identify include inspect install keep \
     list load look make mark never next note once open pick prefer present push put read record \
     remove replace report return review run save scan search select send set show start stop \
     summarize take tell test then treat update use validate verify wait write",
);

fn check(subject: &Subject, hits: &mut Hits) {
    let text = subject.text();
    let is_running = |block: &Block| {
        block.kind == BlockKind::Paragraph && !text[block.span.range()].starts_with("**")
    };
    let is_order = |sentence: &Span| {
        text::words(&text[sentence.range()]).next().is_some_and(|first| ORDERS.any_in(first))
    };
    let go_together =
        |a: &Block, b: &Block| a.heading == b.heading && is_running(a) && is_running(b);
    for section in subject.skill.outline().blocks.chunk_by(go_together) {
        let bytes: usize = section.iter().map(|block| block.span.len()).sum();
        if bytes < 120 || !is_running(&section[0]) {
            continue;
        }
        let ends = |block: &Block| {
            let prose = text[block.span.range()].as_bytes();
            memchr::memchr3_iter(b'.', b'!', b'?', prose).count()
                + memchr::memchr_iter(b'\n', prose).count()
        };
        // Counting what could end a sentence is far quicker than splitting.
        if section.iter().map(|block| 1 + ends(block)).sum::<usize>() < MANY.max(2 * section.len())
        {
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
