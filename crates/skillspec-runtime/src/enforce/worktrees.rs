//! Judges a call in each git worktree that it may touch, since a path pattern starts from the root
//! of whichever one holds the path.

use std::path::{Path, PathBuf};

use skillspec_contract::boundary::{Cause, Ground, Place, Policy, Reach};
use skillspec_harness::Harness;
use skillspec_harness::hooks;
use skillspec_parser::files;
use skillspec_parser::git::repository_of;

use super::{Hook, ReportedCall, boundary_calls, disk, text_of};
use crate::Run;
use crate::tree::worktree;

/// A call as seen from the run's root, and from each other worktree that it is in or names.
pub(super) struct Views {
    pub(super) own: (Reach, Place),
    others: Vec<(Reach, Place)>,
}

impl Views {
    pub(super) fn of(hook: &Hook, call: &ReportedCall, run: &Run, policy: &Policy) -> Self {
        let texts =
            if policy.reads_content() { hooks::text_edits(call.payload, call) } else { Vec::new() };
        let (cwd, calls) = (hook.cwd(), boundary_calls(call));
        let is_touched = |root: &PathBuf| {
            let Some(top) = repository_of(root) else { return false };
            let name = top.file_name().unwrap_or_default().to_string_lossy();
            cwd.starts_with(top)
                || call.actions.iter().any(|action| text_of(action).contains(&*name))
        };
        let view = |root: PathBuf| {
            let place = disk::place(&root, cwd.clone(), hook.machine.home.clone());
            let mut reach = Reach::of(Some(&call.name), &calls, &place);
            reach.add_texts(&texts, &place);
            if call.is_search() {
                reach.mark_as_search_tool();
            }
            (reach, place)
        };
        // Codex's sandbox makes a run keep its record in the subfolder that the session began in.
        let top = (hook.event.client == Harness::Codex).then(|| repository_of(run.root()));
        let top = top.flatten().filter(|top| *top != run.root()).map(Path::to_owned);
        let others = worktree::others(run.root()).into_iter().filter(is_touched).chain(top);
        let others = others.map(view).collect();
        Self { own: view(run.root().to_owned()), others }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &(Reach, Place)> {
        [&self.own].into_iter().chain(&self.others)
    }

    /// A call is forbidden if it is so in any worktree, and allowed if it is so in any.
    pub(super) fn objections(&self, policy: &Policy) -> Vec<Cause> {
        let each: Vec<_> =
            self.all().map(|(reach, place)| policy.objections(reach, place)).collect();
        let is_allowed =
            each.iter().any(|causes| causes.iter().all(|cause| cause.ground != Ground::NotAllowed));
        each.into_iter()
            .flatten()
            .filter(|cause| !is_allowed || cause.ground != Ground::NotAllowed)
            .collect()
    }

    /// The paths that the call may write to, each from the root of its worktree.
    pub(super) fn written_paths(&self) -> Vec<String> {
        let inside = self.all().flat_map(|(reach, place)| {
            reach.written_paths().filter_map(|path| path.strip_prefix(&place.root).ok())
        });
        inside.map(files::slashed).collect()
    }

    /// The names of the contract's tools that the call is sure to match.
    pub(super) fn tools_reached(&self, policy: &Policy) -> Vec<String> {
        let names = self.all().flat_map(|(reach, place)| policy.tools_reached(reach, place));
        names.map(str::to_owned).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}
