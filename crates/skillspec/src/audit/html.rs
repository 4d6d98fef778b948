//! The report as one web page that needs nothing from the network.

use std::collections::BTreeSet;

use askama::Template;
use skillspec_doctor::{Finding, Level, Report, RuleCount, Severity, SkillReport};
use skillspec_parser::text::{and_more, join};

use super::overview;
use super::paths::Paths;
use crate::error::CliError;
use crate::output::{count, number};

/// The most bars of the chart. A larger library's skills share them.
const MAX_BARS: usize = 240;

#[derive(Template)]
#[template(path = "doctor.html")]
struct Page<'a> {
    report: &'a Report,
    paths: Paths<'a>,
    /// The highest score first.
    ranked: Vec<(&'a SkillReport, &'a [Finding])>,
    rules: Vec<(&'static str, RuleCount)>,
    chart: Chart,
}

/// The listing's running total, the cheapest entries first. Heights are percentages.
struct Chart {
    bars: Vec<Bar>,
    budget: f64,
    caption: String,
}

struct Bar {
    height: f64,
    fits: bool,
    title: String,
}

pub(super) fn render(report: &Report, paths: Paths) -> Result<String, CliError> {
    let (ranked, rules) = (report.ranked(), report.commonest());
    let page = Page { report, paths, ranked, rules, chart: Chart::of(report, paths) };
    crate::html::render(&page)
}

impl Chart {
    fn of(report: &Report, paths: Paths) -> Self {
        let mut listed: Vec<_> = report.skills.iter().filter(|skill| skill.takes_room()).collect();
        listed.sort_by_key(|skill| skill.tokens.listing);
        let add = |total: &mut usize, skill: &&SkillReport| {
            *total += skill.tokens.listing;
            Some(*total)
        };
        let totals: Vec<_> = listed.iter().scan(0, add).collect();
        let budget = report.summary.listing_budget;
        let top = totals.last().map_or(budget, |total| budget.max(*total)).max(1);
        let percent = |tokens: usize| 100.0 * tokens as f64 / top as f64;
        let step = listed.len().div_ceil(MAX_BARS).max(1);
        let bar = |(skills, totals): (&[&SkillReport], &[usize])| {
            let (name, total) = (paths.skill(skills[0]), totals[totals.len() - 1]);
            let others = and_more(skills.len());
            let cost: usize = skills.iter().map(|skill| skill.tokens.listing).sum();
            let title =
                format!("{name}{others}: {}, {} so far", count(cost, "token"), number(total));
            Bar { height: percent(total), fits: total <= budget, title }
        };
        let fitting = number(totals.partition_point(|total| *total <= budget));
        Self {
            bars: listed.chunks(step).zip(totals.chunks(step)).map(bar).collect(),
            budget: percent(budget),
            caption: format!(
                "Running total, cheapest first: {fitting} of {} fit in {}.",
                count(listed.len(), "listed skill"),
                count(budget, "token")
            ),
        }
    }
}

impl Page<'_> {
    fn at_level(&self, level: &Level) -> usize {
        self.report.summary.levels.get(level).copied().unwrap_or(0)
    }

    fn rule_ids(findings: &[Finding]) -> String {
        join(findings.iter().map(|finding| finding.rule).collect::<BTreeSet<_>>(), " ")
    }
}
