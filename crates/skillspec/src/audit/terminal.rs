//! The text report: snippets for one skill, and a screen's worth of overview for a library.

use std::cmp::Reverse;
use std::path::PathBuf;

use anstyle::Style;
use skillspec_doctor::{Finding, Level, Report, Severity, SkillReport};
use skillspec_parser::{Skill, Source};
use unicode_width::UnicodeWidthStr;

use super::overview;
use super::targets::{Places, diagnostic};
use crate::escape;
use crate::output::style::{BAD, BOLD, DIM, GOOD, WARN};
use crate::output::{count, number};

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
pub(super) fn print(report: &Report, places: Places, in_full: bool, urgent: Severity) {
    let ranked = report.ranked();
    if in_full || ranked.len() <= 1 {
        snippets(&report.findings, places);
    }
    let tally = overview::tally(&report.summary);
    let headline = |subject: &str| outln!("{BOLD}{}{BOLD:#}: {tally}", escape::line(subject));
    let library = format!("{} in {}", count(ranked.len(), "skill"), places.title());
    match ranked[..] {
        [] => headline(&library),
        [(skill, findings)] => {
            headline(&places.skill(skill));
            facts(overview::of_skill(skill, findings));
        }
        _ => {
            headline(&library);
            facts(overview::of_library(&report.summary));
            ranking(&ranked, places);
            commonest(report);
            if !in_full {
                first_to_fix(report, places, urgent);
            }
        }
    }
    next_steps(report, places, in_full || ranked.len() <= 1);
}

fn facts(lines: impl IntoIterator<Item = (&'static str, String)>) {
    lines.into_iter().for_each(|(label, text)| outln!("  {DIM}{label:<9}{DIM:#}{text}"));
}

fn snippets(findings: &[Finding], places: Places) {
    let mut open: Option<(PathBuf, Option<Source>)> = None;
    for finding in findings {
        let path = places.roots[finding.target].join(&finding.file);
        if finding.excerpt.is_some() && open.as_ref().is_none_or(|(known, _)| *known != path) {
            open = Some((path.clone(), Source::read(&path, Skill::MAX_BYTES).ok()));
        }
        let source = open.as_ref().and_then(|(_, source)| source.as_ref());
        let excerpt = source.zip(finding.excerpt).filter(|(s, span)| span.end <= s.text().len());
        let file = places.file(finding.target, &finding.file);
        let by_flag = if finding.fixable { " (`--fix` does this)" } else { "" };
        let help = format!("{}{by_flag}", finding.help);
        let mut diagnostic = diagnostic(finding, &file);
        diagnostic.help = Some(&help);
        outln!("{}\n", diagnostic.render(excerpt));
    }
}

fn ranking(ranked: &[(&SkillReport, &[Finding])], places: Places) {
    // One more row takes no more room than the line that stands for it.
    let shown = &ranked[..if ranked.len() > TOP_SKILLS + 1 { TOP_SKILLS } else { ranked.len() }];
    let names: Vec<_> = shown.iter().map(|(skill, _)| places.skill(skill)).collect();
    let width = names.iter().map(|name| name.width()).max().unwrap_or(0).clamp(5, WIDEST_NAME);
    outln!("\n{BOLD}score  level     {:<width$}  errors  warnings  main cause{BOLD:#}", "skill");
    for ((skill, findings), name) in shown.iter().zip(&names) {
        let (style, level) = (level_style(skill.level), skill.level.as_str());
        let [errors, warnings] =
            [Severity::Error, Severity::Warning].map(|at| overview::how_many(findings, at));
        let cause = overview::main_cause(findings);
        let name = escape::cell(&keep_end(name, width), width);
        let row = format!(
            "{style}{:>5}  {level:<8}{style:#}  {name}  {errors:>6}  {warnings:>8}  {cause}",
            skill.score
        );
        outln!("{}", row.trim_end());
    }
    if let Some((next, _)) = ranked.get(shown.len()) {
        let rest = number(ranked.len() - shown.len());
        outln!("{DIM}       and {rest} more that score {} or less{DIM:#}", next.score);
    }
}

/// The end of a path is what names a skill.
fn keep_end(path: &str, width: usize) -> String {
    let mut starts = path.char_indices().map(|(at, _)| at);
    match starts.find(|&at| path[at..].width() + usize::from(at > 0) <= width) {
        Some(at) if at > 0 => format!("…{}", &path[at..]),
        _ => path.to_owned(),
    }
}

fn commonest(report: &Report) {
    let mut rules = report.commonest();
    if rules.is_empty() {
        return;
    }
    // Faults take the places first; among them, the commonest.
    rules.sort_by_key(|(_, n)| Reverse((n.severity > Severity::Info, n.findings)));
    outln!("\n{BOLD}count  severity  commonest findings{BOLD:#}");
    for (rule, n) in rules.into_iter().take(TOP_RULES) {
        let (style, severity) = (severity_style(n.severity), n.severity.as_str());
        let summary = escape::cell(overview::summary_of(rule), 60);
        let (found, summary) = (number(n.findings), summary.trim_end());
        outln!("{found:>5}  {style}{severity:<8}{style:#}  {rule:<22}  {DIM}{summary}{DIM:#}");
    }
}

fn first_to_fix(report: &Report, places: Places, urgent: Severity) {
    let mut findings: Vec<_> = report.findings.iter().filter(|f| f.severity >= urgent).collect();
    findings.sort_by_key(|finding| Reverse((finding.severity, finding.penalty)));
    if !findings.is_empty() {
        outln!("\n{BOLD}fix first{BOLD:#}");
    }
    for finding in findings.iter().take(TOP_FINDINGS) {
        let (place, style) = (places.finding(finding), severity_style(finding.severity));
        let (place, message) = (escape::line(&place), escape::line(&finding.message));
        outln!("  {place}: {style}{}{style:#}: {message}", finding.rule);
    }
    if findings.len() > TOP_FINDINGS {
        outln!("  {DIM}and {} more{DIM:#}", number(findings.len() - TOP_FINDINGS));
    }
}

fn next_steps(report: &Report, places: Places, in_full: bool) {
    let mut steps = Vec::new();
    if !in_full && !report.findings.is_empty() {
        steps.push(
            "Name one skill, or add `--all` or `--rule RULE`, to see findings in place.".into(),
        );
    }
    if report.summary.fixable > 0 && places.roots.iter().any(|root| !root.foreign) {
        let fixable = count(report.summary.fixable, "finding");
        steps.push(format!("`--fix` repairs {fixable}, and `--diff` shows how."));
    }
    if !steps.is_empty() {
        outln!("\n{}", steps.join("\n"));
    }
}
