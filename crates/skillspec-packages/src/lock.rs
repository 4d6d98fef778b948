//! `skillspec.lock`: the source, commit and files of each installed skill.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use skillspec_harness::Harness;
use skillspec_harness::loader::{Digests, is_folder_name};
use skillspec_parser::Source;

use crate::Error;
use crate::clone::is_commit;

pub const FILE: &str = "skillspec.lock";
pub const FORMAT: &str = "skillspec.lock/v1";
const MAX_BYTES: u64 = 64 << 20;
const HEADING: &str =
    "# Written by skillspec. `skillspec sync` installs the skills that it pins.\n";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    schema: String,
    /// Skills that were removed, and that another installer's lock still lists.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub removed: BTreeSet<String>,
    /// By the name of the skill's folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: BTreeMap<String, Pinned>,
    /// Only a checkout's own record has this.
    #[serde(default, skip_serializing_if = "Undo::is_empty")]
    pub(crate) undo: Undo,
}

/// One skill.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pinned {
    /// A git URL or, if there is no commit, a folder from that of the lock.
    pub source: String,
    /// What `update` follows; by default, the default branch.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub licence: Option<String>,
    /// The concerns that were overruled for exactly these files.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub accepted: BTreeSet<String>,
    pub builds: Vec<Build>,
}

/// The files that some clients get.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// Its folder in the source.
    pub path: String,
    pub clients: BTreeSet<Harness>,
    pub files: Digests,
}

/// What `add` did besides writing skills, so that `remove` can take it back.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Undo {
    /// The folders that it made for the skills.
    pub(crate) made: BTreeSet<String>,
    /// For each folder in which it replaced another skill, the backup of that skill.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) replaced: BTreeMap<String, String>,
}

impl Undo {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Pinned {
    pub fn clients(&self) -> impl Iterator<Item = Harness> {
        self.builds.iter().flat_map(|build| &build.clients).copied()
    }

    pub fn build_for(&self, client: Harness) -> Option<&Build> {
        self.builds.iter().find(|build| build.clients.contains(&client))
    }
}

impl Lock {
    /// The text of the file at `path`, or `None` if there is none.
    pub(crate) fn read_text(path: &Path) -> Result<Option<Source>, Error> {
        match Source::read(path, MAX_BYTES) {
            Err(error) if error.is_not_found() => Ok(None),
            read => Ok(Some(read?)),
        }
    }

    /// Parses the text of the file at `path`.
    pub fn parse(source: &Source, path: &Path) -> Result<Self, Error> {
        let text = source.text();
        let place = |offset| {
            let at = source.position(offset);
            format!("{}:{}:{}", path.display(), at.line, at.column)
        };
        let parsed = toml::from_str::<Self>(text);
        let schema = match &parsed {
            Ok(lock) => Some(lock.schema.clone()),
            Err(_) => text
                .parse::<toml::Table>()
                .ok()
                .and_then(|it| Some(it.get("schema")?.as_str()?.to_owned())),
        };
        if let Some(found) = schema.filter(|found| found != FORMAT) {
            return Err(Error::NewerLock { path: path.to_owned(), found });
        }
        let lock = parsed.map_err(|error| match text.find("\n<<<<<<< ") {
            Some(at) => Error::ConflictInLock { place: place(at + 1) },
            None => Error::InvalidLock {
                place: place(error.span().map_or(0, |span| span.start)),
                message: error.message().trim().to_owned(),
            },
        })?;
        match lock.fault() {
            Some((value, what)) => Err(Error::InvalidLock {
                place: place(text.find(value).unwrap_or(0)),
                message: format!("`{value}` {what}"),
            }),
            None => Ok(lock),
        }
    }

    /// The first value that could lead a write or a read out of its folder, or be taken for an option
    /// of git. A lock may come with a repository that nobody has reviewed.
    fn fault(&self) -> Option<(&str, &'static str)> {
        let descends = |path: &str| {
            !path.is_empty()
                && Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
        };
        self.skills.iter().find_map(|(name, pinned)| {
            let builds = pinned.builds.iter().map(|build| &build.path).filter(|path| *path != ".");
            let mut paths =
                builds.chain(pinned.builds.iter().flat_map(|build| build.files.0.keys()));
            let (value, what) = if !is_folder_name(name) {
                (name, "cannot be the name of a skill's folder")
            } else if pinned.clients().next().is_none() {
                (name, "is pinned for no client")
            } else if let Some(commit) = pinned.commit.as_ref().filter(|it| !is_commit(it)) {
                (commit, "is not the full hash of a commit")
            } else {
                (
                    paths.find(|path| !descends(path))?,
                    "is not a path inside the skill or its source",
                )
            };
            Some((value.as_str(), what))
        })
    }

    /// The file's text, which is empty if there is nothing to keep.
    pub fn to_text(&self) -> String {
        if self.skills.is_empty() && self.removed.is_empty() && self.undo.is_empty() {
            return String::new();
        }
        let lock = Self { schema: FORMAT.to_owned(), ..self.clone() };
        HEADING.to_owned()
            + &toml::to_string(&lock).expect("a lock holds only text, lists and tables")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(file: &str) -> String {
        std::fs::read_to_string(xtask::repo().join("fixtures/stored/lock-v1").join(file)).unwrap()
    }

    fn parse(text: &str) -> Result<Lock, Error> {
        Lock::parse(&Source::from_text(text), FILE.as_ref())
    }

    #[test]
    fn the_stored_samples_open_whole() {
        for text in [sample(FILE), sample("installed.lock")] {
            let lock = parse(&text).unwrap();
            assert_eq!(lock.skills["release-notes"].clients().count(), 2);
            assert_eq!(lock.to_text(), text);
        }
    }

    #[test]
    fn a_fault_is_placed_and_named() {
        let whole = sample(FILE);
        let line = |part: &str| whole.lines().position(|line| line.contains(part)).unwrap() + 1;
        for (from, to, said) in [
            ("\"SKILL.md\"", "\"../SKILL.md\"", "`../SKILL.md` is not a path inside"),
            ("path = \"", "path = \"/", "is not a path inside"),
            ("commit = \"", "commit = \"--x", "is not the full hash"),
            ("licence", "lisence", "unknown field `lisence`"),
            ("commit = ", "<<<<<<< HEAD\ncommit = ", "git left a merge conflict"),
        ] {
            let error = parse(&whole.replacen(from, to, 1)).unwrap_err().to_string();
            assert!(
                error.starts_with(&format!("{FILE}:{}:", line(from))) && error.contains(said),
                "{error}"
            );
        }
        let newer = whole.replace("lock/v1\"", "lock/v2\"\nmore = 1");
        assert!(matches!(parse(&newer), Err(Error::NewerLock { .. })));
    }
}
