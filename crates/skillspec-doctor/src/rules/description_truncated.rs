use skillspec_parser::ProblemKind;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description-truncated",
    group: Group::Discovery,
    severity: Severity::Error,
    summary: "A YAML comment marker cuts off part of an unquoted description.",
    explanation: "In YAML a space and `#` start a comment, so every client silently loses the \
        rest of the line, which is often the part that says when to use the skill. `--fix` \
        quotes the line when the `#` starts a word, as in `#general`.",
    help: "put the description in quotes, or move the comment to a line of its own",
    basis: Basis::CLIENTS,
    penalty: Some(25),
    ceiling: 25,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let problems = subject.skill.frontmatter().problems.iter();
    for problem in problems.filter(|problem| problem.kind == ProblemKind::CutByComment) {
        let lost = &subject.text()[problem.span.range()];
        if !lost.contains("skillspec-ignore") {
            hits.at(problem.span, &problem.message).fix(quoted(subject, problem.span));
        }
    }
}

/// The fix that quotes the whole line. There is none if the rest may be a real comment, or if
/// keeping it would break another rule.
fn quoted(subject: &Subject, lost: Span) -> Option<Fix> {
    let (kept, value) = subject.field("description")?;
    let source = subject.skill.source();
    let meant = format!("{kept}{}", source.slice(Span::new(value.end, lost.end)));
    let is_safe = !source.slice(lost).starts_with("# ")
        && meant.chars().count() <= super::description_too_long::LONGEST
        && super::description_markup::tag(&meant).is_none()
        && subject.skill.frontmatter().fields.iter().filter(|f| f.key == "description").count()
            == 1;
    Fix::quote(source, "description", Span::new(value.start, lost.end), &meant).filter(|_| is_safe)
}
