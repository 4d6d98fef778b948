use skillspec_parser::yaml::{Kind, Node};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "metadata-not-text",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "A value under `metadata` is not text.",
    explanation: "The specification makes `metadata` a map from text to text, and a strict \
        reader refuses anything else. It is a warning for a number with a fraction, because \
        `version: 1.10` is read as 1.1. Other numbers, switches, lists and maps are `info`, \
        as most clients accept them. `--fix` puts numbers with a fraction in quotes.",
    help: "put the value in quotes",
    basis: Basis::SPECIFICATION,
    penalty: Some(2),
    ceiling: 2,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let Some(metadata) = subject.skill.frontmatter().get("metadata") else { return };
    let source = subject.skill.source();
    let is_other = |(_, value): &&(Node, Node)| !matches!(value.kind(), Kind::Text | Kind::Null);
    let (fractions, others): (Vec<_>, Vec<_>) = (metadata.value.entries().iter().filter(is_other))
        .partition(|(_, value)| matches!(value.kind(), Kind::Float(_)));
    let message = |(key, value): &(Node, Node), count| {
        let (key, more) = (quote(key.text().unwrap_or_default()), text::and_more(count));
        format!("{key} under `metadata` is {}, not text{more}", value.kind().describe())
    };
    for entry @ (_, value) in fractions {
        let written = source.slice(value.span);
        let fix = Fix::replace(source, value.span, format!("\"{written}\""));
        hits.at(value.span, message(entry, 1)).fix(fix.filter(|_| value.text() == Some(written)));
    }
    if let Some(first @ (key, _)) = others.first() {
        hits.at(key.span, message(first, others.len()))
            .severity(Severity::Info)
            .penalty(0)
            .help("write the value as text in quotes, unless your client defines its form");
    }
}
