//! The formats that programs read: JSON, JSON lines, SARIF and GitHub's annotations.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_doctor::{Audit, Finding, Report, Rule, Severity, SkillReport, Summary};

use super::paths::{Paths, diagnostic};
use crate::output;
use crate::{github, sarif};

/// One line of `doctor --jsonl`: a skill or, on the last line, the summary.
#[derive(Serialize, JsonSchema)]
pub(super) struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    skill: Option<SkillReport>,
    /// Those of the skill or, on the last line, those that belong to no skill.
    findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<Summary>,
}

pub(super) fn stream(audit: Audit) -> Summary {
    let bar = output::progress("auditing", Some(audit.selected()));
    let (findings, summary) = audit.stream(|skill, findings| {
        bar.suspend(|| output::json_line(&Line { skill: Some(skill), findings, summary: None }));
        bar.inc(1);
    });
    drop(bar);
    output::json_line(&Line { skill: None, findings, summary: Some(summary.clone()) });
    summary
}

pub(super) fn sarif(report: &Report, paths: Paths) {
    let rules = Rule::all().iter().map(|rule| sarif::Rule {
        id: rule.id,
        summary: rule.summary,
        explanation: rule.explanation,
    });
    let files: Vec<_> = report.findings.iter().map(|f| paths.for_scanner(f, report)).collect();
    let results = report.findings.iter().zip(&files).map(|(f, file)| diagnostic(f, file));
    output::json_value(&sarif::log(rules, results));
}

/// GitHub shows only a few annotations of a step, so errors go first and advice is left out.
pub(super) fn annotate(report: &Report, paths: Paths) {
    let mut faults: Vec<_> =
        report.findings.iter().filter(|f| f.severity > Severity::Info).collect();
    faults.sort_by_key(|finding| Reverse(finding.severity));
    for finding in faults {
        github::annotate(&diagnostic(finding, &paths.for_scanner(finding, report)));
    }
}
