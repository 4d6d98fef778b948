//! Brings a drafted contract up to date with its prose, and keeps every edit made to it by hand.
//!
//! The contract's [`Record`] tells what the earlier draft held. What the new draft holds beyond that
//! is added, and no rule is ever removed.
//!
//! It works on YAML, and so for a guided contract as for a guard:
//!
//! 1. Write the first draft as `drift::stamped(&yaml, by, &[(file, source)])`.
//! 2. To update, draft the present prose in the same way, and give [`update`] that YAML and the
//!    contract's file as a [`Source`]. Write [`Updated::bytes`] if they differ from the file's.
//!
//! | in the new draft | the contract |
//! |---|---|
//! | a new tool, requirement, quote, route or test, or a new item of any list | gets it |
//! | a new phase | gets it, after the phase that it follows in the draft |
//! | a part that the earlier draft had and the contract lacks | stays without it |
//! | another `description` at the top, or another `read` | takes it, unless it was edited by hand |
//! | a new line or wording for a rule's sentence | takes it, likewise |
//! | any other changed value | stays as it is |
//!
//! Items of lists are told apart by their `id`, `name` or `when`, so a drafter must derive those
//! from the prose's words and not from a position. Tools and requirements go by what they do.

mod edit;
mod examples;
mod merge;
mod names;
pub(super) mod parts;
mod quotes;
mod sentences;

use std::path::Path;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use skillspec_parser::yaml::{self, Node};
use skillspec_parser::{Source, files};

pub(super) use self::edit::Editor;
use self::merge::Merge;
pub(super) use self::names::listed;
use self::parts::Known;
pub(super) use self::sentences::{Sentences, words};
use super::drift::{Drafter, ProseFile, Record, UnknownRecord};
use crate::{Contract, run_tests};

/// A contract after an update.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Updated {
    /// The file's new content, with the encoding and line ends that it had.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// The rules, routes and phases that were added.
    pub added: Vec<Item>,
    /// Those whose prose is gone. They stay in the contract until someone deletes them.
    pub gone: Vec<Item>,
    /// Rules of the prose that were deleted from the contract by hand, and stay deleted.
    pub left_out: Vec<Item>,
    /// The number of quoted sentences that are now on another line.
    pub moved: usize,
}

/// A rule, a route or a phase of a contract.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Item {
    /// Its name in the contract. A route is `route ID`, and a phase `phase ID`.
    pub name: String,
    /// The sentence that it quotes, if it quotes one.
    pub text: Option<String>,
    /// The file that has or had the sentence.
    pub file: Option<String>,
    /// The sentence's line.
    pub line: Option<u64>,
}

impl Item {
    fn new(name: &str, quote: &Value) -> Self {
        let [text, file] = ["text", "file"].map(|field| quote[field].as_str().map(str::to_owned));
        Self { name: name.to_owned(), text, file, line: quote["line"].as_u64() }
    }
}

/// Why a contract cannot be updated. The file is then as it was.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {message}")]
#[non_exhaustive]
pub struct UpdateError {
    /// The contract's file.
    pub file: String,
    /// The line at fault.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

/// Updates the contract `current`, which is the file `path`, from a new `draft` of its `prose`. The
/// draft is YAML, with or without its record. A contract without a record gets all that it lacks.
pub fn update(
    current: &Source,
    path: &Path,
    draft: &str,
    by: Drafter,
    prose: &[ProseFile],
) -> Result<Updated, UpdateError> {
    let file = File::read(current, path)?;
    let old = Record::in_text(current.text());
    let old = old.map_err(|error: UnknownRecord| file.fault(0, error.to_string()))?;
    let known = Known::new(old.as_ref().map_or("", |record| &record.parts));
    let mut draft = yaml::parse(draft).map_err(|e| file.fault(0, e.message))?.to_json();
    let record = Record::new(by, prose, &draft);
    let deleted = names::align(&mut draft, &file.json, &known);
    let source = file.merged(&draft, &known)?;
    let source = File::read(&source, path)?.without_stopped_examples(&file, old.as_ref())?;

    // The record and the line numbers are edited in a second pass, as they may lie in new text.
    let merged = File::read(&source, path)?;
    let mut updated = Updated::default();
    let mut editor = Editor::new(source.text());
    merged.follow_quotes(&draft, &known, prose, &mut editor, &mut updated);
    editor.set_record(&merged.tree, &json!(record));
    updated.bytes = current.encode(&merged.edited(&editor)?);

    let (before, after, drafted) = (items(&file.json), items(&merged.json), items(&draft));
    let item = |name: &String| Item::new(name, &draft["quotes"][name]);
    updated.added = after.difference(&before).map(item).collect();
    let (had, has) = (names::listed(&file.json), names::listed(&merged.json));
    let tightened =
        before.iter().filter(|name| has.iter().any(|it| it.1 == *name && !had.contains(it)));
    updated.added.extend(tightened.map(item));
    let unquoted = before.iter().filter(|name| file.json["quotes"].get(name).is_none());
    let was_drafted =
        |name: &&String| paths_of(name, &file.json).any(|path| known.has(&path.hash()));
    updated
        .gone
        .extend(unquoted.filter(|name| !drafted.contains(*name)).filter(was_drafted).map(item));
    updated.left_out = deleted.iter().map(|(name, quote)| Item::new(name, quote)).collect();
    updated.left_out.extend(drafted.difference(&after).map(item));
    Ok(updated)
}

/// The contract `current` with all that `fragment` holds and it lacks. Its record notes the new tests.
pub(super) fn extended(
    current: &Source,
    path: &Path,
    fragment: &Value,
) -> Result<String, UpdateError> {
    let file = File::read(current, path)?;
    let source = Source::from_text(file.with_parts(fragment, &Known::default())?);
    let record = Record::in_text(current.text()).ok().flatten();
    let source = File::read(&source, path)?.without_stopped_examples(&file, record.as_ref())?;
    let (file, mut editor) = (File::read(&source, path)?, Editor::new(source.text()));
    if let Some(record) = record {
        let proposed = record.proposed + &parts::hashes(&json!({ "tests": fragment["tests"] }));
        editor.set_record(&file.tree, &json!({ "proposed": proposed }));
    }
    file.edited(&editor)
}

/// The names of the rules in force in `contract`, and of its routes and phases.
fn items(contract: &Value) -> IndexSet<String> {
    let listed: IndexSet<&str> =
        names::listed(contract).into_iter().map(|(_, name)| name).collect();
    let declared =
        ["quotes", "tools", "requirements"].iter().filter_map(|s| contract[s].as_object());
    let mut rules: IndexSet<&str> = declared.flatten().map(|(name, _)| name.as_str()).collect();
    rules.retain(|name| listed.contains(name));
    let mut others: Vec<_> = listed.difference(&rules).copied().collect();
    others.sort_unstable();
    let mut all: IndexSet<String> = rules.into_iter().chain(others).map(str::to_owned).collect();
    all.extend(steps(contract).map(|(name, _)| name));
    all
}

/// The routes and phases of `contract`, each with its path.
fn steps(contract: &Value) -> impl Iterator<Item = (String, parts::Path)> {
    let id = |step: &Value| step["id"].as_str().unwrap_or_default().to_owned();
    contract["routes"].as_array().into_iter().flatten().flat_map(move |route| {
        let path = parts::Path(vec!["routes".to_owned(), id(route)]);
        let plan = path.join("execution_plan").join("phases");
        let phases = route["execution_plan"]["phases"].as_array().into_iter().flatten();
        let phases =
            phases.map(move |phase| (format!("phase {}", id(phase)), plan.join(&id(phase))));
        [(format!("route {}", id(route)), path)].into_iter().chain(phases)
    })
}

/// The paths under which a record may know the item `name`.
fn paths_of(name: &str, contract: &Value) -> impl Iterator<Item = parts::Path> {
    let rules = parts::RULES.map(|section| parts::Path::default().join(section).join(name));
    steps(contract).filter(move |(step, _)| step == name).map(|(_, path)| path).chain(rules)
}

/// A contract's file, as far as it is YAML.
struct File<'a> {
    source: &'a Source,
    path: &'a Path,
    tree: Node,
    json: Value,
}

