//! The sentences about an audit that the terminal, Markdown and HTML share.

use std::cmp::Reverse;

use skillspec_doctor::{Finding, Group, Level, Rule, Severity, SkillReport, Summary};
use skillspec_harness::Harness;

use crate::output::{count, number};

/// `2 errors, 1 warning, 7 info`, with what was left out.
pub(super) fn tally(summary: &Summary) -> String {
    let faults = [count(summary.errors, "error"), count(summary.warnings, "warning")];
    let others = [
        (summary.infos, "info"),
        (summary.suppressed, "suppressed"),
        (summary.baselined, "in the baseline"),
    ];
    let others = others.into_iter().filter(|(n, _)| *n > 0);
    join(faults.into_iter().chain(others.map(|(n, what)| format!("{} {what}", number(n)))))
}

/// Labelled lines on risk, loading and the listing of a library.
pub(super) fn of_library(summary: &Summary) -> [(&'static str, String); 3] {
    let at = |level| summary.levels.get(&level).copied().unwrap_or(0);
    let levels = Level::ALL.into_iter().rev().filter(|level| at(*level) > 0);
    let skips = Harness::ALL.iter().filter_map(|client| {
        let skipped = *summary.skipped.get(client.id()).filter(|n| **n > 0)?;
        Some(format!("{} skips {}", client.id(), number(skipped)))
    });
    let loading = match join(skips) {
        skips if skips.is_empty() => "every client loads every skill".to_owned(),
        skips => skips,
    };
    let (tokens, budget) = (summary.listing_tokens, summary.listing_budget);
    let fit = match tokens > budget {
        true => format!("only {}% fits", 100 * budget / tokens),
        false => "it fits".to_owned(),
    };
    let left_out = summary.skills - summary.levels.values().sum::<usize>();
    let left_out =
        (left_out > 0).then(|| format!("{} not counted (copies or samples)", number(left_out)));
    let levels = levels.map(|level| format!("{} {}", number(at(level)), level.as_str()));
    [
        ("risk", join(levels.chain(left_out))),
        ("loading", loading),
        (
            "listing",
            format!("about {} tokens for a budget of {}: {fit}", number(tokens), number(budget)),
        ),
    ]
}

/// Labelled lines on the score, cost and loading of one skill.
pub(super) fn of_skill(skill: &SkillReport, findings: &[Finding]) -> Vec<(&'static str, String)> {
    let terms: Vec<_> = causes(findings).iter().map(|(rule, n)| format!("{rule} {n}")).collect();
    let sum = if terms.is_empty() { String::new() } else { format!(" = {}", terms.join(" + ")) };
    let (listing, body) = (number(skill.tokens.listing), number(skill.tokens.body));
    let listing = if skill.listed { format!("{listing} tokens") } else { "no tokens".to_owned() };
    let clients = |loads: bool| {
        let ids = Harness::ALL.iter().map(|client| client.id());
        join(ids.filter(|id| skill.loads.get(id) == Some(&loads)).map(str::to_owned))
    };
    let lines = [
        ("score", format!("{} ({}){sum}", skill.score, skill.level.as_str())),
        ("cost", format!("about {listing} in every session, and {body} when used")),
        ("loads", clients(true)),
        ("skipped", clients(false)),
    ];
    lines.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

/// Rules that name no fault in the skill's text.
const ADVICE: [&str; 2] = ["no-contract", "no-evidence"];

/// What each rule adds to a skill's score. What stops the skill from loading comes first, then
/// the other faults by severity and size, and advice last.
fn causes(findings: &[Finding]) -> Vec<(&'static str, u32)> {
    let mut causes: Vec<(&str, Severity, u32)> = Vec::new();
    for finding in findings.iter().filter(|finding| finding.penalty > 0) {
        match causes.iter_mut().find(|(rule, ..)| *rule == finding.rule) {
            Some((.., points)) => *points += finding.penalty,
            None => causes.push((finding.rule, finding.severity, finding.penalty)),
        }
    }
    let is_skipped = causes.iter().any(|(rule, ..)| *rule == "client-load");
    causes.sort_by_key(|&(rule, severity, points)| {
        let stops_loading = is_skipped
            && (rule == "description-missing"
                || Rule::find(rule).is_ok_and(|rule| rule.group == Group::Loading));
        let weight = Reverse((severity, points));
        (ADVICE.contains(&rule), !stops_loading, rule == "client-load", weight)
    });
    causes.into_iter().map(|(rule, _, points)| (rule, points)).collect()
}

pub(super) fn main_cause(skill: &SkillReport, findings: &[Finding]) -> &'static str {
    let first = causes(findings).first().map(|(rule, _)| *rule).filter(|it| !ADVICE.contains(it));
    first.unwrap_or(if skill.copy_of.is_some() { "(a copy)" } else { "" })
}

pub(super) fn how_many(findings: &[Finding], severity: Severity) -> usize {
    findings.iter().filter(|finding| finding.severity == severity).count()
}

pub(super) fn summary_of(rule: &str) -> &'static str {
    Rule::find(rule).map_or("", |rule| rule.summary)
}

fn join(parts: impl Iterator<Item = String>) -> String {
    skillspec_parser::text::join(parts, ", ")
}
