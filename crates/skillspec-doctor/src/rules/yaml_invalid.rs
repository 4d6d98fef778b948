use skillspec_parser::fields::{self, Shape};
use skillspec_parser::{Problem, ProblemKind, Syntax};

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
        let is_on_later_line =
            subject.line_at(problem.offset) != subject.line_at(problem.span.start);
        let span = if is_on_later_line { subject.line_at(problem.offset) } else { problem.span };
        hits.at(span, &problem.message).help(help).fix(fix);
    }
}

fn quoted(subject: &Subject, problem: &Problem) -> Option<Fix> {
    let fields = &subject.skill.frontmatter().fields;
    let field = fields.iter().find(|field| field.value.span == problem.span)?;
    let meant = field.value.text()?;
    // Quotes would turn a broken list into text, and hide the fault.
    let is_text = match fields::known(&field.key).map(|known| known.shape) {
        Some(Shape::Text) => true,
        Some(Shape::TextOrList) | None => !meant.starts_with(['[', '{']),
        Some(_) => false,
    };
    Fix::quote(subject.skill.source(), &field.key, problem.span, meant).filter(|_| is_text)
}
