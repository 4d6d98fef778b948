//! What a run knows about the project's files, and about what its hook could not see.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{NeedSlot, State};
use crate::row::{Author, FilesRecord};
use crate::{Event, Row, Test};

/// The most programs that are named for one forbid.
const MAX_UNSEEN: usize = 5;

/// Trees are kept in the run directory, and named here by their hashes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FileState {
    /// The first and the latest tree of each worktree that the run has worked in. The key is the
    /// worktree's folder, or empty for the run's own root.
    pub(crate) trees: BTreeMap<String, [String; 2]>,
    /// The worktree of the latest tree.
    pub(crate) worktree: String,
    /// The contract's globs whose files the trees record.
    pub(crate) covered_globs: BTreeSet<String>,
    /// Why a tree could not be recorded at some point.
    pub(crate) gap: Option<String>,
    /// The agent has ended its turn, so changes are the user's until it goes on.
    pub(crate) agent_stopped: bool,
    /// The commands that have been run as checks since anything else changed a watched file.
    pub(crate) checks_since_edit: BTreeSet<String>,
    /// In a guard run, the ids of the needs that are about a file which the agent has changed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) owed: BTreeSet<String>,
    /// For each `changed` need that a jump reopened, the worktree and the tree at that jump.
    reopened: BTreeMap<String, [String; 2]>,
    /// For each need that lost its proof, the reason.
    withdrawn: BTreeMap<String, String>,
    /// For each forbid, the files that changed while it was in force.
    forbidden_changes: BTreeMap<String, String>,
    /// For each forbid, the programs that ran while it was in force and may have broken it unseen.
    unseen: BTreeMap<String, BTreeSet<String>>,
}

impl FileState {
    /// The latest tree. `None` if the run records no files.
    pub(crate) fn latest(&self) -> Option<&str> {
        self.trees.get(&self.worktree).map(|[_, latest]| latest.as_str())
    }

    /// The first tree of the worktree that the run is in.
    pub(crate) fn first(&self) -> Option<&str> {
        self.trees.get(&self.worktree).map(|[first, _]| first.as_str())
    }

    /// Whether `program` would add to what is known about any of `forbids`.
    pub(crate) fn is_news(&self, forbids: &[String], program: &str) -> bool {
        let known = |names: &BTreeSet<String>| names.len() >= MAX_UNSEEN || names.contains(program);
        forbids.iter().any(|forbid| !self.unseen.get(forbid).is_some_and(known))
    }

    fn record(&mut self, record: &FilesRecord) {
        let FilesRecord { tree, worktree, author, .. } = record;
        self.trees.entry(worktree.clone()).or_insert([tree.clone(), String::new()])[1]
            .clone_from(tree);
        self.worktree.clone_from(worktree);
        self.covered_globs.extend(record.covered_globs.iter().cloned());
        self.agent_stopped = record.agent_stopped;
        self.owed.clone_from(&record.owed);
        if record.watched_changed && *author != Author::Check {
            self.checks_since_edit.clear();
        }
    }
}

fn key(phase: Option<&str>, id: &str) -> String {
    format!("{}/{id}", phase.unwrap_or_default())
}

impl State {
    /// Applies one of the rows about files and unseen programs.
    pub(super) fn apply_files(&mut self, row: &Row) {
        let (id, message) =
            (row.subject().unwrap_or_default(), row.message.clone().unwrap_or_default());
        match (row.event, &row.project_files) {
            (Event::FilesRecorded, Some(record)) => {
                if self.is_guard() {
                    let adds_work = record.author == Author::Agent
                        && (record.watched_changed || record.owed != self.files.owed);
                    self.reminded = record.agent_stopped || (self.reminded && !adds_work);
                }
                self.files.record(record);
            }
            (Event::FilesRecorded, None) => {
                self.files.gap = self.files.gap.take().or(Some(message))
            }
            (Event::ProofWithdrawn, _) => {
                let phase = row.phase.as_deref();
                self.proofs.get_mut(phase.unwrap_or_default()).map(|proofs| proofs.remove(id));
                self.files.withdrawn.insert(key(phase, id), message);
            }
            (Event::ForbiddenFileChanged, _) => {
                self.files.forbidden_changes.entry(id.to_owned()).or_insert(message);
            }
            _ => {
                for forbid in row.call.iter().flat_map(|call| &call.tools) {
                    self.files.unseen.entry(forbid.clone()).or_default().insert(message.clone());
                }
            }
        }
    }

    /// Notes a new result for a need.
    pub(super) fn note_result(&mut self, slot: NeedSlot) {
        self.files.withdrawn.remove(&self.key_of(slot));
        let command = self.need(slot).test.command().map(str::to_owned);
        self.files.checks_since_edit.extend(command);
    }

    /// Before a jump back to the phase `to` discards proofs: the `changed` needs that were met must
    /// change again from now on. In a new cycle, all of them must.
    pub(super) fn reopen_changed(&mut self, to: usize, is_new_cycle: bool) {
        let Some(tree) = self.files.latest() else { return };
        let now = [self.files.worktree.clone(), tree.to_owned()];
        let slots = (to..=self.gate()).flat_map(|gate| self.slots(gate));
        let met = slots.filter(|slot| {
            matches!(self.need(*slot).test, Test::Changed(_))
                && (is_new_cycle || self.passed_grade(*slot).is_some())
        });
        let met: Vec<_> = met.map(|slot| (self.key_of(slot), now.clone())).collect();
        self.files.reopened.extend(met);
    }

    /// The tree that a `changed` need must differ from, if a jump has reopened it.
    pub(crate) fn reopened_at(&self, slot: NeedSlot) -> Option<&str> {
        let [worktree, tree] = self.files.reopened.get(&self.key_of(slot))?;
        (*worktree == self.files.worktree).then_some(tree)
    }

    /// The need `id` of a phase, or of the closing gate.
    pub(crate) fn slot_of_need(&self, phase: Option<&str>, id: &str) -> Option<NeedSlot> {
        let gate =
            phase.map_or(Some(self.standings.len()), |phase| self.outline().position(phase))?;
        self.slots(gate).find(|slot| self.need(*slot).id == id)
    }

    fn key_of(&self, slot: NeedSlot) -> String {
        key(self.outline().phase_id(slot.gate), &self.need(slot).id)
    }

    /// Why a need lost the proof that it had, until it has a new one.
    #[doc(hidden)]
    pub fn withdrawn(&self, phase: Option<&str>, id: &str) -> Option<&str> {
        self.files.withdrawn.get(&key(phase, id)).map(String::as_str)
    }

    /// Which files changed although this forbid covers them.
    #[doc(hidden)]
    pub fn forbidden_change(&self, forbid: &str) -> Option<&str> {
        self.files.forbidden_changes.get(forbid).map(String::as_str)
    }

    /// The forbids whose files changed while they were in force, on this route or an earlier one.
    #[doc(hidden)]
    pub fn doubted_forbids(&self) -> impl Iterator<Item = &String> {
        self.files.forbidden_changes.keys()
    }

    /// The programs that may have broken this forbid without the hook seeing it.
    #[doc(hidden)]
    pub fn unseen(&self, forbid: &str) -> impl Iterator<Item = &str> {
        self.files.unseen.get(forbid).into_iter().flatten().map(String::as_str)
    }
}
