//! A skill as the ranker sees it: terms, in fields of differing weight.

use std::path::Path;

use serde_json::Value;
use skillspec_contract::{Contract, FILE_NAME as CONTRACT_FILE};
use skillspec_parser::{Skill, Source, files, yaml};

use super::sketch::Sketch;
use skillspec_parser::text::{Analyzer, disclaimer_start, one_line, truncate};

/// How much of a body counts as its opening, which usually says what the skill is for.
const LEAD_BYTES: usize = 800;
const MAX_NAME_CHARS: usize = 128;
const MAX_DESCRIPTION_CHARS: usize = 4096;
/// Frontmatter keys, also under `metadata`, that say when a skill applies.
const TRIGGER_KEYS: [&str; 6] =
    ["when_to_use", "when-to-use", "triggers", "trigger", "tags", "keywords"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Name,
    /// The description, triggers and tags, and the contract's keywords and route labels.
    About,
    /// The body's headings and opening.
    Lead,
    Prose,
    Code,
}

impl Field {
    pub(crate) const ALL: [Self; 5] =
        [Self::Name, Self::About, Self::Lead, Self::Prose, Self::Code];

    /// 0 for the name, 1 for the description and 2 for the body, whose fields share one length.
    pub(crate) fn group(self) -> usize {
        (self as usize).min(2)
    }
}

/// The text of a skill that the index depends on.
pub(super) struct SkillText<'a> {
    skill: &'a Skill,
    description: &'a str,
    triggers: Vec<String>,
}

/// Each field's terms, with a space after each.
pub(super) struct Document {
    pub(super) fields: [String; Field::ALL.len()],
    pub(super) sketch: Sketch,
}

impl<'a> SkillText<'a> {
    /// `original` is the author's description, where the file now holds a shortened one.
    pub(super) fn new(skill: &'a Skill, original: Option<&'a str>, has_contract: bool) -> Self {
        let frontmatter = skill.frontmatter();
        let metadata = frontmatter.get("metadata").map(|field| &field.value);
        let mut triggers = Vec::new();
        for key in TRIGGER_KEYS {
            let nodes = [frontmatter.get(key).map(|f| &f.value), metadata.and_then(|m| m.get(key))];
            nodes.into_iter().flatten().for_each(|node| strings(&node.to_json(), &mut triggers));
        }
        if let Some(contract) = has_contract.then(|| contract(skill.folder())).flatten() {
            strings(&contract["activation"]["summary"], &mut triggers);
            strings(&contract["activation"]["keywords"], &mut triggers);
            let routes = contract["routes"].as_array().into_iter().flatten();
            routes.for_each(|route| strings(&route["label"], &mut triggers));
        }
        let first_line = || skill.body().lines().find(|line| !line.trim().is_empty());
        let description = original.or(skill.description());
        let description = description.or_else(|| Some(first_line()?.trim_start_matches('#')));
        Self { skill, description: description.unwrap_or_default(), triggers }
    }

    pub(super) fn name(&self) -> String {
        truncate(&one_line(self.skill.name()), MAX_NAME_CHARS, "")
    }

    pub(super) fn description(&self) -> String {
        truncate(&one_line(self.description), MAX_DESCRIPTION_CHARS, "")
    }

    /// Equal for copies of one skill, whatever their encoding, line ends or settings for a client.
    pub(super) fn identity(&self) -> String {
        let triggers = self.triggers.join("\n");
        let parts = [self.skill.name(), self.description, &triggers, self.skill.body().trim()];
        files::sha256(parts.join("\0").as_bytes())[..32].to_owned()
    }

    pub(super) fn analyse(&self, analyzer: &mut Analyzer) -> Document {
        let mut writer = FieldWriter { analyzer, fields: Default::default() };
        writer.add(Field::Name, self.skill.name());
        for sentence in self.description.split_inclusive(". ").flat_map(str::lines) {
            let (claim, disclaimer) = sentence.split_at(disclaimer_start(sentence));
            writer.add(Field::About, claim);
            writer.add(Field::Prose, disclaimer);
        }
        self.triggers.iter().for_each(|trigger| writer.add(Field::About, trigger));
        writer.add_body(self.skill.body());
        let terms = |field: Field| writer.fields[field as usize].split_ascii_whitespace();
        let body = [Field::Lead, Field::Prose, Field::Code].into_iter().flat_map(terms);
        Document { sketch: Sketch::new(terms(Field::About), body), fields: writer.fields }
    }
}

struct FieldWriter<'a> {
    analyzer: &'a mut Analyzer,
    fields: [String; Field::ALL.len()],
}

impl FieldWriter<'_> {
    fn add(&mut self, field: Field, text: &str) {
        let terms = &mut self.fields[field as usize];
        self.analyzer.each(text, |term, _| terms.extend([term, " "]));
    }

    /// Goes by lines: the ranker needs no more of Markdown than this, and a full parse would
    /// double the cost of reading a skill.
    fn add_body(&mut self, body: &str) {
        let (mut fenced, mut prose_bytes) = (false, 0);
        for line in body.lines().map(str::trim_start) {
            fenced ^= line.starts_with("```") || line.starts_with("~~~");
            let field = if fenced {
                Field::Code
            } else if line.starts_with('#') {
                Field::Lead
            } else {
                prose_bytes += line.len();
                if prose_bytes - line.len() / 2 < LEAD_BYTES { Field::Lead } else { Field::Prose }
            };
            self.add(field, line);
        }
    }
}

/// The skill's contract, with what it inherits. One that does not validate still says what the
/// skill is for, and is taken as written.
fn contract(folder: &Path) -> Option<Value> {
    if let Ok(contract) = Contract::load(folder) {
        return serde_json::to_value(contract.spec()).ok();
    }
    let source = Source::read(&folder.join(CONTRACT_FILE), Skill::MAX_BYTES).ok()?;
    Some(yaml::parse(source.text()).ok()?.to_json())
}

fn strings(value: &Value, into: &mut Vec<String>) {
    match value {
        Value::String(text) => into.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| strings(item, into)),
        Value::Object(map) => map.values().for_each(|item| strings(item, into)),
        _ => {}
    }
}
