use skillspec_parser::Encoding;

use super::prelude::*;
use crate::repair::is_read_with_certainty;

pub(crate) static RULE: Rule = Rule {
    id: "encoding-invalid",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "`SKILL.md` is not valid UTF-8.",
    explanation: "Clients read UTF-8, and skip or garble anything else. `--fix` converts UTF-16, \
        and Windows-1252 where the result reads as a Western European language; any other \
        encoding would be a guess.",
    help: "save the file as UTF-8",
    basis: Basis::CLIENTS,
    penalty: Some(35),
    ceiling: 35,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let source = subject.skill.source();
    let (span, message) = match source.encoding() {
        Encoding::Utf8 | Encoding::Utf8Bom => return,
        Encoding::Utf16 { .. } => (subject.line_at(0), "the file is UTF-16, not UTF-8"),
        Encoding::Legacy { first_bad } => {
            let end = subject.text().ceil_char_boundary(first_bad + 1);
            (Span::new(first_bad, end), "this byte is not valid UTF-8")
        }
    };
    hits.at(span, message).fix(is_read_with_certainty(source).then_some(Fix::Utf8));
}
