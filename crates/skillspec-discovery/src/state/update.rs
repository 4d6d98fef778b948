//! Works out the file changes that lead from the present state to a wanted set of edits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use skillspec_harness::changes::{self, ChangeError, Edit, Manifest, Owner, Record, Selection};

use super::{Snapshot, Snapshots, State};

/// The edits to each file and their owners, by path with links resolved.
pub(crate) type Edits = BTreeMap<PathBuf, Vec<(Owner, Edit)>>;

/// What happens to a file. Files are written in this order, so that no skill is hidden before its
/// facade is there, and no facade goes while its skills are hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// The file did not exist.
    Create,
    /// The file is changed, and some edit is in force afterwards.
    Edit,
    /// Every edit is taken back.
    Restore,
    /// A file that a compile created is removed.
    Delete,
}

/// The change to one file.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FileUpdate {
    /// The file, with links resolved.
    pub path: PathBuf,
    /// What happens to it.
    pub action: Action,
    /// All that is in force in the file afterwards.
    pub edits: Vec<Edit>,
    /// Its content now; `None` if it does not exist.
    #[serde(skip)]
    pub before: Option<Vec<u8>>,
    /// Its content afterwards; `None` if it is deleted.
    #[serde(skip)]
    pub after: Option<Vec<u8>>,
}

/// Changes that are worked out, and not yet made.
#[derive(Debug)]
pub struct Update {
    /// The files that change, in the order in which they are written.
    pub files: Vec<FileUpdate>,
    /// Files that a compile created and someone has edited since. They are left in place, and no
    /// longer recorded.
    pub kept: Vec<PathBuf>,
    /// The files that are left as they are because they cannot be read or edited.
    pub failures: Vec<ChangeError>,
    pub(super) records: BTreeMap<PathBuf, Vec<Record>>,
    /// The files whose records were worked out anew, whether or not they change.
    pub(super) settled: Vec<PathBuf>,
    pub(super) snapshots: Snapshots,
}

/// One file's record and content, before and after.
struct Transition {
    record: Option<Record>,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

impl Update {
    /// `edits` and `snapshots` take the place of those that `replaced` selects.
    pub(crate) fn new(
        state: &State,
        replaced: &[Selection],
        edits: Edits,
        mut snapshots: Vec<Snapshot>,
    ) -> Self {
        let manifest = &state.manifest;
        let stays = |owner: &Owner| !replaced.iter().any(|selection| selection.includes(owner));
        let is_concerned = |path: &&PathBuf| {
            let is_selected = replaced.iter().any(|selection| manifest.concerns(path, selection));
            (manifest.pending || is_selected) && !manifest.awaits_project(path)
        };
        let paths: BTreeSet<&PathBuf> =
            manifest.files.keys().filter(is_concerned).chain(edits.keys()).collect();
        let transition = |path: &PathBuf| {
            let wanted = edits.get(path).cloned().unwrap_or_default();
            (path.clone(), Transition::of(manifest, path, wanted, stays))
        };
        let transitions: Vec<_> = paths.into_par_iter().map(transition).collect();
        snapshots.extend(state.snapshots.all().iter().filter(|old| stays(&old.owner)).cloned());
        let mut update = Self {
            files: Vec::new(),
            kept: Vec::new(),
            failures: Vec::new(),
            records: manifest.files.clone(),
            settled: Vec::new(),
            snapshots: Snapshots::new(snapshots),
        };
        for (path, transition) in transitions {
            match transition {
                Ok(transition) => update.add(manifest, &path, transition),
                Err(error) => update.failures.push(error),
            }
        }
        update.files.sort_by_key(|file| file.action);
        update
    }

    /// The options of `owner`'s compile: from its snapshot, else from the file's old record.
    fn options(&self, manifest: &Manifest, path: &Path, owner: &Owner) -> Option<Value> {
        match self.snapshots.all().iter().find(|snapshot| snapshot.owner == *owner) {
            Some(snapshot) => serde_json::to_value(snapshot.request).ok(),
            None => manifest.files.get(path)?.last()?.options(owner.harness).cloned(),
        }
    }

    fn add(&mut self, manifest: &Manifest, path: &Path, transition: Transition) {
        let Transition { record, before, after } = transition;
        let edits: Vec<Edit> =
            record.iter().flat_map(Record::edits).map(|(_, edit)| edit.clone()).collect();
        match record {
            Some(mut record) => {
                record.keep_beside(|owner| self.options(manifest, path, owner));
                self.records.insert(path.to_owned(), vec![record])
            }
            None => self.records.remove(path),
        };
        self.settled.push(path.to_owned());
        let action = match (&before, &after) {
            _ if before == after => {
                let created = |(_, edit): (_, &Edit)| matches!(edit, Edit::Create { .. });
                if edits.is_empty() && after.is_some() && manifest.edits(path).any(created) {
                    self.kept.push(path.to_owned());
                }
                return;
            }
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ if edits.is_empty() => Action::Restore,
            _ => Action::Edit,
        };
        self.files.push(FileUpdate { path: path.to_owned(), action, edits, before, after });
    }
}

impl Transition {
    fn of(
        manifest: &Manifest,
        path: &Path,
        mut edits: Vec<(Owner, Edit)>,
        stays: impl Fn(&Owner) -> bool,
    ) -> Result<Self, ChangeError> {
        let before = changes::content(path)?;
        let last = manifest.files.get(path).and_then(|records| records.last());
        let standing = last.zip(before.as_ref()).filter(|(last, now)| last.stands(path, now));
        let original = manifest.undo(path, before.as_deref())?;
        // Another compile's edit is made again, but not to a skill that was replaced or removed.
        let holds = |edit: &Edit| match edit {
            Edit::Block { .. } | Edit::Create { .. } => standing.is_some(),
            Edit::Entries { .. } | Edit::Items { .. } => before.is_some(),
        };
        let others = manifest.edits(path).filter(|(owner, edit)| stays(owner) && holds(edit));
        edits.extend(others.map(|(owner, edit)| (owner.clone(), edit.clone())));
        // Where two clients shorten one description, the shorter goes in last, and fits both.
        edits.sort_by_cached_key(|(owner, edit)| match edit {
            Edit::Block { text, .. } => (Reverse(text.len()), owner.clone()),
            _ => (Reverse(0), owner.clone()),
        });
        if edits.is_empty() {
            return Ok(Self { record: None, before, after: original });
        }
        let same = |record: &Record| record.edits().eq(edits.iter().map(|(o, edit)| (o, edit)));
        if let Some((record, _)) = standing.filter(|(record, _)| same(record)) {
            return Ok(Self { record: Some(record.clone()), after: before.clone(), before });
        }
        let (record, after) = Record::make(path, original.as_deref(), edits)?;
        Ok(Self { record: Some(record), before, after: Some(after) })
    }
}
