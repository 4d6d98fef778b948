//! Findings that are already known, so that only new ones are reported.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use skillspec_parser::Source;
use skillspec_parser::files::ReadError;

use crate::{Finding, Report, Root};

const SCHEMA: &str = "skillspec.doctor-baseline/v1";
/// A JSON report has the same keys, and serves as a baseline too.
const REPORT_SCHEMA: &str = "skillspec.doctor/v1";
const MAX_BYTES: u64 = 256 << 20;

/// Why a baseline could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    /// The file could not be read.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// The file is neither a baseline nor a JSON report.
    #[error("{} is not a baseline: {cause}", path.display())]
    Invalid {
        /// The file that was given as the baseline.
        path: PathBuf,
        /// What is wrong with its content.
        cause: String,
    },
}

/// Findings that were accepted earlier.
///
/// A finding is identified by its rule, its file and the first thing that its message quotes. Line
/// numbers and figures are left out, so an edit elsewhere does not make it new.
#[derive(Debug, Clone)]
pub struct Baseline {
    folder: Option<PathBuf>,
    unmatched: FxHashMap<[String; 3], usize>,
}

#[derive(Serialize, Deserialize)]
struct BaselineFile {
    schema: String,
    findings: Vec<KnownFinding>,
}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct KnownFinding {
    file: String,
    rule: String,
    message: String,
}

fn key(rule: &str, file: &str, message: &str) -> [String; 3] {
    [rule, file, message.split('`').nth(1).unwrap_or_default()].map(str::to_owned)
}

impl Baseline {
    /// Reads the file at an absolute path.
    pub fn read(path: &Path) -> Result<Self, BaselineError> {
        let invalid = |cause| BaselineError::Invalid { path: path.to_owned(), cause };
        let stored: BaselineFile = serde_json::from_str(Source::read(path, MAX_BYTES)?.text())
            .map_err(|error| invalid(error.to_string()))?;
        let folder = match stored.schema.as_str() {
            SCHEMA => path.parent().map(Path::to_owned),
            REPORT_SCHEMA => None,
            other => return Err(invalid(format!("its format is `{other}`, not `{SCHEMA}`"))),
        };
        let mut unmatched = FxHashMap::default();
        for entry in &stored.findings {
            *unmatched.entry(key(&entry.rule, &entry.file, &entry.message)).or_default() += 1;
        }
        Ok(Self { folder, unmatched })
    }

    /// The text of a baseline of `report`, to be stored at the absolute `path`.
    pub fn render(report: &Report, roots: &[Root], path: &Path) -> String {
        let entry = |finding: &Finding| KnownFinding {
            file: roots[finding.target].relative_to(&finding.file, path.parent()),
            rule: finding.rule.to_owned(),
            message: finding.message.clone(),
        };
        let mut findings: Vec<_> = report.findings.iter().map(entry).collect();
        findings.sort();
        let stored = BaselineFile { schema: SCHEMA.to_owned(), findings };
        serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n"
    }

    /// Whether the finding is in the baseline. Each entry matches only one finding, and is used up
    /// by it.
    pub(crate) fn consume(&mut self, root: &Root, finding: &Finding) -> bool {
        let file = root.relative_to(&finding.file, self.folder.as_deref());
        let left = self.unmatched.get_mut(&key(finding.rule, &file, &finding.message));
        left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }
}
