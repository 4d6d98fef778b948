//! Runs one case, on this implementation or another.

use std::fs;
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};
use skillspec_parser::files;

use super::{Case, ExpectedCall, ExpectedDecision, SuiteError};
use crate::boundary::{Call, Place, Policy};
use crate::contract_file::FILE_NAME;
use crate::diagnostic::{Diagnostic, Severity};
use crate::load::{Contract, check_text};
use crate::model::keyword;
use crate::scenario::run_tests;

/// Another implementation of the format. An `Err` says why it gave no answer.
pub trait Implementation {
    /// Whether it accepts the contract.
    fn validate(&self, contract: &Path) -> Result<bool, String>;

    /// Its decision, with the keys of `skillspec decide`.
    fn decide(&self, contract: &Path, input: &str) -> Result<Value, String>;
}

impl Case {
    /// Writes the case's files below the new folder `scratch`, and returns the contract's path.
    pub fn write(&self, scratch: &Path) -> Result<PathBuf, SuiteError> {
        let files = self.files.iter().map(|(name, text)| (name.as_str(), text));
        for (name, text) in files.chain([(FILE_NAME, &self.contract)]) {
            let inside = files::normalize(&Path::new("skill").join(name));
            if !inside.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(SuiteError::Format {
                    place: self.name.clone(),
                    message: format!("the file `{name}` is outside the case's folder"),
                });
            }
            let path = scratch.join(inside);
            let written = fs::create_dir_all(path.parent().unwrap_or(scratch))
                .and_then(|()| fs::write(&path, text));
            written.map_err(|cause| SuiteError::Write { path, cause })?;
        }
        Ok(scratch.join("skill").join(FILE_NAME))
    }

    /// How this implementation departs from the case, whose contract was written to `path`.
    pub fn run(&self, path: &Path) -> Vec<String> {
        let checked = check_text(&self.contract, path);
        let of = |severity| {
            checked.diagnostics.iter().filter(|d| d.severity == severity).collect::<Vec<_>>()
        };
        let mut failures = Vec::new();
        failures.extend(self.compare_diagnostics(self.error.as_deref(), &of(Severity::Error)));
        if let Some(warning) = self.warning.as_deref() {
            failures.extend(self.compare_diagnostics(
                Some(warning).filter(|code| *code != "none"),
                &of(Severity::Warning),
            ));
        }
        let Some(contract) = &checked.contract else { return failures };
        let model = contract.to_json();
        failures.extend(
            self.model
                .iter()
                .filter_map(|(field, expected)| differs(field, expected, &model[field])),
        );
        for expected in &self.decisions {
            failures.extend(expected.compare(&json!(contract.decide(&expected.input))));
        }
        failures.extend(self.calls.iter().filter_map(|call| call.compare(contract)));
        if let Some(expected) = &self.failing_tests {
            let failing = run_tests(contract).results.into_iter().filter(|result| !result.passed);
            failures.extend(differs(
                "failing tests",
                &json!(expected),
                &failing.map(|result| result.name).collect(),
            ));
        }
        failures
    }

    /// How `other` departs from the case's verdict and decisions.
    pub fn run_against(&self, other: &dyn Implementation, path: &Path) -> Vec<String> {
        match (other.validate(path), &self.error) {
            (Err(why), _) => vec![why],
            (Ok(true), Some(code)) => vec![format!("accepted a contract with the error {code}")],
            (Ok(false), None) => vec!["refused a valid contract".to_owned()],
            _ => {
                let compared = self.decisions.iter().flat_map(|expected| {
                    match other.decide(path, &expected.input) {
                        Ok(actual) => expected.compare(&actual),
                        Err(why) => vec![why],
                    }
                });
                compared.collect()
            }
        }
    }

    fn compare_diagnostics(&self, code: Option<&str>, actual: &[&Diagnostic]) -> Option<String> {
        let is_placed = |found: &Diagnostic| {
            let line = found.source.slice(found.source.line_span(found.line));
            self.at.as_ref().is_none_or(|text| line.contains(text))
        };
        let matches = match actual {
            [] => code.is_none(),
            [only] => code == Some(only.code.as_str()) && is_placed(only),
            _ => false,
        };
        let at =
            self.at.as_ref().map(|text| format!(" on the line with `{text}`")).unwrap_or_default();
        let found: Vec<_> =
            actual.iter().map(|d| format!("{} (line {}: {})", d.code, d.line, d.message)).collect();
        (!matches).then(|| {
            format!("expected {}{at}, got [{}]", code.unwrap_or("no diagnostic"), found.join(", "))
        })
    }
}

fn differs(what: &str, expected: &Value, actual: &Value) -> Option<String> {
    (expected != actual).then(|| format!("{what}: expected {expected}, got {actual}"))
}

impl ExpectedDecision {
    fn compare(&self, decision: &Value) -> Vec<String> {
        let ids = |list: &Value| -> Value {
            list.as_array().into_iter().flatten().map(|item| item["id"].clone()).collect()
        };
        let differences = self.expect.iter().filter_map(|(key, expected)| {
            let actual = match key.as_str() {
                "matched_rules" => ids(&decision[key]),
                "phases" => ids(&decision["execution_plan"]["phases"]),
                "basis" | "rule_id" => decision["route_selection"][key].clone(),
                _ => decision[key].clone(),
            };
            differs(&format!("{key} for {:?}", self.input), expected, &actual)
        });
        differences.collect()
    }
}

impl ExpectedCall {
    fn compare(&self, contract: &Contract) -> Option<String> {
        let call =
            match serde_json::from_value::<Call>(json!({ "tool": self.tool, "input": self.input }))
            {
                Ok(call) => call,
                Err(error) => return Some(error.to_string()),
            };
        let policy = Policy::new(contract, &contract.decide(&self.task), self.phase.as_deref());
        let actual = policy.judge(&call, &Place::default()).effect;
        differs(
            &format!("{} {:?}", self.tool, self.input),
            &keyword(&self.expect).into(),
            &keyword(&actual).into(),
        )
    }
}
