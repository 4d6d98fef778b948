//! The report as Markdown, for a pull request or a job summary.

use std::fmt::{self, Write};

use skillspec_doctor::{Finding, Report, Severity};

use super::overview;
use super::paths::Paths;
use crate::escape::{markdown as text, markdown_with_code as with_code};
use crate::output::{count, number};

/// GitHub takes 65,536 characters in a comment. The rest is room for what a workflow adds.
const MAX_BYTES: usize = 60_000;
const MAX_ROWS: usize = 30;

/// Without `all`, the page ends where a comment is full. The riskiest skills come first.
pub(super) fn render(report: &Report, paths: Paths, all: bool) -> String {
    let mut page = String::new();
    write_page(&mut page, report, paths, usize::MAX).expect("a string takes any text");
    if all || page.len() <= MAX_BYTES {
        return page;
    }
    page.clear();
    write_page(&mut page, report, paths, MAX_ROWS).expect("a string takes any text");
    let fitting = &page[..page.floor_char_boundary(MAX_BYTES)];
    if fitting.len() < page.len() {
        let last_section = fitting.rfind("\n## ").filter(|at| *at > MAX_BYTES / 2);
        page.truncate(last_section.or(fitting.rfind('\n').map(|at| at + 1)).unwrap_or(0));
    }
    page + "\nThis is the part that fits a comment. `skillspec doctor --markdown --all` prints all of it.\n"
}

/// If `rows` limits the table of skills, only the errors and warnings are given in full.
fn write_page(out: &mut String, report: &Report, paths: Paths, rows: usize) -> fmt::Result {
    let ranked = report.ranked();
    writeln!(out, "# Audit of {}\n", text(&paths.title()))?;
    writeln!(out, "{}: {}.", count(ranked.len(), "skill"), overview::tally(&report.summary))?;
    if ranked.len() > 1 {
        facts(out, overview::of_library(&report.summary))?;
        writeln!(out, "\n| score | level | skill | errors | warnings | main cause |")?;
        writeln!(out, "|--:|---|---|--:|--:|---|")?;
        for (skill, findings) in ranked.iter().take(rows) {
            let (level, name) = (skill.level.as_str(), text(&paths.skill(skill)));
            let [errors, warnings] =
                [Severity::Error, Severity::Warning].map(|at| overview::how_many(findings, at));
            let cause = overview::main_cause(skill, findings);
            writeln!(
                out,
                "| {} | {level} | {name} | {errors} | {warnings} | {cause} |",
                skill.score
            )?;
        }
        commonest(out, report)?;
    }
    if !report.collection_findings().is_empty() {
        writeln!(out, "\n## The collection")?;
        table(out, report.collection_findings(), paths)?;
    }
    for (skill, findings) in &ranked {
        let faults =
            findings.partition_point(|it| it.severity > Severity::Info || rows == usize::MAX);
        if ranked.len() == 1 || faults > 0 {
            writeln!(out, "\n## {}", text(&paths.skill(skill)))?;
            facts(out, overview::of_skill(skill, findings))?;
            table(out, &findings[..faults], paths)?;
        }
    }
    Ok(())
}

fn facts(out: &mut String, lines: impl IntoIterator<Item = (&'static str, String)>) -> fmt::Result {
    writeln!(out)?;
    lines.into_iter().try_for_each(|(label, fact)| writeln!(out, "- **{label}:** {fact}"))
}

fn commonest(out: &mut String, report: &Report) -> fmt::Result {
    if !report.findings.is_empty() {
        writeln!(out, "\n| findings | severity | rule | reported when |\n|--:|---|---|---|")?;
    }
    report.commonest().into_iter().try_for_each(|(rule, n)| {
        let (found, severity) = (number(n.findings), n.severity.as_str());
        writeln!(out, "| {found} | {severity} | {rule} | {} |", overview::summary_of(rule))
    })
}

fn table(out: &mut String, findings: &[Finding], paths: Paths) -> fmt::Result {
    if !findings.is_empty() {
        writeln!(out, "\n| severity | rule | place | finding | fix | penalty |")?;
        writeln!(out, "|---|---|---|---|---|--:|")?;
    }
    findings.iter().try_for_each(|finding| {
        let Finding { rule, penalty, .. } = finding;
        let (severity, place) = (finding.severity.as_str(), text(&paths.finding(finding)));
        let (message, help) = (with_code(&finding.message), with_code(&finding.help));
        writeln!(out, "| {severity} | {rule} | {place} | {message} | {help} | {penalty} |")
    })
}
