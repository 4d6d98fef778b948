//! What a run's trees say about the files that changed.

use std::path::Path;

use super::Run;
use crate::tree::{self, Tree};
use crate::{Evidence, Need};

impl Run {
    /// The paths that changed between the tree `hash` and the run's latest.
    pub(crate) fn changed_since(&self, hash: &str) -> Result<Vec<String>, String> {
        let latest = Tree::load(self.dir(), self.state.files.latest().unwrap_or_default())?;
        Ok(latest.changed_since(&Tree::load(self.dir(), hash)?))
    }

    /// The paths that differ between the run's start and its latest record of the project's files.
    /// `None` if it records none, and an error if the record is not whole.
    #[doc(hidden)]
    pub fn changed_files(&self) -> Option<Result<Vec<String>, String>> {
        let files = &self.state.files;
        files.gap.clone().map(Err).or_else(|| files.first().map(|first| self.changed_since(first)))
    }

    /// The files that `need` watches, and that have changed since the check behind `evidence` ran.
    #[doc(hidden)]
    pub fn changed_after(&self, need: &Need, evidence: &Evidence) -> Result<Vec<String>, String> {
        let changed = evidence.tree_sha256.as_ref().map(|hash| self.changed_since(hash));
        Ok(self
            .watched(&self.state.added_to(need).watch, &changed.transpose()?.unwrap_or_default()))
    }

    /// Those of `paths` that one of `globs` matches. Without globs, all but Markdown and the
    /// contract itself.
    pub(crate) fn watched(&self, globs: &[String], paths: &[String]) -> Vec<String> {
        let contracts = if globs.is_empty() { self.contract_files() } else { Vec::new() };
        let watched = tree::watched(globs, paths).into_iter();
        watched.filter(|path| !contracts.contains(&self.root().join(path))).cloned().collect()
    }

    /// The other git worktree that the run is in, as a path from its root.
    #[doc(hidden)]
    pub fn worktree(&self) -> Option<&Path> {
        Some(Path::new(&self.state.files.worktree)).filter(|path| !path.as_os_str().is_empty())
    }
}
