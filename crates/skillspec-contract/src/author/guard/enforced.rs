//! What a guard contract enforces and what it leaves to the prose, in words.

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::text::{join, one_line};

use crate::author::draft::Draft;
use crate::author::update::{listed, words};
use crate::v2::{Additions, Quote, std_tools};
use crate::{Spec, Tool};

/// What the hook does for a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Enforcement {
    /// It denies the calls.
    Deny,
    /// It asks the user about them.
    Ask,
    /// It requires a check once files have changed.
    Check,
}

/// A rule that the hook enforces.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Enforced {
    /// The name of its tool or requirement.
    pub name: String,
    /// What the hook does.
    pub action: Enforcement,
    /// The same in words, with the calls or the command.
    pub does: String,
    /// The author's sentence, if the contract quotes one.
    pub text: Option<String>,
    /// The file that has the sentence.
    pub file: Option<String>,
    /// The sentence's line.
    pub line: Option<u32>,
}

/// A sentence that reads as a rule, and is not enforced.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Unenforced {
    /// The sentence.
    pub text: String,
    /// The file that has it.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// Why it is not enforced.
    pub reason: String,
}

/// The rules of `spec` that a hook can enforce, in the order of their sentences.
pub fn enforced(spec: &Spec) -> Vec<Enforced> {
    let (json, additions) = (spec.to_json(), spec.additions());
    let rule = |(list, name): (&str, &str)| {
        let (action, does) = match list {
            "forbid" => (Enforcement::Deny, format!("denies {}", calls(spec, &additions, name)?)),
            "requires" => (Enforcement::Check, check(spec, &additions, name)?),
            _ => (Enforcement::Ask, format!("asks before {}", calls(spec, &additions, name)?)),
        };
        let (text, file, line) = match additions.quote(name).cloned() {
            Some(Quote { text, file, line, .. }) => (Some(text), Some(file), Some(line)),
            None => (None, None, None),
        };
        Some(Enforced { name: name.to_owned(), action, does, text, file, line })
    };
    let mut rules: Vec<_> = listed(&json).into_iter().filter_map(rule).collect();
    rules.sort_by_cached_key(|it| {
        (it.file.is_none(), it.file.clone(), it.line, it.name.clone(), it.action)
    });
    rules
}

/// The sentences of `draft` that none of `rules` quotes. `why_missing` is the reason to give for a
/// rule that the draft binds.
pub fn unenforced(draft: &Draft, rules: &[Enforced], why_missing: &str) -> Vec<Unenforced> {
    let plain = |text: &str| join(words(text), " ");
    let quoted: Vec<_> = rules.iter().filter_map(|rule| rule.text.as_deref()).map(plain).collect();
    let is_named = |name: &str| rules.iter().any(|rule| rule.name == name);
    let missing = draft.rules.iter().filter(|rule| !is_named(&rule.name));
    let missing = missing.map(|rule| (&rule.quote, why_missing));
    let proposed = draft.proposals.iter().map(|proposal| (&proposal.quote, &*proposal.reason));
    let is_open = |(quote, _): &(&Quote, &str)| {
        let sentence = plain(&quote.text);
        !quoted.iter().any(|text| text.contains(&sentence))
    };
    let open = missing.chain(proposed).filter(is_open).map(|(quote, reason)| Unenforced {
        text: quote.text.clone(),
        file: quote.file.clone(),
        line: quote.line,
        reason: reason.to_owned(),
    });
    let mut open: Vec<_> = open.collect();
    open.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    open.dedup_by(|a, b| (&a.file, &a.text) == (&b.file, &b.text));
    open
}

/// The calls that the tool `name` stands for. `None` if it has no patterns.
fn calls(spec: &Spec, additions: &Additions, name: &str) -> Option<String> {
    let tool = spec.tools.get(name).filter(|tool| tool.is_bound())?;
    if let Some(description) =
        tool.description.as_ref().filter(|_| name.starts_with(std_tools::PREFIX))
    {
        return Some(format!("calls that {} ({name})", clause(description)));
    }
    let added = additions.tool(name);
    let mut text = patterns(tool, if added.direct { "editing by hand" } else { "writing" });
    if !added.content.is_empty() {
        text += &format!(" with text that matches {}", in_backticks(&added.content));
    }
    if added.except.is_some() {
        text += &format!(", except {}", patterns(&added.excepted(), "writing"));
    }
    Some(text)
}

fn patterns(tool: &Tool, writing: &str) -> String {
    let kinds = [
        ("running", &tool.run),
        ("reading", &tool.read),
        ("fetching", &tool.fetch),
        ("calling", &tool.call),
        (writing, &tool.write),
    ];
    let given = kinds.iter().filter(|(_, patterns)| !patterns.is_empty());
    join(given.map(|(verb, patterns)| format!("{verb} {}", in_backticks(patterns))), "; ")
}

fn check(spec: &Spec, additions: &Additions, name: &str) -> Option<String> {
    let (requirement, added) = (spec.requirements.get(name)?, additions.requirement(name));
    let mut text = match &requirement.check {
        Some(command) => format!("requires `{}`", one_line(command)),
        None => format!("requires {name}"),
    };
    text += " before finishing";
    for tool in added.before.iter().filter_map(|tool| calls(spec, additions, tool.as_str())) {
        text += &format!(", and before {tool}");
    }
    if !added.watch.is_empty() {
        text += &format!(", once {} has changed", in_backticks(&added.watch));
    }
    Some(text)
}

fn in_backticks(items: &[String]) -> String {
    join(items.iter().map(|item| format!("`{item}`")), ", ")
}

/// A sentence such as "Make a commit." as a part of another.
fn clause(sentence: &str) -> String {
    let mut letters = sentence.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
