//! The text report: snippets for one skill, and a screen's worth of overview for a library.

use std::cmp::Reverse;
use std::path::PathBuf;

use anstyle::Style;
use skillspec_doctor::{Finding, Level, Report, Severity, SkillReport};
use skillspec_parser::{Skill, Source};

use super::overview;
use super::paths::{Paths, diagnostic};
use crate::output::style::{BAD, BOLD, DIM, GOOD, WARN};
use crate::output::{count, number};
use crate::{escape, table};

const TOP_SKILLS: usize = 8;
const TOP_RULES: usize = 8;
const TOP_FINDINGS: usize = 5;
const WIDEST_NAME: usize = 48;

pub(super) fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => BAD,
        Severity::Warning => WARN,
        Severity::Info => DIM,
    }
}

fn level_style(level: Level) -> Style {
    match level {
        Level::Low => GOOD,
        Level::Moderate => BOLD,
        Level::High => WARN,
        Level::Critical => BAD,
    }
}

/// A library's findings from the severity `urgent` up are named, unless all are shown `in_full`.
pub(super) fn print(report: &Report, paths: Paths, in_full: bool, urgent: Severity) {
    let ranked = report.ranked();
    if in_full || ranked.len() <= 1 {
        snippets(&report.findings, paths);
    }
    let tally = overview::tally(&report.summary);
    let headline = |subject: &str| outln!("{BOLD}{}{BOLD:#}: {tally}", escape::line(subject));
    let copies = match report.summary.copies {
        0 => String::new(),
        1 => " (1 is a copy)".to_owned(),
        copies => format!(" ({} are copies)", number(copies)),
    };
    let library = format!("{}{copies} in {}", count(ranked.len(), "skill"), paths.title());
    match ranked[..] {
        [] => headline(&library),
        [(skill, findings)] => {
            headline(&paths.skill(skill));
            facts(overview::of_skill(skill, findings));
        }
        _ => {
            headline(&library);
            facts(overview::of_library(&report.summary));
            ranking(&ranked, paths);
            commonest(report);
            if !in_full {
                first_to_fix(report, paths, urgent);
            }
        }
    }
    next_steps(report, paths, in_full || ranked.len() <= 1);
}

fn facts(lines: impl IntoIterator<Item = (&'static str, String)>) {
    lines.into_iter().for_each(|(label, text)| outln!("  {DIM}{label:<9}{DIM:#}{text}"));
}

fn snippets(findings: &[Finding], paths: Paths) {
    let mut open: Option<(PathBuf, Option<Source>)> = None;
    for finding in findings {
        let path = paths.roots[finding.target].join(&finding.file);
        if finding.excerpt.is_some() && open.as_ref().is_none_or(|(known, _)| *known != path) {
            open = Some((path.clone(), Source::read(&path, Skill::MAX_BYTES).ok()));
        }
        let source = open.as_ref().and_then(|(_, source)| source.as_ref());
        let excerpt = source.zip(finding.excerpt).filter(|(s, span)| span.end <= s.text().len());
        let file = paths.file(finding.target, &finding.file);
        let by_flag = if finding.fixable { " (`--fix` does this)" } else { "" };
        let help = format!("{}{by_flag}", finding.help);
        let mut diagnostic = diagnostic(finding, &file);
        diagnostic.help = Some(&help);
        outln!("{}\n", diagnostic.render(excerpt));
    }
}

fn ranking(ranked: &[(&SkillReport, &[Finding])], paths: Paths) {
    // One more row takes no more room than the line that stands for it.
    let shown = &ranked[..if ranked.len() > TOP_SKILLS + 1 { TOP_SKILLS } else { ranked.len() }];
    let row = |(skill, findings): &(&SkillReport, &[Finding])| {
        let styled = |text: &str| table::cell(level_style(skill.level), text);
        let [errors, warnings] = [Severity::Error, Severity::Warning]
            .map(|at| overview::how_many(findings, at).to_string());
        let (name, cause) = (
            keep_end(&escape::line(&paths.skill(skill))),
            overview::main_cause(skill, findings).to_owned(),
        );
        [
            styled(&skill.score.to_string()),
            styled(skill.level.as_str()),
            name,
            errors,
            warnings,
            cause,
        ]
    };
    let titles = ["score", "level", "skill", "errors", "warnings", "main cause"];
    outln!();
    table::print_titled("><<>><", BOLD, titles, shown.iter().map(row));
    let originals = ranked[shown.len()..].iter().filter(|(skill, _)| skill.copy_of.is_none());
    if let Some(highest) = originals.clone().map(|(skill, _)| skill.score).max() {
        let rest = number(originals.count());
        outln!("{DIM}       and {rest} more that score {highest} or less{DIM:#}");
    }
}

/// Shortens a path at its start, since its end is what names the skill.
fn keep_end(path: &str) -> String {
    match path.char_indices().rev().nth(WIDEST_NAME) {
        Some((at, _)) => "…".chars().chain(path[at..].chars().skip(2)).collect(),
        None => path.to_owned(),
    }
}

fn commonest(report: &Report) {
    let mut rules = report.commonest();
    if rules.is_empty() {
        return;
    }
    // Errors and warnings come before advice, and then the commonest first.
    rules.sort_by_key(|(_, n)| Reverse((n.severity > Severity::Info, n.findings)));
    let rows = rules.into_iter().take(TOP_RULES).map(|(rule, n)| {
        let severity = table::cell(severity_style(n.severity), n.severity.as_str());
        let summary = table::cell(DIM, escape::short(overview::summary_of(rule), 60));
        [number(n.findings), severity, rule.to_owned(), summary]
    });
    outln!();
    table::print_titled("><<<", BOLD, ["count", "severity", "commonest findings", ""], rows);
}

fn first_to_fix(report: &Report, paths: Paths, urgent: Severity) {
    let mut findings: Vec<_> = report.findings.iter().filter(|f| f.severity >= urgent).collect();
    findings.sort_by_key(|finding| Reverse((finding.severity, finding.penalty)));
    if !findings.is_empty() {
        outln!("\n{BOLD}fix first{BOLD:#}");
    }
    for finding in findings.iter().take(TOP_FINDINGS) {
        let (place, style) = (paths.finding(finding), severity_style(finding.severity));
        let (place, message) = (escape::line(&place), escape::line(&finding.message));
        outln!("  {place}: {style}{}{style:#}: {message}", finding.rule);
    }
    if findings.len() > TOP_FINDINGS {
        outln!("  {DIM}and {} more{DIM:#}", number(findings.len() - TOP_FINDINGS));
    }
}

fn next_steps(report: &Report, paths: Paths, in_full: bool) {
    let mut steps = Vec::new();
    if !in_full && !report.findings.is_empty() {
        steps.push(
            "Name one skill, or add `--all` or `--rule RULE`, to see findings in place.".into(),
        );
    }
    if report.summary.fixable > 0 && paths.roots.iter().any(|root| !root.foreign) {
        let fixable = count(report.summary.fixable, "finding");
        steps.push(format!("`--fix` repairs {fixable}, and `--diff` shows how."));
    }
    if !steps.is_empty() {
        outln!("\n{}", steps.join("\n"));
    }
}
