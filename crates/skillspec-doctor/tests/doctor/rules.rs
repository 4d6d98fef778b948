//! Every rule against its fixture: the findings, the near misses and the fixes.

use std::fmt::Write;
use std::path::Path;

use skillspec_doctor::{Options, Report, Root, Rule, audit, fix};
use skillspec_parser::Source;

use crate::archive;

#[test]
fn each_rule_finds_its_faults_and_spares_the_near_misses() {
    for &rule in Rule::all() {
        let fixture = xtask::repo().join(format!("fixtures/rules/{}.txt", rule.id));
        let library = archive::unpack(&std::fs::read_to_string(fixture).expect(rule.id));
        let options = Options { only: vec![rule], ..Options::default() };
        let report = audit(library.path(), &options).unwrap();

        assert!(!report.findings.is_empty(), "{} found nothing", rule.id);
        let alarms: Vec<_> = report.findings.iter().filter(|f| f.file.contains("fine-")).collect();
        assert!(alarms.is_empty(), "{alarms:#?}");
        assert_eq!(rule.fixable, report.summary.fixable > 0, "{}", rule.id);
        let shown = findings(&report) + &repair(&report, library.path(), &options);
        let shown = shown.replace(library.path().to_str().unwrap(), "…");
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(rule.id, shown);
        });
    }
}

fn findings(report: &Report) -> String {
    let mut shown = String::new();
    for finding in &report.findings {
        let at = finding.line.zip(finding.column).map(|(line, column)| format!(":{line}:{column}"));
        let (at, severity) = (at.unwrap_or_default(), finding.severity.as_str());
        writeln!(shown, "{}{at} {severity} +{}", finding.file, finding.penalty).unwrap();
        writeln!(shown, "  {}\n  help: {}", finding.message, finding.help).unwrap();
    }
    shown
}

/// Applies the fixes, checks that they removed their findings, and shows the new lines.
fn repair(report: &Report, root: &Path, options: &Options) -> String {
    let mut shown = String::new();
    for change in fix::plan(report, &[Root::new(root)]) {
        change.apply().unwrap();
        writeln!(shown, "fixed {}", change.file).unwrap();
        let Some((before, after)) = change.bytes else { continue };
        let before = Source::decode(before);
        for line in String::from_utf8(after).unwrap().lines() {
            if !before.text().lines().any(|old| old == line) {
                writeln!(shown, "  {line}").unwrap();
            }
        }
    }
    if report.summary.fixable > 0 {
        let left = audit(root, options).unwrap().findings.len();
        assert_eq!(left, report.findings.len() - report.summary.fixable, "{shown}");
    }
    shown
}
