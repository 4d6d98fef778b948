//! From `SPEC` arguments to contracts, and from their faults to messages.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use skillspec_contract::{
    Contract, Diagnostic, FILE_NAME, LoadError, PROJECT_FILE_NAME, Severity, UnknownName,
    contract_path, find_contracts,
};
pub(super) use skillspec_engine::escape::path_name as file_name;
use skillspec_parser::files::{self, ReadError};
use skillspec_parser::text::list_with_ellipsis;
use skillspec_parser::{Position, SKILL_FILE};

use crate::error::CliError;
use crate::{github, output, snippet};

pub(super) const NO_CONTRACT: &str = "name a skill.spec.yml, its folder, or an installed skill that has one; `skillspec init NAME` makes one, and `skillspec import-skill` drafts one from a SKILL.md";

/// Loads the contract in a file or folder. If it is invalid, its errors go to stderr.
pub(crate) fn load(spec: &Path) -> Result<Contract, CliError> {
    Contract::load(&file_of(spec)).map_err(explain)
}

/// The contract's file. A skill's folder or `SKILL.md` stands for the contract there.
pub(super) fn file_of(spec: &Path) -> PathBuf {
    if spec.ends_with(SKILL_FILE) { spec.with_file_name(FILE_NAME) } else { contract_path(spec) }
}

pub(super) fn explain(error: LoadError) -> CliError {
    match error {
        LoadError::Unreadable { cause, .. } => unreadable(cause),
        LoadError::Invalid { path, diagnostics } => {
            diagnostics.iter().for_each(print);
            let message =
                format!("{} has {}", path.display(), output::count(diagnostics.len(), "error"));
            CliError::failed(message, "fix them, then check with `skillspec validate`")
        }
    }
}

pub(super) fn unreadable(error: ReadError) -> CliError {
    match &error {
        ReadError::Io { path, .. } if error.is_not_found() => {
            CliError::new(format!("there is no contract at {}", path.display()), NO_CONTRACT)
        }
        _ => error.into(),
    }
}

/// The files that `specs` name, once each. A folder names every contract below it.
pub(super) fn expand(specs: &[PathBuf]) -> Result<Vec<Result<PathBuf, ReadError>>, CliError> {
    let mut all = Vec::new();
    for spec in specs {
        let mut found: Vec<_> = project_guard(spec).map(Ok).into_iter().collect();
        found.extend(if spec.is_dir() { find_contracts(spec) } else { vec![Ok(file_of(spec))] });
        if found.is_empty() {
            return Err(CliError::new(
                format!("there is no {FILE_NAME} in or below {}", spec.display()),
                NO_CONTRACT,
            ));
        }
        all.extend(found);
    }
    let mut seen = HashSet::new();
    all.retain(|found| found.as_ref().map_or(true, |file| seen.insert(files::normalize(file))));
    Ok(all)
}

/// Whether `spec` is a folder without any contract.
pub(super) fn has_none(spec: &Path) -> bool {
    spec.is_dir() && project_guard(spec).is_none() && find_contracts(spec).is_empty()
}

/// The guard contract of the project in `folder`, if it has one.
pub(crate) fn project_guard(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(PROJECT_FILE_NAME)).filter(|file| file.is_file())
}

pub(super) fn view<'a>(diagnostic: &'a Diagnostic, file: &'a str) -> snippet::Diagnostic<'a> {
    snippet::Diagnostic {
        severity: match diagnostic.severity {
            Severity::Error => snippet::Severity::Error,
            Severity::Warning => snippet::Severity::Warning,
        },
        code: diagnostic.code.as_str(),
        message: &diagnostic.message,
        help: Some(&diagnostic.help),
        file,
        start: Some(Position { line: diagnostic.line, column: diagnostic.column }),
    }
}

pub(crate) fn print(diagnostic: &Diagnostic) {
    let file = file_name(&diagnostic.file);
    notice!("{}\n", view(diagnostic, &file).render(Some((&diagnostic.source, diagnostic.span))));
}

pub(crate) fn annotate(diagnostic: &Diagnostic) {
    github::annotate(&view(diagnostic, &file_name(&diagnostic.file)));
}

impl From<UnknownName> for CliError {
    fn from(error: UnknownName) -> Self {
        const SHOWN: usize = 12;
        let hint = match (&error.nearest, error.known.as_slice()) {
            (Some(nearest), _) => format!("did you mean `{nearest}`?"),
            (None, []) => "it has none; `skillspec sensemake SPEC` lists what it has".to_owned(),
            (None, known) => format!("use one of {}", list_with_ellipsis(known, SHOWN)),
        };
        Self::failed(error, hint)
    }
}
