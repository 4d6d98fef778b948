//! The record of what a contract was drafted from, and whether that prose has changed since.
//!
//! A command that drafts a contract writes it through [`stamped`]. Validation then warns once the
//! prose differs, and [`super::update::update`] brings the contract up to date.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skillspec_parser::commands::{GUARD, IMPORT_SKILL};
use skillspec_parser::yaml::{self, Node};
use skillspec_parser::{SKILL_FILE, Skill, Source, Span, files};

use super::update::{Editor, parts};

/// The key of `metadata` that holds a [`Record`].
pub const KEY: &str = "skillspec.drafted";
/// How the line starts that marks a `SKILL.md` as compiled.
pub const LOADER_MARK: &str = "# skillspec.loader/v1 ";
/// Where a compiled skill keeps the prose that was its `SKILL.md`.
pub const PROSE_FILE: &str = "SKILL.prose.md";

const VERSION: u32 = 1;
const HASH_DIGITS: usize = 16;

/// A file of prose, by its path from the contract's folder.
pub type ProseFile<'a> = (&'a str, &'a Source);

/// The command that drafted a contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Drafter {
    /// `guard`.
    Guard,
    /// `import-skill`.
    ImportSkill,
}

/// What a contract was drafted from, and what the draft held.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// The command that drafted it.
    pub by: Drafter,
    from: Vec<Fingerprint>,
    /// A short hash of each part of the draft. A part that is here and not in the contract was
    /// deleted by hand.
    #[serde(default)]
    pub(super) parts: String,
    /// The same for the tests of the rules that a model proposed. An update leaves it as it is.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) proposed: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    file: String,
    sha256: String,
}

impl Fingerprint {
    /// The hash is of the decoded text, so it does not depend on line ends or the encoding.
    fn of((file, source): &ProseFile) -> Self {
        let sha256 = files::sha256(source.text().as_bytes())[..HASH_DIGITS].to_owned();
        Self { file: (*file).to_owned(), sha256 }
    }
}

/// Why a contract's record cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("`metadata.{KEY}` is damaged, or was written by a newer skillspec")]
pub struct UnknownRecord;

impl Record {
    pub(super) fn new(by: Drafter, prose: &[ProseFile], draft: &Value) -> Self {
        let from = prose.iter().map(Fingerprint::of).collect();
        Self { version: VERSION, by, from, parts: parts::hashes(draft), proposed: String::new() }
    }

    /// The record in a contract's text, even if the contract is invalid. `None` if it has none.
    pub fn in_text(text: &str) -> Result<Option<Self>, UnknownRecord> {
        let Ok(tree) = yaml::parse(text) else { return Ok(None) };
        stored_in(&tree).map(|node| Self::from_json(&node.to_json())).transpose()
    }

    pub(super) fn from_json(json: &Value) -> Result<Self, UnknownRecord> {
        Self::deserialize(json).ok().filter(|record| record.version == VERSION).ok_or(UnknownRecord)
    }

    /// The files of prose, as paths from the contract's folder.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.from.iter().map(|known| known.file.as_str())
    }

    /// Whether the contract was drafted from exactly this prose.
    pub fn is_of(&self, prose: &[ProseFile]) -> bool {
        prose.iter().map(Fingerprint::of).eq(self.from.iter().cloned())
    }
}

/// A file that is no longer what a contract was drafted from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Drift {
    /// The file, as a path from the contract's folder.
    file: String,
    /// Where the contract's record names it.
    pub(crate) span: Span,
    is_gone: bool,
    by: Drafter,
}

impl Drift {
    /// What to do about it.
    pub(crate) fn help(&self) -> String {
        let (command, target) = match self.by {
            Drafter::Guard => (GUARD, ""),
            Drafter::ImportSkill => (IMPORT_SKILL, " on the skill"),
        };
        format!("run `{command} --update`{target}; it adds the new rules and keeps your edits")
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.is_gone { "can no longer be read" } else { "has changed" };
        write!(f, "the contract has drifted from its prose: {} {what}", self.file)
    }
}

/// The files that differ from what the contract `text` in `folder` was drafted from. A record that
/// it only inherits is its parent's, and does not count.
pub(crate) fn drifted(text: &str, folder: &Path) -> Vec<Drift> {
    let tree = text.contains(KEY).then(|| yaml::parse(text).ok()).flatten();
    let Some(stored) = tree.as_ref().and_then(stored_in) else { return Vec::new() };
    let Ok(record) = Record::from_json(&stored.to_json()) else { return Vec::new() };
    let places = stored.get("from").map_or(&[][..], Node::items);
    let drift = |(known, place): (&Fingerprint, &Node)| {
        let found = read(folder, &known.file);
        let is_same = |(_, now): &(_, Source)| Fingerprint::of(&(&known.file, now)) == *known;
        if found.as_ref().is_some_and(is_same) {
            return None;
        }
        let (is_gone, file) = (found.is_none(), found.map_or(&*known.file, |(file, _)| file));
        let span = place.get("file").unwrap_or(place).span;
        Some(Drift { file: file.to_owned(), span, is_gone, by: record.by })
    };
    record.from.iter().zip(places).filter_map(drift).collect()
}

fn stored_in(contract: &Node) -> Option<&Node> {
    contract.get("metadata")?.get(KEY)
}

/// Reads the prose that was in `file`, which compiling moves to [`PROSE_FILE`].
fn read<'a>(folder: &Path, file: &'a str) -> Option<(&'a str, Source)> {
    let may_have_moved = [SKILL_FILE, PROSE_FILE].iter().any(|name| file.ends_with(name));
    let mut places = [file].into_iter().chain(may_have_moved.then_some(PROSE_FILE));
    places.find_map(|file| {
        let source = Source::read(&folder.join(file), Skill::MAX_BYTES).ok()?;
        let mut fields = source.text().lines().skip(1).take_while(|line| *line != "---");
        let is_loader = fields.any(|line| line.starts_with(LOADER_MARK));
        (!is_loader).then_some((file, source))
    })
}

/// The YAML of a fresh `draft` with its record added under `metadata`. `prose` names each file by
/// its path from the folder that the contract is written to.
pub fn stamped(draft: &str, by: Drafter, prose: &[ProseFile]) -> String {
    let source = Source::from_text(draft);
    let Ok(tree) = yaml::parse(source.text()) else { return draft.to_owned() };
    let mut editor = Editor::new(source.text());
    editor.set_record(&tree, &json!(Record::new(by, prose, &tree.to_json())));
    source.edited(&editor.edits)
}
