//! The reader, from bytes and folders to skills.

mod frontmatter;
mod outline;
mod tokens;
#[cfg(unix)]
mod walk;

use proptest::prelude::*;
use skillspec_parser::{Skill, Source};

fn skill(text: impl AsRef<[u8]>) -> Skill {
    Skill::parse("folder/SKILL.md".into(), Source::decode(text.as_ref().to_vec()))
}

const FRAGMENTS: &[&str] = &[
    "---\n",
    "+++\n",
    "name: ",
    "description: ",
    "a = ",
    "\"",
    "'",
    ": ",
    " #",
    "\n",
    "\r\n",
    "  ",
    "é",
    "日",
    "- ",
    "1. ",
    "# ",
    "```",
    "`",
    "<!--",
    "-->",
    "<a>",
    "[",
    "](",
    ")",
    "|",
    ">",
    "*",
    "&a ",
    "Never ",
    "don’t ",
    ". ",
    "\t",
];

proptest! {
    #![proptest_config(xtask::seeded!(3000))]

    #[test]
    fn every_span_is_a_place_in_the_text(
        parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..40),
        noise in prop::collection::vec(any::<u8>(), 0..3),
    ) {
        let skill = skill([b"---\n", parts.concat().as_bytes(), &noise].concat());
        let (front, outline) = (skill.frontmatter(), skill.outline());
        let spans = (front.problems.iter().map(|p| p.span))
            .chain(front.fields.iter().flat_map(|f| [f.key_span, f.value.span]))
            .chain(outline.blocks.iter().map(|b| b.span))
            .chain(outline.code_blocks.iter().map(|b| b.content))
            .chain(outline.headings.iter().map(|h| h.section))
            .chain(skill.obligations().iter().flat_map(|o| [o.span, o.marker]));
        for span in spans {
            prop_assert!(skill.source().text().get(span.range()).is_some(), "{span:?}");
        }
        prop_assert!(skillspec_parser::tokens::estimate(skill.body()) <= skill.body().len());
    }
}
