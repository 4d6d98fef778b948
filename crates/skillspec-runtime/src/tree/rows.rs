//! Turns a new tree into ledger rows: the tree itself, the checks that it makes stale, and the
//! forbids that its changes cast doubt on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use skillspec_contract::Spec;
use skillspec_contract::boundary::{Ground, Place, Policy, Reach};
use skillspec_parser::files;
use skillspec_parser::text::{list_and_more, truncate};

use super::Tree;
use crate::row::{Author, FilesRecord};
use crate::state::NeedSlot;
use crate::{Call, Event, Row, Run, Test};

/// How many paths a message names.
const NAMED: usize = 5;
const MAX_MESSAGE_CHARS: usize = 1_000;

/// When a tree is recorded, which decides whose changes it shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment<'a> {
    /// During a step. The changes are the agent's, unless it has ended its turn.
    Step,
    /// Just after this command was run as a check.
    AfterCheck(&'a str),
    /// The agent ends its turn.
    AgentStops,
    /// The agent goes on after ending its turn, without a word from the user.
    AgentGoesOn,
    /// The agent has made no call that can change a file since the last record.
    AgentOnlyRead,
}

impl Run {
    /// The row with the first tree of a run. Outside git, where every file must be read, there is
    /// one only if the plan depends on it.
    pub(crate) fn first_files_row(&self, spec: &Spec) -> Option<Row> {
        let root = self.root();
        let without_git = || self.depends_on_files(spec).then(|| Tree::first_without_git(root));
        let record = Tree::first_with_git(root).or_else(without_git)?.and_then(|tree| {
            let changed = spec.requirements.values().filter_map(|one| one.changed.as_ref());
            let globs = changed.chain(spec.tools.values().flat_map(|tool| &tool.write));
            let covered_globs = tree.covered_globs(root, globs.map(String::as_str));
            Ok(FilesRecord {
                covered_globs,
                ..FilesRecord::new(tree.store(self.dir())?, "", Author::User)
            })
        });
        Some(record.map_or_else(gap_row, Row::files_recorded))
    }

    /// Whether the plan has a check, a `changed` or `before` need, or a forbid on writing.
    #[doc(hidden)]
    pub fn depends_on_files(&self, spec: &Spec) -> bool {
        let (state, outline) = (&self.state, self.state.outline());
        let mut slots = (0..=outline.phases.len()).flat_map(|gate| state.slots(gate));
        let mut tools = outline.forbids.iter().filter_map(|one| spec.tools.get(one.id.as_str()));
        slots.any(|slot| matches!(state.need(slot).test, Test::Check(_) | Test::Changed(_)))
            || tools.any(|tool| !tool.write.is_empty())
            || state.setup().additions.requirements.values().any(|added| !added.before.is_empty())
    }

    /// The files in the folder `root` now. `None` if the run records none.
    pub(crate) fn look_at_files(&self, root: &Path) -> Option<Result<Tree, String>> {
        Some(Tree::load(self.dir(), self.state.files.latest()?).and_then(|tree| tree.next(root)))
    }

    /// The folder of the latest tree.
    pub(crate) fn latest_root(&self) -> PathBuf {
        files::normalize(&self.root().join(&self.state.files.worktree))
    }

    /// The rows that follow from `tree`, which was taken in the folder `root`. There are none if
    /// nothing has changed.
    pub(crate) fn files_rows(
        &self,
        root: &Path,
        tree: Result<Tree, String>,
        moment: Moment,
    ) -> Vec<Row> {
        let rows = tree.and_then(|tree| self.compare(root, &tree, moment));
        rows.unwrap_or_else(|why| {
            self.state.files.gap.is_none().then(|| gap_row(why)).into_iter().collect()
        })
    }

    fn compare(&self, root: &Path, tree: &Tree, moment: Moment) -> Result<Vec<Row>, String> {
        let (known, dir, mut rows) = (&self.state.files, self.dir(), Vec::new());
        let worktree = if root == self.root() {
            String::new()
        } else {
            files::slashed(&files::relative(root, self.root()))
        };
        let (hash, agent_stopped) = (tree.store(dir)?, moment == Moment::AgentStops);
        if known.latest() == Some(&hash)
            && known.worktree == worktree
            && known.agent_stopped == agent_stopped
        {
            return Ok(rows);
        }
        let latest = Tree::load(dir, known.latest().unwrap_or_default())?;
        let earlier_here = match known.trees.get(&worktree) {
            Some([_, last]) => Tree::load(dir, last)?,
            None => {
                let start = latest.start_of_worktree(root)?;
                rows.push(Row::files_recorded(FilesRecord::new(
                    start.store(dir)?,
                    &worktree,
                    Author::User,
                )));
                start
            }
        };
        let author = match moment {
            Moment::AfterCheck(_) => Author::Check,
            Moment::Step | Moment::AgentStops if known.agent_stopped => Author::User,
            Moment::AgentOnlyRead => Author::User,
            _ => Author::Agent,
        };
        let (differing, changed) = (tree.changed_since(&latest), tree.changed_since(&earlier_here));
        let watches =
            self.state.setup().additions.requirements.values().map(|added| &added.watch[..]);
        let watched_changed =
            watches.chain([&[][..]]).any(|globs| !self.watched(globs, &differing).is_empty());
        // This row comes first, so that the new cycle counts the change that begins it.
        let begins_cycle = author == Author::Agent && self.begins_cycle(&changed);
        rows.extend(begins_cycle.then(|| Row::new(Event::CycleStarted)));
        let mut owed = BTreeSet::new();
        if self.state.is_guard() {
            let first =
                known.trees.get(&worktree).map(|[first, _]| Tree::load(dir, first)).transpose()?;
            let net = tree.changed_since(first.as_ref().unwrap_or(&earlier_here));
            owed = self.owed_after(if author == Author::Agent { &changed } else { &[] }, &net);
        }
        let record = FilesRecord {
            owed,
            agent_stopped,
            watched_changed,
            ..FilesRecord::new(hash, &worktree, author)
        };
        rows.push(Row {
            message: (!changed.is_empty()).then(|| list(&changed)),
            ..Row::files_recorded(record)
        });

        // A check that changes files although nothing was edited since its last run is only writing
        // its own output. Without this exception, two such checks could never both be fresh.
        let repeats = matches!(moment, Moment::AfterCheck(command) if known.checks_since_edit.contains(command));
        for slot in self.open_checks().filter(|_| !repeats && !begins_cycle) {
            let watched =
                self.watched(&self.state.added_to(self.state.need(slot)).watch, &differing);
            let why = || format!("{} changed after it ran", list(&watched));
            rows.extend((!watched.is_empty()).then(|| self.withdrawal(slot, &why())));
        }
        if author != Author::User && !changed.is_empty() {
            let policy = if begins_cycle { self.first_policy() } else { self.policy() };
            let policy = policy.map_err(|error| error.to_string())?;
            rows.extend(self.forbidden_changes(&policy, root, &changed));
        }
        Ok(rows)
    }

