//! Compiling or checking one skill's folder.

use std::path::{Path, PathBuf};

use skillspec_contract::Contract;
use skillspec_harness::loader::{self, Action, Compiled, FileChange, Target, is_same};
use skillspec_parser::{SKILL_FILE, Skill};

use super::Args;
use super::report::{Outcome, State};
use crate::author::named;
use crate::error::CliError;

pub(super) struct Job {
    pub(super) contract: PathBuf,
    /// `None` for the contract's own folder.
    pub(super) out: Option<PathBuf>,
}

pub(super) fn no_target() -> CliError {
    CliError::new(
        "no target was named",
        "add `--target claude`, `--target codex` or `--target markdown`",
    )
}

impl Job {
    fn folder<'a>(&'a self, contract: &'a Contract) -> &'a Path {
        self.out.as_deref().unwrap_or(contract.dir())
    }

    /// The loader that is there now.
    fn loader(&self, contract: &Contract) -> Option<Skill> {
        let skill = Skill::read(&self.folder(contract).join(SKILL_FILE)).ok()?;
        loader::is_loader(skill.source().text()).then_some(skill)
    }

    pub(super) fn target(&self, args: &Args, contract: &Contract) -> Option<Target> {
        args.target.or_else(|| loader::target_of(self.loader(contract)?.source().text()))
    }

    pub(super) fn run(&self, args: &Args) -> Result<Outcome, CliError> {
        let contract = crate::contract::load(&self.contract)?;
        let folder = self.folder(&contract);
        let target = match self.target(args, &contract) {
            Some(target) => target,
            None if args.check && self.out.is_none() => return Ok(Outcome::uncompiled(self)),
            None => return Err(no_target()),
        };
        let compiled = loader::compile(&contract, target, Some(folder))?;
        let (mut changes, mut extras) = (compiled.folder.changes(folder), Vec::new());
        let is_earlier_output =
            self.loader(&contract).is_some_and(|old| old.name() == compiled.name);
        if is_earlier_output && !holds(folder, contract.dir()) {
            extras = compiled.folder.extras(folder);
        }
        if args.force {
            changes.splice(0..0, extras.drain(..));
        } else if !args.check && !is_earlier_output && !compiled.in_place {
            refuse_updates(folder, &changes)?;
        }
        let state = match (changes.is_empty(), args.check || args.dry_run) {
            (true, _) => State::Current,
            (false, true) => State::Stale,
            (false, false) => State::Written,
        };
        if state == State::Written {
            compiled.folder.write(folder, &changes)?;
        }
        let notes = notes(&contract, &compiled, folder, &extras);
        Ok(Outcome {
            folder: Some(named(folder)),
            changes,
            notes,
            ..Outcome::new(self, target, &compiled, state)
        })
    }
}

/// Whether `inner` is `folder` or lies below it.
fn holds(folder: &Path, inner: &Path) -> bool {
    inner.canonicalize().is_ok_and(|inner| inner.ancestors().any(|above| is_same(above, folder)))
}

fn refuse_updates(folder: &Path, changes: &[FileChange]) -> Result<(), CliError> {
    let Some(taken) = changes.iter().rfind(|change| change.action == Action::Update) else {
        return Ok(());
    };
    let message = format!(
        "{} exists, and was not compiled from this skill",
        named(&folder.join(&taken.path))
    );
    Err(CliError::failed(message, "choose another `--out`, or pass `--force` to overwrite it"))
}

/// What the author may want to see to.
fn notes(
    contract: &Contract,
    compiled: &Compiled,
    folder: &Path,
    extras: &[FileChange],
) -> Vec<String> {
    let mut notes = Vec::new();
    if !contract.review_required.is_empty() {
        let points = crate::output::count(contract.review_required.len(), "point");
        notes.push(format!("`review_required` still lists {points}"));
    }
    if let Some(original) = &compiled.outdated_original {
        notes.push(format!(
            "the loader has the contract's description, not that of {}",
            named(original)
        ));
    }
    if let Some(first) = extras.first() {
        let (files, first) =
            (crate::output::count(extras.len(), "file"), named(&folder.join(&first.path)));
        notes.push(format!(
            "kept {files} that the source lacks, such as {first}; `--force` removes such files"
        ));
    }
    notes
}
