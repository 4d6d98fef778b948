use skillspec_parser::fields::{self, Shape};
use skillspec_parser::{Field, Problem, ProblemKind, Syntax};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "yaml-invalid",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "A strict YAML parser rejects the frontmatter.",
    explanation: "Clients differ in what they forgive: one repairs an unquoted colon, another \
        drops every field, a third skips the skill. A repeated key counts too. `--fix` quotes a \
        text value that is valid once quoted.",
    help: "correct the YAML; a value that holds `: ` or starts with a bracket needs \
        quotes",
    basis: Basis::SPECIFICATION,
    penalty: Some(50),
    ceiling: 50,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let frontmatter = subject.skill.frontmatter();
    if frontmatter.syntax == Some(Syntax::Toml) && !subject.text().trim_start().starts_with("+++") {
        hits.at(subject.line_at(frontmatter.content.start), "the frontmatter is TOML, not YAML")
            .help("write each field as `name: value`");
    }
    for problem in &frontmatter.problems {
        let (help, fix) = match problem.kind {
            ProblemKind::UnquotedValue { .. } => {
                ("put the value in quotes", quoted(subject, problem))
            }
            ProblemKind::UnterminatedQuote => ("close the quote", None),
            ProblemKind::RepeatedKey => ("keep one of the two", None),
            ProblemKind::Invalid => (RULE.help, None),
            _ => continue,
        };
        let (span, message) = in_plain_words(subject, problem).unwrap_or_else(|| {
            let line = subject.line_at(problem.offset);
            let is_on_later_line = line != subject.line_at(problem.span.start);
            (if is_on_later_line { line } else { problem.span }, problem.message.clone())
        });
        hits.at(span, message).help(help).fix(fix);
    }
}

/// A clearer message for the two commonest mistakes than the YAML parser gives.
fn in_plain_words(subject: &Subject, problem: &Problem) -> Option<(Span, String)> {
    let key = quote(&field_of(subject, problem)?.key);
    let written = subject.skill.source().slice(problem.span);
    let first = written.chars().next().filter(|c| !"\"'|>".contains(*c))?;
    if "[{*&!%@`".contains(first) {
        let start = Span::new(problem.span.start, problem.span.start + 1);
        return Some((
            start,
            format!("the value of {key} starts with a character that YAML reserves"),
        ));
    }
    let mut colons = written.match_indices(':').map(|(at, _)| at);
    let colon =
        colons.find(|at| written[at + 1..].chars().next().is_none_or(char::is_whitespace))?;
    let colon = Span::new(colon, colon + 1).shifted(problem.span.start);
    Some((colon, format!("a colon in the unquoted value of {key} is not valid YAML")))
}

fn field_of<'a>(subject: &Subject<'a>, problem: &Problem) -> Option<&'a Field> {
    subject.skill.frontmatter().fields.iter().find(|field| field.value.span == problem.span)
}

fn quoted(subject: &Subject, problem: &Problem) -> Option<Fix> {
    let field = field_of(subject, problem)?;
    let meant = field.value.text()?;
    // Quotes would turn a broken list into text, and hide the fault.
    let is_text = match fields::known(&field.key).map(|known| known.shape) {
        Some(Shape::Text) => true,
        Some(Shape::TextOrList) | None => !meant.starts_with(['[', '{']),
        Some(_) => false,
    };
    Fix::quote(subject.skill.source(), &field.key, problem.span, meant).filter(|_| is_text)
}
