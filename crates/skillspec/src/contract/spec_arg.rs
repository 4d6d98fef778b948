//! The `SPEC` argument, which may be a path, an installed skill's name, or left out.

use std::path::{Path, PathBuf};

use skillspec_contract::Contract;
use skillspec_parser::files;
use skillspec_parser::text::list_and_more;

use super::inputs::{self, NO_CONTRACT};
use crate::env::Env;
use crate::error::CliError;

#[derive(clap::Args)]
pub(crate) struct SpecArg {
    /// A contract, its folder, or an installed skill's name [default: the contract at hand]
    spec: Option<PathBuf>,
}

impl SpecArg {
    pub(crate) fn path(&self, env: &Env) -> Result<PathBuf, CliError> {
        self.spec.as_deref().map_or_else(|| at_hand(env, true), |spec| Ok(named(spec, env)))
    }

    pub(crate) fn load(&self, env: &Env) -> Result<Contract, CliError> {
        inputs::load(&self.path(env)?)
    }
}

/// `spec` if something is at that path, or else the contract of the installed skill of that name.
pub(crate) fn named(spec: &Path, env: &Env) -> PathBuf {
    let is_name = |_: &&str| spec.components().count() == 1 && spec.symlink_metadata().is_err();
    let found = spec.to_str().filter(is_name).and_then(|name| env.contract_of_skill(name));
    found.map_or_else(|| spec.to_owned(), |file| nearby(file, env))
}

/// Loads the contract of a flag or argument that has no default.
pub(crate) fn load_named(spec: Option<&Path>, env: &Env) -> Result<Option<Contract>, CliError> {
    spec.map(|spec| inputs::load(&named(spec, env))).transpose()
}

/// The paths to search for contracts. With no `specs`, that is the working directory if it has any.
/// `None` if `if_present` is set and there is no contract.
pub(crate) fn all_named(specs: &[PathBuf], if_present: bool, env: &Env) -> Option<Vec<PathBuf>> {
    if !specs.is_empty() {
        let paths: Vec<_> = specs.iter().map(|spec| named(spec, env)).collect();
        return (!if_present || !paths.iter().all(|it| inputs::has_none(it))).then_some(paths);
    }
    let here = PathBuf::from(".");
    let path = match inputs::has_none(&here) {
        true => at_hand(env, true).ok().or((!if_present).then_some(here))?,
        false => here,
    };
    Some(vec![path])
}

/// The one contract at hand. The project's own counts only `with_project`.
pub(crate) fn at_hand(env: &Env, with_project: bool) -> Result<PathBuf, CliError> {
    let found = env.contracts_at_hand(with_project).into_iter();
    match <[_; 1]>::try_from(found.map(|file| nearby(file, env)).collect::<Vec<_>>()) {
        Ok([only]) => Ok(only),
        Err(none) if none.is_empty() => {
            Err(CliError::new("there is no contract here", NO_CONTRACT))
        }
        Err(several) => {
            let folders = several.iter().filter_map(|file| file.parent()).map(files::slashed);
            let hint = format!("name one of them: {}", list_and_more(folders, 5));
            Err(CliError::new(format!("there are {} contracts here", several.len()), hint))
        }
    }
}

fn nearby(file: PathBuf, env: &Env) -> PathBuf {
    let is_near = file.starts_with(env.machine().project_root());
    if is_near { files::relative(&file, env.cwd()) } else { file }
}
