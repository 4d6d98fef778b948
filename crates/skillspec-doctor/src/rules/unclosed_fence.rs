use skillspec_parser::CodeBlock;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "unclosed-fence",
    group: Group::FollowThrough,
    severity: Severity::Warning,
    summary: "A code fence is never closed.",
    explanation: "Everything after it reads as a sample, instructions included. The usual cause \
        is a sample with fences inside a fence of the same length: the inner one closes the \
        outer, and the last opens a new block.",
    help: "close the fence; around a sample that has fences itself, use four backticks",
    basis: Basis::specification("CommonMark, fenced code blocks"),
    penalty: Some(10),
    ceiling: 10,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let blocks = subject.skill.outline().code_blocks.iter();
    let to_end = |block: &&CodeBlock| subject.text()[block.span.end..].trim_start().is_empty();
    for block in blocks.filter(|block| !block.closed).filter(to_end) {
        let message = match block.text.lines().filter(|line| !line.trim().is_empty()).count() {
            0 => "this fence opens a block that is never closed".to_owned(),
            lines => {
                format!("this fence is never closed, and swallows {}", text::count(lines, "line"))
            }
        };
        hits.at(subject.line_at(block.span.start), message);
    }
}
