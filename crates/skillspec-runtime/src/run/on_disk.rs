//! Looks at the project's files to tell whether a need is met.

use std::path::Path;

use skillspec_contract::v2;
use skillspec_parser::Source;

use super::Run;
use crate::state::NeedSlot;
use crate::{Evidence, Test, evidence, tree};

/// The largest file that a `contains` is tried on.
const MAX_BYTES: u64 = 16 << 20;

impl Run {
    /// What shows that an `exists` or `changed` need is met now in the folder `root`, if it is.
    pub(crate) fn evidence_on_disk(&self, root: &Path, slot: NeedSlot) -> Option<Evidence> {
        let state = &self.state;
        let exists = |glob| !evidence::matches(root, glob).is_empty();
        match &state.need(slot).test {
            Test::Exists(glob) => {
                let wanted = &state.added_to(state.need(slot)).contains;
                let is_met = wanted
                    .as_ref()
                    .map_or_else(|| exists(glob), |regex| any_contains(root, glob, regex));
                is_met.then(|| Evidence::new("exists", glob))
            }
            Test::Changed(glob)
                if state.files.gap.is_none() && state.files.covered_globs.contains(glob) =>
            {
                let changed =
                    self.changed_since(state.reopened_at(slot).or(state.files.first())?).ok()?;
                let (mut any, mut any_left) = (false, false);
                for path in tree::matching(glob, &changed) {
                    (any, any_left) =
                        (true, any_left || root.join(path).symlink_metadata().is_ok());
                }
                // Deleting a file is a change, unless nothing is left that the glob matches.
                let tree_sha256 = state.files.latest().map(str::to_owned);
                (any_left || (any && exists(glob)))
                    .then(|| Evidence { sha256: tree_sha256, ..Evidence::new("changed", glob) })
            }
            // The trees do not record these files, so their own hash is compared.
            Test::Changed(glob) => {
                let now = evidence::hash_glob(root, glob);
                let differs =
                    now.count > 0 && state.setup().baselines.get(glob) != Some(&now.digest);
                differs.then(|| Evidence {
                    sha256: Some(now.digest),
                    ..Evidence::new("changed", glob)
                })
            }
            _ => None,
        }
    }

    /// Whether a need is met for the files of the run's latest tree, which was taken in `root`.
    pub(crate) fn is_met_now(&self, root: &Path, slot: NeedSlot) -> bool {
        let (need, proof) =
            (self.state.need(slot), self.state.proof_at(slot).filter(|proof| proof.passed));
        match need.test {
            Test::Exists(_) | Test::Changed(_) => self.evidence_on_disk(root, slot).is_some(),
            _ => proof.and_then(|proof| proof.evidence.as_ref()).is_some_and(|evidence| {
                self.changed_after(need, evidence).is_ok_and(|changed| changed.is_empty())
            }),
        }
    }
}

/// Whether the text of one of the files that `glob` names matches `regex`.
fn any_contains(root: &Path, glob: &str, regex: &str) -> bool {
    let Ok(regex) = v2::regex(regex) else { return false };
    let mut texts = evidence::files_of(root, glob).flat_map(|file| Source::read(&file, MAX_BYTES));
    texts.any(|source| regex.is_match(source.text()))
}
