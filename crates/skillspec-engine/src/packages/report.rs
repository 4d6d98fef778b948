//! What became of each skill.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_discovery::admit::{Objection, Signature};
use skillspec_doctor::budget::Fit;
use skillspec_doctor::reach::Reach;
use skillspec_harness::Harness;
use skillspec_harness::loader::Action;
use skillspec_packages::lock::Pinned;

/// The result of `add`, `update`, `sync` or `remove`.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Packages {
    /// The lock file.
    pub lock: PathBuf,
    /// Whether the lock has changed, or would.
    pub lock_changed: bool,
    /// Whether nothing was written.
    pub dry_run: bool,
    /// The skills that were looked at, by name.
    pub skills: Vec<Package>,
    /// What the new and changed skills do to each client's listing.
    pub listing: Vec<ListingCost>,
    /// What was done to the compiled library and to guards.
    pub followed: Vec<String>,
    /// What else went wrong, and stopped nothing.
    pub warnings: Vec<String>,
}

/// The effect on one client's listing.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ListingCost {
    /// The client.
    pub harness: Harness,
    /// Its library is compiled, and was compiled again.
    pub compiled: bool,
    /// The effect before any compile.
    #[serde(flatten)]
    pub fit: Fit,
}

/// One skill.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Package {
    /// Its name, which is that of its folder.
    pub name: String,
    /// What became of it.
    pub status: Outcome,
    /// Why, where the status and the objections do not say.
    pub reason: Option<String>,
    /// A git URL, or a folder from that of the lock.
    pub source: String,
    /// The commit, unless the source is a folder.
    pub commit: Option<String>,
    /// The commit that it was pinned at before, if that is another.
    pub from_commit: Option<String>,
    /// The SPDX id of its licence file.
    pub licence: Option<String>,
    /// The clients that it is for.
    pub clients: Vec<Harness>,
    /// Its installed folders.
    pub paths: Vec<PathBuf>,
    /// What its `skill.oms.sig` shows, if it has one and was judged.
    pub signature: Option<Signature>,
    /// What it touches, if it was judged.
    pub reach: Reach,
    /// What it touches and the installed version did not.
    pub new_reach: Reach,
    /// What admission holds against it.
    pub objections: Vec<Objection>,
    /// The files that change in a copy that was installed already.
    pub files: Vec<FileDiff>,
    /// The files that keep the user's edits.
    pub kept_edits: Vec<PathBuf>,
    /// The files that the user has to decide on.
    pub conflicts: Vec<Conflict>,
    /// Where edited copies were backed up.
    pub backups: Vec<PathBuf>,
}

impl Package {
    pub(super) fn new(name: &str, pinned: &Pinned, status: Outcome) -> Self {
        let (reason, from_commit, paths, signature, reach, new_reach) = Default::default();
        let (objections, files, kept_edits, conflicts, backups) = Default::default();
        Self {
            name: name.to_owned(),
            source: pinned.source.clone(),
            commit: pinned.commit.clone(),
            licence: pinned.licence.clone(),
            clients: pinned.clients().collect(),
            status,
            reason,
            from_commit,
            paths,
            signature,
            reach,
            new_reach,
            objections,
            files,
            kept_edits,
            conflicts,
            backups,
        }
    }

    pub(super) fn because(self, reason: impl ToString) -> Self {
        Self { reason: Some(reason.to_string()), ..self }
    }
}

skillspec_parser::id_enum! {
    /// What became of a skill, or would without a dry run.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Outcome {
        /// It was installed and pinned.
        Added = "added",
        /// Another installer's record of it was taken into the lock.
        Adopted = "adopted",
        /// Its pinned files were installed.
        Installed = "installed",
        /// Another version took its place.
        Updated = "updated",
        /// It was taken out.
        Removed = "removed",
        /// There was nothing to do.
        Unchanged = "unchanged",
        /// It differs from the pinned files by the user's edits, and was left as it is.
        Edited = "edited",
        /// Its source no longer has it. It stays installed and pinned.
        Gone = "gone",
        /// The source and the user changed the same thing, and both sides were kept.
        Conflict = "conflict",
        /// It was not let in, or not taken out, and nothing of it changed.
        Refused = "refused",
        /// Its source could not be read, or does not have the pinned files.
        Failed = "failed",
    }
}

/// One file that changes.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FileDiff {
    /// From the skill's folder.
    pub path: String,
    /// What happens to it.
    pub action: Action,
    /// Its bytes before and after, unless it is a link or no text.
    #[serde(skip)]
    pub texts: Option<[Vec<u8>; 2]>,
}

/// A file that both the source and the user changed.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Conflict {
    /// The installed file.
    pub path: PathBuf,
    /// How both sides were kept.
    pub kept: String,
}
