//! The checks of contracts: that they are valid, pass their tests, and match their loaders and prose.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_contract::author::drift::KEY;
use skillspec_contract::{
    Checked, Code, Contract, Diagnostic, Failure, LoadError, PROJECT_FILE_NAME, conflicts,
    find_contracts, run_tests,
};
use skillspec_doctor::Severity;
use skillspec_parser::files::{self, ReadError};
use skillspec_parser::text::{list_and_more, shell_quote};

use super::skills::Pinned;
use super::{Checker, Fault, Part};
use crate::Error;
use crate::author::{CompileOptions, compile_skill, last_target};

impl Checker<'_> {
    pub(super) fn contracts(&mut self, pinned: &Pinned) -> Result<(), Error> {
        let guard = Some(self.folder.join(PROJECT_FILE_NAME)).filter(|file| file.is_file());
        let path_of = |found: Result<PathBuf, ReadError>| match found {
            Ok(path)
            | Err(
                ReadError::Io { path, .. }
                | ReadError::NotAFile { path }
                | ReadError::TooLarge { path, .. },
            ) => path,
        };
        let found = guard.into_iter().chain(find_contracts(&self.folder).into_iter().map(path_of));
        let paths: Vec<_> = found.filter(|path| self.is_own(path, pinned)).collect();
        let checked: Vec<_> =
            paths.par_iter().map(|path| skillspec_contract::check(path)).collect();
        self.counts.push((Part::Contracts, paths.len()));
        let mut valid = Vec::new();
        for outcome in checked {
            let Checked { contract, diagnostics } = match outcome {
                Ok(checked) => checked,
                Err(LoadError::Invalid { diagnostics, .. }) => {
                    Checked { contract: None, diagnostics }
                }
                Err(LoadError::Unreadable { path, cause }) => {
                    self.faults.push(Fault::new(
                        Part::Contracts,
                        "unreadable",
                        &path,
                        cause,
                        "check the file and its permissions",
                    ));
                    continue;
                }
            };
            self.faults.extend(diagnostics.iter().map(fault_of));
            valid.extend(contract);
        }
        let clashes = conflicts(&valid.iter().collect::<Vec<_>>());
        self.faults.extend(clashes.iter().map(|conflict| fault_of(&conflict.diagnostic)));
        for contract in valid {
            self.counts.push((Part::Guards, usize::from(contract.metadata.contains_key(KEY))));
            self.loader(&contract);
            self.tests(&self.workspace.with_params(contract)?);
        }
        Ok(())
    }

    fn tests(&mut self, contract: &Contract) {
        let results = run_tests(contract).results;
        self.counts.push((Part::Tests, results.len()));
        for result in &results {
            for Failure { field, expected, actual, location } in &result.failures {
                let message = format!(
                    "test `{}`: {field} is {actual}, and should be {expected}",
                    result.name
                );
                let help = "correct the contract, or the test if the change is meant";
                let fault = Fault::new(
                    Part::Tests,
                    "test-failed",
                    Path::new(&location.file),
                    message,
                    help,
                );
                self.faults.push(fault.at(Some(location.line), Some(location.column)));
            }
        }
    }

    fn loader(&mut self, contract: &Contract) {
        let folder = contract.dir();
        let Some(target) =
            last_target(folder).filter(|_| !contract.path().ends_with(PROJECT_FILE_NAME))
        else {
            return;
        };
        self.counts.push((Part::Loaders, 1));
        let options = CompileOptions { check: true, ..CompileOptions::default() };
        let message = match compile_skill(contract, target, folder, options) {
            Err(error) => error.to_string(),
            Ok(compiled) => {
                // `library compile` may have shortened the description or hidden the skill.
                let shortened = skillspec_harness::changes::as_authored(&self.compiles, folder)
                    .unwrap_or_default();
                let is_current =
                    |path: &Path| match (shortened.get(path), compiled.compiled.folder.get(path)) {
                        (Some(Some(authored)), Some(fresh)) => {
                            fresh.bytes(u64::MAX).is_ok_and(|fresh| fresh == *authored)
                        }
                        _ => false,
                    };
                let stale =
                    compiled.changes.iter().map(|it| &it.path).filter(|path| !is_current(path));
                match stale.map(|path| files::slashed(path)).collect::<Vec<_>>() {
                    stale if stale.is_empty() => return,
                    stale => {
                        format!("compiling the contract would change {}", list_and_more(stale, 3))
                    }
                }
            }
        };
        let place = files::slashed(&files::relative(folder, self.workspace.machine.project_root()));
        let help = format!("run `skillspec compile {0} --out {0}`", shell_quote(&place));
        self.faults.push(Fault::new(Part::Loaders, "stale-loader", contract.path(), message, help));
    }
}

/// Prose that has drifted is only a warning to `validate`. Here it fails, as it does `compile --check`.
fn fault_of(diagnostic: &Diagnostic) -> Fault {
    let Diagnostic { code, file, message, help, line, column, .. } = diagnostic;
    let (part, severity) = match (code, diagnostic.severity) {
        (Code::ProseDrift, _) => (Part::Guards, Severity::Error),
        (_, skillspec_contract::Severity::Error) => (Part::Contracts, Severity::Error),
        _ => (Part::Contracts, Severity::Warning),
    };
    Fault::new(part, code.as_str(), &files::normalize(file), message, help)
        .at(Some(*line), Some(*column))
        .with(severity)
}
