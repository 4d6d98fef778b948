//! From a file to a validated [`Contract`], or to everything that is wrong with it.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::files::ReadError;
use skillspec_parser::{Source, text};

use crate::contract_file::{FILE_NAME, MAX_BYTES, contract_path, folder_of};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::Spec;
use crate::v2::params;
use crate::{compose, shape, validate};

/// A composed contract that has passed validation.
///
/// Its JSON form is a snapshot: reading one back touches no file and checks nothing again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    sources: Vec<PathBuf>,
    spec: Spec,
}

/// Why a contract could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The file could not be read.
    #[error("{cause}")]
    Unreadable {
        /// The contract's file.
        path: PathBuf,
        /// What went wrong.
        cause: ReadError,
    },
    /// The contract has errors.
    #[error("{}", first_of(diagnostics))]
    Invalid {
        /// The contract's file.
        path: PathBuf,
        /// Its errors, in file order.
        diagnostics: Vec<Diagnostic>,
    },
}

fn first_of(errors: &[Diagnostic]) -> String {
    match errors {
        [] => "the contract is invalid".to_owned(),
        [first, ..] => format!("{first}{}", text::and_more(errors.len())),
    }
}

/// The outcome of validation.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The contract, unless it has errors.
    pub contract: Option<Contract>,
    /// Its errors and warnings, in file order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    fn into_contract(self, path: PathBuf) -> Result<Contract, LoadError> {
        let mut diagnostics = self.diagnostics;
        diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
        self.contract.ok_or(LoadError::Invalid { path, diagnostics })
    }
}

/// Validates the contract in a file or folder. The only error is [`LoadError::Unreadable`].
pub fn check(path: &Path) -> Result<Checked, LoadError> {
    let path = contract_path(path);
    Ok(check_source(read(&path)?, &path, true))
}

/// Validates `text` as if it were the file `path`, from whose folder other files are found.
pub fn check_text(text: &str, path: &Path) -> Checked {
    check_source(Source::from_text(text), path, true)
}

fn read(path: &Path) -> Result<Source, LoadError> {
    Source::read(path, MAX_BYTES)
        .map_err(|cause| LoadError::Unreadable { path: path.to_owned(), cause })
}

fn check_source(source: Source, path: &Path, warn: bool) -> Checked {
    let (tree, files, mut faults) = compose::compose(source, path);
    let spec = tree.map(|tree| {
        let (spec, of_shape) = shape::read(&tree, files.is_v2());
        faults.append(of_shape);
        validate::validate(&spec, &tree, &files, &mut faults, warn);
        spec
    });
    let contract = spec.filter(|_| !faults.has_errors()).map(|spec| Contract {
        sources: crate::decide::distinct(files.0.iter().map(|file| &file.path)),
        spec,
    });
    Checked { contract, diagnostics: faults.finish(&files) }
}

impl Contract {
    /// Loads the contract in a file or folder, with its parents and fragments.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let path = contract_path(path);
        check_source(read(&path)?, &path, false).into_contract(path)
    }

    /// Loads `text` as if it were the file `path`, from whose folder other files are found.
    pub fn parse(text: &str, path: &Path) -> Result<Self, LoadError> {
        check_source(Source::from_text(text), path, false).into_contract(path.to_owned())
    }

    /// The composed model. It has no `extends`, `include` or `weakens`, and inherited paths lead
    /// from this contract's folder.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The contract with the values of its parameters put in. Those that `values` lacks take their
    /// defaults, and the built-in ones an example.
    #[doc(hidden)]
    pub fn with_params(&self, values: params::Values) -> Self {
        let mut all = params::examples(&self.additions());
        all.extend(values);
        let spec = if self.is_v2() { params::resolve(self, &all) } else { self.spec.clone() };
        Self { sources: self.sources.clone(), spec }
    }

    /// The contract's file, as it was named when loading.
    pub fn path(&self) -> &Path {
        self.sources.first().map_or(Path::new(FILE_NAME), PathBuf::as_path)
    }

    /// The folder from which the contract's paths lead.
    pub fn dir(&self) -> &Path {
        folder_of(self.path())
    }

    /// The contract's file, then those of its parents and fragments.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }
}

impl Deref for Contract {
    type Target = Spec;

    fn deref(&self) -> &Spec {
        &self.spec
    }
}
