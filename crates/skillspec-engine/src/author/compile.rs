//! Writing a contract's loader, and the files that it needs, into a skill's folder.

use std::path::Path;

use skillspec_contract::Contract;
use skillspec_harness::loader::{self, Action, Compiled, FileChange, Target, is_same};
use skillspec_parser::files::Canonical;
use skillspec_parser::{SKILL_FILE, Skill};

use crate::Error;
use crate::escape::path_name as named;

/// How to treat the files that are in the folder already.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct CompileOptions {
    /// Overwrite another skill's files, and remove those that an earlier compile left behind.
    pub force: bool,
    /// Write nothing.
    pub dry_run: bool,
    /// Write nothing, and only compare: another skill's files are then no error.
    pub check: bool,
}

/// A compiled skill, against the folder that it is for.
#[derive(Debug)]
#[non_exhaustive]
pub struct CompiledSkill {
    /// Its name and its files.
    pub compiled: Compiled,
    /// The files that were changed, or would be.
    pub changes: Vec<FileChange>,
    /// Files of an earlier compile that the source no longer has, and that were kept.
    pub extras: Vec<FileChange>,
}

/// What the loader in `folder` was compiled for, if there is one.
pub fn last_target(folder: &Path) -> Option<Target> {
    loader::target_of(loader_in(folder)?.source().text())
}

/// Compiles `contract` for `target` into `folder`, which may be the contract's own.
pub fn compile_skill(
    contract: &Contract,
    target: Target,
    folder: &Path,
    options: CompileOptions,
) -> Result<CompiledSkill, Error> {
    let compiled = loader::compile(contract, target, Some(folder))?;
    let (mut changes, mut extras) = (compiled.folder.changes(folder), Vec::new());
    let old = loader_in(folder);
    if options.check
        && old.as_ref().is_some_and(|old| compiled.is_earlier_wording(old.source().text()))
    {
        changes.retain(|change| change.path != Path::new(SKILL_FILE));
    }
    let is_earlier_output = old.is_some_and(|old| old.name() == compiled.name);
    if is_earlier_output && !holds(folder, contract.dir()) {
        extras = compiled.folder.extras(folder);
    }
    let may_overwrite = options.check || is_earlier_output || compiled.in_place;
    if options.force {
        changes.splice(0..0, extras.drain(..));
    } else if !may_overwrite
        && let Some(taken) = changes.iter().rfind(|change| change.action == Action::Update)
    {
        return Err(Error::NotCompiledFromThis(named(&folder.join(&taken.path))));
    }
    if !(changes.is_empty() || options.check || options.dry_run) {
        super::keep_signature(folder)?;
        compiled.folder.write(folder, &changes)?;
    }
    Ok(CompiledSkill { compiled, changes, extras })
}

fn loader_in(folder: &Path) -> Option<Skill> {
    let skill = Skill::read(&folder.join(SKILL_FILE)).ok()?;
    loader::is_loader(skill.source().text()).then_some(skill)
}

/// Whether `inner` is `folder` or lies below it.
fn holds(folder: &Path, inner: &Path) -> bool {
    inner.canonical().is_ok_and(|inner| inner.ancestors().any(|above| is_same(above, folder)))
}
