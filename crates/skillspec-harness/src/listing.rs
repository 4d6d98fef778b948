//! The skill listing that a client sends to its model, and what it cuts to stay within budget.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::text::truncate;
use unicode_width::UnicodeWidthStr;

use crate::visibility::VisibilityRules;
use crate::{Harness, Installed, Machine, Scope, View};

/// What a client counts against its budget.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Terminal columns: a CJK character is two.
    Characters,
    /// Four bytes each, rounded up on each line.
    Tokens,
}

impl Unit {
    /// The cost of one line of a listing, with its line feed.
    pub fn cost(self, line: &str) -> usize {
        match self {
            Self::Characters if line.is_ascii() => line.len() + 1,
            Self::Characters => line.width() + 1,
            Self::Tokens => (line.len() + 1).div_ceil(4),
        }
    }

    /// The characters of English text in one unit.
    pub fn chars(self) -> usize {
        match self {
            Self::Characters => 1,
            Self::Tokens => 4,
        }
    }
}

/// A skill that is to be listed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The name that is listed.
    pub id: String,
    /// A second name that the client shows.
    pub alias: Option<String>,
    /// `None` for a skill that is deliberately listed by name only.
    pub description: Option<String>,
    /// The scope of its root. Codex lists a project's skills first.
    pub scope: Scope,
    /// The folder of skills that it is in.
    pub root: PathBuf,
    /// The path of its `SKILL.md`, which some clients include in the listing.
    pub path: PathBuf,
}

impl Entry {
    /// An entry with a description and no alias.
    pub fn new(id: &str, description: &str, scope: Scope, root: &Path, path: &Path) -> Self {
        let (id, description) = (id.to_owned(), Some(description.to_owned()));
        Self { id, alias: None, description, scope, root: root.to_owned(), path: path.to_owned() }
    }

    /// The entry of a skill that would be installed as `root/name`.
    pub fn at(root: &Path, scope: Scope, name: &str, description: &str) -> Self {
        Self::new(name, description, scope, root, &root.join(name).join("SKILL.md"))
    }

    /// Whether it is one of the client's own skills, for a client that keeps them in no folder.
    pub(crate) fn is_built_in(&self) -> bool {
        self.root.as_os_str().is_empty()
    }
}

/// One of the client's own skills. Only the length of its description matters here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct BuiltIn {
    pub(crate) name: &'static str,
    pub(crate) description_chars: usize,
    /// It keeps its description however full the listing is.
    pub(crate) protected: bool,
}

impl BuiltIn {
    /// Those of `all`, given as names and lengths, that are neither replaced nor turned off.
    pub(crate) fn remaining(
        all: &[(&'static str, usize)],
        skills: &[Installed],
        rules: &VisibilityRules,
    ) -> Vec<Self> {
        let remains = |(name, _): &&(&str, usize)| {
            !skills.iter().any(|skill| skill.id == *name && skill.loading.loads())
                && rules.visibility(name, name.as_ref(), false).is_listed()
        };
        let built_in =
            |&(name, description_chars)| Self { name, description_chars, protected: false };
        all.iter().filter(remains).map(built_in).collect()
    }
}

/// A client's listing budget, under the user's settings.
#[derive(Debug, Clone, PartialEq)]
pub struct Limits {
    /// The client that these limits belong to.
    pub harness: Harness,
    /// The model's context window in tokens. Change it to predict the listing for another model.
    pub context_window: usize,
    /// Whether the client sends a listing at all.
    pub enabled: bool,
    /// Whether it sends descriptions.
    pub descriptions: bool,
    /// The most characters of one description that are listed.
    pub description_cap: Option<usize>,
    /// The window of the model that the settings choose.
    pub(crate) model_window: usize,
    /// The listing's share of the window, in units per token; `None` if it has no limit.
    pub(crate) share: Option<f64>,
    /// A budget in units that the user set instead.
    pub(crate) fixed: Option<usize>,
    pub(crate) built_ins: Vec<BuiltIn>,
    pub(crate) built_in_root: PathBuf,
    /// How often the client has seen each skill used. The most used keep their descriptions first.
    pub(crate) use_counts: HashMap<String, f64>,
}

/// What a client does with an entry to stay within its budget.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// It is listed in full.
    Whole,
    /// Its description is cut short.
    Shortened,
    /// It is listed without its description.
    NameOnly,
    /// It is not listed at all.
    Dropped,
}

/// One entry's part of a listing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// How much of the entry is sent.
    pub fate: Fate,
    /// The line as it would be sent if there were enough room.
    pub whole: String,
    /// As it is sent; empty if it is dropped.
    pub sent: String,
}

