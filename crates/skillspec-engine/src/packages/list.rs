//! `list`: each installed copy against the lock.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::changes::Manifest;
use skillspec_harness::{Harness, Scope, is_facade};
use skillspec_packages::foreign::Foreign;
use skillspec_packages::lock::Pinned;
use skillspec_packages::store::Store;
use skillspec_parser::{SKILL_FILE, Skill, files};

use crate::{Error, Workspace};

/// The installed and the pinned skills.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Listed {
    /// A change was cut short. The next one finishes it.
    pub interrupted: bool,
    /// One for each folder: the project's, then the user's, each by name.
    pub skills: Vec<ListedSkill>,
    /// Why the record of another installer could not be read.
    pub warnings: Vec<String>,
}

/// One folder of a skill.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ListedSkill {
    /// The name of the folder.
    pub name: String,
    /// Where it is, or should be.
    pub path: PathBuf,
    /// Whether it is the project's or the user's.
    pub scope: Scope,
    /// The clients that it is for.
    pub clients: Vec<Harness>,
    /// A git URL, or a folder from that of the lock. An unmanaged skill has one if another record names it.
    pub source: Option<String>,
    /// The pinned commit.
    pub commit: Option<String>,
    /// How it stands to the lock.
    pub state: SkillState,
    /// The files that were added, changed or deleted in it.
    pub edits: Vec<String>,
    /// More about the state, in words.
    pub detail: Option<String>,
}

skillspec_parser::id_enum! {
    /// How a folder stands to the lock.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum SkillState {
        /// It has the pinned files. What `library compile` and `guard` did to it does not count.
        Clean = "clean",
        /// It has been changed since it was installed.
        Edited = "edited",
        /// The pinned version is not installed.
        Missing = "missing",
        /// The lock does not have it.
        Unmanaged = "unmanaged",
    }
}

impl Listed {
    /// Whether every pinned skill is installed as it is pinned.
    pub fn matches_lock(&self) -> bool {
        let is_fine =
            |it: &ListedSkill| matches!(it.state, SkillState::Clean | SkillState::Unmanaged);
        !self.interrupted && self.skills.iter().all(is_fine)
    }
}

impl Workspace {
    /// The skills of `scope`, or of the project and the user, for `clients` or for all. It fetches and
    /// writes nothing.
    pub fn list(&self, scope: Option<Scope>, clients: &[Harness]) -> Result<Listed, Error> {
        use skillspec_packages::Error::{HomeIsNoProject, NoHome};
        let (mut listed, compiles) = (Listed::default(), self.compiles());
        for one in [Scope::Project, Scope::User]
            .into_iter()
            .filter(|it| scope.is_none_or(|asked| asked == *it))
        {
            let store = match Store::open(&self.machine, one, false, 0) {
                Err(HomeIsNoProject | NoHome) if scope.is_none() => continue,
                opened => opened?,
            };
            let pinned = store
                .lock
                .skills
                .par_iter()
                .map(|(name, it)| self.pinned_copies(&store, name, it, &compiles));
            let mut skills: Vec<_> =
                pinned.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
            let (records, errors) = self.foreign_records(&store);
            listed
                .warnings
                .extend(errors.iter().map(|error| format!("no source was read from {error}")));
            skills.extend(Self::unmanaged(&store, &records));
            skills.retain(|skill| {
                clients.is_empty() || skill.clients.iter().any(|it| clients.contains(it))
            });
            skills.sort_by(|a, b| a.name.cmp(&b.name));
            listed.skills.extend(skills);
            listed.interrupted |= store.is_interrupted();
        }
        listed.warnings.dedup();
        Ok(listed)
    }

    fn pinned_copies(
        &self,
        store: &Store,
        name: &str,
        pinned: &Pinned,
        compiles: &Manifest,
    ) -> Result<Vec<ListedSkill>, Error> {
        let mut copies = Vec::new();
        for placement in store.placements(name, pinned)? {
            let drift = store.drift(name, (pinned, &placement), compiles, &self.machine)?;
            let (state, detail) = match &drift {
                None => (SkillState::Missing, None),
                Some(it) if it.is_outdated => {
                    (SkillState::Missing, Some("another version is installed"))
                }
                Some(it) if it.installed.edits.is_empty() => (SkillState::Clean, None),
                Some(it) if it.installed.unresolved().is_empty() => (SkillState::Edited, None),
                Some(_) => (SkillState::Edited, Some("it has conflict markers")),
            };
            copies.push(ListedSkill {
                name: name.to_owned(),
                path: placement.folder,
                scope: store.scope,
                clients: placement.clients,
                source: Some(pinned.source.clone()),
                commit: pinned.commit.clone(),
                state,
                edits: drift
                    .iter()
                    .flat_map(|it| &it.installed.edits)
                    .map(|it| files::slashed(&it.path))
                    .collect(),
                detail: detail.map(str::to_owned),
            });
        }
        Ok(copies)
    }

    fn unmanaged(store: &Store, records: &[Foreign]) -> Vec<ListedSkill> {
        let pinned: HashSet<_> = store
            .lock
            .skills
            .iter()
            .flat_map(|(name, it)| store.paths(name, it.clients()))
            .collect();
        let mut found = Vec::new();
        for (client, root) in store.roots() {
            for path in root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
                let entry = path.join(SKILL_FILE);
                if pinned.contains(&path)
                    || !entry.is_file()
                    || Skill::read(&entry).is_ok_and(|it| is_facade(&it))
                {
                    continue;
                }
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let record = records.iter().find(|it| it.name == name && it.source.is_some());
                found.push(ListedSkill {
                    source: record.map(|it| it.shown_source()),
                    commit: record.and_then(|it| it.commit.clone()),
                    detail: record.map(|it| {
                        format!("{} has it", it.file.file_name().unwrap_or_default().display())
                    }),
                    name,
                    path,
                    scope: store.scope,
                    clients: vec![client],
                    state: SkillState::Unmanaged,
                    edits: Vec::new(),
                });
            }
        }
        found
    }
}
