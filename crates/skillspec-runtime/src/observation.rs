//! The rows that a hook adds to a run's ledger.

use std::path::{Path, PathBuf};

use crate::ledger::Ledger;
use crate::ledger::checkpoint::TrustedHead;
use crate::tree::rows::Moment;
use crate::tree::worktree;
use crate::{Call, Context, Error, Event, Fault, Grade, Refusal, Row, Run};

/// Something that a hook saw or did.
pub(crate) enum HookObservation {
    /// A call has run. It meets the current gate's `used` requirements unless it is known to
    /// have failed.
    Ran(Call),
    /// A call was blocked because of this forbid.
    Denied { forbid: String, call: Call },
    /// A call would have been blocked, but the hook is in observe mode.
    Flagged { forbid: String, call: Call },
    /// A forbidden call has run.
    Violated { forbid: String, call: Call },

    /// The hook has stopped watching, so it cannot confirm that the forbids held for the whole run.
    Detached { reason: String },
    /// The agent was reminded of its open gate.
    Reminded,
    /// The project's files are to be recorded now.
    Files(Moment<'static>),
    /// The same, in the worktree that holds this working directory.
    FilesAt(PathBuf),
    /// The agent stopped to wait for the user, or the user replied.
    Turn(Event),
    /// A program ran whose effects the hook cannot see. This is the row that says so.
    Unseen(Box<Row>),
    /// There is no row to write. The ledger's head is still verified and saved.
    Seen,
}

impl HookObservation {
    fn into_rows(self, run: &Run) -> Vec<Row> {
        let (grade, phase) = (Some(Grade::Observed), run.state.phase().map(str::to_owned));
        let about = |event, id, call| Row { id, call: Some(call), grade, ..Row::new(event) };
        let row = match self {
            Self::Ran(call) => about(Event::CallObserved, None, call),
            Self::Denied { forbid, call } => about(Event::CallDenied, Some(forbid), call),
            Self::Flagged { forbid, call } => about(Event::CallFlagged, Some(forbid), call),
            Self::Violated { forbid, call } => about(Event::CallViolated, Some(forbid), call),
            Self::Detached { reason } => {
                Row { message: Some(reason), ..Row::new(Event::HookDetached) }
            }
            Self::Reminded => Row::new(Event::StopReminded),
            Self::Unseen(row) => *row,
            Self::Files(moment) => {
                let root = run.latest_root();
                // A worktree that has been removed holds no more changes to tell apart.
                let tree = root.is_dir().then(|| run.look_at_files(&root)).flatten();
                return tree.map(|tree| run.files_rows(&root, tree, moment)).unwrap_or_default();
            }
            Self::FilesAt(cwd) => {
                let root = worktree::at(run.root(), &cwd);
                let rows =
                    run.look_at_files(&root).map(|tree| run.files_rows(&root, tree, Moment::Step));
                return rows.unwrap_or_default();
            }
            Self::Turn(event) => Row::new(event),
            Self::Seen => return Vec::new(),
        };
        vec![Row { phase, ..row }]
    }
}

impl Run {
    /// Appends a hook's row, unless the run has ended, and saves the ledger's new head in the user
    /// folder. It fails if the ledger no longer has the head that was saved before.
    ///
    /// Hooks run around every tool call, so this does not wait for the row to reach the disk.
    pub(crate) fn record_observation(
        &mut self,
        observation: HookObservation,
        now_ms: u64,
        user_dir: Option<&Path>,
    ) -> Result<(), Error> {
        let ledger = Ledger::exclusive(self.dir())?;
        // Others may have written since this run was opened.
        if ledger.stamp().is_none_or(|(length, _)| length != self.head.end)
            || !ledger.holds(&self.head)
        {
            *self = Self::load(self.dir(), &ledger, None, &Context::new(self.root(), now_ms))?;
        }
        let path = user_dir.map(|user| TrustedHead::path(user, self.id()));
        let kept = path.as_deref().and_then(TrustedHead::read).map(|trusted| trusted.head);
        if let Some(kept) = kept.as_ref().filter(|kept| **kept != self.head && !ledger.holds(kept))
        {
            self.state.add_fault(Fault::Lost { seq: kept.seq });
        }
        if let Some(fault) = self.state.faults().first() {
            return Err(Refusal::Broken(fault.clone()).into());
        }
        let takes_rows = self.state.is_open() && self.has_plan();
        let rows = if takes_rows { observation.into_rows(self) } else { Vec::new() };
        if !rows.is_empty() {
            let rows = self.torn.map(Row::torn_line).into_iter().chain(rows);
            self.append_own(&ledger, rows, now_ms, false)?;
        }
        // If this fails, only the extra protection against a truncated ledger is lost.
        if let Some(path) = path.filter(|_| kept.as_ref() != Some(&self.head)) {
            let _ = TrustedHead::write(&path, &self.head);
        }
        Ok(())
    }
}
