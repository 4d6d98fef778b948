use skillspec_parser::Encoding;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "byte-order-mark",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "`SKILL.md` starts with a byte order mark.",
    explanation: "The mark is invisible, and stands before the opening `---`. A client that does \
        not strip it finds no frontmatter and skips the skill.",
    help: "save the file as UTF-8 without a byte order mark",
    basis: Basis::CLIENTS,
    penalty: Some(25),
    ceiling: 25,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    if subject.skill.source().encoding() == Encoding::Utf8Bom {
        hits.at(subject.line_at(0), "a byte order mark hides the opening `---`")
            .fix(Some(Fix::Utf8));
    }
}
