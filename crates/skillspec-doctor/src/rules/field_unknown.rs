use skillspec_parser::{fields, nearest};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "field-unknown",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "Neither the specification nor a major client defines a top-level key.",
    explanation: "Clients ignore keys that they do not know, so a misspelt switch silently does \
        nothing. A key that resembles no known one, such as `version`, is only `info`: it \
        belongs under `metadata`.",
    help: "move it under `metadata`, or remove it",
    basis: Basis::SPECIFICATION,
    penalty: None,
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let frontmatter = subject.skill.frontmatter();

    for field in frontmatter.fields.iter().filter(|field| fields::known(&field.key).is_none()) {
        let hit = hits.at(field.key_span, format!("no client reads the key {}", quote(&field.key)));
        let absent = fields::ALL.iter().map(|known| known.key);
        let meant = nearest(&field.key, absent).filter(|key| frontmatter.get(key).is_none());
        // Suggest a key only if the value fits it: a list under `agents` is not a typo for the text
        // field `agent`.
        let fits =
            |key: &&str| fields::known(key).is_some_and(|known| known.shape.accepts(&field.value));
        match meant.filter(fits) {
            Some(key) => hit.help(format!("did you mean `{key}`?")).penalty(6),
            None => hit.severity(Severity::Info).penalty(1),
        };
    }
}
