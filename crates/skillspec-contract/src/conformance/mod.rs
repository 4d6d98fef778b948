//! The conformance suite: cases as plain data, which any implementation of the format can run.

mod run;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use skillspec_parser::files::ReadError;
use skillspec_parser::{Source, yaml};

use crate::boundary::Effect;
pub use run::Implementation;

/// The version of the format of a file of cases.
pub const FORMAT: &str = "skillspec.conformance/v1";

macro_rules! embedded {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../../../conformance/", $name, ".yml")))),*]
    };
}

const EMBEDDED: &[(&str, &str)] = &embedded!(
    "strict" "v0-decisions" "v0-invalid-files" "v0-invalid-references" "v0-invalid-shape" "v0-scenarios" "v0-valid"
    "v1-boundaries" "v1-composition" "v1-validation" "v2-boundaries" "v2-composition" "v2-validation"
);

/// Why a suite could not be read or set up.
#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    /// A file or folder could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A file is not a file of cases.
    #[error("{place}: {message}")]
    Format {
        /// The file, with the line if it is known.
        place: String,
        /// What is wrong with it.
        message: String,
    },
    /// A case's files could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    format: String,
    #[serde(default)]
    prelude: String,
    cases: Vec<Case>,
}

/// One contract, and what an implementation must make of it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// The file's name and the case's, as `FILE/CASE`.
    pub name: String,
    /// The file of cases.
    #[serde(skip)]
    pub file: String,
    /// The line where the case starts.
    #[serde(skip)]
    pub line: usize,
    prelude: Option<String>,
    /// The text of the contract, prelude included.
    pub contract: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// The code of its one error; none if it is valid.
    pub error: Option<String>,
    /// The code of its one warning, if warnings are to be compared.
    pub warning: Option<String>,
    at: Option<String>,
    /// Top-level fields of the model that it must read as.
    #[serde(default)]
    pub model: serde_json::Map<String, Value>,
    /// Whether the verdict rests on the YAML text itself, so that a JSON Schema cannot give it.
    #[serde(default)]
    pub yaml_only: bool,
    #[serde(default)]
    decisions: Vec<ExpectedDecision>,
    #[serde(default)]
    calls: Vec<ExpectedCall>,
    failing_tests: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedDecision {
    input: String,
    expect: serde_json::Map<String, Value>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedCall {
    #[serde(default)]
    task: String,
    phase: Option<String>,
    tool: String,
    input: String,
    expect: Effect,
}

/// The suite that is built into the program.
pub fn embedded() -> Result<Vec<Case>, SuiteError> {
    let files = EMBEDDED.iter().map(|(name, text)| {
        parse(name, &format!("conformance/{name}.yml"), &Source::from_text(*text))
    });
    Ok(files.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The cases of every `.yml` file in `folder`, in name order.
pub fn read(folder: &Path) -> Result<Vec<Case>, SuiteError> {
    let entries =
        fs::read_dir(folder).map_err(|cause| ReadError::Io { path: folder.to_owned(), cause })?;
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yml"));
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        cases.extend(parse(
            &name,
            &file.to_string_lossy(),
            &Source::read(&file, crate::MAX_BYTES)?,
        )?);
    }
    Ok(cases)
}

fn parse(name: &str, place: &str, source: &Source) -> Result<Vec<Case>, SuiteError> {
    let invalid = |offset, message| SuiteError::Format {
        place: format!("{place}:{}", source.line(offset)),
        message,
    };
    let tree =
        yaml::parse(source.text()).map_err(|error| invalid(error.span.start, error.message))?;
    let nodes = tree.get("cases").map_or(&[][..], yaml::Node::items);
    let file: CaseFile = serde_json::from_value(tree.to_json()).map_err(|error| {
        let faulty =
            nodes.iter().find(|case| serde_json::from_value::<Case>(case.to_json()).is_err());
        invalid(faulty.map_or(0, |case| case.span.start), error.to_string())
    })?;
    if file.format != FORMAT {
        return Err(invalid(0, format!("`format` is `{}`, not `{FORMAT}`", file.format)));
    }
    let cases = file.cases.into_iter().zip(nodes).map(|(case, node)| Case {
        file: place.to_owned(),
        line: source.line(node.span.start),
        name: format!("{name}/{}", case.name),
        contract: format!("{}{}", case.prelude.as_ref().unwrap_or(&file.prelude), case.contract),
        ..case
    });
    Ok(cases.collect())
}