    /// The checks that have passed and can still go stale: those of the current phase, and those
    /// of the route, which may be run early.
    fn open_checks(&self) -> impl Iterator<Item = NeedSlot> {
        let (state, closing) = (&self.state, self.state.standings().len());
        let gates = [closing].into_iter().chain(state.phase().map(|_| state.gate()));
        gates.flat_map(|gate| state.slots(gate)).filter(|slot| {
            // In a guard run, a failure is about the files of its time too.
            let has_result =
                state.proof_at(*slot).is_some_and(|proof| proof.passed || state.is_guard());
            matches!(state.need(*slot).test, Test::Check(_)) && has_result
        })
    }

    /// The row that takes a need's proof away.
    pub(crate) fn withdrawal(&self, slot: NeedSlot, why: &str) -> Row {
        Row {
            phase: self.state.outline().phase_id(slot.gate).map(str::to_owned),
            id: Some(self.state.need(slot).id.clone()),
            message: Some(why.to_owned()),
            ..Row::new(Event::ProofWithdrawn)
        }
    }

    /// A row for each forbid in force that covers one of the `changed` paths.
    fn forbidden_changes(&self, policy: &Policy, root: &Path, changed: &[String]) -> Vec<Row> {
        let place = Place { root: root.to_owned(), cwd: root.to_owned(), home: None, files: None };
        let mut by_forbid: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for path in changed.iter().filter(|_| policy.forbids_writing()) {
            let causes = policy
                .objections(&Reach::of_changed_file(&root.join(path), &place), &place)
                .into_iter();
            for forbid in causes
                .filter(|cause| cause.ground == Ground::Forbidden)
                .filter_map(|cause| cause.tool)
                .filter(|forbid| policy.is_told_by_paths(forbid))
            {
                let paths = by_forbid.entry(forbid).or_default();
                paths.extend((paths.last() != Some(path)).then(|| path.clone()));
            }
        }
        let phase = self.state.phase().map(str::to_owned);
        let row = |(forbid, paths): (String, Vec<String>)| Row {
            phase: phase.clone(),
            id: Some(forbid),
            message: Some(list(&paths)),
            ..Row::new(Event::ForbiddenFileChanged)
        };
        by_forbid.into_iter().map(row).collect()
    }

    /// The row that says that `program` ran and could not be seen into, if that is news for a
    /// forbid in force. A forbid on writing files that the trees record is not in doubt, since the
    /// next tree shows whether they changed.
    pub(crate) fn unseen_row(&self, policy: &Policy, program: &str) -> Option<Row> {
        let known = &self.state.files;
        let is_recorded = |glob: &String| known.gap.is_none() && known.covered_globs.contains(glob);
        let in_doubt = policy.forbidden_tools().filter(|(name, tool)| {
            let writes_are_known = policy.is_direct(name)
                || (policy.is_told_by_paths(name) && tool.write.iter().all(is_recorded));
            !writes_are_known
                || [&tool.run, &tool.read, &tool.fetch].iter().any(|patterns| !patterns.is_empty())
        });
        self.doubt_row(in_doubt.map(|(name, _)| name), program)
    }

    /// The row that says that `program` may have broken `forbids` unseen, if that is news.
    pub(crate) fn doubt_row<'a>(
        &self,
        forbids: impl IntoIterator<Item = &'a str>,
        program: &str,
    ) -> Option<Row> {
        let mut tools: Vec<String> = forbids.into_iter().map(str::to_owned).collect();
        tools.dedup();
        let program = truncate(program, 80, "…");
        self.state.files.is_news(&tools, &program).then(|| Row {
            call: Some(Call { kind: "run".to_owned(), tools, ..Call::default() }),
            message: Some(program),
            ..Row::new(Event::ProgramUnseen)
        })
    }
}

fn gap_row(why: String) -> Row {
    let message = Some(truncate(&why, MAX_MESSAGE_CHARS, "…"));
    Row { status: Some("fail".to_owned()), message, ..Row::new(Event::FilesRecorded) }
}

fn list(paths: &[String]) -> String {
    truncate(&list_and_more(paths, NAMED), MAX_MESSAGE_CHARS, "…")
}
