//! A loader's frontmatter: the original's, with the client's own controls added.

use serde_json::Value;
use skillspec_contract::Spec;
use skillspec_contract::author::yaml_scalar;
use skillspec_parser::{Field, Skill, Syntax, yaml};

use crate::loading::MANUAL;

const ALLOWED_TOOLS: &str = "allowed-tools";

/// The name and description under which clients list a skill.
pub(super) struct Identity {
    pub(super) name: String,
    pub(super) description: String,
}

impl Identity {
    /// If the contract states a name, as every imported draft does, its name and description are
    /// used. Otherwise those of the original are kept, and the contract supplies any that is
    /// missing.
    pub(super) fn of(spec: &Spec, stated: Option<&str>, original: Option<&Skill>) -> Self {
        let original = original.filter(|_| stated.is_none());
        let name = stated.or(original.and_then(Skill::declared_name));
        let description = original.and_then(Skill::description).unwrap_or(&spec.description);
        let from_id = || {
            let words = spec.id.split(['.', '_', '-']).filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("-")
        };
        Self {
            name: name.map_or_else(from_id, str::to_owned),
            description: description.trim().to_owned(),
        }
    }
}

/// The frontmatter without its `---` lines. `approved` is added to the original's `allowed-tools`,
/// and `manual` keeps the model from choosing the skill by itself.
pub(super) fn fields(
    identity: &Identity,
    original: Option<&Skill>,
    approved: &[String],
    manual: bool,
) -> String {
    let (name, description) = (yaml_scalar(&identity.name), yaml_scalar(&identity.description));
    let mut text = format!("name: {name}\ndescription: {description}\n");
    let is_rewritten = |key: &str| match key {
        "name" | "description" => true,
        ALLOWED_TOOLS => !approved.is_empty(),
        MANUAL => manual,
        _ => false,
    };
    if let Some(skill) = original {
        let all = &skill.frontmatter().fields;
        for (index, field) in all.iter().enumerate().filter(|(_, field)| !is_rewritten(&field.key))
        {
            if all[index + 1..].iter().all(|later| later.key != field.key) {
                text += &as_written(skill, field, all.get(index + 1))
                    .unwrap_or_else(|| reserialized(field));
            }
        }
    }
    if manual {
        text += &format!("{MANUAL}: true\n");
    }
    if !approved.is_empty() {
        text += &allowed_tools(original, approved);
    }
    text
}

/// The field's original lines, provided that they parse to the same value without the other fields.
fn as_written(skill: &Skill, field: &Field, next: Option<&Field>) -> Option<String> {
    let frontmatter = skill.frontmatter();
    let end = next.map_or(frontmatter.content.end, |next| next.key_span.start);
    let start = field.key_span.start;
    let lines = skill.source().text().get(start..end.max(start))?;
    let lines = format!("{}\n", lines.trim_end());
    let alone = yaml::parse(&lines).ok().filter(|_| frontmatter.syntax == Some(Syntax::Yaml))?;
    let same =
        alone.entries().len() == 1 && alone.get(&field.key)?.to_json() == field.value.to_json();
    (same && !lines.starts_with('{')).then_some(lines)
}

fn reserialized(field: &Field) -> String {
    let value = match field.value.to_json() {
        Value::String(text) => yaml_scalar(&text).into_owned(),
        json => json.to_string(),
    };
    format!("{}: {value}\n", yaml_scalar(&field.key))
}

fn allowed_tools(original: Option<&Skill>, approved: &[String]) -> String {
    let mut tools =
        original.map(|skill| skill.frontmatter().list(ALLOWED_TOOLS)).unwrap_or_default();
    for rule in approved {
        if !tools.contains(rule) {
            tools.push(rule.clone());
        }
    }
    format!("{ALLOWED_TOOLS}: {}\n", yaml_scalar(&tools.join(" ")))
}
