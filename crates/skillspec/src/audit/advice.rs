//! Names the rules that `guard` could enforce, for the skills that a report shows in detail.
//! Drafting them takes longer than auditing a skill, so an overview goes without.

use skillspec_contract::author::draft::{self, Kind, Prose};
use skillspec_doctor::{Finding, Report, Root, Rule};
use skillspec_parser::{Skill, Source, text};

use crate::output::count;

const SHOWN: usize = 3;
const LONGEST_QUOTE: usize = 60;

/// Replaces the general help of each `no-contract` finding.
pub(super) fn add(report: &mut Report, roots: &[Root]) {
    let Ok(rule) = Rule::find("no-contract") else { return };
    let secrets = report.findings.iter().filter(|finding| finding.rule == "secret");
    let secrets: Vec<_> = secrets.map(|finding| finding.file.clone()).collect();
    for finding in report.findings.iter_mut().filter(|finding| finding.help == rule.help) {
        // No report quotes from a file that holds a secret.
        if let Some(help) = advice(finding, roots).filter(|_| !secrets.contains(&finding.file)) {
            finding.help = help;
        }
    }
}

fn advice(finding: &Finding, roots: &[Root]) -> Option<String> {
    let path = roots[finding.target].join(&finding.file);
    let source = Source::read(&path, Skill::MAX_BYTES).ok()?;
    let (file, folder) = (finding.file.clone(), path.parent());
    let mut rules =
        draft::draft(&[Prose { file, source: &source, folder, kind: Kind::Skill }]).rules;
    rules.dedup_by(|a, b| a.quote == b.quote);
    let quotes = rules.iter().map(|rule| {
        let sentence = text::truncate(&text::one_line(&rule.quote.text), LONGEST_QUOTE, "…");
        format!("\"{sentence}\"")
    });
    Some(match rules.len() {
        0 => "`skillspec guard` finds no rule in this file that a hook can enforce; \
              `skillspec import-skill` turns steps into gates"
            .to_owned(),
        n => format!(
            "`skillspec guard` can enforce {}: {}",
            count(n, "rule"),
            text::list_and_more(quotes, SHOWN)
        ),
    })
}
