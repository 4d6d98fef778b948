use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "name-invalid",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "`name` is absent, or is not 1 to 64 lower-case letters, digits and single \
        inner hyphens.",
    explanation: "Some clients skip a skill with no name or a long one, and uploads are rejected \
        for capitals and spaces.",
    help: "use lower-case letters, digits and single hyphens, as in the name of the \
        folder",
    basis: Basis::SPECIFICATION,
    penalty: Some(15),
    ceiling: 15,
    fixable: false,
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
    let hit = hits.at(span, message);
    if fault(folder).is_none() {
        hit.help(format!("write `name: {folder}`, like the folder"));
    }
}

fn fault(name: &str) -> Option<&'static str> {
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
