//! Compiling or checking one skill's folder.

use std::path::{Path, PathBuf};

use skillspec_contract::{Code, Contract, Diagnostic, PROJECT_FILE_NAME};
use skillspec_engine::author::{CompileOptions, CompiledSkill, compile_skill, last_target};
use skillspec_harness::loader::{Compiled, FileChange, Target};

use super::Args;
use super::report::{FolderStatus, SkillResult};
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

    pub(super) fn target(&self, args: &Args, contract: &Contract) -> Option<Target> {
        args.target.or_else(|| last_target(self.folder(contract)))
    }

    /// A warning for each file of prose that has changed since the contract was drafted.
    pub(super) fn drifts(&self) -> Vec<Diagnostic> {
        let all =
            skillspec_contract::check(&self.contract).into_iter().flat_map(|it| it.diagnostics);
        all.filter(|diagnostic| diagnostic.code == Code::ProseDrift).collect()
    }

    pub(super) fn run(&self, args: &Args) -> Result<SkillResult, CliError> {
        let contract = crate::contract::load(&self.contract)?;
        let folder = self.folder(&contract);
        let is_guard = contract.additions().is_guard() && last_target(folder).is_none();
        let has_no_loader = is_guard || self.contract.ends_with(PROJECT_FILE_NAME);
        let target = match self.target(args, &contract) {
            _ if args.check && self.out.is_none() && has_no_loader => {
                return Ok(SkillResult::uncompiled(&self.contract));
            }
            Some(target) => target,
            None if args.check && self.out.is_none() => {
                return Ok(SkillResult::uncompiled(&self.contract));
            }
            None => return Err(no_target()),
        };
        let mut options = CompileOptions::default();
        (options.force, options.dry_run, options.check) = (args.force, args.dry_run, args.check);
        let CompiledSkill { compiled, changes, extras, .. } =
            compile_skill(&contract, target, folder, options)?;
        let state = match (changes.is_empty(), args.check || args.dry_run) {
            (true, _) => FolderStatus::Current,
            (false, true) => FolderStatus::Stale,
            (false, false) => FolderStatus::Written,
        };
        let notes = notes(&contract, &compiled, folder, &extras);
        Ok(SkillResult {
            folder: Some(named(folder)),
            changes,
            notes,
            ..SkillResult::new(&self.contract, target, &compiled, state)
        })
    }
}

/// What the author may want to act on.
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