/// A predicted listing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    /// One for each entry, in the order given.
    pub lines: Vec<Line>,
    /// The length of all that is sent, the client's own skills and framing included.
    pub chars: usize,
    /// The units that the entries would need to be listed in full.
    pub demand: usize,
    /// The units that the client leaves for them; `None` if it has no limit.
    pub room: Option<usize>,
}

impl Listing {
    /// Whether every entry is whole.
    pub fn fits(&self) -> bool {
        self.lines.iter().all(|line| line.fate == Fate::Whole)
    }
}

/// What is left of an activated skill after the conversation is compacted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retention {
    /// How many tokens are kept from the start of one skill's body.
    pub each: usize,
    /// How many tokens are kept from all skills together.
    pub shared: usize,
}

impl Limits {
    /// The limits of a client without a budget, which sends every description in full.
    pub(crate) fn none(harness: Harness) -> Self {
        Self {
            harness,
            context_window: 200_000,
            enabled: true,
            descriptions: true,
            description_cap: None,
            model_window: 200_000,
            share: None,
            fixed: None,
            built_ins: Vec::new(),
            built_in_root: PathBuf::new(),
            use_counts: HashMap::new(),
        }
    }

    /// The unit that the client measures its budget in.
    pub fn unit(&self) -> Unit {
        self.harness.client().facts().unit
    }

    /// The whole listing's budget in units; `None` if the client has no known limit.
    pub fn budget(&self) -> Option<usize> {
        self.fixed.or_else(|| self.harness.client().budget(self))
    }

    /// The characters that the client's own skills take.
    pub(crate) fn built_in_chars(&self) -> usize {
        self.built_in_entries().iter().map(|entry| self.line(entry).len() + 1).sum()
    }

    /// Entries for the client's own skills, with filler of the right length as descriptions.
    pub(crate) fn built_in_entries(&self) -> Vec<Entry> {
        let entry = |skill: &BuiltIn| {
            let filler = "x".repeat(skill.description_chars);
            Entry::at(&self.built_in_root, Scope::User, skill.name, &filler)
        };
        self.built_ins.iter().map(entry).collect()
    }

    /// The line of one entry if there is enough room.
    pub fn line(&self, entry: &Entry) -> String {
        self.harness.client().line(self, entry)
    }

    /// What the client sends for these entries, given in its own order.
    pub fn list(&self, entries: &[Entry]) -> Listing {
        if self.enabled {
            return self.harness.client().list(self, entries);
        }
        let dropped =
            |entry| Line { fate: Fate::Dropped, whole: self.line(entry), sent: String::new() };
        self.listing(entries.iter().map(dropped).collect(), 0, Some(0))
    }

    pub(crate) fn listing(&self, lines: Vec<Line>, chars: usize, room: Option<usize>) -> Listing {
        let demand = lines.iter().map(|line| self.unit().cost(&line.whole)).sum();
        Listing { lines, chars, demand, room }
    }

    /// The entry's description as far as the cap allows, with `ellipsis` where it is cut.
    pub(crate) fn capped(&self, entry: &Entry, ellipsis: &str) -> Option<String> {
        let text = entry.description.as_ref().filter(|_| self.descriptions)?;
        Some(truncate(text, self.description_cap.unwrap_or(usize::MAX), ellipsis))
    }
}

impl Harness {
    /// The limits of a fresh installation with its default model.
    pub(crate) fn default_limits(self) -> Limits {
        self.client().limits(&View::new(&Machine::default()), &[]).unwrap_or(Limits::none(self))
    }

    /// The listing line of a skill under default settings.
    pub fn entry(self, name: &str, description: &str) -> String {
        self.default_limits().line(&Entry::at(Path::new("skills"), Scope::User, name, description))
    }

    /// What compaction keeps of an activated skill; `None` if that is not known.
    pub fn retention(self) -> Option<Retention> {
        self.client().facts().retention
    }

    /// Whether the client has a control that takes a skill out of its listing.
    pub fn can_hide(self) -> bool {
        self.client().facts().cost_of_turning_off.is_some()
    }

    /// What the user loses when a skill is turned off rather than made manual, as a sentence.
    pub fn cost_of_turning_off(self) -> Option<&'static str> {
        self.client().facts().cost_of_turning_off
    }

    /// Whether two skills of one name are both listed.
    pub fn lists_namesakes(self) -> bool {
        self.client().facts().lists_namesakes
    }

    /// Whether activating a skill can do more than reading its file: fork, add hooks, run commands.
    pub fn activates(self) -> bool {
        self.fields().contains(&"hooks")
    }

    /// Whether the frontmatter is sent along with the body when a skill is activated.
    pub fn sends_frontmatter(self) -> bool {
        self.client().facts().sends_frontmatter
    }
}
