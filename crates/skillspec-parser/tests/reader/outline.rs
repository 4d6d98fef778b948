//! The sections, code blocks and obligations of a Markdown body.

use skillspec_parser::BlockKind;
use skillspec_parser::obligations::Kind;

use crate::skill;

#[test]
fn sections_blocks_and_code_have_their_places() {
    let skill = skill(
        "# Run `it`\n3. [ ] **One**\n   - [two](a.md)\n\n## Again\n```SH x\nls\n```\n## Again\n<rules>\nKeep.\n</rules>\n\n~~~\nopen\n",
    );
    let (outline, text) = (skill.outline(), |span| skill.source().slice(span));
    let slugs: Vec<_> = outline.headings.iter().map(|h| h.slug.as_str()).collect();
    assert_eq!(slugs, ["run-it", "again", "again-1"]);
    assert_eq!(text(outline.headings[0].section), skill.body());
    assert_eq!(text(outline.headings[1].section), "## Again\n```SH x\nls\n```\n");
    let blocks: Vec<_> = outline.blocks.iter().map(|b| (b.kind, text(b.span), b.depth)).collect();
    let item = |number, checkbox| BlockKind::Item { number, checkbox };
    assert_eq!(
        blocks,
        [
            (item(Some(3), true), "**One**", 1),
            (item(None, false), "[two](a.md)", 2),
            (BlockKind::Paragraph, "Keep.", 0)
        ]
    );
    let code: Vec<_> =
        outline.code_blocks.iter().map(|c| (&*c.language, text(c.content), c.closed)).collect();
    assert_eq!(code, [("sh", "ls\n", true), ("", "open\n", false)]);
    assert_eq!(outline.links[0].target, "a.md");
}

#[test]
fn orders_are_obligations_and_descriptions_are_not() {
    let skill = skill(
        "It never fails. **Never** push, e.g. to main. Must we? Say \"do not go\". Use `must`.\n\n\
         - Tests should pass\n- If unsure, do\n  not guess. A must-have.\n",
    );
    let found: Vec<_> = skill
        .obligations()
        .iter()
        .map(|o| (skill.source().slice(o.span), o.kind, o.hard))
        .collect();
    assert_eq!(
        found,
        [
            ("**Never** push, e.g. to main.", Kind::Prohibition, true),
            ("Tests should pass", Kind::Demand, false),
            ("If unsure, do\n  not guess.", Kind::Prohibition, true),
        ]
    );
}

#[test]
fn an_indented_comment_is_no_block_and_a_rule_ends_one() {
    let text = " <!-- a -->\n\n- b\n  ***\n  c\n";
    let outline =
        skillspec_parser::Outline::parse(text, skillspec_parser::Span::new(0, text.len()));
    let blocks: Vec<_> = outline.blocks.iter().map(|block| &text[block.span.range()]).collect();
    assert_eq!(blocks, ["b", "c"]);
}
