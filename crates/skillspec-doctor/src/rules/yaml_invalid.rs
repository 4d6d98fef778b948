use std::cell::LazyCell;

use skillspec_parser::fields::{self, Shape};
use skillspec_parser::{Field, Frontmatter, Problem, ProblemKind, Syntax};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "yaml-invalid",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "A strict YAML parser rejects the frontmatter.",
    explanation: "Clients differ in what they forgive: one repairs an unquoted colon, another \
        drops every field, a third skips the skill. A repeated key counts too. `--fix` quotes a \
        text value, closes a quote, indents with spaces for tabs, adds the space after a key's \
        colon, and removes a line that repeats another.",
    help: "correct the YAML; a value that holds `: ` or starts with a bracket needs \
        quotes",
    basis: Basis::SPECIFICATION,
    penalty: Some(50),
    ceiling: 50,
    fixable: true,
    check: Check::Skill(check),
};

const MAX_REPEATS: usize = 10;

fn check(subject: &Subject, hits: &mut Hits) {
    let frontmatter = subject.skill.frontmatter();
    if frontmatter.syntax == Some(Syntax::Toml) && !subject.text().trim_start().starts_with("+++") {
        hits.at(subject.line_at(frontmatter.content.start), "the frontmatter is TOML, not YAML")
            .help("write each field as `name: value`");
    }
    let spacing = LazyCell::new(|| spaced(subject));
    for (index, problem) in frontmatter.problems.iter().enumerate() {
        let (help, fix) = match problem.kind {
            ProblemKind::UnquotedValue { .. } => {
                ("put the value in quotes", quoted(subject, problem))
            }
            ProblemKind::UnterminatedQuote => ("close the quote", quoted(subject, problem)),
            ProblemKind::RepeatedKey => {
                // Each repair reads the file again.
                let fix = (index < MAX_REPEATS).then(|| without_repeat(subject, problem));
                ("keep one of the two", fix.flatten())
            }
            ProblemKind::Invalid => (RULE.help, (*spacing).clone()),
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
    if field.key == "name" && super::name_invalid::fault(meant).is_some() {
        return super::name_invalid::repair(subject);
    }
    // Quotes would turn a broken list into text, and hide the fault.
    let is_text = match fields::known(&field.key).map(|known| known.shape) {
        Some(Shape::Text) => true,
        Some(Shape::TextOrList) | None => !meant.starts_with(['[', '{']),
        Some(_) => false,
    };
    Fix::quote(subject.skill.source(), &field.key, problem.span, meant).filter(|_| is_text)
}

/// Removes a top-level field of one line that repeats an earlier one exactly.
fn without_repeat(subject: &Subject, problem: &Problem) -> Option<Fix> {
    let (source, before) = (subject.skill.source(), subject.skill.frontmatter());
    let later = before.fields.iter().find(|field| field.key_span == problem.span)?;
    let first = before.fields.iter().find(|field| field.key == later.key)?;
    let line = subject.line_at(later.key_span.start);
    let is_same = source.slice(first.value.span) == source.slice(later.value.span)
        && later.value.span.end <= line.end
        && source.slice(subject.line_at(first.key_span.start)) == source.slice(line);
    let edit = is_same.then(|| (Span::new(line.start, line.end + 1), String::new()))?;
    Fix::checked(source, vec![edit], |after| after.problems.len() < before.problems.len())
}

/// Indents with spaces for tabs, and adds the space after the colon of a known key.
fn spaced(subject: &Subject) -> Option<Fix> {
    let (text, before) = (subject.text(), subject.skill.frontmatter());
    let slip = |line: &str| {
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        if indent.contains('\t') {
            return Some((text::span_of(text, indent), indent.replace('\t', "  ")));
        }
        let (key, value) = line.split_once(':')?;
        (fields::known(key).is_some() && value.starts_with(|c: char| !c.is_whitespace()))
            .then(|| (text::span_of(text, &line[key.len()..=key.len()]), ": ".to_owned()))
    };
    let is_invalid = |problem: &&Problem| problem.kind == ProblemKind::Invalid;
    let others = before.problems.len() - before.problems.iter().filter(is_invalid).count();
    let is_right = |after: &Frontmatter| {
        after.problems.len() <= others && !after.problems.iter().any(|it| is_invalid(&it))
    };
    let edits = text[before.content.range()].lines().filter_map(slip).collect();
    Fix::checked(subject.skill.source(), edits, is_right)
}
