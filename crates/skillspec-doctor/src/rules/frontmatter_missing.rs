use skillspec_parser::{Frontmatter, ProblemKind, Syntax};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "frontmatter-missing",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "Line 1 is not exactly `---`, or no `---` line closes the frontmatter.",
    explanation: "Clients take the name and description from a YAML block between two `---` \
        lines at the very top of the file. Without it they skip the skill, or list it with a \
        line of its body. `--fix` removes white space before and after the opening `---`, and \
        moves a comment from above the frontmatter to below it.",
    help: "start the file with `---`, `name:` and `description:` lines, and `---`",
    basis: Basis::SPECIFICATION,
    penalty: Some(60),
    ceiling: 60,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let frontmatter = subject.skill.frontmatter();
    let whole = subject.text().trim();
    let fault = frontmatter.problems.iter().find_map(|problem| {
        let help = match problem.kind {
            ProblemKind::NoFrontmatter
                if whole.ends_with(".md") && !whole.contains([' ', '\n']) =>
            {
                "this looks like a link that git checked out as text; use a copy of the file"
            }
            ProblemKind::NoFrontmatter => RULE.help,
            ProblemKind::NotAtStart => "move what stands above it to below the frontmatter",
            ProblemKind::PaddedFence => "remove the spaces",
            ProblemKind::Unclosed => "add an unindented `---` line after the last field",
            _ => return None,
        };
        Some((problem.message.as_str(), help))
    });
    let toml = whole.starts_with("+++").then_some((
        "the frontmatter is TOML between `+++` lines, which clients do not read",
        "write it as YAML (`name: value`) between `---` lines",
    ));
    if let Some((message, help)) = fault.or(toml) {
        hits.at(subject.line_at(0), message).help(help).fix(moved_up(subject));
    }
}

/// Makes the opening `---` of a closed block the whole of line 1.
fn moved_up(subject: &Subject) -> Option<Fix> {
    use ProblemKind::{NotAtStart, PaddedFence, Unclosed};

    let (text, before) = (subject.text(), subject.skill.frontmatter());
    before.syntax.filter(|syntax| *syntax == Syntax::Yaml)?;
    let mut edits = vec![(Span::new(0, before.content.start), "---\n".to_owned())];
    let comments = text[..before.span.start].trim();
    if !comments.is_empty() {
        let gap = if text[..before.span.end].ends_with('\n') { "" } else { "\n" };
        edits.push((Span::at(before.span.end), format!("{gap}{comments}\n")));
    }
    let is_right = |after: &Frontmatter| {
        !after.problems.iter().any(|it| matches!(it.kind, NotAtStart | PaddedFence | Unclosed))
    };
    Fix::checked(subject.skill.source(), edits, is_right)
}
