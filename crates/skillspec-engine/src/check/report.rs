//! What `check` found.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_doctor::Severity;
use skillspec_parser::files;

skillspec_parser::id_enum! {
    /// One kind of check.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Part {
        /// The audit of the skills.
        Audit = "audit",
        /// Each contract is valid.
        Contracts = "contracts",
        /// Each contract's own tests pass.
        Tests = "tests",
        /// Each loader matches its contract.
        Loaders = "loaders",
        /// Each copy of one of the project's skills, in a client's folder, matches that skill.
        Copies = "copies",
        /// The prose of each drafted contract is as it was then.
        Guards = "guards",
        /// The prompts of the skills' evals reach their skills.
        Triggers = "triggers",
        /// The installed skills match `skillspec.lock`.
        Lock = "lock",
        /// The project's conformance cases pass.
        Conformance = "conformance",
    }
}

/// The result of `check`.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckReport {
    /// Whether something was checked, and nothing failed.
    pub ok: bool,
    /// Every kind of check.
    pub checks: Vec<PartReport>,
    /// The errors, then the warnings.
    pub findings: Vec<Fault>,
}

/// The totals of one kind of check.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PartReport {
    /// Which it is.
    pub name: Part,
    /// Its outcome.
    pub status: CheckStatus,
    /// How many skills, contracts, tests or cases it looked at.
    pub checked: usize,
    /// The number of its errors.
    pub errors: usize,
    /// The number of its warnings.
    pub warnings: usize,
}

/// The outcome of one kind of check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CheckStatus {
    /// It found nothing that fails.
    Passed,
    /// It did.
    Failed,
    /// It had nothing to look at, or was left out.
    Skipped,
}

/// One error or warning.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Fault {
    /// The kind of check that found it.
    pub check: Part,
    /// From the working directory.
    pub file: String,
    /// From 1; null if it is about the whole file.
    pub line: Option<usize>,
    /// From 1, in characters.
    pub column: Option<usize>,
    /// The id of the audit's rule, of the contract's diagnostic, or of the like.
    pub rule: &'static str,
    /// How serious it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Fault {
    /// An error about the whole of the absolute `file`.
    pub(super) fn new(
        check: Part,
        rule: &'static str,
        file: &Path,
        message: impl ToString,
        help: impl ToString,
    ) -> Self {
        let (file, message, help) = (files::slashed(file), message.to_string(), help.to_string());
        Self {
            check,
            file,
            line: None,
            column: None,
            rule,
            severity: Severity::Error,
            message,
            help,
        }
    }

    pub(super) fn at(self, line: Option<usize>, column: Option<usize>) -> Self {
        Self { line, column: line.map(|_| column.unwrap_or(1)), ..self }
    }

    pub(super) fn with(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

impl CheckReport {
    pub(super) fn new(
        mut findings: Vec<Fault>,
        counts: &[(Part, usize)],
        skip: &[Part],
        fail_on: Severity,
    ) -> Self {
        findings.sort_by(|a, b| b.severity.cmp(&a.severity).then(a.cmp(b)));
        // Contracts that share a parent share its faults.
        findings.dedup();
        let total = |name: Part| {
            let own = || findings.iter().filter(|fault| fault.check == name);
            let counted = counts.iter().filter(|(part, _)| *part == name && !skip.contains(part));
            let checked = counted.map(|(_, count)| count).sum();
            let status = match own().map(|fault| fault.severity).max() {
                Some(worst) if worst >= fail_on => CheckStatus::Failed,
                None if checked == 0 => CheckStatus::Skipped,
                _ => CheckStatus::Passed,
            };
            let [errors, warnings] = [Severity::Error, Severity::Warning]
                .map(|at| own().filter(|it| it.severity == at).count());
            PartReport { name, status, checked, errors, warnings }
        };
        let checks: Vec<_> = Part::ALL.iter().copied().map(total).collect();
        let has = |status| checks.iter().any(|check| check.status == status);
        Self { ok: has(CheckStatus::Passed) && !has(CheckStatus::Failed), checks, findings }
    }

    /// Whether there was nothing to check.
    pub fn is_empty(&self) -> bool {
        self.checks.iter().all(|check| check.status == CheckStatus::Skipped)
    }
}