impl<'a> File<'a> {
    fn read(source: &'a Source, path: &'a Path) -> Result<Self, UpdateError> {
        let fault = |at, message| UpdateError {
            file: files::slashed(path),
            line: source.line(at),
            message,
        };
        let tree =
            yaml::parse(source.text()).map_err(|error| fault(error.span.start, error.message))?;
        if tree.entries().is_empty() {
            return Err(fault(tree.span.start, "this is not a contract".to_owned()));
        }
        Ok(Self { source, path, json: tree.to_json(), tree })
    }

    fn fault(&self, offset: usize, message: impl Into<String>) -> UpdateError {
        let (file, line) = (files::slashed(self.path), self.source.line(offset));
        UpdateError { file, line, message: message.into() }
    }

    /// The text after the edits, with its line ends as on the disk.
    fn edited(&self, editor: &Editor) -> Result<String, UpdateError> {
        if let Some(alias) = editor.alias {
            return Err(self.fault(alias, "an alias stands where something must be added"));
        }
        let text = self.source.edited(&editor.edits);
        let first = editor.edits.first().map_or(0, |(span, _)| span.start);
        let unreadable = |_| self.fault(first, "nothing can be added to YAML in this layout");
        yaml::parse(&text).map_err(unreadable)?;
        Ok(text)
    }

    fn with_parts(&self, draft: &Value, known: &Known) -> Result<String, UpdateError> {
        let mut merge = Merge { editor: Editor::new(self.source.text()), known };
        merge.node(&self.tree, draft, &parts::Path::default());
        self.edited(&merge.editor)
    }

    /// The text with the new parts of `draft`. A new test is left out if the contract has one that
    /// asserts the same, or if it fails, as it does after its rule was edited by hand.
    fn merged(&self, draft: &Value, known: &Known) -> Result<Source, UpdateError> {
        let tests = self.json["tests"].as_array().map_or(&[][..], Vec::as_slice);
        let has = |test: &Value, fields: &[&str]| {
            tests.iter().any(|ours| fields.iter().all(|field| ours[field] == test[field]))
        };
        let mut draft = draft.clone();
        retain_tests(&mut draft, |test| has(test, &["name"]) || !has(test, &["input", "expect"]));
        let mut text = self.with_parts(&draft, known)?;
        match Contract::parse(&text, self.path) {
            Ok(contract) => {
                let results = run_tests(&contract).results;
                let fails =
                    |test: &Value| results.iter().any(|r| !r.passed && test["name"] == *r.name);
                retain_tests(&mut draft, |test| !fails(test));
                text = self.with_parts(&draft, known)?;
            }
            Err(error) if Contract::parse(self.source.text(), self.path).is_ok() => {
                return Err(self.fault(0, format!("the additions would make it invalid: {error}")));
            }
            // It was invalid before, as when a phase reads a section that is gone.
            Err(_) => {}
        }
        Ok(Source::from_text(text))
    }
}

fn retain_tests(draft: &mut Value, keep: impl FnMut(&Value) -> bool) {
    if let Some(Value::Array(tests)) = draft.get_mut("tests") {
        tests.retain(keep);
    }
}

#[cfg(test)]
mod tests;
