use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description-markup",
    group: Group::Discovery,
    severity: Severity::Warning,
    summary: "The description holds something shaped like an XML tag.",
    explanation: "Several clients put descriptions inside XML in the system prompt, where a tag \
        can end the entry or pose as the client's own text, and uploads are rejected for it. A \
        lone `<` or `>` is fine.",
    help: "write it without angle brackets",
    basis: Basis::policy("skillspec; metadata attacks, arXiv:2605.11418"),
    penalty: Some(8),
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let Some((description, span)) = subject.field("description") else { return };
    if let Some(tag) = tag(description) {
        let message = format!("{} in the description is shaped like an XML tag", quote(tag));
        hits.at(subject.span_within(span, tag), message);
    }
}

pub(super) fn tag(description: &str) -> Option<&str> {
    description.match_indices('<').find_map(|(at, _)| {
        let rest = text::line_after(description, at);
        let inside = &rest[1..rest.find('>')?];
        let (name, attributes) =
            inside.trim_matches('/').split_once(' ').unwrap_or((inside.trim_matches('/'), ""));
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c));
        // "if a <b and c> d" is rarer than "<file name>", but "x <y, or z > 3" is a comparison.
        let is_comparison = inside.ends_with(' ') || attributes.contains(['<', ',']);
        (is_name && !is_comparison).then(|| &rest[..inside.len() + 2])
    })
}
