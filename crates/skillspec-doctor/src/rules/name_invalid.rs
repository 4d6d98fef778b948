use skillspec_parser::yaml::Kind;
use skillspec_parser::{Frontmatter, Syntax};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "name-invalid",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "`name` is absent, or is not 1 to 64 lower-case letters, digits and single \
        inner hyphens.",
    explanation: "Some clients skip a skill with no name or a long one, and uploads are rejected \
        for capitals and spaces. `--fix` writes the name of the folder, or if that is invalid \
        too, the name in lower case with hyphens.",
    help: "use lower-case letters, digits and single hyphens, as in the name of the \
        folder",
    basis: Basis::SPECIFICATION,
    penalty: Some(15),
    ceiling: 15,
    fixable: true,
    check: Check::Skill(check),
};

const LONGEST: usize = 64;

fn check(subject: &Subject, hits: &mut Hits) {
    let folder = subject.skill.folder_name();
    let (span, message) = match (subject.missing_field("name"), subject.field("name")) {
        (Some(span), _) => (span, "the skill has no `name`".to_owned()),
        (_, Some((name, span))) => match fault(name) {
            Some(fault) => (span, format!("the name {} {fault}", quote(name))),
            None => return,
        },
        _ => return,
    };
    let hit = hits.at(span, message).fix(repair(subject));
    if fault(folder).is_none() {
        hit.help(format!("write `name: {folder}`, like the folder"));
    }
}

/// Gives the skill a valid name, if the one that it has is not.
pub(super) fn repair(subject: &Subject) -> Option<Fix> {
    let (before, folder) = (subject.skill.frontmatter(), subject.skill.folder_name());
    let old = before.text("name");
    if before.syntax != Some(Syntax::Yaml) || old.is_some_and(|name| fault(name).is_none()) {
        return None;
    }
    let name = match fault(folder) {
        None => folder.to_owned(),
        Some(_) => text::words(&old.unwrap_or(folder).to_lowercase()).collect::<Vec<_>>().join("-"),
    };
    let field = before.get("name");
    let is_right = |after: &Frontmatter| {
        after.text("name") == Some(&name)
            && after.get("name").is_some_and(|field| field.value.kind() == Kind::Text)
            && after.fields.iter().filter(|field| field.key == "name").count() == 1
            && after.fields.len() == before.fields.len() + usize::from(field.is_none())
            && after.problems.len() <= before.problems.len()
    };
    let write = |value: String| {
        let edit = match field {
            None => (Span::at(before.content.start), format!("name: {value}\n")),
            Some(field) if old.is_some() => (field.value.span, value),
            Some(field) => (subject.line_at(field.key_span.start), format!("name: {value}")),
        };
        Fix::checked(subject.skill.source(), vec![edit], is_right)
    };
    // YAML reads a name such as `2048` as a number unless it is in quotes.
    write(name.clone()).or_else(|| write(format!("\"{name}\""))).filter(|_| fault(&name).is_none())
}

pub(super) fn fault(name: &str) -> Option<&'static str> {
    if name.chars().count() > LONGEST {
        Some("is longer than 64 characters")
    } else if name.contains(char::is_uppercase) {
        Some("has capital letters")
    } else if name.contains(|c: char| !c.is_alphanumeric() && c != '-') {
        Some("has characters other than letters, digits and hyphens")
    } else {
        name.split('-').any(str::is_empty).then_some("has a leading, trailing or doubled hyphen")
    }
}
